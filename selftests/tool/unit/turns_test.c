// SPDX-License-Identifier: GPL-2.0
/* The estimates of extpmu stat --mvp --openocd --all-events, on simulated loads. */

#include <sys/param.h>

#include "analysis/mvp-turns.h"
#include "check.h"
#include "util/clock.h"

#define PROGRAMS	6
#define US		NS_PER_US
#define MS		NS_PER_MS

/* A loop of programs, which run at 1 GHz and each have a mix of events of their own. */
struct load {
	__s64 lengths[PROGRAMS], pause;
	double shares[PROGRAMS][MVP_EVENTS];
	/* From this time on, if it is not 0, every event comes half as often. */
	__s64 changes_at;
	/* The most time that a slow probe takes between two accesses. */
	__s64 delay;
};

struct machine {
	const struct load *load;
	size_t program, selected;
	/* When the current program starts or started, and how far counting has come. */
	__s64 start, now;
	double counter, truth[MVP_EVENTS], pending[MVP_EVENTS];
	struct mvp_poll poll;
};

static struct load any_load(__s64 longest, __s64 pause)
{
	struct load load = { .pause = pause };

	for (size_t i = 0; i < PROGRAMS; i++) {
		load.lengths[i] = 10 * US + any_below(longest);
		for (size_t event = 0; event < MVP_EVENTS; event++)
			load.shares[i][event] = event == MVP_RUN ? 1 : (5 + any_below(45)) / 100.0;
	}
	return load;
}

static void run_until(struct machine *machine, __s64 ns)
{
	const struct load *load = machine->load;

	while (machine->start < ns) {
		__s64 end = machine->start + load->lengths[machine->program];
		double factor = load->changes_at && machine->start > load->changes_at ? 0.5 : 1;
		const double *shares = load->shares[machine->program];

		machine->counter += (MIN(end, ns) - MAX(machine->start, machine->now)) *
				    shares[machine->selected] * factor;
		if (end > ns)
			break;
		for (size_t i = 0; i < MVP_EVENTS; i++)
			machine->truth[i] += (end - machine->start) * shares[i] * (i ? factor : 1);
		machine->poll.run = machine->truth[MVP_RUN];
		machine->poll.other += machine->counter;
		machine->counter = 0;
		machine->program = (machine->program + 1) % PROGRAMS;
		machine->start = end + 20 * US + (machine->program ? 0 : load->pause);
	}
	machine->now = ns;
	machine->poll.ns = ns;
	machine->poll.idle = machine->start >= ns;
}

/* Return: the worst relative error of the estimates. It counts those that are @missing. */
static double measure(const struct load *load, __s64 ns, int *missing)
{
	struct machine machine = { .load = load, .selected = MVP_STALL, .start = any_below(MS) };
	struct mvp_figures figures;
	struct mvp_turns turns;
	const char *reason;
	double worst = 0;

	srandom(any_word());
	mvp_turns_begin(&turns, &machine.poll);
	while (machine.now < ns) {
		struct mvp_poll poll;

		run_until(&machine, machine.now + 4 * MS + any_below(4 * MS));
		poll = machine.poll;
		run_until(&machine, machine.now + any_below(load->delay + 1));
		poll.idle = machine.poll.idle;
		poll.in_place = machine.selected == turns.event;
		mvp_turns_add(&turns, &poll);
		run_until(&machine, machine.now + any_below(load->delay + 1));
		machine.selected = turns.event;
	}
	figures.cycles[MVP_RUN] = machine.poll.run;
	reason = mvp_turns_take(&turns, &figures);

	*missing = 0;
	for (size_t i = 0; i < MVP_EVENTS; i++) {
		*missing += isnan(figures.cycles[i]);
		worst = fmax(worst, fabs(figures.cycles[i] / machine.truth[i] - 1));
	}
	CHECK(!reason == !*missing);
	return worst;
}

static void check_within_3_percent(__s64 longest, __s64 pause, __s64 seconds)
{
	for (int i = 0; i < cases(10); i++) {
		struct load load = any_load(longest, pause);
		int missing;

		CHECK_NEAR(measure(&load, seconds * NS_PER_SECOND, &missing), 0, 0.03);
		CHECK_EQ(missing, 0);
	}
}

TEST(turns_estimate_a_fast_loop_in_five_seconds)
{
	check_within_3_percent(MS, MS, 5);
}

TEST(turns_take_bursts_whole)
{
	check_within_3_percent(10 * MS, 170 * MS, 15);
	check_within_3_percent(300 * MS, 100 * MS, 150);
}

/* A whole burst can pass between reading the totals and finding the MVP idle. */
TEST(turns_count_no_program_that_began_under_another_event)
{
	for (int i = 0; i < cases(10); i++) {
		struct load load = any_load(2 * MS, 200 * MS);
		int missing;

		load.lengths[0] = 20 * MS;
		load.delay = 25 * MS;
		CHECK_NEAR(measure(&load, 60 * NS_PER_SECOND, &missing), 0, 0.005);
		CHECK_EQ(missing, 0);
	}
}

TEST(turns_do_not_slight_long_programs)
{
	check_within_3_percent(35 * MS, 0, 300);
}

TEST(turns_give_no_estimate_for_work_that_changes)
{
	for (int i = 0; i < cases(10); i++) {
		struct load load = any_load(MS, MS);
		int missing;

		load.changes_at = 2 * NS_PER_SECOND + any_below(NS_PER_SECOND);
		CHECK_NEAR(measure(&load, 4 * NS_PER_SECOND, &missing), 0, 0.1);
		CHECK(missing);
	}
}
