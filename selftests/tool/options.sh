#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What every command owes its caller: a clear refusal, and a failure if its output is lost.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

REGION="region --start exec:kernel_clone --end return:kernel_clone -e task-clock"

# refused PATTERN ARG...
refused() {
	pattern=$1
	shift
	exits_with 2 extpmu "$@" 2>messages
	has messages "$pattern"
}

a_repeated_option_is_refused() {
	for option in '--elf a' '--core 3' '-o a' '-F 1' '--mmap-pages=8'; do
		# shellcheck disable=SC2086 # it is several words
		refused 'only once' record $option $option true
	done
	refused 'only once' record -qo a --out=b true
	refused 'only once' passes --idle idle -i a --input b
	for option in '--core 3' '-I 10' '-r 2' '-x,'; do
		# shellcheck disable=SC2086
		refused 'only once' stat $option $option true
	done
	for option in '--start exec:f' '--end exec:f' '--end-data 1' '-p 1' '-x,'; do
		# shellcheck disable=SC2086
		refused 'only once' region $option $option true
	done
}

bad_usage_is_refused() {
	refused 'whole number' stat -I soon
	refused 'needs a command' stat -r 2
	refused '-I needs a value' stat -I
	refused '--mvp takes no value' stat --mvp=1
	refused '--cores is an unknown' stat --cores 3
	refused 'usage: extpmu status' status 3
	refused '--threads is not supported' record --elf a --thr
}

options_end_where_the_command_begins() {
	reset_board
	extpmu stat -x, echo -x: -I >out 2>messages
	equal "what the command got" "$(head -n 1 out)" '-x: -I'
	has out ',%,busy$'
	# shellcheck disable=SC2086
	extpmu $REGION echo -x: --start >out
	equal "what the command got" "$(head -n 1 out)" '-x: --start'
}

lost_output_is_a_failure() {
	reset_board
	for command in 'stat true' 'stat -x, true' 'stat --mvp true' 'stat --mvp --exact true' \
		"$REGION true" status --help 'stat --help' 'stat -I 10' 'stat --mvp -I 10'; do
		# shellcheck disable=SC2086
		exits_with 1 timeout 5 extpmu $command >/dev/full 2>messages
		has messages 'cannot write the results'
	done
	exits_with 1 extpmu stat true >&- 2>messages
	has messages 'cannot write the results'
	{ timeout 5 extpmu stat -I 10 2>messages || echo $? >status; } | true
	equal "the status once the pipe has closed" "$(cat status)" 1
}

run_tests a_repeated_option_is_refused bad_usage_is_refused options_end_where_the_command_begins \
	lost_output_is_a_failure
