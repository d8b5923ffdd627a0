// SPDX-License-Identifier: GPL-2.0
/* Devices that come and go with overlays, on the debug kernel and board.dts. */

#include <fcntl.h>
#include <glob.h>

#include <kselftest_harness.h>

#include "../mvp/harness.h"
#include "stress.h"

FIXTURE(overlay) {};

FIXTURE_SETUP(overlay)
{
	ASSERT_EQ(0, system("[ -e /proc/overlay ] || insmod ../overlay.ko"));
	log_mark();
}

FIXTURE_TEARDOWN(overlay)
{
}

/* Return: a descriptor whose closing removes the overlay, or -1. */
static int apply(const char *path)
{
	int from = open(path, O_RDONLY), to = open("/proc/overlay", O_WRONLY);
	char blob[16384];
	ssize_t size = read(from, blob, sizeof(blob));

	close(from);
	return write(to, blob, size) == size ? to : -1;
}

static bool appears_in_log(const char *text)
{
	for (int tries = 0; tries < 300 && !log_has(text); tries++)
		sleep_ms(100);
	return log_has(text);
}

/* Return: a child that applies the overlay, and removes it on SIGTERM. */
static pid_t apply_in_child(const char *path)
{
	pid_t child = fork();

	if (!child) {
		apply(path);
		pause();
	}
	return child;
}

TEST_F(overlay, removal_waits_for_events_and_files_which_go_on_working)
{
	pid_t remover = apply_in_child("stress/removable.dtbo");
	struct device device;
	struct ring ring;
	int pc, count, memory;

	ASSERT_TRUE(appears_in_log("registered a53_pmu_1") && appears_in_log("registered mvp_1"));
	pc = event_open(sampling_attr("a53_pmu_1", "a53_pc", 10 * NS_PER_MS), -1);
	ring = ring_map(pc);
	memory = open("/dev/a53_pmu_1", O_RDONLY);
	device = open_fresh(1);
	count = enabled_event(&device, NOOPS);
	event_enable(pc);
	kill(remover, SIGTERM);
	ASSERT_TRUE(appears_in_log("mvp_1: its removal waits for 2 open events or files"));
	must_run(&device, noops(10, 10, 1));
	EXPECT_EQ(100, event_count(count));

	close(count);
	sleep_ms(100);
	must_run(&device, noops(10, 10, 1));
	device_close(&device);

	ASSERT_TRUE(appears_in_log("a53_pmu_1: its removal waits for 2 open"));
	while (ring_next(&ring))
		;
	sleep_ms(100);
	EXPECT_NE(NULL, ring_next(&ring));
	ring_unmap(&ring);
	close(pc);
	sleep_ms(100);
	EXPECT_EQ(0, waitpid(remover, NULL, WNOHANG));
	close(memory);

	ASSERT_EQ(remover, waitpid(remover, NULL, 0));
	EXPECT_EQ(NULL, pmu_file("a53_pmu_1", "type"));
	EXPECT_EQ(NULL, pmu_file("mvp_1", "type"));
}

TEST_F(overlay, each_malformed_node_is_rejected_with_its_cause)
{
	static const char * const complaints[] = {
		"a53-no-reg: error -22: reg and reg-names",
		"a53-no-names: error -22: reg and reg-names",
		"a53-one-frame: error -22: reg and reg-names",
		"a53-short-frame: error -22: reg and reg-names",
		"a53-ragged-reg: error -22: reg and reg-names",
		"a53-swapped: error -19: no Cortex-A53 PMU frame",
		"a53-two-cores: error -22: the two frames belong to different cores",
		"a53-taken: error -16: can't request region",
		"mvp-no-reg: error -22: invalid resource",
		"mvp-short-reg: error -22: reg must cover",
		"mvp-no-interrupt: error -6: IRQ index 0 not found",
		"mvp-ragged-interrupt: error -6: IRQ index 0 not found",
		"mvp-no-clock: error -2: cannot enable the node's clock",
		"mvp-taken: error -16: can't request region",
		"mvp-taken-interrupt: error -16: cannot get the node's interrupt",
	};
	int fd = apply("stress/malformed.dtbo");
	glob_t found;

	ASSERT_GE(fd, 0);
	/* Nodes that waited for the clock are probed from a workqueue. */
	ASSERT_TRUE(appears_in_log("mvp-taken-interrupt: "));
	for (size_t i = 0; i < ARRAY_SIZE(complaints); i++) {
		EXPECT_TRUE(log_has(complaints[i]))
			TH_LOG("no \"%s\"", complaints[i]);
	}
	EXPECT_EQ(GLOB_NOMATCH, glob(PMU_FOLDER "/{a53_pmu_[01],mvp_1}", GLOB_BRACE, NULL, &found));
	close(fd);
}

TEST_HARNESS_MAIN
