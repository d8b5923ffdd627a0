// SPDX-License-Identifier: GPL-2.0
/*
 * usage: mock FIRMWARE
 *
 * An EFR32 behind a debug probe, which OpenOCD finds at the Unix socket "probe" in the current
 * folder. It takes lines from the pipe "orders", and answers each on the pipe "answers". Both
 * begin with the asker's number. The orders are:
 *
 *   SETTING VALUE          see firmware.h
 *   run LAPS               answers when they are done
 *   start LAPS             answers at once
 *   changes COUNT          answers when the selectors have changed that often
 *   pause MS               answers when that time has passed
 *   skip MS                moves the clock on at once, whatever extpmu is doing
 *   select COUNTER EVENT   as the firmware would
 *   totals FIRST SECOND    overwrites the driver's totals
 *   cfg VALUE              overwrites CFG
 *   on 0|1, reset
 *   truth                  writes the file "truth"
 *   state                  answers with CFG and its saved copy
 *   vanish                 exits, and leaves the clock running
 *
 * extpmu gets from one poll to the next only while an order awaits its answer. Its random pauses
 * and turns are the same in each run, unless EXTPMU_SEED gives the clock another start.
 */

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "bus.h"
#include "clock.h"
#include "debug-port.h"
#include "firmware.h"

#define WAITING_POLL_MS 5

static struct debug_port port = { .ap_kind = AHB_AP, .read = bus_read, .write = bus_write };
/* Who is owed an answer, or 0. */
static unsigned int asker, awaited_changes;
static uint64_t awaited_ns;
static bool awaits_laps, vanishes;

#define SETTING(member) { .name = #member, .value = &settings.member }

static const struct setting {
	const char *name;
	unsigned int *value;
} named_settings[] = {
	SETTING(clock_mhz), SETTING(period_us), SETTING(scale), SETTING(naps), SETTING(deep_naps),
	SETTING(zeroes_each_lap), SETTING(shim), SETTING(layers), SETTING(stray_callers),
	SETTING(family), SETTING(secure), SETTING(writes), SETTING(asleep), SETTING(unplugged),
	SETTING(stall_ms), SETTING(tears), {}
};

static unsigned int *find_setting(const char *name)
{
	const struct setting *setting = named_settings;

	while (setting->name && strcmp(setting->name, name))
		setting++;
	return setting->value;
}

static void write_truth(void)
{
	FILE *to = fopen("truth", "w");

	if (!to)
		err(1, "truth");
	firmware_print_truth(to);
	fclose(to);
}

static void obey(const char *order, unsigned int first, unsigned int second)
{
	if (find_setting(order))
		*find_setting(order) = first;
	else if (!strcmp(order, "run") || !strcmp(order, "start"))
		firmware_run(first);
	else if (!strcmp(order, "changes"))
		awaited_changes = selector_changes + first;
	else if (!strcmp(order, "pause"))
		awaited_ns = shared_clock->now_ns + first * NS_PER_MS;
	else if (!strcmp(order, "skip"))
		shared_clock->now_ns += first * NS_PER_MS;
	else if (!strcmp(order, "vanish"))
		vanishes = true;
	else if (!strcmp(order, "select"))
		firmware_select(first, second);
	else if (!strcmp(order, "totals"))
		memcpy(state.perfcnt, (uint32_t []) { first, second }, sizeof(state.perfcnt));
	else if (!strcmp(order, "cfg"))
		state.cfg = first;
	else if (!strcmp(order, "on"))
		firmware_turn_on(first);
	else if (!strcmp(order, "reset"))
		firmware_reset();
	else if (!strcmp(order, "truth"))
		write_truth();
	else if (strcmp(order, "state"))
		errx(1, "there is no order '%s'", order);
	awaits_laps = !strcmp(order, "run");
	port.cable_off = settings.unplugged;
}

static void take_order(int fd)
{
	char line[100] = "", order[sizeof(line)];
	long long first = 0, second = 0;

	for (size_t i = 0; i < sizeof(line) - 1 && read(fd, &line[i], 1) == 1; i++)
		if (line[i] == '\n')
			break;
	if (sscanf(line, "%u %s %lli %lli", &asker, order, &first, &second) < 2)
		errx(1, "cannot read an order");
	firmware_advance();
	awaited_changes = 0;
	awaited_ns = 0;
	obey(order, first, second);
}

/* With no extpmu to pause, the laps take none of the host's time. */
static void finish_laps_if_alone(int clock_fd)
{
	if (flock(clock_fd, LOCK_EX | LOCK_NB))
		return;
	while (firmware_advance())
		shared_clock->now_ns += NS_PER_MS;
	flock(clock_fd, LOCK_UN);
}

static void answer_if_done(int fd)
{
	if ((firmware_advance() && awaits_laps) || selector_changes < awaited_changes) {
		shared_clock->limit_ns = UINT64_MAX;
		return;
	}
	shared_clock->limit_ns = awaited_ns;
	if (shared_clock->now_ns < awaited_ns)
		return;
	dprintf(fd, "%u %#x %#x\n", asker, state.cfg, state.saved_cfg);
	asker = 0;
}

static int listen_for_openocd(void)
{
	const struct sockaddr_un address = { AF_UNIX, "probe" };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	if (bind(fd, (const struct sockaddr *)&address, sizeof(address)) || listen(fd, 1))
		err(1, "cannot listen");
	return fd;
}

int main(int argc, char **argv)
{
	int listener = listen_for_openocd(), answers = open("answers", O_RDWR), clock_fd;
	struct pollfd fds[] = { { open("orders", O_RDWR), POLLIN }, { listener, POLLIN } };

	if (argc != 2 || answers < 0 || fds[0].fd < 0)
		errx(1, "needs the firmware's ELF file, and the two pipes");
	clock_fd = clock_open();
	shared_clock->now_ns = NS_PER_SECOND + atoi(getenv("EXTPMU_SEED") ?: "0");
	srandom(shared_clock->now_ns);
	bus_load(argv[1]);
	firmware_reset();

	while (poll(fds, 2, asker ? WAITING_POLL_MS : -1) >= 0) {
		if (fds[0].revents)
			take_order(fds[0].fd);
		if (vanishes) {
			close(fds[1].fd);
			shared_clock->limit_ns = UINT64_MAX;
			return 0;
		}
		if (fds[1].revents && fds[1].fd == listener)
			fds[1].fd = accept(listener, NULL, NULL);
		else if (fds[1].revents && !debug_port_serve(&port, fds[1].fd))
			fds[1].fd = listener;

		if (port.saw_reset || port.saw_other_ap)
			errx(1, "forbidden use of the reset line, or of another access port");
		if (asker && awaits_laps)
			finish_laps_if_alone(clock_fd);
		if (asker)
			answer_if_done(answers);
	}
	err(1, "poll");
}
