/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unit tests. Each runs in a process of its own, in an empty folder, and fails if it leaks.
 * Linux's kselftest_harness.h would need a download.
 */
#ifndef SELFTESTS_TOOL_UNIT_CHECK_H
#define SELFTESTS_TOOL_UNIT_CHECK_H

#include <linux/types.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/error.h"

void add_test(const char *file, const char *name, void (*run)(void));

#define TEST(name)							\
	static void test_##name(void);					\
	__attribute__((constructor)) static void add_##name(void)	\
	{								\
		add_test(__FILE__, #name, test_##name);			\
	}								\
	static void test_##name(void)

void check(bool holds, const char *file, int line, const char *what);
void check_near(double value, double wanted, double tolerance, const char *file, int line,
		const char *what);
void check_has(const char *text, const char *part, const char *file, int line);

#define CHECK(condition) check(condition, __FILE__, __LINE__, #condition)
#define CHECK_NEAR(value, wanted, tolerance) \
	check_near(value, wanted, tolerance, __FILE__, __LINE__, #value)
#define CHECK_EQ(value, wanted) CHECK_NEAR(value, wanted, 0)
#define CHECK_HAS(text, part) check_has(text, part, __FILE__, __LINE__)
#define CHECK_FAILS(call, part) ({ CHECK((call) < 0); CHECK_HAS(error_message(), part); })

/* Seeded afresh for each test. */
__u64 any_word(void);
__u64 any_below(__u64 limit);
/* Return: how many random cases to run, if @usual is the number for a quick run. */
int cases(int usual);

/* Makes the folders on the way too. */
void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
/* Return: the contents, with a null after them. The caller frees them. @size may be NULL. */
char *read_file(const char *path, size_t *size);

#endif
