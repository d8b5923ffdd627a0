// SPDX-License-Identifier: GPL-2.0
// Panics in Rust. A tick is a call of getppid().

use std::os::unix::process::parent_id;
use std::panic;

#[inline(never)]
fn tick(ticks: u32) -> u32 {
    (0..ticks).filter(|_| parent_id() != u32::MAX).count() as u32
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        tick(1);
    }
}

#[inline(never)]
fn parse(n: u32) -> u32 {
    let _guard = Guard;
    assert!(n != 5);
    tick(2) + n
}

#[inline(never)]
fn recover(n: u32) -> u32 {
    panic::catch_unwind(|| parse(n)).unwrap_or_else(|_| tick(10)) + 1
}

fn main() {
    let calls = 9 + std::env::args().count() as u32;

    panic::set_hook(Box::new(|_| println!("panicked")));
    println!("sum {}", (0..calls).map(recover).sum::<u32>());
}
