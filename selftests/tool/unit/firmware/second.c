// SPDX-License-Identifier: GPL-2.0
/* Statics whose names variables.c has too. */

static int twice __attribute__((used)) = 2;
static int shadowed __attribute__((used)) = 4;
