// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <signal.h>

#include "cmd/batches.h"
#include "data/expand.h"
#include "pmu/sysfs.h"
#include "util/error.h"

/* A rate that falls short by more than this gets its reason. */
#define SHORTFALL 1.02

void announce_batches(const struct cpu_pmu *pmu)
{
	warnx("sampling this fast occupies CPU %d; other work there runs slower, and costs samples",
	      pmu_reader(pmu->path));
}

static void report_rate(const struct expansion *found)
{
	double period = (double)found->sampled_ns / found->samples;
	double due = found->samples + found->lost;

	warnx("reached %.0f Hz, with %llu samples", 1e9 / period * found->samples / due,
	      found->samples);
	if (period > SHORTFALL * found->wanted_period_ns)
		warnx("the bus and the reader allowed a sample each %.2f us, and not each %.2f us",
		      period / 1e3, found->wanted_period_ns / 1e3);
	if (found->lost)
		warnx("lost %llu samples (%.2f%%) in %llu gap%s; the longest was about %.0f us",
		      found->lost, 100 * found->lost / due, found->gaps,
		      found->gaps == 1 ? "" : "s", found->longest_gap_ns / 1e3);
}

bool finish_batches(const struct data_file *file)
{
	struct expansion found;

	if (!file_has_batches(file))
		return true;
	/* A limit on the size of files then gives an error, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (file_expand(file, &found)) {
		warnx("%s", error_message());
		warnx("%s has every sample, but perf sees only one of each batch; %s", file->path,
		      "'extpmu symbolize' can finish it, given seven times its size on the disk");
		return false;
	}
	if (found.samples)
		report_rate(&found);
	return true;
}
