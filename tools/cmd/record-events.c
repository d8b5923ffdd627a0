// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "cmd/batches.h"
#include "cmd/perf-values.h"
#include "cmd/record-events.h"
#include "cmd/stacks.h"
#include "data/batch.h"
#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "util/affinity.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

/* As in perf. */
#define DEFAULT_FREQUENCY	4000
#define MIN_RING_SIZE		(512 << 10)

#define WORD sizeof(__u64)

static int add_events(struct record_events *events, const struct cpu_pmu *pmu, const char *text)
{
	__autofree char *aimed = cpu_pmu_aim_events(pmu, text);

	return event_list_add(&events->list, aimed);
}

int events_parse(struct record_events *events, const struct recording *recording)
{
	const struct record_options *options = &recording->options;
	__autofree char *pc = text_of("%spc", recording->pmu->prefix);
	int ret = 0;

	*events = (struct record_events) { .poller = -1 };
	for (size_t i = 0; !ret && i < options->count; i++)
		if (options->arguments[i].is_events)
			ret = add_events(events, recording->pmu, options->arguments[i].text);
	return ret || events->list.count ? ret : add_events(events, recording->pmu, pc);
}

int events_check_kind(const struct recording *recording)
{
	const struct record_options *options = &recording->options;
	const struct cpu_pmu *pmu = recording->pmu;

	for (size_t i = 0; i < options->count; i++) {
		__autofree char *aimed = cpu_pmu_aim_events(pmu, options->arguments[i].text);
		char *rest = options->arguments[i].is_events ? aimed : NULL, *word;

		while ((word = strsep(&rest, "{}, ")))
			if (!fnmatch("a[0-9][0-9]_!(pmu*)", word, FNM_EXTMATCH | FNM_CASEFOLD) &&
			    strncasecmp(word, pmu->prefix, strlen(pmu->prefix)))
				return fail_usage("core %d has no event '%s'; %s %s", pmu->core,
						  word, "its events begin with", pmu->prefix);
	}
	return 0;
}

static void choose_rate(struct perf_event_attr *attr, const struct record_options *options)
{
	const struct perf_settings *settings = &options->settings;
	__u64 usual = options->stacks.size ? STACK_FREQUENCY : DEFAULT_FREQUENCY;

	if (!attr->sample_period) {
		attr->freq = !settings->period;
		attr->sample_period = settings->period ?: settings->frequency ?: usual;
	}
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static int limit_frequency(struct perf_event_attr *attr, const struct perf_settings *settings)
{
	__u64 most = perf_max_frequency();

	if (!attr->freq || attr->sample_freq <= most)
		return 0;
	if (settings->strict_frequency)
		return fail("kernel.perf_event_max_sample_rate allows only %llu Hz", most);
	warnx("sampling at %llu Hz, which is all that kernel.perf_event_max_sample_rate allows",
	      most);
	attr->sample_freq = most;
	return 0;
}

static int configure(struct listed_event *event, const struct listed_event *leader,
		     const struct recording *recording)
{
	const struct perf_settings *settings = &recording->options.settings;
	struct perf_event_attr *attr = &event->attr;
	int ret = 0;

	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			     settings->sample_type;
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->sample_id_all = true;
	attr->use_clockid = true;
	attr->clockid = settings->clock;
	attr->disabled = event == leader;
	if (settings->all_user || settings->all_kernel) {
		attr->exclude_user = settings->all_kernel;
		attr->exclude_kernel = settings->all_user;
	}
	if (event->reads_counts) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format |= leader->group_size > 1 ? PERF_FORMAT_GROUP : 0;
	}
	if (recording->tag && event->pmu == recording->pmu) {
		__autofree char *terms = text_of("reads=%d,tag=%#x", recording->reads.id,
						 recording->tag);

		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
		ret = event_from_terms(attr, event->pmu->path, terms);
	}

	/* perf makes the samples of such a member from those of its leader. */
	if (event != leader && leader->reads_counts) {
		attr->sample_type = leader->attr.sample_type;
		attr->read_format = leader->attr.read_format;
		attr->freq = false;
		attr->sample_period = 0;
		return ret;
	}
	choose_rate(attr, &recording->options);
	if (recording->options.stacks.size && event->pmu == recording->pmu)
		ret = ret ?: stack_adjust_attr(attr, event->pmu, &recording->options.stacks);
	ret = ret ?: batch_adjust_attr(attr);
	return ret < 0 ? ret : limit_frequency(attr, settings);
}

int events_configure(struct record_events *events, const struct recording *recording)
{
	struct listed_event *listed = events->list.events, *leader = listed;
	size_t count = events->list.count;
	int ret = 0;

	events->written = checked(calloc(count, sizeof(*events->written)));
	for (size_t i = 0; !ret && i < count; i++) {
		leader = listed[i].group_size ? &listed[i] : leader;
		if (count > 1)
			listed[i].attr.sample_type |= PERF_SAMPLE_IDENTIFIER;
		ret = configure(&listed[i], leader, recording);
		events->written[i] = (struct written_event) {
			.event = { listed[i].attr, listed[i].name },
			.pmu = basename(listed[i].pmu->path), .group_size = listed[i].group_size,
		};
	}
	return ret;
}

