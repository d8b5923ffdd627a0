// SPDX-License-Identifier: GPL-2.0
/* This process's own region in configfs, and whether there can be one. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "region/measure.h"

#define CONFIGFS	"/sys/kernel/config"
#define REGIONS		CONFIGFS "/" EXTPMU_REGION_FOLDER
#define OUR_PREFIX	REGIONS "/extpmu."

#define REMOVAL_TRIES		200
#define REMOVAL_PAUSE_US	10000

static char *folder;
static int kernel_log = -1;

static bool is_administrator(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

/* Return: why the PMU, which exists, cannot be used, or NULL. */
static const char *find_obstacle(void)
{
	if (!is_administrator())
		return "unusable by this user\n  Run as root: it needs CAP_SYS_ADMIN.";
	if (access(REGIONS, F_OK))
		return "unusable: configfs is not mounted\n  Run 'mount -t configfs none " CONFIGFS
		       "'.";
	return NULL;
}

bool region_status(size_t *count)
{
	const char *obstacle = find_obstacle();

	*count = !access(REGION_PMU, F_OK);
	if (!*count)
		return true;
	printf("region: %s\n", obstacle ?: "ready");
	return !obstacle;
}

void region_fail(const char *what)
{
	int error = errno;

	repeat_driver_messages(kernel_log);
	errx(1, "%s: %s", what, strerror(error));
}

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
	glob_t found;

	if (glob(OUR_PREFIX "??????", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int lock = lock_folder(found.gl_pathv[i], LOCK_NB);

		if (lock >= 0) {
			rmdir(found.gl_pathv[i]);
			close(lock);
		}
	}
	globfree(&found);
}

void region_create(void)
{
	const char *obstacle = find_obstacle();
	int lock;

	if (access(REGION_PMU, F_OK))
		errx(1, "there is no region PMU; run 'modprobe extpmu_region'");
	if (obstacle)
		errx(1, "the region PMU is %s", obstacle);

	kernel_log = open_kernel_log();
	lock = lock_folder(REGIONS, 0);
	remove_leftovers();
	folder = mkdtemp(text_of(OUR_PREFIX "XXXXXX"));
	if (!folder)
		region_fail("cannot create a region");
	atexit(region_remove);
	lock_folder(folder, 0);
	close(lock);
}

void region_remove(void)
{
	if (!folder)
		return;
	measurements_close();

	/* A thread that is just exiting can hold an event for a moment longer. */
	for (int tries = 1; rmdir(folder); tries++) {
		if (errno != EBUSY || tries == REMOVAL_TRIES) {
			warn("cannot remove %s", folder);
			break;
		}
		usleep(REMOVAL_PAUSE_US);
	}
	folder = NULL;
}

static void set(const char *role, const char *name, const char *value)
{
	char *path = text_of("%s/%s/%s", folder, role, name);
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || dprintf(fd, "%s\n", value) < 0)
		region_fail("cannot define the region");
	close(fd);
	free(path);
}

void region_set_kind(const char *role, const struct trigger *trigger)
{
	set(role, "kind", trigger->kind);
	set(role, "size", text_of("%u", trigger->size));
	set(role, "data", trigger->data ?: "");
}

void region_set_place(const char *role, const struct trigger *trigger)
{
	if (trigger->file && !trigger->is_data)
		set(role, "path", trigger->file);
	set(role, "address", trigger->address);
}

void region_enable(bool enabled)
{
	set(".", "enabled", enabled ? "1" : "0");
}

unsigned int region_id(void)
{
	const char *id = read_line(text_of("%s/id", folder));

	if (!id)
		region_fail("cannot read the region's number");
	return parse_number("id", id);
}
