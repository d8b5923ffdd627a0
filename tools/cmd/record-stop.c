// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cmd/places.h"
#include "cmd/record-stop.h"
#include "cmd/tasks-options.h"
#include "firmware/lookup.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/duration.h"
#include "util/names.h"
#include "util/text.h"

/* A judgement is dear, so a loop is noticed up to this part of its time late. */
#define JUDGEMENTS_PER_TIME	8
#define MAX_JUDGEMENT_NS	(100 * NS_PER_MS)
/* It is noticed later still, where judging would take more than one part in so many of a CPU. */
#define TIME_PER_JUDGING	10

static int choose_functions(struct triggers *triggers)
{
	const struct recording *recording = triggers->recording;
	const struct imageset *images = &recording->images;
	bool runs_linux = recording->pmu->runs_linux;
	int ret;

	if (!images->count)
		return runs_linux ? 0 :
		       fail_usage("--until needs the firmware's ELF file; name it with --elf");
	triggers->in_images = checked(calloc(images->function_count + 1, sizeof(bool)));
	ret = lookup_functions(triggers->in_images, images, recording->options.flight.until);
	/* Under Linux, it may be in a program that has yet to start. */
	return runs_linux ? 0 : ret;
}

static __u64 judgement_interval(const struct triggers *triggers)
{
	return MIN(triggers->recording->options.flight.stuck_ns / JUDGEMENTS_PER_TIME,
		   MAX_JUDGEMENT_NS);
}

int triggers_start(struct triggers *triggers, const struct recording *recording, double rate)
{
	const struct flight_request *flight = &recording->options.flight;

	*triggers = (struct triggers) {
		.recording = recording,
		.stuck.plan = recording->tag ? &recording->plan : NULL,
		.stuck.handlers = &triggers->handlers,
		.atlas = {
			.images = &recording->images, .pmu = recording->pmu,
			.idle_functions = idle_option(&recording->images, flight->idle),
		},
	};
	if (flight->stuck_ns && !rate)
		return fail_usage("--until-stuck needs the event %spc of core %d",
				  recording->pmu->prefix, recording->pmu->core);
	if (flight->stuck_ns && flight->stuck_ns * rate < (double)MIN_STUCK_SAMPLES * NS_PER_SECOND)
		return fail_usage("--until-stuck needs %d samples in its time; %s %.0f",
				  MIN_STUCK_SAMPLES, "give a longer one, or a -F of at least",
				  1 + (double)MIN_STUCK_SAMPLES * NS_PER_SECOND / flight->stuck_ns);
	if (flight->stuck_ns)
		handlers_find(&triggers->handlers, &recording->images);
	/* Only root may, and it is better to learn that now. */
	if (is_flight(flight) && cpu_state_read(&triggers->state, recording->pmu))
		return -1;
	return flight->until ? choose_functions(triggers) : 0;
}

void triggers_use_resolver(struct triggers *triggers, struct resolver *resolver)
{
	triggers->resolver = resolver;
	triggers->atlas.resolver = resolver;
}

/* The most by which dear judgements, or lost samples, each put off the verdict. */
static __u64 slack_ns(const struct triggers *triggers)
{
	return MIN(triggers->recording->options.flight.stuck_ns, (__u64)NS_PER_SECOND);
}

__u64 triggers_delay_ns(const struct triggers *triggers)
{
	return triggers->recording->options.flight.stuck_ns + 2 * slack_ns(triggers);
}

static void fire(struct triggers *triggers, enum trigger trigger, __u64 moment, char *reason)
{
	triggers->fired = trigger;
	triggers->moment = moment;
	triggers->reason = reason;
}

static bool is_listed(const char *list, const struct linux_function *function)
{
	for (char *rest = strdupa(list); rest;)
		if (name_fits(name_next(&rest), function->symbol))
			return true;
	return false;
}

/* Return: the name of the sample's function, if it is one of those wanted. */
static const char *wanted_in_linux(struct triggers *triggers, const struct sample *sample)
{
	const struct linux_function *function = resolver_find(triggers->resolver, sample).function;

	if (!function)
		return NULL;
	while (triggers->linux_count <= function->number)
		triggers->in_linux = grow_array(triggers->in_linux, triggers->linux_count++,
						sizeof(*triggers->in_linux));
	if (triggers->in_linux[function->number] == UNJUDGED)
		triggers->in_linux[function->number] =
			is_listed(triggers->recording->options.flight.until, function) ?
			IS_WANTED : IS_UNWANTED;
	return triggers->in_linux[function->number] == IS_WANTED ? function->name : NULL;
}

