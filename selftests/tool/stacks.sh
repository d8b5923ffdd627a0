#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# --stacks in extpmu record and where. emulator/firmware/calls.c has the true callers.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

SENSOR='main;poll_sensor;read_fifo;unpack;copy'
LOG='main;write_log;format;unpack;copy'
SHELL_CHAIN='main;run_shell;parse;parse;parse;copy'

# start NAME [EL]
start() {
	reset_board
	elf=$TESTS/$1.elf
	board start "$elf" "${2:-1}"
}

# Writes lines of "TASK|OUTER;...;INNER" to chains, one for each sample.
fold() {
	perf script -F comm,ip,sym --no-inline | awk -v RS= '{
		chain = $NF
		for (i = NF - 2; i > 1; i -= 2)
			chain = chain ";" $i
		print $1 "|" chain }' >chains
}

# record SECONDS [OPTION]...: of the running firmware. Writes messages and chains.
record() {
	seconds=$1
	shift
	extpmu record --elf "$elf" "$@" -- sh -c "sleep $seconds; board do hold-reset" 2>messages
	cat messages
	fold
}

# chain_share PATTERN: in percent of the samples.
chain_share() {
	echo $((100 * $(grep -cE -e "$1" chains) / $(wc -l <chains)))
}

a_leafs_time_goes_to_its_true_callers() {
	start calls/framed
	before=$(board tally halts)
	record 0.42 --stacks -F 50000
	has messages 'halts core 3'
	has messages "halted core 3 $(($(board tally halts) - before)) times, for [1-4][.0-9]*% of"
	has messages 'rate is lowered'
	within samples "$(wc -l <chains)" 3500 500
	[ "$(grep -c cut chains)" -lt 10 ] || fail "the core went on loading its stack itself"

	perf report --stdio -q --children -g none -F overhead_children,sym >children
	within poll_sensor "$(share children poll_sensor)" 50 3
	within write_log "$(share children write_log)" 30 3
	within run_shell "$(share children run_shell)" 20 3
	within unpack "$(share children unpack)" 80 3
	within "the sensor's chain" "$(chain_share "\|$SENSOR$")" 50 3
	within "the shell's chain" "$(chain_share "\|$SHELL_CHAIN$")" 20 3

	mv chains first-chains
	extpmu symbolize --elf "$elf"
	fold
	cmp chains first-chains
}

# Every instruction of every function gets samples, and each chain must be a true one.
prologues_and_epilogues_are_right() {
	for build in framed bare; do
		start calls/$build-busy
		record 0.1 --stacks=1024 -F 50000
		cut -d'|' -f2 chains | sort -u >seen
		# With no description, a function that only jumps on could be an exception vector.
		[ $build = framed ] || sed -i '/^\[cut\];run_command$/d' seen
		for chain in "$SENSOR" "$LOG" "$SHELL_CHAIN" 'main;run_shell;run_command'; do
			while [ "$chain" ]; do
				echo "$chain"
				chain=$(echo "$chain" | sed -E 's/(^|;)[^;]*$//')
			done
		done | sort -u >true-chains
		equal "the false chains of $build" "$(grep -vxFf true-chains seen)" ''
		within "the different chains" "$(wc -l <seen)" "$(wc -l <true-chains)" 1
	done
}

a_chain_that_goes_beyond_the_copy_is_marked() {
	start calls/framed 3
	record 0.03 --stacks -F 5000
	has messages 'loaded its stack itself'
	has messages 'chains end in \[cut\]: .*512 bytes that the core loaded'
	has chains '\|\[cut\];poll_sensor;read_fifo;unpack;copy$|\|\[cut\];read_fifo;unpack;copy$'
	has chains "\|$LOG$"
	lacks chains 'main.*(read_fifo;unpack|\[cut\])'
}

chains_go_by_task() {
	for source in memory contextidr; do
		start tasks/freertos-hook
		sleep 0.012
		record 0.03 --stacks --tasks=$source -F 10000
		has chains '^control\|main;copy$'
		has chains '^logger\|main;format$'
		has chains '^\[interrupts\]\|irq_entry;timer_interrupt$'
		lacks chains 'cut.*(copy|timer)|^control.*format|^logger.*regulate'
	done
}

passes_and_timeline_see_callers() {
	start calls/slow
	record 0.06 --stacks=1024 -F 10000
	extpmu passes --in write_log --json >figures
	median=$(sed -n 's/.*"median_us": *\([0-9.]*\).*/\1/p' figures)
	within "the pass of write_log" "$median" 2400 600
	extpmu timeline -o timeline
	has timeline '"write_log"'
	has timeline '"copy"'
}

the_default_rate_is_100_hz() {
	start late
	record 0.2 --stacks
	within samples "$(wc -l <chains)" 20 5
	lacks messages 'lowered|cut'
}

where_gives_one_backtrace() {
	start calls/slow
	extpmu where --core 3 --elf "$elf" --stacks >answer 2>messages
	cat answer messages
	has messages 'halted core 3 1 time,'
	has answer '#0 .*copy.*runtime.h:[0-9]+|#0 .*spin'
	has answer '#[3-5] .*main at .*calls.c:[0-9]+'
}

what_cannot_be_halted_is_refused() {
	start calls/framed
	before=$(board tally halts)
	fails_with 'Linux runs on this core' extpmu record --core 2 --stacks -- true
	fails_with 'at most 8192' extpmu record --elf "$elf" --stacks=9000 -- true
	fails_with 'only a53_pc' extpmu record --elf "$elf" --stacks -e a53_inst_retired -- true
	fails_with '32-bit' extpmu record --elf "$TESTS/arm/aarch32.elf" --stacks -- true
	board debug none
	fails_with DBGEN extpmu record --elf "$elf" --stacks -- true
	board debug all
	extpmu record --elf "$elf" -g -- sleep 0.01
	equal halts "$(board tally halts)" "$before"
	reset_board
}

run_tests a_leafs_time_goes_to_its_true_callers prologues_and_epilogues_are_right \
	a_chain_that_goes_beyond_the_copy_is_marked chains_go_by_task \
	passes_and_timeline_see_callers the_default_rate_is_100_hz where_gives_one_backtrace \
	what_cannot_be_halted_is_refused
