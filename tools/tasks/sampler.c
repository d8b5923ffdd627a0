// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "pmu/event.h"
#include "pmu/sysfs.h"
#include "tasks/sampler.h"
#include "util/alloc.h"
#include "util/text.h"

/* As much as perf_event_mlock_kb allows by default. */
#define RING_SIZE (512 * 1024)

int sampler_open_with(struct sampler *sampler, const struct cpu_pmu *pmu, const char *more_terms,
		      __u64 period_ns)
{
	__autofree char *terms = text_of("%spc,%s", pmu->prefix, more_terms);
	struct perf_event_attr *attr = &sampler->event.attr;
	int fd, ret;

	*attr = (struct perf_event_attr) {
		.sample_period = period_ns,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_RAW,
		.read_format = PERF_FORMAT_LOST,
		.disabled = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
	ret = event_from_terms(attr, pmu->path, terms);
	if (ret)
		return ret;
	fd = event_open(*attr, -1, pmu_reader(pmu->path), -1);
	if (fd < 0)
		return fail("cannot sample core %d: %m; 'extpmu status' may say why", pmu->core);
	ret = ring_map(&sampler->ring, fd, RING_SIZE);
	if (ret)
		close(fd);
	return ret;
}

int sampler_open_at(struct sampler *sampler, const struct cpu_pmu *pmu,
		    const struct extpmu_a53_reads *reads, __u64 period_ns)
{
	struct defined_reads defined = {};
	int ret = reads_define(&defined, pmu, reads);
	__autofree char *terms = text_of("reads=%d", defined.id);

	ret = ret ?: sampler_open_with(sampler, pmu, terms, period_ns);
	reads_release(&defined);
	return ret;
}

int sampler_open(struct sampler *sampler, const struct cpu_pmu *pmu,
		 const struct extpmu_a53_reads *reads)
{
	return sampler_open_at(sampler, pmu, reads, SAMPLER_PERIOD_NS);
}

void sampler_enable(struct sampler *sampler, bool enable)
{
	ioctl(sampler->ring.fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

int sampler_drain(struct sampler *sampler, sample_fn *take, void *context)
{
	return ring_drain(&sampler->ring, &sampler->event, take, context);
}

__u64 sampler_lost(struct sampler *sampler)
{
	struct {
		__u64 value, lost;
	} totals;

	return read(sampler->ring.fd, &totals, sizeof(totals)) > 0 ? totals.lost : 0;
}

void sampler_close(struct sampler *sampler)
{
	ring_unmap(&sampler->ring);
	close(sampler->ring.fd);
}
