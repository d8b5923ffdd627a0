// SPDX-License-Identifier: GPL-2.0
/* A small Linux program with a loop, a tail call and inlined copies, to be damaged. */

int sink;

int square(int x)
{
	if (x > sink)
		sink += x;
	return x * x;
}

__attribute__((noipa)) int repeat(int times)
{
	while (times--)
		square(times);
	return square(sink);
}

int _start(void)
{
	return repeat(square(sink));
}
