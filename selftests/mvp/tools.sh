#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# mvp-run, under stock perf and under extpmu stat. Needs --icount and odd-nodes.dts.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

# value_of FILE NAME: from lines of value,unit,name.
value_of() {
	awk -F, -v name="$2" '$3 == name { print $1 }' "$1"
}

workloads_match_the_cpu() {
	for workload in 'fc 2 1' 'FC 0x800 32' '--device 1 fc 6 1024' 'add 1' 'add 4097' 'net 2'; do
		# shellcheck disable=SC2086 # it is several words
		mvp-run $workload >output
		has output "match the CPU's"
	done
}

bad_workloads_are_refused() {
	fails_with 'must be even' mvp-run fc 33 4
	fails_with 'from 1 to 2048' mvp-run fc 2050 4
	fails_with 'from 1 to 1024' mvp-run fc 2 0
	fails_with 'from 1 to 1048576' mvp-run add 1048577
	fails_with 'whole number' mvp-run add many
	fails_with 'usage' mvp-run fc 2
	fails_with 'cannot open /dev/mvp7' mvp-run -d 7 net
}

perf_stat_counts_one_run_of_a_layer() {
	perf stat -x, -o counts -e mvp_run,mvp_cmd mvp-run fc 32 4
	equal mvp_cmd "$(value_of counts mvp_cmd)" $((4 * (32 + 3)))
	within mvp_run "$(value_of counts mvp_run)" 231 9
}

# Each output of a fully connected layer stalls for K / 2 + 3 cycles, and each added pair for 3.
perf_report_lists_the_layers_and_adds_up_to_perf_stat() {
	perf record -a -e mvp_stall -o data -- \
		perf stat -x, -o counts -e mvp_stall mvp-run net 10
	perf report -i data --stdio --quiet -F period,comm,symbol >layers
	has layers " $((10 * 64 * 35)) +mvp-run +... hidden_layer"
	has layers " $((10 * 64 * 19)) +mvp-run +... input_layer"
	has layers " $((10 * 10 * 35)) +mvp-run +... output_layer"
	has layers " $((10 * 32 * 3)) +mvp-run +... residual_layer"
	equal "the sum of the periods" "$(awk '{ sum += $1 } END { print sum }' layers)" \
		"$(value_of counts mvp_stall)"
}

a_list_of_cpus_is_refused_and_one_cpu_counts_once() {
	perf stat -x, -o counts -C 0,1 -e mvp_0/mvp_cmd/ mvp-run fc 32 4
	equal mvp_cmd "$(value_of counts mvp_0/mvp_cmd/)" '<not supported>'
	fails_with . perf record -C 1 -e mvp_0/mvp_cmd/ -o data mvp-run fc 32 4
	dmesg >log
	has log 'mvp_0: .*each CPU of a list would count the same hardware'
	has log 'mvp_0: .*use perf record -a in place of -C'

	perf stat -x, -o counts -C 1 -e mvp_0/mvp_cmd/ mvp-run fc 32 4
	equal mvp_cmd "$(value_of counts mvp_0/mvp_cmd/)" 140
}

perf_stat_gives_three_events_rightly_or_not_at_all() {
	# A bare name is the sum over both MVPs. The idle one's 0 must not stand for it.
	for device in 0 1; do
		perf stat -x, -o counts -e mvp_run,mvp_cmd,mvp_stall mvp-run -d $device fc 128 128
		equal "the exact counts" \
			"$(grep -cE '^(25358,,mvp_run|16768,,mvp_cmd|8576,,mvp_stall),' counts)" 2
		has counts '^<not counted>'
	done
	perf stat -x, -o counts -I 40 -e mvp_run mvp-run -d 1 wait 100
	equal "the intervals" "$(awk -F, '/mvp_run/ { print $2 }' counts | uniq | xargs)" \
		'<not counted> 7800014'

	perf stat -x, -o counts -e mvp_run,mvp_cmd,mvp_stall mvp-run net 10
	within mvp_run "$(value_of counts mvp_run)" 112840 112
	within mvp_cmd "$(value_of counts mvp_cmd)" 73260 73
	within mvp_stall "$(value_of counts mvp_stall)" 39020 39
}

# count_through_stall CPU: a program from that CPU wraps twice while CPU 0, which has the
# interrupt, takes none.
count_through_stall() {
	perf stat -x, -o counts -e mvp_0/mvp_cmd/ sh -c "taskset $((1 << $1)) mvp-run wait 440 &
		sleep 0.2; echo 260000 | taskset 1 tee /sys/module/irqs_off/parameters/stall; wait"
}

