// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "pmu/region.h"
#include "region/config.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

#define OUR_PREFIX REGIONS "/extpmu."

#define REMOVAL_TRIES		200
#define REMOVAL_PAUSE_US	10000

/* Return: a descriptor that holds the lock, or -1. */
static int lock_folder(const char *path, int flags)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_EX | flags)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Each run holds a lock on its region, so one that has none was left by SIGKILL. */
static void remove_leftovers(void)
{
	glob_t found = find_paths(OUR_PREFIX "??????");

	for (size_t i = 0; i < found.gl_pathc; i++) {
		int lock = lock_folder(found.gl_pathv[i], LOCK_NB);

		if (lock >= 0) {
			rmdir(found.gl_pathv[i]);
			close(lock);
		}
	}
	globfree(&found);
}

int region_create(struct region *region)
{
	__autofree char *id = NULL;
	char folder[] = OUR_PREFIX "XXXXXX";
	int ret = region_pmu_check(), lock;

	*region = (struct region) {};
	if (ret)
		return ret;

	/* This keeps another run from taking ours for a leftover before it is locked. */
	lock = lock_folder(REGIONS, 0);
	remove_leftovers();
	if (mkdtemp(folder)) {
		region->folder = text_of("%s", folder);
		region->lock = lock_folder(folder, 0);
		id = read_line("%s/id", folder);
	}
	ret = id ? 0 : fail("cannot create a region: %m");
	close(lock);
	region->id = id ? atoi(id) : 0;
	return ret;
}

int region_remove(struct region *region)
{
	int ret = 0;

	if (!region->folder)
		return 0;
	/* A thread that is just exiting can hold an event for a moment longer. */
	for (int tries = 1; !ret && rmdir(region->folder); tries++) {
		if (errno != EBUSY || tries == REMOVAL_TRIES)
			ret = fail("cannot remove %s: %m", region->folder);
		else
			usleep(REMOVAL_PAUSE_US);
	}
	close(region->lock);
	free(region->folder);
	region->folder = NULL;
	return ret;
}

static int set(const struct region *region, const char *role, const char *name, const char *value)
{
	__autofree char *path = text_of("%s/%s/%s", region->folder, role, name);
	int fd = open(path, O_WRONLY | O_CLOEXEC), ret = 0;

	if (fd < 0 || dprintf(fd, "%s\n", value) < 0)
		ret = fail("cannot define the region: %m");
	if (fd >= 0)
		close(fd);
	return ret;
}

int region_set_kind(const struct region *region, const char *role, const struct trigger *trigger)
{
	__autofree char *size = text_of("%u", trigger->size);

	return set(region, role, "kind", trigger->kind) ?: set(region, role, "size", size) ?:
	       set(region, role, "data", trigger->data ?: "");
}

int region_set_place(const struct region *region, const char *role, const struct trigger *trigger)
{
	int ret = trigger->file && !trigger->is_data ? set(region, role, "path", trigger->file) : 0;
	__autofree char *outline = trigger->outline ? text_of("%s", trigger->outline) : NULL;

	ret = ret ?: set(region, role, "address", trigger->address);
	/* Unlike the driver, place_check() follows branches round any data among the code. */
	if (!ret && trigger->file && !trigger->is_data)
		ret = set(region, role, "outline", "decoded=1");
	for (char *rest = outline; !ret && rest;)
		ret = set(region, role, "outline", strsep(&rest, "\n"));
	return ret;
}

int region_enable(const struct region *region, bool enabled)
{
	return set(region, ".", "enabled", enabled ? "1" : "0");
}
