#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What stock perf makes of the images in layouts/, all in one made-up recording. This runs
# both in a guest and, through layouts/on-host, with this machine's perf.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

LAYOUTS=${LAYOUTS:-$TESTS/layouts}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export HOME="$work"

# A guest takes a second for each image, so it gets those that most depend on perf's version.
chosen_layouts() {
	if [ "${ON_HOST:-}" ] || [ "${STRESS:-}" = full ]; then
		(cd "$LAYOUTS" && printf '%s\n' *.probes | sed '/^names/d; s/.probes//')
	else
		echo at-zero-5 on-chip overlays thumb
	fi
}

# Three images stay where they were linked. The others move apart.
make_recording() {
	probes='' moved=0
	for name in names $(chosen_layouts); do
		case $name in
		names | at-zero-5 | at-top) offset=0 ;;
		*) moved=$((moved + 1)) offset=0x${moved}0000000000 ;;
		esac
		probes="$probes $name.probes $offset"
		set -- "$@" --elf "$LAYOUTS/$name.elf@+$offset"
	done
	# shellcheck disable=SC2086 # it is several words
	(cd "$LAYOUTS" && ./sample-probes "$work/perf.data" $probes) >"$work/truth"
	extpmu symbolize -i "$work/perf.data" "$@"
}

perf_there() {
	(cd "$work" && perf "$@" </dev/null)
}

every_sample_has_its_function_and_line() {
	make_recording
	[ "$(wc -l <"$work/truth")" -ge 25 ] || fail "too few probes: $(cat "$work/truth")"
	perf_there script -F ip,sym,srcline 2>messages | awk '
		function flush() { if (ip != "") print ip, (line ? line : "-"), name }
		/^ *[0-9a-f]+ / { flush(); ip = $1; line = ""; sub(/^ *[0-9a-f]+ +/, ""); name = $0 }
		/^  [a-z]+\.[cS]:[1-9]/ { line = $1 }
		END { flush() }' >found
	awk '{ sub(/ [^ ]*/, ""); sub(/ -:[0-9]*/, " -"); print }' "$work/truth" |
		sed 's/ [^ ]* \[unknown\]/ - [unknown]/' >wanted
	sed -i 's/ [^ ]* \[unknown\]/ - [unknown]/' found
	diff wanted found
}

# Each probe moves its line number into register 9.
every_sample_has_its_instruction() {
	perf_there annotate --stdio >listing
	awk '$1 + 0 > 0 && $2 == ":" && $5 ~ /^[rx]9,$/ { print $3, $6 }' listing >found
	grep -v unknown "$work/truth" | while read -r _ address place _; do
		line=${place#*:}
		grep -qE "^$address: #($line|0x$(printf %x "$line"))$" found ||
			fail "no instruction of $place at $address in: $(cat listing)"
	done
}

# The first sample is the only idle one, so the rest make one stretch.
passes_agrees_with_perf() {
	extpmu passes -i "$work/perf.data" --idle os::idle >report 2>/dev/null
	sed -n '/function$/,/^$/ s/^ *[0-9.]* *[0-9.]* *+[0-9.]*  //p' report | sort -u >found
	cut -d ' ' -f 4- "$work/truth" | grep -vx os::idle | sort -u >wanted
	diff wanted found
}

an_overlay_is_named_only_with_its_rivals() {
	fails_with "no sample can tell 'rival' from other overlays; name 'hot\|rival'" \
		extpmu passes -i "$work/perf.data" --idle rival
	extpmu passes -i "$work/perf.data" --idle 'hot|rival' >report 2>&1
	has report '^maximum'
	lacks report 'hot\|rival'
	fails_with "'cold' fits several" extpmu passes -i "$work/perf.data" --idle cold
}

# record_layout NAME [ELF]: make up NAME.data, with the ELF file under the name fw.elf.
record_layout() {
	"$LAYOUTS/sample-probes" "$1.data" "$LAYOUTS/$1.probes" 0 >truth
	cp "${2:-$LAYOUTS/$1.elf}" fw.elf
	extpmu symbolize -i "$1.data" --elf fw.elf
}

diff_pairs_functions_that_have_moved() {
	record_layout no-dot-text
	record_layout on-chip
	perf diff no-dot-text.data on-chip.data >changes 2>messages
	has changes '^ +33.33% +\+16.67% +fw.elf +\[.\] hot$'
	has changes '^ +33.33% +-8.33% +fw.elf +\[.\] cold$'
}

a_debug_file_of_another_build_is_not_used() {
	fails_with 'debug file debug-link.elf.dbg is missing' record_layout debug-link
	cp "$LAYOUTS/no-locals.elf" debug-link.elf.dbg
	fails_with 'missing or of another build' record_layout debug-link
	mkdir .debug
	cp "$LAYOUTS/debug-link.elf.dbg" .debug
	record_layout debug-link
	fails_with 'holds no code' record_layout debug-link "$LAYOUTS/debug-link.elf.dbg"
	# With no link and no build ID, nothing ties a debug file to the program.
	cp "$LAYOUTS/debug-link.elf.dbg" fw.elf.debug
	aarch64-linux-gnu-objcopy -R .gnu_debuglink "$LAYOUTS/debug-link.elf" unlinked.elf
	fails_with 'is stripped and names no function' record_layout debug-link unlinked.elf
}

# The tool is built with ASan. It reads the most DWARF when the code is at 0.
damaged_images_do_no_harm() {
	rounds=12 size=$(stat -c %s "$LAYOUTS/at-zero-5.elf")
	[ "${STRESS:-}" != full ] || rounds=1000
	for round in $(seq $rounds); do
		cp "$LAYOUTS/at-zero-5.elf" damaged.elf
		awk -v seed="${STRESS_SEED:-1}$round" -v size="$size" 'BEGIN { srand(seed)
			for (i = 0; i < 4; i++) printf "%d %o\n", rand() * size, rand() * 256 }' |
			while read -r place byte; do
				printf %b "\\0$byte" | dd of=damaged.elf seek="$place" bs=1 conv=notrunc status=none
			done
		record_layout at-zero-5 damaged.elf >messages 2>&1 || [ $? = 1 ] || fail "$(cat messages)"
	done
}

running_firmware_is_named_wherever_it_copies_itself() {
	reset_board
	extpmu record -q -F 20000 --elf "$LAYOUTS/running.elf" --elf "$LAYOUTS/task.elf@+0x703f0000" \
		-- sh -c "$RUN_FOR" "$LAYOUTS/running.elf" 0.1 2>messages
	lacks messages 'wrong|stale|differ'
	perf report --stdio --sort symbol >profile
	for name in on_chip among_data 'loaded|never_loaded' task label; do
		within "$name" "$(share profile "$name")" 20 3.5
	done
	lacks profile 'unknown|\] 0x'
}

if [ "${ON_HOST:-}" ]; then
	set -- an_overlay_is_named_only_with_its_rivals diff_pairs_functions_that_have_moved \
		a_debug_file_of_another_build_is_not_used damaged_images_do_no_harm
else
	set -- running_firmware_is_named_wherever_it_copies_itself
fi
run_tests every_sample_has_its_function_and_line every_sample_has_its_instruction \
	passes_agrees_with_perf "$@"
