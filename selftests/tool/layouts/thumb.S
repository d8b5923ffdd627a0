/* SPDX-License-Identifier: GPL-2.0 */
#define AARCH32
#include "probe.inc"

	.syntax	unified
	.arch	armv7-a

	.global	_start
	.type	_start, %function
_start:	probe	"_start"
	.size	_start, . - _start

	.thumb
	.type	first, %function
first:	probe	"first"
	nop
	.size	first, . - first
	.type	second, %function
second:	probe	"second"
	.size	second, . - second
label:	probe	"label"

	.section .far, "ax"
	.thumb_func
far:	probe	"far"
