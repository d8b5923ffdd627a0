// SPDX-License-Identifier: GPL-2.0
/* A variable of each kind, for variable_test.c. */

#include <linux/types.h>

#define __kept __attribute__((used))

static int twice __kept = 1;
int shadowed __kept = 3;

__s8 byte __kept = -100;
__u64 huge __kept = 18446744073709551615ULL;
__s64 lowest __kept = -9223372036854775807LL;
_Bool flag __kept = 1;
const float ratio __kept = -0.125f;
double precise __kept = 3.14159265358979;
_Atomic short shared __kept = -7;
void *pointer __kept = (void *)0xdeadbeef0;
enum { BACKWARD = -2, FORWARD = 1 } direction __kept = BACKWARD, unnamed __kept = 9;
long double extended __kept = 1;
int grid[2][3] __kept = { { 1, 2, 3 }, { 4, 5, 6 } };

struct {
	char tag;
	struct { short gain[4]; } phases[3];
	union { int number; };
	int low : 3, high : 7;
	unsigned int wide : 20;
} motor __kept = { .phases[2].gain[1] = 21, .number = 8, .low = -3, .high = 50, .wide = 999999 };

struct {
	char first;
	int inside;
	int across;
} __attribute__((packed, aligned(8))) packed __kept = { 1, -123456, 3 };

static int unused = 5;

int __kept _start(void)
{
	static int calls __kept = 11;

	return unused + calls++;
}