static void check_function(struct triggers *triggers, const struct sample *sample)
{
	const char *name = NULL;

	if (!cpu_is_firmware_pid(sample->pid) && triggers->resolver) {
		name = wanted_in_linux(triggers, sample);
	} else if (cpu_is_firmware_pid(sample->pid) && triggers->in_images) {
		struct location place = imageset_at(&triggers->recording->images, sample->ip);

		name = triggers->in_images[place.number] ? place.function->name : NULL;
	}
	if (name)
		fire(triggers, TRIGGER_FUNCTION, sample->time,
		     text_of("core %d ran %s", triggers->recording->pmu->core, name));
}

/* While samples are lost, the core may leave its loop and come back. So that time is added. */
static void follow_gaps(struct triggers *triggers, __u64 now)
{
	__u64 stuck_ns = triggers->recording->options.flight.stuck_ns;
	__u64 gap_ns = now - MIN(triggers->last_pc ?: now, now);

	triggers->last_pc = now;
	if (triggers->gap_ns && now > triggers->gap_end + stuck_ns) {
		triggers->gap_ns = 0;
		/* The samples from before the gap are about to be dropped. */
		triggers->next_judgement = now;
	}
	if (gap_ns > MAX(triggers->gap_ns, stuck_ns / JUDGEMENTS_PER_TIME)) {
		triggers->gap_ns = gap_ns;
		triggers->gap_end = now;
	}
}

static void check_stuck(struct triggers *triggers, const struct sample *sample)
{
	__autofree char *time = NULL, *place = NULL;
	const struct recording *recording = triggers->recording;
	__u64 stuck_ns = recording->options.flight.stuck_ns, taken, rest;
	struct stuck_verdict verdict;

	stuck_add(sample, &triggers->stuck);
	follow_gaps(triggers, sample->time);
	if (sample->time < triggers->next_judgement)
		return;
	taken = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	stuck_judge(&verdict, &triggers->stuck, &triggers->atlas, stuck_ns + triggers->gap_ns);
	taken = clock_ns(CLOCK_THREAD_CPUTIME_ID) - taken;
	rest = MIN(TIME_PER_JUDGING * taken, slack_ns(triggers));
	triggers->next_judgement = sample->time + MAX(judgement_interval(triggers), rest);
	if (verdict.kind != CORE_STUCK)
		return;

	time = duration_text(stuck_ns);
	place = describe_loop(&verdict);
	fire(triggers, TRIGGER_STUCK, verdict.since_ns,
	     text_of("core %d was stuck for %s in %s", recording->pmu->core, time, place));
}

int triggers_add(const struct sample *sample, void *context)
{
	struct triggers *triggers = context;
	const struct flight_request *flight = &triggers->recording->options.flight;

	if (triggers->fired)
		return 0;
	triggers->latest = MAX(triggers->latest, sample->time);
	if (flight->until)
		check_function(triggers, sample);
	if (flight->stuck_ns && !triggers->fired && cpu_is_pc_event(&sample->event->attr))
		check_stuck(triggers, sample);
	return 0;
}

static void fire_for_reset(struct triggers *triggers, enum cpu_activity activity)
{
	int core = triggers->recording->pmu->core;

	if (activity == CPU_OFF)
		fire(triggers, TRIGGER_RESET, triggers->latest,
		     text_of("core %d was powered off", core));
	else
		/* If it runs again, some of the latest samples are from after the reset. */
		fire(triggers, TRIGGER_RESET,
		     activity == CPU_IN_RESET ? triggers->latest : triggers->latest_at_poll,
		     text_of("core %d was reset", core));
}

int triggers_poll(struct triggers *triggers)
{
	struct cpu_state state;
	int ret;

	if (triggers->fired)
		return 0;
	ret = cpu_state_read(&state, triggers->recording->pmu);
	if (ret)
		return ret;
	/* A core that has yet to give a sample is only being started. */
	if (triggers->latest_at_poll && state.restarts != triggers->state.restarts) {
		fire_for_reset(triggers, state.activity);
		return 0;
	}
	stuck_add_state(&triggers->stuck, &state);
	triggers->state = state;
	triggers->latest_at_poll = triggers->latest;
	triggers->moment = triggers->latest -
			   MIN(triggers->latest, triggers_delay_ns(triggers) + triggers->gap_ns);
	return 0;
}
