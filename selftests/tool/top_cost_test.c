// SPDX-License-Identifier: GPL-2.0
/*
 * What extpmu top costs Linux's CPUs, by the model's own tallies, and that its memory stays
 * the same. Needs -icount, under which a CPU executes 10^9 instructions a second.
 */

#include <kselftest_harness.h>

#include "../../emulator/board/board.h"
#include "../lib/perf.h"
#include "terminal.h"

#define INST_RETIRED	0x08
#define WARM_UP_SCREENS	3
#define SCREENS		5
#define MAX_PERCENT	5
/* Sorting needs a buffer, which may not fit where the last one was. */
#define SLACK_KIB	24

static __u64 linux_instructions(void)
{
	__u64 sum = 0;

	for (int core = 0; core < FIRMWARE_CORE; core++)
		sum += board_event_total(core, INST_RETIRED);
	return sum;
}

FIXTURE(cost) {
	struct terminal terminal;
};

FIXTURE_SETUP(cost)
{
	terminal_open(&self->terminal);
}

FIXTURE_TEARDOWN(cost)
{
	board_command(FIRMWARE_CORE, A53_POWER_OFF);
}

/* Tasks come and go in this firmware. */
TEST_F(cost, top_takes_little_time_and_no_more_memory)
{
	static const char elf[] = "tasks/freertos-churn.elf";
	struct terminal *terminal = &self->terminal;
	__u64 instructions, ns;
	double percent;
	long kib;

	board_start_firmware(FIRMWARE_CORE, elf, 1);
	terminal_run(terminal, (const char *[]) { "top", "--elf", elf, NULL });
	for (int i = 0; i < WARM_UP_SCREENS; i++)
		ASSERT_TRUE(terminal_next_screen(terminal));

	kib = terminal_memory_kib(terminal);
	instructions = linux_instructions();
	ns = now_ns();
	for (int i = 0; i < SCREENS; i++)
		ASSERT_TRUE(terminal_next_screen(terminal));
	percent = 100.0 * (linux_instructions() - instructions) / (now_ns() - ns);

	TH_LOG("extpmu top: %.1f%% of one CPU; %ld KiB, and %ld KiB %d s later", percent, kib,
	       terminal_memory_kib(terminal), SCREENS);
	EXPECT_NE(NULL, strstr(terminal->screen, "%  control\n"));
	EXPECT_TRUE(percent < MAX_PERCENT);
	EXPECT_GE(kib + SLACK_KIB, terminal_memory_kib(terminal));
	terminal_type(terminal, "q");
	EXPECT_EQ(0, terminal_wait(terminal));
}

TEST_HARNESS_MAIN
