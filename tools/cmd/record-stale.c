// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>

#include "cmd/record-stale.h"
#include "firmware/memory.h"
#include "util/error.h"

static int read_core(const void *pmu, bool cached, __u64 address, void *to, size_t size)
{
	return memory_read(pmu, cached, address, to, size);
}

static struct comparison compare(const struct imageset *images, size_t number,
				 const struct cpu_pmu *pmu, const struct census *census)
{
	const struct memory_reader memory = { read_core, pmu };
	const struct image *image = &images->images[number];
	const enum sampled *sampled = census->sampled;
	struct comparison result;

	for (size_t i = 0; i < number; i++)
		sampled += images->images[i].function_count;
	result = image_compare(image, sampled, &memory);
	if (result.verdict == IMAGE_DIFFERS)
		warnx("%s is the wrong ELF: memory differs in %zu of its functions, such as %s",
		      image->path, result.changed, result.first_changed->name);
	return result;
}

__u64 check_images_before(const struct imageset *images, const struct cpu_pmu *pmu)
{
	struct census census;
	__u64 matching = 0;

	census_take_now(&census, pmu, images);
	for (size_t i = 0; i < images->count; i++) {
		enum verdict verdict = compare(images, i, pmu, &census).verdict;

		if (verdict == IMAGE_DIFFERS)
			errx(1, "give the build that is running, or %s",
			     "record with --core alone and run 'extpmu symbolize' later");
		if (verdict == IMAGE_MATCHES)
			matching |= 1ULL << i;
	}
	free(census.sampled);
	return matching;
}

__u64 check_images_after(const struct imageset *images, const struct cpu_pmu *pmu,
			 const struct census *census, __u64 matched_before)
{
	__u64 differing = 0;

	for (size_t i = 0; i < images->count; i++) {
		struct comparison result = compare(images, i, pmu, census);
		const char *path = images->images[i].path;

		if (result.verdict == IMAGE_DIFFERS)
			differing |= 1ULL << i;
		if (result.verdict == IMAGE_NEARLY_MATCHES)
			warnx("%s matches memory except in %s, which was patched or rebuilt", path,
			      result.first_changed->name);
		if (result.verdict == IMAGE_NOT_COMPARED && !(matched_before >> i & 1))
			warnx("%s could not be compared with the core's memory: %s", path,
			      error_message());
	}
	return differing;
}
