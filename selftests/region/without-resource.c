// SPDX-License-Identifier: GPL-2.0
/* usage: without-resource COMMAND... Runs it as a root that cannot raise a hard limit. */

#include <err.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc > 1 && !prctl(PR_CAPBSET_DROP, CAP_SYS_RESOURCE))
		execvp(argv[1], argv + 1);
	err(1, "cannot run the command");
}
