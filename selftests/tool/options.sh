#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Where a command's options end, and that it fails if its output is lost.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"

REGION="region --start exec:kernel_clone --end return:kernel_clone -e task-clock"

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

run_tests options_end_where_the_command_begins lost_output_is_a_failure
