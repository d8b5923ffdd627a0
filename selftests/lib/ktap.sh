# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
#
# Tests as shell functions, in the guest or on the host. A script defines them
# and ends with "run_tests NAME...". Each runs under set -e in an empty folder.

# The tests' folder, which holds their firmware.
# shellcheck disable=SC2034
TESTS=$(realpath "$(dirname "$0")/..")

fail() {
	echo "$*"
	exit 1
}

# has FILE PATTERN
has() {
	[ -n "$2" ] || fail "an empty pattern would match anything in $1"
	grep -qE -e "$2" "$1" || fail "no '$2' in: $(cat "$1")"
}

# lacks FILE PATTERN: a missing file or a broken pattern fails too.
lacks() {
	if grep -E -e "$2" "$1"; then
		fail "unwanted '$2' in $1"
	else
		[ $? = 1 ] || fail "cannot look for '$2' in $1"
	fi
}

# fails_with PATTERN COMMAND...
fails_with() {
	pattern=$1
	shift
	! "$@" >refusal 2>&1 || fail "succeeded: $*: $(cat refusal)"
	has refusal "$pattern"
}

# our_pmus: the names of those that this machine has.
our_pmus() (
	patterns=$(awk '!/^#/ { print $1 }' "$TESTS/lib/pmus")
	cd /sys/bus/event_source/devices || exit
	for pmu in $patterns; do
		[ ! -e "$pmu" ] || echo "$pmu"
	done
)

is_old_perf() {
	perf --version | grep -q ' 6\.1\.'
}

# within NAME VALUE WANTED TOLERANCE: all three must be numbers.
within() {
	echo "$1: $2 (wanted $3 +- $4)"
	awk -v value="$2" -v wanted="$3" -v tolerance="$4" '
		function is_number(text) { return text ~ /^-?[0-9]*[.]?[0-9]+(e[-+][0-9]+)?$/ }
		BEGIN {
			# In binary, 1.01 - 1 is a little over 0.01.
			most = tolerance * (1 + 1e-9)
			exit !(is_number(value) && is_number(wanted) && is_number(tolerance) &&
			       value - wanted <= most && wanted - value <= most)
		}'
}

equal() {
	[ "$2" = "$3" ] || fail "$1 is '$2', not '$3'"
}

run_tests() {
	printf 'KTAP version 1\n1..%d\n' $#
	number=0 failed=0
	for test; do
		number=$((number + 1))
		folder=$(mktemp -d)
		(set -e; cd "$folder"; "$test") >"$folder.log" 2>&1
		status=$?
		sed 's/^/# /' "$folder.log"
		[ $status = 0 ] || { printf 'not '; failed=1; }
		echo "ok $number $test"
		rm -rf "$folder" "$folder.log"
	done
	return $failed
}
