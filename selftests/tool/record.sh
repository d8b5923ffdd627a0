#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# extpmu record, and what plain perf makes of its recordings.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

# record ELF SECONDS [OPTION]...
record() {
	elf=$1 seconds=$2
	shift 2
	reset_board
	extpmu record --elf "$elf" "$@" -- sh -c "$RUN_FOR" "$elf" "$seconds" 2>messages ||
		fail "$(cat messages)"
	lacks messages 'wrong ELF|only when run|be compared|matches memory|no function'
}

# expect_shares TOLERANCE [OPTION]...
expect_shares() {
	tolerance=$1
	shift
	perf report --stdio --sort dso,symbol "$@" >profile 2>warnings
	lacks warnings 'restricted'
	within first "$(share profile first)" 70 "$tolerance"
	within second "$(share profile second)" 20 "$tolerance"
	within third "$(share profile third)" 10 "$tolerance"
	lacks profile 'unknown|\] 0x'
}

firmware_linked_at_zero_gets_functions_and_lines() {
	record "$TESTS/at-zero/shares.elf" 1 -F 10000
	expect_shares 1.5
	has profile 'Samples: (9|10)K'
	perf annotate --stdio -l -s first >listing
	has listing 'subs'
	has listing 'runtime\.h:[0-9]+'
}

high_addresses_and_odd_paths_work_once_the_elf_is_gone() {
	mkdir 'a b, c'
	cp "$TESTS/at-top/shares.elf" "my fw's;.elf"
	record "my fw's;.elf" 0.1 -c 50000 --core=0x3 -qo 'a b, c/run.data'
	echo rebuilt >"my fw's;.elf"
	expect_shares 5 -i 'a b, c/run.data'
	perf annotate --stdio -i 'a b, c/run.data' -s second >listing
	has listing '[0-9]\.[0-9]+ +: +ffffffff0000[0-9a-f]+:.*subs'
}

other_events_go_to_the_chosen_core() {
	# The second image is never loaded, which is no fault of its ELF.
	record "$TESTS/phases.elf" 0.1 --elf "$TESTS/locked.elf@+0x100000" \
		-e 'a53_ld_retired/period=20011/k,a53_pc' -F 2000
	perf report --stdio --sort symbol >profile
	sed -n '/a53_pmu_3.a53_ld_retired/,/a53_pc/p' profile >loads
	sed -n '/a53_pmu_3.a53_pc/,$p' profile >pcs
	within "the loading phase's loads" "$(share loads loading)" 100 1.5
	within "its time" "$(share pcs loading)" 50 15
}

the_commands_options_and_status_are_its_own() {
	reset_board
	# shellcheck disable=SC2016 # the command expands it
	exits_with 7 extpmu record --elf "$TESTS/shares.elf" -qF 1000 --mmap-pages 8 --out mine.data \
		sh -c 'echo "$@" >got; exit 7' sh -o log --elf -e --help -- x
	equal "what the command got" "$(cat got)" '-o log --elf -e --help -- x'
	equal "the files" "$(echo *)" 'extpmu-firmware got mine.data'
}

# The cache is on another file system, so perf has to copy the file into it.
a_private_elf_stays_private() {
	reset_board
	umask 022
	chmod 755 .
	mkdir home
	mount -t tmpfs -o mode=755 none home
	trap 'umount home' EXIT
	cp "$TESTS/shares.elf" secret.elf
	chmod 600 secret.elf
	HOME=$PWD/home record secret.elf 0.01

	copies=$(find extpmu-firmware home -type f -exec grep -l unexpected_exception {} +)
	equal "the number of copies" "$(echo "$copies" | wc -l)" 2
	for copy in $copies; do
		fails_with 'Permission denied' su nobody -c "head -c 1 '$PWD/$copy'"
	done
}

another_users_folder_is_refused() {
	mkdir theirs extpmu-firmware
	chown nobody extpmu-firmware
	fails_with 'belongs to another user' extpmu record --elf "$TESTS/shares.elf" true
	rmdir extpmu-firmware
	ln -s theirs extpmu-firmware
	fails_with 'is a link' extpmu record --elf "$TESTS/shares.elf" true
	equal "the files" "$(find . -mindepth 1 | sort | xargs)" './extpmu-firmware ./refusal ./theirs'
}