a_wrap_that_may_have_been_missed_withholds_the_count() {
	insmod "$TESTS/../irqs_off.ko"
	count_through_stall 1
	equal mvp_cmd "$(value_of counts mvp_0/mvp_cmd/)" $((440 * 78000))
	count_through_stall 0
	equal mvp_cmd "$(value_of counts mvp_0/mvp_cmd/)" '<not counted>'
	dmesg | tail -n 3 >log
	has log 'interrupts were off while a counter could wrap twice'
}

# The manual says that 45 repeats are enough.
extpmu_stat_estimates_all_events() {
	extpmu stat --mvp -x, -- mvp-run net 45 >estimates 2>warnings
	lacks warnings .
	equal "the number of events" "$(grep -c '^[0-9][0-9]*,cycles,mvp_0/mvp_' estimates)" 15
	equal "the idle MVP's utilisation" "$(value_of estimates mvp_1/utilisation)" 0.0
	equal mvp_run "$(value_of estimates mvp_0/mvp_run)" $((45 * 11284))
	within mvp_stall "$(value_of estimates mvp_0/mvp_stall)" $((45 * 3902)) 175
	within mvp_cmd "$(value_of estimates mvp_0/mvp_cmd)" $((45 * 7326)) 329
	within mvp_storestall "$(value_of estimates mvp_0/mvp_storestall)" $((45 * 340)) 15
}

extpmu_stat_gives_utilisation() {
	extpmu stat --mvp -- sh -c 'mvp-run wait 50; sleep 0.1' >table 2>warnings
	seconds=$(awk '/^mvp_0 over/ { print $3 }' table)
	within "the time" "$seconds" 0.17 0.02
	within utilisation "$(awk '/^mvp_0 over/ { print $5 + 0 }' table)" \
		"$(awk -v seconds="$seconds" 'BEGIN { print 5 / seconds }')" 0.2
}

extpmu_stat_withholds_what_it_cannot_estimate() {
	extpmu stat --mvp -- mvp-run fc 1024 256 >table 2>warnings
	has table '^mvp_0 over [0-9.]+ s: [0-9.]+% utilisation of 78 MHz'
	has table '^ +394766 +100.0% +mvp_run'
	equal "the events without a figure" "$(grep -cE '^ +n/a +mvp_' table)" 13
	has table '^mvp_1 over [0-9.]+ s: idle'
	has warnings 'mvp_0: figures are missing: too few turns.*--exact'
	has warnings 'mvp_0: a count is withheld, because events took turns'
}

extpmu_stat_gives_no_interval_the_cycles_of_another() {
	extpmu stat --mvp -I 40 -x, -- sh -c 'mvp-run wait 150; sleep 0.1' >lines 2>warnings
	equal "the utilisations" \
		"$(awk -F, '/mvp_0.util/ { print $2 == "" ? "none" : $2 }' lines | uniq | xargs)" \
		"none 0.0"
	has warnings 'mvp_0: figures are missing: a long program'

	extpmu stat --mvp -I 40 -- mvp-run wait 150 >table 2>warnings
	has table '^mvp_0 at 0.08[0-9]* s: not counted'
	has table '^mvp_0 at [0-9.]+ s, over the last 0.1[56][0-9] s: 9[0-9].[0-9]% utilisation'
	has table '^ +11700014 +100.0% +mvp_run'
}

extpmu_stat_fails_if_a_program_outlasts_it() {
	fails_with 'mvp_0 over [0-9.]+ s: not counted' \
		extpmu stat --mvp -- sh -c 'mvp-run wait 100 & sleep 0.05'
	has refusal 'a long program was still running'
	mvp-run wait 1
}

extpmu_stat_exact_counts_a_single_program() {
	extpmu stat --mvp --exact -x, -- mvp-run -d 1 add 200 >counts
	for pair in run=714 cmd=400 aluactive=400 noop=0 stall=300 pipestall=100 busstall=200 \
		storestall=200 load0stall=0 load1ahbstall=0; do
		equal "${pair%=*}" "$(value_of counts "mvp_1/mvp_${pair%=*}")" "${pair#*=}"
	done
}

# The command outlives the signal.
ctrl_c_ends_extpmu_stat_with_the_current_run() {
	ctrl_c='echo >>runs; trap "" INT; kill -INT 0; sleep 0.05'

	fails_with 'interrupted' setsid extpmu stat --mvp --exact -- sh -c "$ctrl_c"
	setsid extpmu stat --mvp -r 3 -- sh -c "$ctrl_c" >table
	equal "the number of runs" "$(wc -l <runs)" 2
}

