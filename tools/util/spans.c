// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/spans.h"
#include "util/text.h"

#define SPACES " \t\r\n"

/* Each take_ function moves *@next past what it takes, if that is there. */
static bool take_sign(const char **next, char sign)
{
	const char *at = *next + strspn(*next, SPACES);

	if (*at == sign)
		*next = at + !!sign;
	return *at == sign;
}

static bool take_number(const char **next, long double *number)
{
	const char *at = *next + strspn(*next, SPACES);
	char *end;

	if (!strspn(at, "0123456789."))
		return false;
	*number = strtold(at, &end);
	*next = end;
	return end != at;
}

static __u64 ns_of(long double seconds)
{
	return fminl(roundl(seconds * NS_PER_SECOND), INT64_MAX);
}

static bool take_seconds(const char **next, struct time_span *span)
{
	long double from = 0, to = INFINITY;
	bool has_start = take_number(next, &from);

	if (take_sign(next, ','))
		take_number(next, &to);
	else if (!has_start)
		return false;
	*span = (struct time_span) { ns_of(from), ns_of(to) };
	return true;
}

static bool take_shares(const char **next, struct time_span *span, struct time_span whole)
{
	long double from = 0, to, number = 1;

	if (!take_number(next, &to) || !take_sign(next, '%'))
		return false;
	if (take_sign(next, '-')) {
		from = to;
		if (!take_number(next, &to) || !take_sign(next, '%'))
			return false;
	} else {
		if (take_sign(next, '/') && !take_number(next, &number))
			return false;
		from = to * (number - 1);
		to *= number;
	}
	if (!(from >= 0 && from <= 100 && to <= 100))
		return false;
	span->from = whole.from + (__u64)roundl((whole.to - whole.from) * from / 100);
	span->to = whole.from + (__u64)roundl((whole.to - whole.from) * to / 100);
	take_sign(next, ',');
	return true;
}

/* Spans that touch or overlap become one. */
static void join(struct time_spans *spans)
{
	struct time_span *last = spans->list;

	qsort(spans->list, spans->count, sizeof(*last), compare_u64);
	for (struct time_span *span = last + 1; span < spans->list + spans->count; span++) {
		if (span->from > last->to)
			*++last = *span;
		else if (span->to > last->to)
			last->to = span->to;
	}
	spans->count = last + 1 - spans->list;
}

int spans_parse(struct time_spans *spans, const char *text, struct time_span whole)
{
	__autofree char *safe = printable(text);
	bool has_shares = strchr(text, '%');
	struct time_span span;

	*spans = (struct time_spans) {};
	do {
		if (!(has_shares ? take_shares(&text, &span, whole) : take_seconds(&text, &span)))
			return fail_usage("--time takes START,STOP in seconds, %s, not '%s'",
					  "or shares such as 10%/2 or 0%-10%", safe);
		if (span.from > span.to)
			return fail_usage("--time '%s' stops before it starts", safe);
		spans->list = grow_array(spans->list, spans->count, sizeof(span));
		spans->list[spans->count++] = span;
	} while (!take_sign(&text, '\0'));
	join(spans);
	return 0;
}
