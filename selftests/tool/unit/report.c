// SPDX-License-Identifier: GPL-2.0
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "cmd/passes.h"
#include "report.h"

const char *report_passes(int status)
{
	static char *text;
	int how;

	if (!fork()) {
		CHECK(freopen("report", "w", stdout));
		dup2(STDOUT_FILENO, STDERR_FILENO);
		exit(passes_main(3, (char *[]) { "passes", "--idle", "idle", NULL }));
	}
	wait(&how);
	free(text);
	text = read_file("report", NULL);
	if (how != W_EXITCODE(status, 0))
		printf("# %s\n", text);
	CHECK_EQ(how, W_EXITCODE(status, 0));
	return text;
}
