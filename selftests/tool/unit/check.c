// SPDX-License-Identifier: GPL-2.0
#include <ftw.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define FULL_STRESS	50
#define TIME_LIMIT_S	30

static struct test {
	const char *file, *name;
	void (*run)(void);
} *tests;
static size_t test_count;

void add_test(const char *file, const char *name, void (*run)(void))
{
	tests = grow_array(tests, test_count, sizeof(*tests));
	tests[test_count++] = (struct test) { file, name, run };
}

void check(bool holds, const char *file, int line, const char *what)
{
	if (holds)
		return;
	printf("# %s:%d: failed: %s\n# the last error was: %s\n", file, line, what,
	       error_message());
	_exit(1);
}

void check_near(double value, double wanted, double tolerance, const char *file, int line,
		const char *what)
{
	bool holds = fabs(value - wanted) <= tolerance;

	if (!holds)
		printf("# got %.17g, wanted %.17g +- %g\n", value, wanted, tolerance);
	check(holds, file, line, what);
}

void check_has(const char *text, const char *part, const char *file, int line)
{
	bool holds = text && strstr(text, part);

	if (!holds)
		printf("# got: %s\n", text ?: "NULL");
	check(holds, file, line, part);
}

__u64 any_word(void)
{
	return (__u64)mrand48() << 32 | (__u32)mrand48();
}

__u64 any_below(__u64 limit)
{
	return any_word() % limit;
}

int cases(int usual)
{
	return strcmp(getenv("STRESS") ?: "", "full") ? usual : FULL_STRESS * usual;
}

void write_file(const char *path, const void *bytes, size_t size)
{
	FILE *file;

	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		mkdir(strndupa(path, slash - path), 0700);
	unlink(path);
	file = fopen(path, "w");
	CHECK(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

void write_text(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "r");
	struct stat status;
	char *bytes;

	CHECK(file && !fstat(fileno(file), &status));
	bytes = checked(calloc(status.st_size + 1, 1));
	CHECK_EQ(fread(bytes, 1, status.st_size, file), status.st_size);
	fclose(file);
	if (size)
		*size = status.st_size;
	return bytes;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

static bool passes(const struct test *test)
{
	char folder[] = "/tmp/extpmu-unit.XXXXXX";
	int status;

	CHECK(mkdtemp(folder));
	if (!fork()) {
		CHECK(!chdir(folder));
		srand48(atol(getenv("STRESS_SEED") ?: "1"));
		alarm(cases(TIME_LIMIT_S));
		test->run();
		exit(0);
	}
	wait(&status);
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	return !status;
}

int main(void)
{
	bool all_passed = true;

	setlinebuf(stdout);
	printf("KTAP version 1\n1..%zu\n", test_count);
	for (size_t i = 0; i < test_count; i++) {
		bool passed = passes(&tests[i]);

		printf("%sok %zu %.*s.%s\n", passed ? "" : "not ", i + 1,
		       (int)(strlen(tests[i].file) - strlen("_test.c")), tests[i].file,
		       tests[i].name);
		all_passed &= passed;
	}
	return !all_passed;
}
