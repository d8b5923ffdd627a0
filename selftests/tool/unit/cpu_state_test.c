// SPDX-License-Identifier: GPL-2.0
/* Reading the state of a core that changes meanwhile. */

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "pmu/cpu-state.h"

static const struct {
	const char *name, *before, *after;
} files[] = {
	{ "state", "running\n", "off\n" }, { "restarts", "1\n", "2\n" },
	{ "progress", "7\n", "7\n" },
};

/* Each file is a pipe, so that the core can lose its power after just so many @reads. */
static void play_driver(int reads)
{
	for (size_t i = 0;; i = (i + 1) % ARRAY_SIZE(files)) {
		int fd = open(files[i].name, O_WRONLY | O_NONBLOCK);

		if (fd < 0)
			continue;
		/* The next reader gets a pipe of its own. */
		CHECK(!unlink(files[i].name) && !mkfifo(files[i].name, 0600));
		dprintf(fd, "%s", reads-- > 0 ? files[i].before : files[i].after);
		close(fd);
	}
}

TEST(a_core_that_is_seen_to_have_gone_down_has_its_state_from_after_that)
{
	const struct cpu_pmu pmu = { .path = "." };
	size_t times_seen = 0;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		CHECK(!mkfifo(files[i].name, 0600));
	for (size_t reads = 0; reads <= ARRAY_SIZE(files); reads++) {
		struct cpu_state state;
		pid_t driver = fork();
		int ret;

		if (!driver) {
			alarm(10);
			play_driver(reads);
		}
		ret = cpu_state_read(&state, &pmu);
		kill(driver, SIGKILL);
		waitpid(driver, NULL, 0);
		CHECK(!ret && (state.restarts == 1 || state.activity == CPU_OFF));
		times_seen += state.restarts == 2;
	}
	CHECK(times_seen && times_seen <= ARRAY_SIZE(files));
}
