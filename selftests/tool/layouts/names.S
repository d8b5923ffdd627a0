/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols that C++ and Rust would give. */
#include "probe.inc"

.macro	function symbol
	.global	\symbol
	.type	\symbol, %function
	.size	\symbol, 4
\symbol:
.endm

function _ZN2os4idleEv
	probe	"os::idle"
function _ZN6FilterIfLi100EE4stepEv
	probe	"Filter<float, 100>::step"
function _ZN2os4waitEi.cold
	probe	"os::wait"
function _ZN12_GLOBAL__N_14tickEv
	probe	"(anonymous namespace)::tick"
function _ZN3VecpLERKS_
	probe	"Vec::operator+="
function _ZN4ctrl3pid6update17h0123456789abcdefE
	probe	"ctrl::pid::update"
function _RNvNtCs1234_4ctrl3pid5reset
	probe	"ctrl::pid::reset"
function _ZN2os3putEi
	probe	"os::put(int)"
function _ZN2os3putEPKc
	probe	"os::put(char const*)"
function f
	probe	"f"
function _start
	probe	"_start"
