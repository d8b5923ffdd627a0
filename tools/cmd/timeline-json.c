// SPDX-License-Identifier: GPL-2.0
/* There can be an event for each sample, so each name is quoted once, and printf() is avoided. */

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "cmd/timeline-json.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/* The core is one process, whose threads are the tracks. No real thread has these IDs. */
#define CORE_PID	"5000000"
#define GAPS_TID	4999999
/* A viewer may treat the IDs 0 and -1 as special, and a task that is renamed keeps its ID. */
#define FIRST_SPARE_TID	4200000

/*
 * Viewers add a slice's length to its start in floating point. Unless both are exact there,
 * as eighths of a microsecond are, the slice may seem to overlap the next.
 */
#define GRAIN_NS 125

struct trace {
	FILE *to;
	const struct profile *profile;
	const struct readings *readings;
	/* By number. Each is set at its first use. */
	char **function_names;
	__u32 *tids;
	bool has_gaps;
	char *variable_names[MAX_WATCHES], *event_names[MAX_PROFILE_EVENTS];
};

static void put(struct trace *trace, const char *text)
{
	fputs_unlocked(text, trace->to);
}

static void put_digits(struct trace *trace, __u64 value, int decimals)
{
	char text[sizeof("18446744073709551615.")], *end = text + sizeof(text), *next = end;

	do {
		*--next = '0' + value % 10;
		value /= 10;
		if (!--decimals)
			*--next = '.';
	} while (value || decimals >= 0);
	fwrite_unlocked(next, end - next, 1, trace->to);
}

static __u64 rounded(__u64 ns)
{
	return (ns + GRAIN_NS / 2) / GRAIN_NS * GRAIN_NS;
}

static void put_us(struct trace *trace, const char *key, __u64 ns)
{
	put(trace, key);
	put_digits(trace, rounded(ns), 3);
}

/* @name is quoted already. */
static void start_event(struct trace *trace, const char *phase, const char *name)
{
	put(trace, ",\n{\"pid\":" CORE_PID ",\"ph\":\"");
	put(trace, phase);
	put(trace, "\",\"name\":");
	put(trace, name);
}

static void name_track(struct trace *trace, __u32 tid, const char *name)
{
	__autofree char *quoted = json_quoted(name);

	start_event(trace, "M", "\"thread_name\"");
	fprintf(trace->to, ",\"tid\":%u,\"args\":{\"name\":%s}}", tid, quoted);
}

static void put_slice(struct trace *trace, __u32 tid, const char *name, __u64 from, __u64 to)
{
	start_event(trace, "X", name);
	put(trace, ",\"tid\":");
	put_digits(trace, tid, 0);
	put_us(trace, ",\"ts\":", from);
	put_us(trace, ",\"dur\":", rounded(to) - rounded(from));
	put(trace, "}");
}

static __u32 track_of(struct trace *trace, size_t number)
{
	const struct named_task *task = trace->profile->naming.tasks[number];

	if (!trace->tids[number]) {
		trace->tids[number] = (__s32)task->tid > 0 && !task->shares_tid ?
				      task->tid : FIRST_SPARE_TID + number;
		name_track(trace, trace->tids[number], task->name);
	}
	return trace->tids[number];
}

static const char *name_of(struct trace *trace, size_t function)
{
	if (function == CUT_CALLERS)
		return "\"[cut]\"";
	if (!trace->function_names[function])
		trace->function_names[function] =
			json_quoted(naming_function(&trace->profile->naming, function));
	return trace->function_names[function];
}

static void write_slice(void *context, size_t task, size_t function, __u64 from, __u64 to)
{
	put_slice(context, track_of(context, task), name_of(context, function), from, to);
}

static void write_gap(void *context, __u64 from, __u64 to)
{
	struct trace *trace = context;

	if (!trace->has_gaps)
		name_track(trace, GAPS_TID, "[gaps]");
	trace->has_gaps = true;
	put_slice(trace, GAPS_TID, "\"gap\"", from, to);
}

static void start_point(struct trace *trace, const char *name, __u64 ns)
{
	start_event(trace, "C", name);
	put_us(trace, ",\"ts\":", ns);
	put(trace, ",\"args\":{\"value\":");
}

static void write_value(void *context, size_t number, __u64 ns, long double value)
{
	struct trace *trace = context;
	const struct variable *variable = &trace->readings->watched[number].value->variable;

	/* JSON has no such number, so a mark stands in for the point. */
	if (!isfinite(value)) {
		start_event(trace, "i", trace->variable_names[number]);
		put_us(trace, ",\"s\":\"p\",\"ts\":", ns);
		fprintf(trace->to, ",\"args\":{\"value\":\"%Lg\"}}", value);
		return;
	}
	start_point(trace, trace->variable_names[number], ns);
	if (variable->encoding == FLOATING) {
		fprintf(trace->to, "%.*g", variable->bits == 64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
			(double)value);
	} else {
		put(trace, value < 0 ? "-" : "");
		put_digits(trace, fabsl(value), 0);
	}
	put(trace, "}}");
}

static void write_rate(void *context, size_t event, __u64 ns, double rate)
{
	struct trace *trace = context;

	start_point(trace, trace->event_names[event], ns);
	put_digits(trace, fmin(rate * 1e6 + 0.5, 1e18), 6);
	put(trace, "}}");
}

static void quote_graph_names(struct trace *trace)
{
	for (size_t i = 0; i < trace->readings->count; i++)
		trace->variable_names[i] = json_quoted(trace->readings->watched[i].value->name);
	for (size_t i = 0; i < trace->profile->event_count; i++) {
		__autofree char *name = text_of("%s per us", trace->profile->events[i]->name);

		trace->event_names[i] = json_quoted(name);
	}
}

static void free_all(char **texts, size_t count)
{
	while (count--)
		free(texts[count]);
}

int timeline_write_json(FILE *to, struct profile *profile, const struct readings *readings,
			const struct time_spans *spans)
{
	const struct naming *naming = &profile->naming;
	__autofree char **function_names = checked(calloc(naming->function_count, sizeof(char *)));
	__autofree __u32 *tids = checked(calloc(naming->task_count, sizeof(*tids)));
	__autofree char *process = json_quoted(naming_software(naming));
	struct trace trace = {
		.to = to, .profile = profile, .readings = readings,
		.function_names = function_names, .tids = tids,
	};
	const struct timeline_sink sink = {
		write_slice, write_gap, write_value, write_rate, &trace,
	};
	int ret;

	quote_graph_names(&trace);
	/* No displayTimeUnit: some versions of Perfetto take it for the unit of the times. */
	fprintf(to, "{\"traceEvents\":[\n{\"pid\":%s,%s{\"name\":%s}}",
		CORE_PID, "\"ph\":\"M\",\"name\":\"process_name\",\"args\":", process);
	ret = timeline_walk(profile, readings, spans, &sink);
	put(&trace, "\n]}\n");

	free_all(function_names, naming->function_count);
	free_all(trace.variable_names, MAX_WATCHES);
	free_all(trace.event_names, MAX_PROFILE_EVENTS);
	return ret;
}