sigterm_ends_extpmu_stat_exact() {
	# shellcheck disable=SC2016 # the command expands it
	fails_with 'interrupted' extpmu stat --mvp --exact -- sh -c 'kill -TERM $PPID'
}

extpmu_stat_shares_the_counters() {
	perf stat -o counts -e mvp_cmd,mvp_noop,mvp_stall sh -c "
		extpmu stat --mvp -x, -- mvp-run net 45 >estimates
		extpmu stat --mvp --exact -x, -- mvp-run add 200 >exact"
	within mvp_stall "$(value_of estimates mvp_0/mvp_stall)" $((45 * 3902)) 175
	equal mvp_pipestall "$(value_of exact mvp_0/mvp_pipestall)" 100

	fails_with 'exact needs mvp_0.s counters to itself' perf stat -o counts -e mvp_0/mvp_noop/D \
		extpmu stat --mvp --exact -- mvp-run add 200
}

extpmu_stat_exact_refuses_runs_that_differ() {
	fails_with 'same work in every run' extpmu stat --mvp --exact -- \
		sh -c '[ -e first ] || mvp-run add 200; : >first'
}

extpmu_stat_takes_its_usual_options() {
	extpmu stat --mvp -I 100 -x, -- sleep 0.25 >intervals
	equal "the number of intervals" "$(grep -c '^[0-9.]*,0.0,%,mvp_0/utilisation' intervals)" 3
	extpmu stat --mvp -r 2 -x, -- mvp-run add 200 >means
	equal mvp_run "$(value_of means mvp_0/mvp_run)" 714

	status=0
	extpmu stat --mvp -- sh -c 'exit 7' >table || status=$?
	equal "the exit status" $status 7
	fails_with 'not both' extpmu stat --mvp --core 3
	fails_with 'needs --mvp and a command' extpmu stat --mvp --exact
}

extpmu_stat_averages_runs_of_different_lengths() {
	extpmu stat --mvp -r 2 -x, -- sh -c '[ -e first ] || for i in 1 2 3 4 5 6; do
		: >first; sleep 0.005; mvp-run add 200; done' >means
	equal mvp_run "$(value_of means mvp_0/mvp_run)" $((6 * 714 / 2))
	# The idle run must not stand in for the one that had too few turns.
	lacks means '^0,cycles,mvp_0/mvp_(cmd|stall|aluactive)$'
}

mistaken_nodes_are_rejected_with_their_cause() {
	dmesg >log
	has log '70000000.accelerator: .*no known MVP at that address'
	has log '70010000.accelerator: .*reg must cover 16 KiB'
	[ ! -e /dev/mvp2 ]

	fails_with '70000000.accelerator has no PMU: the driver rejected' extpmu status
	has refusal '^mvp_0: ready'
	has refusal '^mvp_1: ready'
	fails_with 'mvp_0: unusable by this user' su nobody -c 'extpmu status'
}

the_driver_can_be_reloaded() {
	exec 5</dev/mvp0
	fails_with . rmmod extpmu_mvp
	exec 5<&-
	rmmod extpmu_mvp
	[ ! -e /dev/mvp0 ]
	fails_with 'no MVP PMU' extpmu stat --mvp -- true
	fails_with 'a0020000.accelerator has no PMU: the driver is not loaded' extpmu status
	insmod /lib/modules/extpmu_mvp.ko
	mvp-run -d 1 net 1
}

run_tests workloads_match_the_cpu bad_workloads_are_refused perf_stat_counts_one_run_of_a_layer \
	perf_report_lists_the_layers_and_adds_up_to_perf_stat \
	a_list_of_cpus_is_refused_and_one_cpu_counts_once \
	perf_stat_gives_three_events_rightly_or_not_at_all extpmu_stat_estimates_all_events \
	a_wrap_that_may_have_been_missed_withholds_the_count \
	extpmu_stat_gives_utilisation extpmu_stat_withholds_what_it_cannot_estimate \
	extpmu_stat_gives_no_interval_the_cycles_of_another \
	extpmu_stat_fails_if_a_program_outlasts_it extpmu_stat_exact_counts_a_single_program \
	extpmu_stat_exact_refuses_runs_that_differ extpmu_stat_shares_the_counters \
	extpmu_stat_takes_its_usual_options \
	extpmu_stat_averages_runs_of_different_lengths \
	ctrl_c_ends_extpmu_stat_with_the_current_run sigterm_ends_extpmu_stat_exact \
	mistaken_nodes_are_rejected_with_their_cause the_driver_can_be_reloaded
