#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Debian's perf, with no help from extpmu.

# shellcheck source=selftests/a53/common.sh
. "$(dirname "$0")/common.sh"

the_kernel_log_is_clean_after_loading() {
	dmesg -r | grep -E '^<[0-4]>' | grep -v taint |
		grep -iE 'extpmu|a53|pmu' >complaints || true
	[ ! -s complaints ] || fail "$(cat complaints)"
	dmesg | grep fef30000 | head -n 1 >first
	has first 'if the system stops here, boot with module_blacklist=extpmu_a53'
}

stat_counts_a_known_loop_exactly() {
	stimulus reset
	stimulus rig
	dmesg -c >/dev/null
	pmu=a53_pmu_3
	perf stat -x, -o counts -e "{$pmu/a53_inst_retired/,$pmu/event=0x6/,$pmu/event=7/}" \
		-e "$pmu/a53_br_immed_retired/k,$pmu/a53_cpu_cycles/u" \
		-- "$TESTS/a53/stimulus" loop 1000
	equal instructions "$(field counts "$pmu/a53_inst_retired/")" 15012
	equal loads "$(field counts "$pmu/event=0x6/")" 4003
	equal stores "$(field counts "$pmu/event=7/")" 3003
	equal branches "$(field counts "$pmu/a53_br_immed_retired/k")" 3001
	equal "cycles at EL0" "$(field counts "$pmu/a53_cpu_cycles/u")" 0
	equal "the kernel log" "$(dmesg)" ""
}

stat_takes_bare_names_and_intervals() {
	stimulus reset
	perf stat -x, -o counts -I 100 -e a53_exc_irq \
		-- sh -c "$RUN_FOR" "$TESTS/control.elf" 0.45
	grep a53_exc_irq counts | sed -n 2,4p | cut -d, -f2 >intervals
	equal "the number of intervals" "$(grep -c . intervals)" 3
	while read -r count; do
		# Core 2, which idles, adds a few.
		within "interrupts in 100 ms" "$count" 110 12
	done <intervals
}

a_sampled_group_gives_a_time_line_of_counts() {
	group='{a53_pc,a53_exc_irq}:S'
	! is_old_perf || group='{a53_pmu_3/a53_pc/,a53_pmu_3/a53_exc_irq/}:S'
	stimulus reset
	start=$(cut -d' ' -f1 /proc/uptime)
	perf record -q -a -k CLOCK_MONOTONIC -F 200 --no-inherit --synth=no -B \
		-e "$group" \
		-- sh -c "$RUN_FOR" "$TESTS/control.elf" 0.5
	perf script -F pid,time,event,period | sed -n 's/^ *5000003 *//p' >line
	# Each sample's count is that of the milliseconds since the one before.
	awk '/exc_irq/ { if (last && ++n > 1) { off = $2 - 1000 * ($1 - last);
		if (off * off > 1.1) wrong++ } last = $1 + 0 } END { print n, wrong + 0 }' line >result
	read -r samples wrong <result
	within samples "$samples" 100 12
	equal "counts that do not fit their time" "$wrong" 0
	within "the first sample's time" "$(awk '{ print $1 + 0; exit }' line)" "$start" 3
}

arm_and_thumb_code_gets_functions_lines_and_a_chain() {
	elf=$TESTS/thumb/aarch32.elf
	stimulus reset
	extpmu record --elf "$elf" -F 50000 -- sh -c "$RUN_FOR" "$elf" 0.2 2>messages ||
		fail "$(cat messages)"
	lacks messages 'wrong ELF|be compared|no function'
	perf report --stdio --sort symbol >profile
	within "the Arm function" "$(share profile first)" 70 1.5
	within "the Thumb function" "$(share profile second)" 20 1.5
	within "the one with an IT block" "$(share profile third)" 10 1.5
	lacks profile 'unknown|\] 0x'

	extpmu record --elf "$elf" -g -F 5000 -- sh -c "$RUN_FOR" "$elf" 0.02 2>messages
	perf script -F event,ip,sym,srcline >chains
	samples=$(grep -c a53_pc chains)
	[ "$samples" -ge 100 ] || fail "only $samples samples"
	equal frames "$(grep -cE '^\s+[0-9a-f]+ \w+$' chains)" "$samples"
	equal lines "$(grep -cE 'aarch32\.S:[0-9]+$' chains)" "$samples"
}

record_says_what_it_cannot_do() {
	stimulus reset
	dmesg -c >/dev/null
	fails_with . perf record -e a53_pmu_3/a53_pc/ true
	fails_with . perf record -a --call-graph dwarf -e a53_pmu_3/a53_pc/ true
	dmesg >log
	has log "refused: .*perf's -a"
	has log 'refused: .*registers or stacks'
	equal "the number of messages" "$(grep -c refused log)" 2
}

a_list_of_cpus_is_refused_with_the_reason() {
	stimulus reset
	stimulus rig
	dmesg -c >/dev/null
	event=a53_pmu_3/a53_inst_retired/
	perf stat -x, -o counts -C 0-2 -e $event -- "$TESTS/a53/stimulus" loop 1000 || true
	equal "the count for three CPUs" "$(field counts $event)" '<not supported>'
	perf stat -x, -o counts -C 2 -e $event -- "$TESTS/a53/stimulus" loop 1000
	equal "the count for one" "$(field counts $event)" 15012
	fails_with . perf record -C 2 -e a53_pmu_3/a53_pc/ true
	dmesg >log
	has log "refused: .*drop perf's -C"
	has log 'use perf record -a in place of -C'
}

run_tests the_kernel_log_is_clean_after_loading stat_counts_a_known_loop_exactly \
	stat_takes_bare_names_and_intervals a_sampled_group_gives_a_time_line_of_counts \
	arm_and_thumb_code_gets_functions_lines_and_a_chain \
	record_says_what_it_cannot_do a_list_of_cpus_is_refused_with_the_reason
