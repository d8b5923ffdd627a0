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
	[ "$(wc -l <"$work/truth")" -ge 30 ]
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

# shellcheck disable=SC2046 # it is one word or none
run_tests every_sample_has_its_function_and_line every_sample_has_its_instruction \
	passes_agrees_with_perf \
	$([ "${ON_HOST:-}" ] || echo running_firmware_is_named_wherever_it_copies_itself)
