// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cmd/record-last.h"
#include "data/excerpt.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/error.h"

#define MIB		(1024 * 1024)
#define MAX_MEMORY	(512 * MIB)
/* For the end of the file, and for the names that are added to it. */
#define SPARE_ROOM	(64 << 10)

/* Return: in bytes. */
static double available_memory(void)
{
	FILE *list = fopen("/proc/meminfo", "re");
	double kib = INFINITY;
	char line[128];

	while (list && fgets(line, sizeof(line), list) &&
	       sscanf(line, "MemAvailable: %lf", &kib) != 1)
		continue;
	if (list)
		fclose(list);
	return 1024 * kib;
}

int last_prepare(struct recent *recent, const struct recording *recording, __u64 delay_ns,
		 double bytes_per_second)
{
	const struct flight_request *flight = &recording->options.flight;
	double ns = (double)flight->last_ns + delay_ns + LAST_REPEAT_NS;
	double needed = bytes_per_second * ns / NS_PER_SECOND, available = available_memory();

	recent->limit = MIN(MAX_MEMORY, available);
	if (needed > recent->limit)
		return fail_usage("--last%s would need %.0f MiB of memory, and %s %zu MiB; %s",
				  flight->stuck_ns ? " and --until-stuck" : "", ceil(needed / MIB),
				  available < MAX_MEMORY ? "this machine has only" : "the limit is",
				  recent->limit / MIB,
				  "give a shorter time, or a lower rate with -F");
	/* To find that out after days would be too late. */
	if (faccessat(AT_FDCWD, recording->folder, W_OK | X_OK, AT_EACCESS))
		return fail("cannot create %s: %m", recording->options.output);
	return 0;
}

static __u64 start_of_span(const struct recording *recording, __u64 moment)
{
	return moment - MIN(moment, recording->options.flight.last_ns);
}

void last_drop_unneeded(struct recent *recent, const struct recording *recording, __u64 moment)
{
	__u64 start = start_of_span(recording, moment);

	recent_drop_before(recent, start - MIN(start, LAST_REPEAT_NS));
}

/* A disk that filled up would cut off the latest samples, which matter most. */
static void fit_to_disk(struct recent *recent, const struct recording *recording)
{
	const struct perf_settings *settings = &recording->options.settings;
	__u64 room = settings->max_size ?: ~0ULL, unused;
	struct statvfs disk;

	/* A file system with no limit, such as an initramfs, gives no size at all. */
	if (!statvfs(recording->folder, &disk) && disk.f_blocks) {
		unused = (__u64)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
		room = MIN(room, unused - MIN(unused, SPARE_ROOM));
	}
	recent_shrink(recent, MIN(room, recent->size));
}

int last_write(struct writer *writer, struct recent *recent, const struct recording *recording,
	       __u64 moment)
{
	__autofree char *kept = NULL;
	__u64 start = start_of_span(recording, moment), first;
	bool outgrew_memory = recent->dropped_until > start;
	int ret;

	fit_to_disk(recent, recording);
	ret = excerpt_write(writer, recent, start, &first);
	if (ret || recent->dropped_until <= start)
		return ret;
	kept = duration_text(recent->now - first);
	warnx("kept only the last %s, which is all that fit %s", kept,
	      outgrew_memory ? "in memory" : "on the disk");
	return 0;
}
