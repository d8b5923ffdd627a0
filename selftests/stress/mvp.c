// SPDX-License-Identifier: GPL-2.0
/* How to stress the MVP's PMU and its ioctl. */

#include <stdlib.h>
#include <sys/ioctl.h>

#include "../mvp/harness.h"
#include "stress.h"

static struct device device;

static void close_mvp(void)
{
	device_close(&device);
}

static void open_mvp(void)
{
	close_mvp();
	device = open_fresh(0);
}

static void submit_something(void)
{
	struct extpmu_mvp_run run = noops(1 + random() % 100, 1, 1);
	unsigned int command = EXTPMU_MVP_RUN;

	/* It may never end. */
	if (one_in(4)) {
		run = hostile_program();
		run_until_signal(&device, &run, 1);
		return;
	}
	/* In the direction, the size or the number. */
	if (one_in(8))
		command ^= 1u << ONE_OF(0, 7, 16, 18, 20, 24, 29, 30, 31);
	if (one_in(8))
		run.options = random_word() >> random() % 64;
	ioctl(device.fd, command, one_in(30) ? (void *)random_word() : &run);
}

static __u64 count_noops(unsigned int wanted)
{
	int fd = enabled_event(&device, NOOPS);

	must_run(&device, noops(wanted, 1, 1));
	return event_count(fd);
}

const struct pmu mvp_pmu = {
	.name = "mvp_0",
	.module = "extpmu_mvp",
	.event = "mvp_noop",
	.gives_all_turns = true,
	.prepare = open_mvp,
	.release = close_mvp,
	.work = submit_something,
	.count = count_noops,
};
