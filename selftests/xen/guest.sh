#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# usage: guest.sh work | rest [NAP_MS] | work-for SECONDS
# Gives guest.c an order, and waits until it obeys. It looks for orders between naps.

set -e

ORDER_TO_WORK=0xfffc0000
NAP_MS=0xfffc0004
IS_WORKING=0xfffc0008

order() {
	devmem $ORDER_TO_WORK 32 "$1"
	until [ $(($(devmem $IS_WORKING))) = "$1" ]; do
		sleep 0.01
	done
}

case $1 in
work)
	order 1
	;;
rest)
	# Only a guest that is awake notices a new length.
	[ -z "$2" ] || order 1
	devmem $NAP_MS 32 "${2:-0}"
	order 0
	;;
work-for)
	order 1
	sleep "$2"
	"$0" rest
	;;
esac
