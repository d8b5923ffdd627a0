// SPDX-License-Identifier: GPL-2.0
/* The symbols that C++ and Rust would give. */

#include "probe.h"

#define FUNCTION(function, symbol, shown)	\
	void function(void) asm(symbol);	\
	void function(void) { PROBE(shown); }

FUNCTION(idle, "_ZN2os4idleEv", "os::idle")
FUNCTION(step, "_ZN6FilterIfLi100EE4stepEv", "Filter<float, 100>::step")
FUNCTION(piece, "_ZN2os4waitEi.cold", "os::wait")
FUNCTION(hidden, "_ZN12_GLOBAL__N_14tickEv", "(anonymous namespace)::tick")
FUNCTION(add, "_ZN3VecpLERKS_", "Vec::operator+=")
FUNCTION(legacy, "_ZN4ctrl3pid6update17h0123456789abcdefE", "ctrl::pid::update")
FUNCTION(v0, "_RNvNtCs1234_4ctrl3pid5reset", "ctrl::pid::reset")
FUNCTION(start, "_start", "_start")
