// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "firmware/copy.h"
#include "firmware/keep.h"
#include "util/alloc.h"
#include "util/text.h"

#define KEEP_FOLDER "extpmu-firmware"
#define OVERLAY_SUFFIX "-overlays"

/* Under sudo, the user may have taken over the folder that an earlier run made. */
static bool is_ours(uid_t owner, uid_t us)
{
	const char *sudoer = getenv("SUDO_UID");

	return owner == us || (sudoer && owner == strtoul(sudoer, NULL, 10));
}

/*
 * Whoever else can write to the folder could swap the copy for another file.
 * Return: a descriptor, or an error.
 */
static int open_own_folder(int parent, const char *name, uid_t us)
{
	struct stat status;
	int fd, ret;

	if (mkdirat(parent, name, 0700) && errno != EEXIST)
		return fail("cannot create %s: %m", name);
	fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 && errno == ENOTDIR)
		return fail("%s is a link or a file, and must be a folder", name);
	if (fd < 0)
		return fail("cannot open %s: %m", name);

	ret = fstat(fd, &status) ? fail("cannot open %s: %m", name) : 0;
	if (!ret && !is_ours(status.st_uid, us))
		ret = fail("the folder %s belongs to another user; record somewhere else", name);
	if (ret) {
		close(fd);
		return ret;
	}
	/* This fails only on a file system that has no permissions. */
	if (status.st_mode & 0022)
		fchmod(fd, status.st_mode & ~0022);
	return fd;
}

/* If so, names can be added again even when the disk is full. */
static bool is_in_place(int made, int folder, const char *name, uid_t us)
{
	int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char wanted[BUFSIZ], found[BUFSIZ];
	struct stat status;
	bool same = fd >= 0 && !fstat(fd, &status) && is_ours(status.st_uid, us) &&
		    !(status.st_mode & 0077);

	for (off_t done = 0, size = 1; same && size; done += size) {
		size = pread(made, wanted, sizeof(wanted), done);
		same = size >= 0 && pread(fd, found, sizeof(found), done) == size &&
		       !memcmp(wanted, found, size);
	}
	if (fd >= 0)
		close(fd);
	return same;
}

static int fill(int fd, int made)
{
	off_t done = 0;
	ssize_t size;

	do {
		size = sendfile(fd, made, &done, INT_MAX);
	} while (size > 0);
	return size || fsync(fd) ? fail("%m") : 0;
}

/* Through a temporary file, so that the copy is always whole, and as private as perf.data. */
static int put_in_place(int made, const char *folder, const char *build, const char *name)
{
	__autofree char *temporary = text_of("%s/." KEEP_FOLDER ".XXXXXX", folder);
	int fd = mkostemp(temporary, O_CLOEXEC), outer, middle, inner, ret;
	struct stat ours;

	/* On FAT or NFS, what we create need not have our user ID. */
	if (fd < 0 || fstat(fd, &ours))
		return fail("cannot create a file there: %m");
	outer = open(folder, O_PATH | O_CLOEXEC);
	middle = open_own_folder(outer, KEEP_FOLDER, ours.st_uid);
	inner = middle < 0 ? middle : open_own_folder(middle, build, ours.st_uid);
	ret = MIN(inner, 0);
	if (!ret && !is_in_place(made, inner, name, ours.st_uid))
		ret = fill(fd, made) ?: renameat(AT_FDCWD, temporary, inner, name) ? fail("%m") : 0;
	unlink(temporary);
	close(inner);
	close(middle);
	close(outer);
	close(fd);
	return ret;
}

/* A folder for each build lets the copies share a name, by which perf diff pairs them. */
static char *folder_of_build(const struct image *image, int copy)
{
	char digits[2 * BUILD_ID_SIZE + 1];

	for (size_t i = 0; i < BUILD_ID_SIZE; i++)
		sprintf(digits + 2 * i, "%02x", image->copies[MAIN_COPY].build_id[i]);
	return text_of("%s%s", digits, copy == OVERLAY_COPY ? OVERLAY_SUFFIX : "");
}

static int keep_copy(struct image *image, int copy, const char *folder)
{
	struct kept_copy *kept = &image->copies[copy];
	int made = memfd_create("copy", MFD_CLOEXEC), ret;
	__autofree char *build = NULL;

	if (made < 0)
		return fail("%m");
	ret = copy_write(kept->build_id, made, image, copy);
	build = folder_of_build(image, copy);
	ret = ret ?: put_in_place(made, folder, build, basename(image->path));
	close(made);
	if (ret)
		return ret;
	free(kept->path);
	kept->path = text_of(KEEP_FOLDER "/%s/%s", build, basename(image->path));
	return 0;
}

static bool has_overlays(const struct image *image)
{
	for (size_t i = 0; i < image->function_count; i++)
		if (image->functions[i].is_shared)
			return true;
	return false;
}

int imageset_keep(struct imageset *set, const char *folder)
{
	for (struct image *image = set->images; image < set->images + set->count; image++)
		if (keep_copy(image, MAIN_COPY, folder) ||
		    (has_overlays(image) && keep_copy(image, OVERLAY_COPY, folder)))
			return fail("cannot keep a copy of %s in %s: %s", image->path, folder,
				    error_message());
	return 0;
}

char *keep_main_copy(const char *path)
{
	const char *slash = strrchr(path, '/');
	int length = slash ? slash - path - (int)strlen(OVERLAY_SUFFIX) : -1;

	if (length < 0 || strncmp(path + length, OVERLAY_SUFFIX, strlen(OVERLAY_SUFFIX)))
		return text_of("%s", path);
	return text_of("%.*s%s", length, path, slash);
}
