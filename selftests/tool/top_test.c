// SPDX-License-Identifier: GPL-2.0
/* extpmu top in a terminal. top.sh has its figures. */

#include <sys/mount.h>

#include <kselftest_harness.h>

#include "../../emulator/board/board.h"
#include "../lib/perf.h"
#include "terminal.h"

FIXTURE(top) {
	struct terminal terminal;
};

FIXTURE_SETUP(top)
{
	board_command(FIRMWARE_CORE, A53_POWER_OFF);
	terminal_open(&self->terminal);
}

FIXTURE_TEARDOWN(top)
{
	board_command(FIRMWARE_CORE, A53_POWER_OFF);
}

#define START(...) do {								\
	terminal_run(&self->terminal, (const char *[]) { "top", __VA_ARGS__, NULL });	\
	ASSERT_TRUE(terminal_next_screen(&self->terminal));			\
	ASSERT_FALSE(terminal_has_usual_mode(&self->terminal));			\
} while (0)

TEST_F(top, q_and_ctrl_c_quit_at_once)
{
	static const char * const keys[] = { "q", "xQ", "\003" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		__u64 typed_ns;

		START("--core=3");
		typed_ns = now_ns();
		terminal_type(&self->terminal, keys[i]);
		EXPECT_EQ(0, terminal_wait(&self->terminal));
		EXPECT_GT(typed_ns + 100 * NS_PER_MS, now_ns());
		EXPECT_TRUE(terminal_has_usual_mode(&self->terminal));
	}
}

TEST_F(top, each_signal_leaves_the_terminal_as_it_was)
{
	const int signals[] = { SIGHUP, SIGQUIT, SIGTERM, SIGUSR1, SIGSEGV, SIGABRT, SIGRTMAX };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		START("--core=3");
		kill(self->terminal.pid, signals[i]);
		EXPECT_EQ(i < 4 ? 0 : signals[i], terminal_wait(&self->terminal));
		EXPECT_TRUE(terminal_has_usual_mode(&self->terminal));
	}
}

TEST_F(top, ctrl_z_gives_the_terminal_back_until_it_goes_on)
{
	START("--core=3");
	terminal_type(&self->terminal, "\032");
	ASSERT_TRUE(WIFSTOPPED(terminal_wait(&self->terminal)));
	EXPECT_TRUE(terminal_has_usual_mode(&self->terminal));
	kill(self->terminal.pid, SIGCONT);
	sleep_ms(10);
	terminal_type(&self->terminal, "q");
	EXPECT_EQ(0, terminal_wait(&self->terminal));
	EXPECT_TRUE(terminal_has_usual_mode(&self->terminal));
}

TEST_F(top, an_error_leaves_the_terminal_as_it_was)
{
	static const char state[] = PMU_FOLDER "/a53_pmu_3/state";

	START("--core=3");
	ASSERT_EQ(0, mount("/dev/null", state, NULL, MS_BIND, NULL));
	EXPECT_EQ(1, WEXITSTATUS(terminal_wait(&self->terminal)));
	umount(state);
	EXPECT_TRUE(terminal_has_usual_mode(&self->terminal));
	terminal_next_screen(&self->terminal);
	EXPECT_NE(NULL, strstr(self->terminal.screen, "cannot read the state"));
}

/* With no ELF, each address has a row, so there are more than fit. */
TEST_F(top, it_fits_a_serial_console_and_follows_a_resize)
{
	struct terminal *terminal = &self->terminal;

	board_start_firmware(FIRMWARE_CORE, "tasks/freertos.elf", 1);
	START("-F20000");
	sleep_ms(50);
	board_command(FIRMWARE_CORE, A53_HOLD_RESET);
	ASSERT_TRUE(terminal_next_screen(terminal));
	EXPECT_EQ(23, terminal->rows);
	EXPECT_NE(NULL, strstr(terminal->screen, "%  0x7000"));

	terminal_resize(terminal, 10, 20);
	ASSERT_TRUE(terminal_next_screen(terminal));
	EXPECT_EQ(9, terminal->rows);
	EXPECT_EQ(19, terminal->widest_row);
	terminal_resize(terminal, 27, 100);
	ASSERT_TRUE(terminal_next_screen(terminal));
	EXPECT_EQ(26, terminal->rows);
	EXPECT_NE(NULL, strstr(terminal->screen, "Core 3: held in reset\n"));
	terminal_resize(terminal, 1, 1);
	ASSERT_TRUE(terminal_next_screen(terminal));
	terminal_type(terminal, "q");
	EXPECT_EQ(0, terminal_wait(terminal));
}

TEST_HARNESS_MAIN
