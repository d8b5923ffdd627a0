#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The manual's commands, with the real perf, on a CPU that has no other PMU.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# dd makes two system calls for each block.
DD="dd if=/dev/zero of=/dev/null bs=1"

# count_of EVENT: from perf stat's file of counts.
count_of() {
	awk -F, -v event="$1" '$3 == event { print $1 }' counts
}

plain_perf_stat_has_cycles_instructions_and_branches() {
	# shellcheck disable=SC2086
	perf stat -x, -o counts $DD count=10000 2>/dev/null
	for event in cycles instructions branches; do
		has counts "^[1-9][0-9]{5,},,$event,"
	done
}

a_bare_name_counts_a_command_and_its_children() {
	for blocks in 5000 6000; do
		perf stat -x, -o counts -e trapa_instruction_counter \
			sh -c "$DD count=$blocks; true" 2>/dev/null
		before=${after:-} after=$(count_of trapa_instruction_counter)
	done
	equal "the extra TRAPAs" $((after - before)) 2000
}

a_timer_samples_the_counters() {
	# shellcheck disable=SC2086
	perf record -e '{cpu-clock,sh4/branch_taken/}:S' $DD count=10000 2>/dev/null
	perf script -F event,period >periods
	# shellcheck disable=SC2086
	perf stat -x, -o counts -e branch_taken $DD count=10000 2>/dev/null
	within "the share of the count in samples" "$(awk -v all="$(count_of branch_taken)" \
		'/branch_taken/ { sum += $1 } END { print sum / all }' periods)" 1 0.1
	perf report --stdio --group --sort sym >profile
	has profile '[1-9][0-9.]*% +[1-9][0-9.]*% +\[k\] [a-z_]+'
}

plain_perf_record_still_falls_back_to_a_timer() {
	# shellcheck disable=SC2086
	perf record $DD count=2000 2>/dev/null
	perf evlist >events
	has events '^(cpu|task)-clock'
}

run_tests plain_perf_stat_has_cycles_instructions_and_branches \
	a_bare_name_counts_a_command_and_its_children a_timer_samples_the_counters \
	plain_perf_record_still_falls_back_to_a_timer
