// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "analysis/mvp-turns.h"
#include "cmd/messages.h"
#include "cmd/mvp-report.h"
#include "cmd/mvp-shares.h"
#include "cmd/stat-openocd.h"
#include "probe/mvp-watch.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/command.h"
#include "util/error.h"
#include "util/text.h"

/* The mean pause between polls. Each is random, so as not to keep step with the firmware. */
#define POLL_NS			(20 * NS_PER_MS)
#define POLL_IN_TURNS_NS	(4 * NS_PER_MS)
/* A program that began before the start is counted whole, which can give over 100%. */
#define MAX_UTILISATION		105
#define MIN_CLOCK_HZ		1e6
#define MAX_CLOCK_HZ		2e9

struct session {
	const struct stat_options *options;
	struct mvp_watch watch;
	struct mvp_turns turns;
	struct mvp_report report;
	/* What the two totals count, as indexes of mvp_events. */
	size_t events[MVP_COUNTERS];
	__s64 start_ns;
	/* The totals at the last report. */
	struct mvp_totals reported;
	bool lacks_functions;
};

double clock_option(const char *text)
{
	char *rest, unit[8] = "", extra;
	double hz = strtod(text, &rest);
	int words = sscanf(rest, "%7s %c", unit, &extra);
	const char *prefix = *unit ? strchr("kKmMgG", *unit) : NULL;
	const char *hertz = unit + !!prefix;

	if (prefix)
		hz *= pow(1000, (6 - strlen(prefix)) / 2 + 1);
	if (words > 1 || (*hertz && strcasecmp(hertz, "Hz")) ||
	    !(hz >= MIN_CLOCK_HZ && hz <= MAX_CLOCK_HZ))
		errx(EXIT_USAGE, "--clock takes a rate from 1MHz to 2GHz, such as 78MHz, not '%s'",
		     text);
	return hz;
}

static int name_events(struct session *session)
{
	const unsigned int *selected = session->watch.selectors.original;
	size_t *events = session->events;

	session->report.left_out = ~0U;
	for (size_t i = 0; i < MVP_COUNTERS; i++) {
		events[i] = mvp_event_numbered(selected[i]);
		if (events[i] == MVP_EVENTS)
			return fail("the firmware has given counter %zu the undefined event %u", i,
				    selected[i]);
		session->report.left_out &= ~(1U << events[i]);
	}
	if (events[0] != MVP_RUN || events[1] != MVP_STALL)
		warnx("the firmware has chosen other events: %s and %s", mvp_events[events[0]].name,
		      mvp_events[events[1]].name);
	return 0;
}

/* What counter 0 counted before does not matter, since the baseline comes later. */
static int select_run(struct session *session)
{
	struct mvp_selectors *selectors = &session->watch.selectors;

	session->report.marks_estimates = true;
	session->events[0] = MVP_RUN;
	return mvp_selectors_settle(selectors, mvp_events[MVP_RUN].number, selectors->original[1]);
}

static struct mvp_poll poll_for_turns(const struct mvp_watch *watch)
{
	return (struct mvp_poll) {
		watch->totals.last.after_ns, watch->totals.counts[0], watch->totals.counts[1],
		watch->selectors.in_place, watch->selectors.idle && !watch->totals.last.moved,
	};
}

static int take_baseline(struct session *session)
{
	struct mvp_watch *watch = &session->watch;
	struct mvp_poll poll;

	if (session->options->all_events ? select_run(session) : name_events(session))
		return -1;
	watch->totals.clock_hz = session->options->clock_hz;
	watch->totals.counts_run = session->events[0] == MVP_RUN;
	if (mvp_watch_poll(watch))
		return -1;
	session->start_ns = watch->totals.last.after_ns;
	session->reported = watch->totals;
	poll = poll_for_turns(watch);
	mvp_turns_begin(&session->turns, &poll);
	return 0;
}

static int take_turn(struct session *session)
{
	struct mvp_poll poll = poll_for_turns(&session->watch);

	/* Before the first turn, what is in place is the firmware's choice. */
	poll.in_place &= session->watch.selectors.wanted[1] ==
			 mvp_events[session->turns.event].number;
	mvp_turns_add(&session->turns, &poll);
	return mvp_selectors_choose(&session->watch.selectors, mvp_events[MVP_RUN].number,
				    mvp_events[session->turns.event].number);
}

