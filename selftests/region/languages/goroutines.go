// SPDX-License-Identifier: GPL-2.0
// Stacks that grow, panics, and goroutines in Go. A tick is a call of getppid().
package main

import (
	"runtime"
	"syscall"
)

//go:noinline
func tick(ticks int) int {
	for i := 0; i < ticks; i++ {
		syscall.Getppid()
	}
	return ticks
}

//go:noinline
func deep(n int) int {
	var pad [128]int
	pad[n%128] = tick(1)
	if n == 0 {
		return 0
	}
	return deep(n-1) + pad[n%64]
}

// The stack moves in mid-call.
//
//go:noinline
func step() int { return deep(99) + tick(1) }

// The stack moves before the first statement, and the function then starts again.
//
//go:noinline
func large(n int) int {
	var pad [1 << 16]int
	pad[n] = tick(3)
	return pad[n] + pad[n/2]
}

type parser struct{ bad int }

//go:noinline
func (p *parser) parse(n int) int {
	if n == p.bad {
		panic("bad")
	}
	return tick(2)
}

//go:noinline
func recovers(p *parser, n int) (sum int) {
	defer func() {
		if recover() != nil {
			sum = tick(10)
		}
	}()
	return p.parse(n)
}

//go:noinline
func waits(entered chan<- bool, wake <-chan int) int {
	entered <- true
	return <-wake
}

// It returns in another thread, as the first is then locked to the goroutine that wakes it.
//
//go:noinline
func moves(done chan bool) {
	for first := syscall.Gettid(); syscall.Gettid() == first; {
		wake := make(chan bool)
		go func() {
			runtime.LockOSThread()
			wake <- true
			<-done
		}()
		<-wake
	}
}

func main() {
	const goroutines = 20
	entered, wake, results := make(chan bool), make(chan int), make(chan int)
	done, sum := make(chan bool), 0

	runtime.LockOSThread()
	sum += step() + large(5)
	for i := 0; i < 10; i++ {
		sum += recovers(&parser{5}, i)
	}
	for i := 0; i < goroutines; i++ {
		go func() { results <- waits(entered, wake) }()
		<-entered
	}
	for i := 0; i < goroutines; i++ {
		wake <- i
		sum += <-results
	}
	go func() { moves(done); results <- 0 }()
	println("sum", sum+<-results)
}