double event_rate(const struct perf_event_attr *attr)
{
	if (attr->freq)
		return attr->sample_freq;
	return cpu_is_pc_event(attr) && attr->sample_period ?
	       (double)NS_PER_SECOND / attr->sample_period : 0;
}

static size_t sample_size(const struct listed_event *event, const struct recording *recording)
{
	const struct extpmu_a53_reads *layout = &recording->layout;
	__u64 type = event->attr.sample_type;
	size_t size = WORD * (1 + __builtin_popcountll(type));
	size_t reading = !recording->tag ? 0 : sizeof(struct extpmu_a53_record) +
			 WORD * layout->watch_count + roundup(layout->name_size, WORD);

	/* A batch holds only what changes, but that may be a variable in every sample. */
	if (is_batch_event(&event->attr))
		return WORD + WORD / 2 + 2 * WORD * recording->options.reads.watch_count;
	if (type & PERF_SAMPLE_READ)
		size += 3 * WORD * MAX(event->group_size, 1);
	if (type & PERF_SAMPLE_CALLCHAIN)
		size += 2 * WORD;
	if (event_has_stacks(&event->attr))
		size += sizeof(struct extpmu_a53_record) + sizeof(struct extpmu_a53_stack) +
			stack_limits_of(&event->attr).size;
	return size + reading;
}

double events_bytes_per_second(const struct record_events *events,
			       const struct recording *recording)
{
	double bytes = 0;

	for (size_t i = 0; i < events->list.count; i++)
		bytes += event_rate(&events->list.events[i].attr) *
			 sample_size(&events->list.events[i], recording);
	return bytes;
}

/* Half a second of samples, for a reader of the ring that is held up. */
static size_t ring_size(const struct record_events *events, const struct recording *recording)
{
	double wanted = events_bytes_per_second(events, recording) / 2;
	size_t size = MIN_RING_SIZE;

	while (size < wanted && size < BATCH_RING_SIZE)
		size *= 2;
	return recording->options.settings.ring_size ?: size;
}

static int give_ring(struct record_events *events, size_t number, size_t size)
{
	struct open_event *event = &events->open[number];
	struct epoll_event readable = { .events = EPOLLIN };
	size_t first = 0;

	while (events->list.events[first].pmu != events->list.events[number].pmu)
		first++;
	if (first < number) {
		if (ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, events->open[first].fd))
			return fail("cannot share a buffer for samples: %m");
		return 0;
	}
	if (ring_map(&event->ring, event->fd, size))
		return fail("%s; try a smaller one, with -m", error_message());
	if (epoll_ctl(events->poller, EPOLL_CTL_ADD, event->fd, &readable))
		return fail("cannot wait for samples: %m");
	return 0;
}

int events_open(struct record_events *events, const struct recording *recording)
{
	size_t size = ring_size(events, recording);
	int leader = -1, ret = 0;

	events->open = checked(calloc(events->list.count, sizeof(*events->open)));
	events->poller = epoll_create1(EPOLL_CLOEXEC);
	for (size_t i = 0; !ret && i < events->list.count; i++) {
		const struct listed_event *event = &events->list.events[i];
		int fd = event_open(event->attr, -1, pmu_reader(event->pmu->path),
				    event->group_size ? -1 : leader);

		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &events->written[i].id))
			return fail("cannot sample %s: %m", event->name);
		events->open[i].fd = fd;
		leader = event->group_size ? fd : leader;
		if (is_batch_event(&event->attr)) {
			announce_batches(event->pmu);
			/* Our own work there would cost samples too. */
			affinity_avoid(pmu_reader(event->pmu->path));
		}
		if (event_has_stacks(&event->attr))
			announce_halts(event->pmu);
		ret = give_ring(events, i, size);
	}
	return ret;
}

void events_enable(const struct record_events *events, bool enable)
{
	for (size_t i = 0; i < events->list.count; i++)
		if (events->list.events[i].group_size)
			ioctl(events->open[i].fd,
			      enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

int events_drain(struct record_events *events, record_fn *take, void *context)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < events->list.count; i++)
		if (events->open[i].ring.page)
			ret = ring_drain_records(&events->open[i].ring, take, context);
	return ret;
}

__u64 events_take_lost(struct record_events *events, size_t number)
{
	const struct perf_event_attr *attr = &events->written[number].event.attr;
	struct open_event *event = &events->open[number];
	/* For a group, its size. Then each event's count, ID and lost samples. */
	__u64 words[1 + 3 * MAX_SAMPLE_COUNTS], before = event->lost;
	ssize_t size = attr->sample_period ? read(event->fd, words, sizeof(words)) : 0;

	for (ssize_t end = size / (ssize_t)WORD; end >= 3; end -= 3)
		if (words[end - 2] == events->written[number].id)
			event->lost = words[end - 1];
	return event->lost - before;
}

/* The file needs only @events->written, which stays. */
void events_close(struct record_events *events)
{
	for (size_t i = 0; events->open && i < events->list.count; i++) {
		ring_unmap(&events->open[i].ring);
		if (events->open[i].fd)
			close(events->open[i].fd);
	}
	free(events->open);
	events->open = NULL;
	close(events->poller);
	events->poller = -1;
}