# The program starts on a CPU other than the reader, where perf 6.1 does not look unasked.
a_linux_core_gets_its_programs_names() {
	reset_board
	extpmu record --core 2 -q -B --no-bpf-event -F 10000 -- taskset 4 dd if=/dev/zero \
		of=/dev/null bs=1 count=20000 2>messages
	lacks messages 'no sample'
	perf report --stdio --sort comm,dso >profile
	has profile '% +dd +busybox'
}

an_unusable_elf_is_refused_at_once() {
	head -c 70000 "$TESTS/shares.elf" >short.elf
	cp "$TESTS/shares.elf" x86.elf
	printf '>' | dd of=x86.elf bs=1 seek=18 conv=notrunc 2>/dev/null
	: >empty.elf
	echo precious >perf.data

	fails_with 'absent.elf: No such file' extpmu record --elf absent.elf
	fails_with 'is stripped' extpmu record --elf "$TESTS/stripped/shares.elf"
	fails_with 'cut short' extpmu record --elf short.elf
	fails_with 'wrong architecture' extpmu record --elf x86.elf
	fails_with 'not an ELF' extpmu record --elf empty.elf
	fails_with 'not an ELF' extpmu record --elf /etc/passwd
	fails_with 'not an ELF' extpmu record --elf .
	fails_with 'with --elf' extpmu record -- true
	fails_with 'needs a value' extpmu record --elf
	fails_with 'whole number' extpmu record --elf "$TESTS/shares.elf" --core three
	fails_with 'no a53_pmu_7' extpmu record --elf "$TESTS/shares.elf" --core 7
	fails_with 'overlap' extpmu record --elf "$TESTS/shares.elf" --elf "$TESTS/locked.elf"
	fails_with 'choose the core with --core' extpmu record --elf "$TESTS/shares.elf" -C 2 true
	fails_with 'one plain file' extpmu record --elf "$TESTS/shares.elf" -o -
	fails_with 'cannot create' extpmu record --elf "$TESTS/shares.elf" -o absent/perf.data
	fails_with 'no recording' extpmu record --elf "$TESTS/shares.elf" --no-such-option
	has perf.data precious
}

another_programs_elf_is_noticed() {
	reset_board
	fails_with 'all [0-9]+ samples are in no function' extpmu record \
		--elf "$TESTS/shares.elf@+0x100000" -- sh -c "$RUN_FOR" "$TESTS/shares.elf" 0.02
}

# The swapped build's functions lie where this build's samples are.
a_stale_elf_is_refused_while_the_core_runs() {
	reset_board
	echo precious >perf.data
	board start "$TESTS/shares.elf"
	mv /dev/mem /dev/mem.hidden
	trap 'mv /dev/mem.hidden /dev/mem; reset_board' EXIT
	for elf in swapped/shares.elf locked.elf; do
		fails_with 'is the wrong ELF' extpmu record --elf "$TESTS/$elf" -- touch ran
	done
	equal "the files" "$(echo *)" 'perf.data refusal'
	has perf.data precious
}

# With such a device tree, the driver's list of memory is empty.
without_a_memory_region_only_dev_mem_can_tell() {
	reset_board
	: >empty
	mount --bind empty $PMU/memory
	trap 'umount $PMU/memory; [ -e /dev/mem ] || mv /dev/mem.hidden /dev/mem; reset_board' EXIT
	board start "$TESTS/shares.elf"
	fails_with 'is the wrong ELF' extpmu record --elf "$TESTS/swapped/shares.elf" true
	reset_board
	extpmu record --elf "$TESTS/shares.elf" -- sh -c "$RUN_FOR; mv /dev/mem /dev/mem.hidden" \
		"$TESTS/shares.elf" 0.01 2>messages
	has messages 'could not be compared .*: .* has no memory-region'
}

a_stale_elf_that_shows_afterwards_gives_no_names() {
	reset_board
	fails_with 'is the wrong ELF' extpmu record --elf "$TESTS/swapped/shares.elf" -z -F 20000 \
		-- sh -c "$RUN_FOR" "$TESTS/shares.elf" 0.1
	has refusal "add them with 'extpmu symbolize'"
	perf report --stdio --sort symbol >profile
	has profile '\] 0x0*70003'
	lacks profile 'first|second|third'
	extpmu symbolize --elf "$TESTS/shares.elf"
	expect_shares 5
}

