// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sched.h>
#include <sys/param.h>

#include "cmd/record-capture.h"
#include "cmd/record-last.h"
#include "data/batch.h"
#include "data/format.h"
#include "util/clock.h"
#include "util/files.h"

/* Rings are also drained whenever they are half full. */
#define ROUND_NS		(100 * NS_PER_MS)
/* A process's samples lack names for up to this long after its start, and before its end. */
#define LINUX_TICK_NS		NS_PER_MS
/* After a reset, up to one tick of the new start gets into the recording. */
#define MIN_FLIGHT_TICK_NS	NS_PER_MS
#define MAX_FLIGHT_TICK_NS	(10 * NS_PER_MS)
#define TICKS_PER_SPAN		50

static double pc_rate(const struct capture *capture)
{
	const struct event_list *list = &capture->events.list;
	double rate = 0;

	for (size_t i = 0; i < list->count; i++)
		if (list->events[i].pmu == capture->recording->pmu &&
		    cpu_is_pc_event(&list->events[i].attr))
			rate += event_rate(&list->events[i].attr);
	return rate;
}

int capture_prepare(struct capture *capture, const struct recording *recording)
{
	const struct flight_request *flight = &recording->options.flight;
	struct record_events *events = &capture->events;
	int ret;

	capture->recording = recording;
	ret = events_configure(events, recording) ?:
	      triggers_start(&capture->triggers, recording, pc_rate(capture));
	if (ret)
		return ret;

	capture->sink = (struct maker) {
		.attr = &events->written->event.attr,
		.take = writer_add, .context = &capture->writer,
	};
	if (flight->last_ns) {
		capture->sink.take = recent_add;
		capture->sink.context = &capture->recent;
		capture->narrator.repeat_ns = LAST_REPEAT_NS;
		ret = last_prepare(&capture->recent, recording,
				   triggers_delay_ns(&capture->triggers),
				   events_bytes_per_second(events, recording));
	}
	capture->narrator.maker = capture->sink;
	return ret ?: events_open(events, recording);
}

/* Linux can also take a core over during the recording. */
static int follow_linux_if_there(struct capture *capture)
{
	const struct event_list *list = &capture->events.list;
	clockid_t clock = capture->recording->options.settings.clock;
	struct triggers *triggers = &capture->triggers;

	for (size_t i = 0; !triggers->resolver && i < list->count; i++) {
		if (!file_says(list->events[i].pmu->path, "runs", "linux"))
			continue;
		triggers_use_resolver(triggers, resolver_open_live(clock));
		return narrator_follow(&capture->narrator, resolver_processes(triggers->resolver));
	}
	return 0;
}

static int take_sample(const struct sample *sample, void *context)
{
	struct capture *capture = context;
	const struct record_events *events = &capture->events;
	size_t number = (const struct written_event *)sample->event - events->written;
	int ret = capture->narrator.processes ? narrator_add(sample, &capture->narrator) : 0;

	if (!ret && events->list.events[number].pmu == capture->recording->pmu)
		ret = triggers_add(sample, &capture->triggers);
	return ret;
}

static int take_record(const struct perf_event_header *record, void *context)
{
	struct capture *capture = context;
	const struct written_event *written = capture->events.written;
	struct sample sample;
	int ret;

	/* The last samples before a reset can reach us after the news of it. */
	if (capture->triggers.fired && capture->triggers.fired != TRIGGER_RESET)
		return 0;
	if (record->type != PERF_RECORD_SAMPLE)
		return capture->sink.take(record, capture->sink.context);

	written += written_event_of(written, capture->events.list.count, record);
	ret = sample_decode(&sample, &written->event, record);
	if (ret)
		return ret;
	capture->latest = MAX(capture->latest, sample.time);
	capture->recent.now = capture->latest;
	if (capture->narrator.processes || is_flight(&capture->recording->options.flight))
		ret = batch_check(&sample) ?: batch_unpack(&sample, take_sample, capture);
	return ret ?: capture->sink.take(record, capture->sink.context);
}

/* Return: when a loss of so many samples can have ended, if it came after the latest sample. */
static __u64 end_of_loss(struct capture *capture, const struct perf_event_attr *attr, __u64 lost)
{
	__u64 from = MAX(capture->latest, capture->lost_until);
	double rate = event_rate(attr);

	if (!cpu_is_pc_event(attr) || !rate || !capture->latest)
		return capture->latest;
	capture->lost_until = MAX(from, MIN(capture->drained, from + (__u64)(lost / rate * 1e9)));
	return capture->lost_until;
}

/* They go in as they happen, so that --last drops them along with their time. */
static int note_lost_samples(struct capture *capture)
{
	struct record_events *events = &capture->events;
	int ret = 0;

	for (size_t i = 0; !ret && i < events->list.count; i++) {
		const struct written_event *written = &events->written[i];
		struct sample latest = { .event = &written->event, .id = written->id };
		__u64 lost = events_take_lost(events, i);
		union {
			struct perf_event_header header;
			__u64 words[16];
		} record;

		/* Batches tell their own losses, to which a total would have to fit exactly. */
		if (!lost || (is_batch_event(&written->event.attr) &&
			      capture->recording->options.flight.last_ns))
			continue;
		latest.time = end_of_loss(capture, &written->event.attr, lost);
		ret = MIN(sample_encode_loss(&latest, lost, &record, sizeof(record)), 0) ?:
		      capture->sink.take(&record.header, capture->sink.context);
	}
	return ret;
}