/* Return: why figures are missing, or NULL. */
static const char *take_figures(struct session *session)
{
	const struct mvp_totals *now = &session->watch.totals, *before = &session->reported;
	struct mvp_report *report = &session->report;
	struct mvp_figures *figures = &report->figures;
	bool in_turns = session->options->all_events;
	const char *reason = NULL;

	figures->seconds = (double)(now->last.after_ns - before->last.after_ns) / NS_PER_SECOND;
	for (size_t i = 0; i < MVP_EVENTS; i++)
		figures->cycles[i] = NAN;
	/* A fault can come before the first poll. */
	if (!figures->seconds)
		return NULL;
	for (size_t i = 0; i < (in_turns ? 1 : MVP_COUNTERS); i++)
		figures->cycles[session->events[i]] = now->counts[i] - before->counts[i];
	if (in_turns)
		reason = mvp_turns_take(&session->turns, figures);
	session->reported = *now;

	report->clock_hz = session->options->clock_hz;
	if (!report->clock_hz || !(mvp_utilisation(figures, report->clock_hz) > MAX_UTILISATION))
		return reason;
	report->clock_hz = 0;
	return reason ?: "over 100% busy: --clock is too low, or a long program began before";
}

static __s64 elapsed_ns(const struct session *session)
{
	return session->watch.totals.last.after_ns - session->start_ns;
}

static void print_report(struct session *session)
{
	__autofree char *time = text_of("%lld.%09lld", elapsed_ns(session) / NS_PER_SECOND,
					elapsed_ns(session) % NS_PER_SECOND);
	const struct stat_options *options = session->options;
	const struct fields fields = { options->separator, options->interval_ms ? time : NULL };
	const char *reason = take_figures(session);
	struct mvp_report *report = &session->report;

	mvp_report_print(report, &fields);
	mvp_report_explain(report, reason);
	if (options->by_function &&
	    mvp_shares_print(&session->watch.shim, report->name, session->events, &fields) &&
	    !session->lacks_functions) {
		session->lacks_functions = true;
		warnx("no counts by function: %s", error_message());
	}
}

/* Polls until the command ends, a signal comes or the output fails, and once more after that. */
static int poll_to_the_end(struct session *session, struct command *command)
{
	__s64 mean = session->options->all_events ? POLL_IN_TURNS_NS : POLL_NS;
	__s64 interval = session->options->interval_ms * NS_PER_MS;
	__s64 next_report = session->start_ns + interval;

	while (!ferror(stdout)) {
		__s64 pause = mean / 2 + random() % mean, now = monotonic_ns();
		enum wake wake;

		if (interval)
			pause = MIN(pause, MAX(next_report - now, 0));
		wake = command_wait(command, -1, pause);
		if (mvp_watch_poll(&session->watch))
			return -1;
		if (wake != WAKE_TIMEOUT)
			break;
		if (session->options->all_events && take_turn(session))
			return -1;

		now = session->watch.totals.last.after_ns;
		if (interval && now >= next_report) {
			print_report(session);
			next_report += ((now - next_report) / interval + 1) * interval;
		}
	}
	return 0;
}

static int restore(struct session *session)
{
	const unsigned int *original = session->watch.selectors.original;

	if (!mvp_watch_restore(&session->watch))
		return 0;
	warnx("cannot put the firmware's events %u and %u back, so reset the chip: %s", original[0],
	      original[1], error_message());
	return 1;
}

int openocd_stat(const struct stat_options *options)
{
	struct session session = { .options = options, .report.name = "mvp_0" };
	struct mvp_watch *watch = &session.watch;
	__autofree char *fault = NULL;
	struct command command;
	int ret, status;

	srandom(monotonic_ns());
	watch->image = options->images.images;
	watch->has_shim = options->by_function;
	or_exit(mvp_watch_open(watch, options->openocd));
	or_exit(command_prepare(&command, options->command));

	ret = take_baseline(&session) ?: command_run(&command);
	if (ret) {
		warnx("%s", error_message());
		restore(&session);
		return -ret;
	}
	if (poll_to_the_end(&session, &command))
		fault = text_of("%s", error_message());
	command_stop(&command);
	/* Before the report, which can wait for its reader. */
	status = restore(&session) || fault;

	if (!options->interval_ms ||
	    watch->totals.last.after_ns != session.reported.last.after_ns)
		print_report(&session);
	if (fault)
		warnx("stopped after %.3f s: %s", (double)elapsed_ns(&session) / NS_PER_SECOND,
		      fault);
	else if (watch->openocd.longest_silence_ns)
		warnx("the chip did not answer for up to %lld ms, as if asleep; no count was lost",
		      howmany(watch->openocd.longest_silence_ns, NS_PER_MS));
	command_reap(&command);
	return command.status ?: status || session.lacks_functions;
}