# The small buffer gives many rounds, and perf acts on the samples at the end of each.
plain_perfs_recording_gets_names_afterwards() {
	reset_board
	perf record -q -a --synth=no -B --no-bpf-event -e a53_pmu_3/a53_pc/ -F 20000 -m 4 \
		-- sh -c "$RUN_FOR" "$TESTS/shares.elf" 0.1
	extpmu symbolize --elf "$TESTS/shares.elf"
	expect_shares 5
}

# The command kills its sibling, perf, which takes the samples because of --timestamp-boundary.
a_killed_perf_leaves_a_recording() {
	reset_board
	# shellcheck disable=SC2016 # the command expands it
	fails_with 'was unfinished; rescued' extpmu record --elf "$TESTS/shares.elf" -z -F 20000 \
		-m 4 --timestamp-boundary -- sh -c "$RUN_FOR"'
			kill -KILL $(grep -l "(perf) . $PPID " /proc/[0-9]*/stat | cut -d/ -f3)
			sleep 20 && touch late' "$TESTS/shares.elf" 0.1
	[ ! -e late ] || fail "extpmu did not notice that perf had gone"
	expect_shares 5
	has profile "of event 'a53_pmu_3/a53_pc/'"
}

a_killed_tool_leaves_a_recording_to_rescue() {
	reset_board
	# shellcheck disable=SC2016 # the command expands it
	exits_with 137 extpmu record --elf "$TESTS/shares.elf" -z -F 20000 \
		-- sh -c "$RUN_FOR"'; sleep 0.11; kill -KILL $PPID' "$TESTS/shares.elf" 0.1
	extpmu symbolize --elf "$TESTS/shares.elf" 2>messages
	has messages 'was unfinished; rescued'
	expect_shares 5
}

perfs_usual_options_are_carried_out() {
	reset_board
	record "$TESTS/shares.elf" 0.06 -a -v -D 30 -r 1 -k CLOCK_BOOTTIME -c 100000 -P -R -m 64K
	within "the samples after the delay" "$(perf script -F ip | wc -l)" 370 50
	perf evlist -v >attributes
	has attributes 'PERIOD\|RAW.*clockid: 7'
	record "$TESTS/shares.elf" 5 -F max --max-size 100K
	has messages 'reached its --max-size'
	has perf.data.old PERFILE2
}

a_full_disk_leaves_a_recording() {
	reset_board
	mkdir small
	mount -t tmpfs -o size=200k none small
	trap 'reset_board; umount small' EXIT
	fails_with 'was unfinished; rescued' extpmu record --elf "$TESTS/shares.elf" -F 40000 -m 4 \
		-o small/perf.data -- sh -c "$RUN_FOR" "$TESTS/shares.elf" 5
	board 'do' hold-reset
	[ "$(stat -c %s small/perf.data)" -gt 130000 ] || fail "little was kept: $(ls -lR small)"
	expect_shares 5 -i small/perf.data
}

a_refusal_comes_with_the_drivers_reason() {
	reset_board
	fails_with 'a53_pmu_3: .*data addresses' extpmu record --elf "$TESTS/shares.elf" -d -- true
}

run_tests firmware_linked_at_zero_gets_functions_and_lines \
	high_addresses_and_odd_paths_work_once_the_elf_is_gone other_events_go_to_the_chosen_core \
	the_commands_options_and_status_are_its_own a_private_elf_stays_private \
	another_users_folder_is_refused a_linux_core_gets_its_programs_names \
	an_unusable_elf_is_refused_at_once another_programs_elf_is_noticed \
	a_stale_elf_is_refused_while_the_core_runs without_a_memory_region_only_dev_mem_can_tell \
	a_stale_elf_that_shows_afterwards_gives_no_names \
	plain_perfs_recording_gets_names_afterwards a_killed_perf_leaves_a_recording \
	a_killed_tool_leaves_a_recording_to_rescue perfs_usual_options_are_carried_out \
	a_full_disk_leaves_a_recording a_refusal_comes_with_the_drivers_reason
