# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Carries out the suites' plans. A plan is a bash file that calls guest and host,
# whose programs print KTAP.

# The guest's side: runs each program, even after one has failed.
# shellcheck disable=SC2016
RUN_PROGRAMS='cd tests; for p; do echo "# Running $p"; "./$p" || status=1; done; exit $status'

# For the kernel's command line, which passes them on to the programs' environment.
# shellcheck disable=SC2034 # plans use it
STRESS_ARGS="STRESS=${STRESS:-} STRESS_SEED=${STRESS_SEED:-1}"

# guest NAME [--module FOLDER | --languages] [run's options] -- PROGRAM...: one boot for
# programs under selftests/. The module in FOLDER is built for its kernel, and added.
# --languages adds the folder that languages.sh builds.
guest() {
	local name=$1 options=(${plan_kernel:+--kernel "$plan_kernel"})
	local arch=arm64 kernel=${plan_kernel:-debian} module='' languages='' needs=whole
	shift

	is_wanted "$name" || return 0
	[[ $1 != --module ]] || { module=$2 && shift 2; }
	[[ $1 != --languages ]] || { languages=1 && shift; }
	while [[ $1 != -- ]]; do
		[[ $1 != --arch ]] || arch=$2
		[[ $1 != --kernel ]] || kernel=$2
		# Under -icount a guest uses one processor, and its time ignores the host's.
		[[ $1 != --icount ]] || needs=shared
		options+=("$1")
		shift
	done
	shift
	[[ $needs == "$round" ]] || return 0
	[[ ! $plan_kernel || $kernel == "$plan_kernel" ]] || return 0
	if [[ ! ${built[$arch $kernel]:-} ]]; then
		"$VM/run" --build-only "${options[@]}"
		built[$arch $kernel]=$(use_arch "$arch" && use_toolchain && guest_tests)
	fi
	[[ ! $module ]] || options+=(--add "$(test_module "$module" "$kernel")")
	[[ ! $languages ]] || options+=(--add "$(use_arch "$arch" && guest_languages)")

	start_job "$name" "$VM/run" --add "${built[$arch $kernel]}/tests" "${options[@]}" -- \
		sh -c "$RUN_PROGRAMS" sh "$@"
	[[ $round == shared ]] || wait
}

# host NAME PROGRAM [ARG]...: a program under selftests/, on this machine.
host() {
	is_wanted "$1" && [[ $round == shared && ! $plan_kernel ]] || return 0
	start_job "$1" "$TOP/selftests/$2" "${@:3}"
}

is_wanted() {
	local pattern

	for pattern in "${wanted[@]}"; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $suite/$1 != $pattern* ]] || return 0
	done
	return 1
}

start_job() {
	local name=$suite/$1
	shift

	started+=("$name")
	while (($(jobs -pr | wc -l) >= JOBS)); do
		wait -n || true
	done
	say "Running $name"
	(trap - INT QUIT; run_job "$name" "$@") &
}

# is_whole LOG: every program announced some tests, and each test has a result.
is_whole() {
	awk '/^# Running [^ ]+$/ { if (waiting) silent = 1; waiting = 1 }
		/^1[.][.][1-9][0-9]*$/ { planned += substr($0, 4); waiting = 0 }
		/^(not )?ok / { results++ }
		END { exit silent || waiting || !planned || planned != results }' "$1"
}

run_job() {
	local name=$1 log=$results/${1//\//-} status=0 took
	local TIMEFORMAT='%0R s (CPU: %0U s user, %0S s system)'
	shift

	show_progress "Running $name" "$log" "$BASHPID" &
	took=$({ time "$@" >"$log" 2>&1 </dev/null; } 2>&1) || status=$?
	kill $!

	if ! is_whole "$log" || { ((status)) && ! grep -aq '^not ok ' "$log"; }; then
		echo "not ok $name did not run to a clean end (status $status)" >>"$log"
	fi
	printf '# %s, %s\n%s\n' "$name" "$took" "$(<"$log")"
}

# A misspelt name must not pass for a part that succeeded.
check_all_started() {
	local pattern name

	for pattern in "${wanted[@]}"; do
		for name in "${started[@]}"; do
			# shellcheck disable=SC2053 # it is a pattern
			[[ $name != $pattern* ]] || continue 2
		done
		echo "not ok no part of any $1 matches '$pattern'${plan_kernel:+ on this kernel}"
	done
}

# run_plans FILES [--kernel KERNEL] [SUITE[/NAME]]...: run each suite's plans of those
# names, or the parts named. With a kernel, run on it only the guests that need no other.
run_plans() {
	local files=$1 plan_kernel='' wanted suite plan plans results passed failures round
	local started=() name
	local -A built

	if [[ ${2:-} == --kernel ]]; then
		plan_kernel=$(choose_kernel "${3:-}")
		shift 2
	fi
	wanted=("${@:2}")
	((${#wanted[@]})) || wanted=('')
	results=$(mktemp -d)
	# Backwards, so that the longest boots, which are the tool's, start first.
	mapfile -t plans < <(for name in $files; do
		find "$TOP/selftests" -mindepth 2 -maxdepth 2 -name "$name" | LC_ALL=C sort -r
	done)
	# First the jobs that can share this machine, then those that need the whole of it.
	for round in shared whole; do
		for plan in "${plans[@]}"; do
			suite=$(basename "$(dirname "$plan")")
			# shellcheck source=/dev/null
			. "$plan"
		done
		wait
	done
	check_all_started "${files// / or }" >"$results/unmatched"

	# Emulation leaves no excuse for a skip.
	passed=$(cat "$results"/* | grep -a '^ok ' | grep -avc '# SKIP' || true)
	failures=$(env -C "$results" grep -arE '^not ok |^ok .*# SKIP' || true)
	rm -r "$results"
	[[ ! $failures ]] || printf '%s\n' "$failures"
	echo "$passed passed, $(grep -c . <<<"$failures" || true) failed"
	[[ ! $failures ]]
}
