// SPDX-License-Identifier: GPL-2.0
// Exceptions in C++. A tick is a call of getppid().
#include <cstdio>
#include <stdexcept>
#include <unistd.h>

#define APART __attribute__((noipa))

namespace app {

APART int tick(int ticks)
{
	for (int i = 0; i < ticks; i++)
		getppid();
	return ticks;
}

struct Guard {
	~Guard() { tick(1); }
};

APART int parse(int n)
{
	Guard guard;

	if (n == 5)
		throw std::runtime_error("five");
	return tick(2) + n;
}

APART int parse(const char *text)
{
	return tick(7) + *text;
}

// Only the handler leads to one of its returns.
APART int recover(int n)
{
	try {
		return parse(n) + 1;
	} catch (const std::exception &) {
		return tick(10) - 1;
	}
}

// The exception comes after the tail call.
APART int forward(int n)
{
	return parse(n);
}

template <typename Number> struct Filter {
	APART Number operator/(Number n) { return tick(3) / n; }
};

} // namespace app

int main()
{
	int sum = app::parse("a") + app::Filter<int>() / 1;

	for (int i = 0; i < 10; i++) {
		sum += app::recover(i);
		try {
			app::forward(i);
		} catch (const std::exception &error) {
			std::printf("caught %s\n", error.what());
		}
	}
	std::printf("sum %d\n", sum);
}
