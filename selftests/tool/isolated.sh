#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu record on a core that Linux runs: it leaves the core alone, and still gives names.

# shellcheck source=selftests/tool/isolated-common.sh
. "$(dirname "$0")/isolated-common.sh"

# Writes a line of "THREAD FUNCTION (PROGRAM)" for each sample that is not idle.
list_samples() {
	perf script "$@" -F comm,ip,sym,dso | awk '$1 != "swapper" { print $1, $3, $4 }' >samples
}

# expect_ms PATTERN MS TOLERANCE: at 10 kHz.
expect_ms() {
	within "$1" "$(grep -cE "$1" samples)e-1" "$2" "$3"
}

record() {
	extpmu record --core 2 -q -N -F 10000 "$@" 2>messages || fail "$(cat messages)"
	equal "its messages" "$(cat messages)" ''
	list_samples
}

an_idle_core_runs_nothing() {
	reset_board
	board start "$TESTS/rates/1000-50-0.elf"
	sleep 0.1
	for command in 'record --core 2 -N' 'record --core 2 -N --last 1s --until-stuck 20ms' \
		"record --elf $TESTS/rates/1000-50-0.elf -e a53_cpu_cycles" 'stat --core 2' \
		'stat --core 3'; do
		# shellcheck disable=SC2086 # it is several words
		disturbance 2 extpmu $command -- sleep 0.05
		equal "the interrupts from $command" $interrupts 0
		equal "the instructions for $command" $instructions 0
	done
	reset_board
}

a_task_that_polls_is_neither_awaited_nor_interrupted() {
	start_poller
	disturbance 2 extpmu record --core 2 -F 10000 -N -- sleep 0.03
	equal "the interrupts" $interrupts 0
	has /proc/$poller/status '^State:.R'
	has output 'wrote 3[0-9][0-9] samples'
	lacks output 'no sample'
	list_samples
	equal "the samples" "$(sort -u samples)" "pie in_pie ($WORKERS/pie)"
}

# Each of the four starts and ends during the recording. Up to 3 ms of each may lack a name.
programs_threads_and_libraries_get_their_names() {
	record -- "$WORKERS/alpha" poll work 15 exec "$WORKERS/pie" work 15 thread 15 \
		library "$WORKERS/beta.so" 15
	expect_ms '^alpha in_alpha .*/alpha' 13.7 2.6
	expect_ms '^pie in_pie .*/pie' 13.7 2.6
	expect_ms '^helper in_pie .*/pie' 13.7 2.6
	expect_ms '^pie in_beta_library .*/beta.so' 13.7 2.6
}

# Each gets its turn too briefly for every look to catch it.
no_sample_gets_another_programs_name() {
	set -- "$WORKERS/alpha" poll
	for ms in 5 0 1 4 0 0 1 1 5; do
		set -- "$@" work $ms exec "$WORKERS/beta" work $((5 - ms)) exec "$WORKERS/alpha"
	done
	for ms in 5 1 0 1 1 4; do
		set -- "$@" library "$WORKERS/alpha.so" $ms library "$WORKERS/beta.so" $((5 - ms))
	done
	record -- "$@"
	lacks samples 'never_runs|^alpha in_beta |^beta in_alpha'
	has samples '^alpha in_alpha '
	has samples '^beta in_beta '
	has samples 'in_alpha_library'
	has samples '\[unknown\]'
}

# The looks before and after the stop find the same library at that address.
a_library_that_comes_and_goes_unseen_gets_no_others_name() {
	record -- sh -c "'$WORKERS/pie' poll library '$WORKERS/alpha.so' 40 \
		library '$WORKERS/beta.so' 5 library '$WORKERS/alpha.so' 50 &
		sleep 0.02; kill -STOP \$PPID; sleep 0.04; kill -CONT \$PPID; wait"
	lacks samples never_runs
	expect_ms in_alpha_library 51 9
}

# Page faults and reads are all that shows of dlopen() from outside.
a_linked_library_keeps_its_name_through_faults_and_reads() {
	record -- "$WORKERS/pie" poll work 5 churn 20 work 3
	expect_ms '/libc.so.6' 20 1.5
}

a_task_that_sleeps_first_is_named_from_its_first_sample() {
	record -- taskset 1 "$WORKERS/beta" sleep 20 poll work 2 sleep 5
	expect_ms '^beta in_beta ' 2 0.5
}

# With /proc/kcore, perf would find any module by itself. A workstation has only kallsyms.
the_kernel_and_its_modules_get_their_names() {
	[ ! -d /sys/module/irqs_off ] || rmmod irqs_off
	extpmu record --core 2 -q -N -F 10000 -- taskset 4 sh -c "taskset 1 insmod \
		'$TESTS/../irqs_off.ko'; echo 200 >/sys/module/irqs_off/parameters/rounds"
	cp /proc/kallsyms .
	list_samples --kallsyms kallsyms
	within "the module's share with interrupts off" "$(awk '/ with_interrupts_off / { off++ }
		/ with_interrupts_o/ { all++ } END { print 100 * off / all }' samples)" 30 9
	has samples '\[kernel.kallsyms\]'
	lacks samples '\[unknown\] .*(kernel|irqs_off)'

	# Now the very first sample is in the module.
	taskset 4 sh -c 'echo 500 >/sys/module/irqs_off/parameters/rounds' &
	sleep 0.003
	extpmu record --core 2 -q -N -F 10000 -- sleep 0.003
	wait
	list_samples --kallsyms kallsyms
	has samples '^sh with_interrupts_off'
	lacks samples unknown
}

# The names were first recorded long before the span that is kept.
the_flight_recorder_works_on_linux() {
	exits_with 3 extpmu record --core 2 -N -F 10000 --last 10ms --until in_beta_library -- \
		"$WORKERS/pie" poll work 5 sleep 250 work 20 library "$WORKERS/beta.so" 1000 2>messages
	has messages 'stopped because core 2 ran in_beta_library'
	list_samples
	expect_ms '^pie in_pie ' 8.3 2
}

a_million_samples_a_second_leave_the_core_alone_too() {
	start_poller
	disturbance 2 extpmu record --core 2 -N -F 1000000 --last 2ms -- taskset 2 sleep 0.005
	equal "the interrupts" $interrupts 0
	list_samples
	within "the samples" "$(wc -l <samples)" 2000 450
	equal "their names" "$(sort -u samples)" "pie in_pie ($WORKERS/pie)"
}

perfs_own_options_are_left_to_perf_with_a_warning() {
	extpmu record --core 2 -q -B --no-bpf-event --timestamp-boundary -- sleep 0.01 2>messages
	has messages "only perf record knows '--timestamp-boundary'.*interrupts every CPU"
	perf script -F event >samples
	has samples a53_pc
}

run_tests an_idle_core_runs_nothing a_task_that_polls_is_neither_awaited_nor_interrupted \
	programs_threads_and_libraries_get_their_names no_sample_gets_another_programs_name \
	a_library_that_comes_and_goes_unseen_gets_no_others_name \
	a_linked_library_keeps_its_name_through_faults_and_reads \
	a_task_that_sleeps_first_is_named_from_its_first_sample \
	the_kernel_and_its_modules_get_their_names the_flight_recorder_works_on_linux \
	a_million_samples_a_second_leave_the_core_alone_too \
	perfs_own_options_are_left_to_perf_with_a_warning