/* With no new sample it adds nothing, so that a silent core does not push the old ones out. */
static int end_round(struct capture *capture)
{
	const struct perf_event_header end = { RECORD_FINISHED_ROUND, 0, sizeof(end) };
	int ret = follow_linux_if_there(capture);

	if (ret || capture->latest == capture->latest_in_round)
		return ret;
	capture->latest_in_round = capture->latest;
	ret = note_lost_samples(capture);
	if (capture->recording->options.flight.last_ns)
		return ret ?: recent_add(&end, &capture->recent);
	return ret ?: writer_end_round(&capture->writer);
}

/* Each sample that was due by the time @due_by is in a ring, or is lost. */
static int drain(struct capture *capture, __u64 due_by)
{
	const struct flight_request *flight = &capture->recording->options.flight;
	__u64 before = capture->latest;
	int ret;

	capture->drained = due_by;
	ret = events_drain(&capture->events, take_record, capture);
	/* A later total could not tell what was lost before a trigger from what came after. */
	if (!ret && is_flight(flight) && !capture->triggers.fired && capture->latest != before)
		ret = note_lost_samples(capture);
	if (!ret && is_flight(flight))
		ret = triggers_poll(&capture->triggers);
	if (flight->last_ns)
		last_drop_unneeded(&capture->recent, capture->recording, capture->triggers.moment);
	return ret;
}

static __s64 tick_ns(const struct capture *capture)
{
	const struct flight_request *flight = &capture->recording->options.flight;
	__u64 span = MIN(flight->last_ns ?: ~0ULL, flight->stuck_ns ?: ~0ULL);

	if (capture->narrator.processes)
		return LINUX_TICK_NS;
	if (!is_flight(flight))
		return ROUND_NS;
	return MAX(MIN(span / TICKS_PER_SPAN, MAX_FLIGHT_TICK_NS), MIN_FLIGHT_TICK_NS);
}

static bool is_full(const struct capture *capture)
{
	__u64 most = capture->recording->options.settings.max_size;

	return most && capture->writer.size >= most;
}

static void say_why(const struct capture *capture, enum wake wake)
{
	if (capture->triggers.fired)
		warnx("stopped because %s", capture->triggers.reason);
	else if (is_full(capture))
		warnx("stopped because the recording reached its --max-size");
	else if (is_flight(&capture->recording->options.flight))
		warnx("stopped because %s",
		      wake == WAKE_CHILD ? "the command ended" : "a signal came");
}

static int sample_until_stopped(struct capture *capture, struct command *command)
{
	__s64 now = monotonic_ns(), round_end = now + ROUND_NS;
	__s64 start = now + capture->recording->options.settings.delay_ns;
	clockid_t clock = capture->recording->options.settings.clock;
	bool is_enabled = start == now;
	enum wake wake = WAKE_TIMEOUT;
	__u64 end;
	int ret;

	events_enable(&capture->events, is_enabled);
	ret = command_run(command);
	while (!ret && !capture->triggers.fired && !is_full(capture)) {
		wake = command_wait(command, capture->events.poller,
				    is_enabled ? tick_ns(capture) : start - now);
		if (wake == WAKE_CHILD || wake == WAKE_STOP)
			break;
		ret = drain(capture, clock_ns(clock));

		now = monotonic_ns();
		if (!is_enabled && now >= start) {
			is_enabled = true;
			events_enable(&capture->events, true);
		}
		if (!ret && now >= round_end) {
			round_end = now + ROUND_NS;
			ret = end_round(capture);
		}
	}
	end = clock_ns(clock);
	events_enable(&capture->events, false);
	ret = ret ?: drain(capture, end);
	if (!ret && !capture->triggers.fired)
		ret = note_lost_samples(capture);
	ret = ret ?: narrator_finish(&capture->narrator, capture->latest + 1);
	if (!ret)
		say_why(capture, wake);
	return ret;
}

static int open_file(struct capture *capture)
{
	const struct record_options *options = &capture->recording->options;

	return writer_open(&capture->writer, options->output, capture->events.written,
			   capture->events.list.count, options->settings.compression);
}

int capture_run(struct capture *capture, struct command *command)
{
	const struct record_options *options = &capture->recording->options;
	const struct sched_param priority = { options->settings.priority };
	int ret = 0;

	if (priority.sched_priority && sched_setscheduler(0, SCHED_FIFO, &priority))
		ret = fail("cannot run at real-time priority: %m");
	if (!ret && !options->flight.last_ns)
		ret = open_file(capture);
	ret = ret ?: narrator_start(&capture->narrator) ?: follow_linux_if_there(capture) ?:
	      sample_until_stopped(capture, command);
	events_close(&capture->events);
	command_stop(command);
	return ret;
}

int capture_finish(struct capture *capture)
{
	const struct recording *recording = capture->recording;
	const struct triggers *triggers = &capture->triggers;
	int ret = 0;

	if (recording->options.flight.last_ns) {
		ret = open_file(capture) ?:
		      last_write(&capture->writer, &capture->recent, recording,
				 triggers->fired ? triggers->moment : capture->latest);
		recent_free(&capture->recent);
	}
	if (!ret && capture->writer.size && !capture->writer.has_failed)
		ret = writer_finish(&capture->writer, recording->argv);
	writer_close(&capture->writer);
	return ret;
}
