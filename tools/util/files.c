// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

char *read_line(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	char line[4096];
	bool got_line;
	FILE *file;
	int error;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);

	file = fopen(path, "re");
	if (!file)
		return NULL;
	errno = ENODATA;
	got_line = fgets(line, sizeof(line), file);
	error = errno;
	fclose(file);
	errno = error;
	return got_line ? checked(strndup(line, strcspn(line, "\n"))) : NULL;
}

bool file_says(const char *folder, const char *name, const char *text)
{
	__autofree char *line = read_line("%s/%s", folder, name);

	return line && !strcmp(line, text);
}

bool path_exists(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return !access(path, F_OK);
}

glob_t find_paths(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	glob_t found;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return glob(path, GLOB_BRACE, NULL, &found) ? (glob_t) {} : found;
}

char *find_program(const char *name)
{
	char *folders = strchr(name, '/') ? NULL : strdupa(getenv("PATH") ?: "/bin:/usr/bin");
	struct stat status;

	while (folders) {
		const char *folder = strsep(&folders, ":");
		char *path = text_of("%s/%s", *folder ? folder : ".", name);

		if (!access(path, X_OK) && !stat(path, &status) && S_ISREG(status.st_mode))
			return path;
		free(path);
	}
	return text_of("%s", name);
}

bool read_at(int fd, __u64 offset, void *to, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t more = pread(fd, (char *)to + done, size - done, offset + done);

		if (more <= 0)
			return false;
		done += more;
	}
	return true;
}

int reserve_room(const char *folder, size_t size)
{
	__autofree char *path = text_of("%s/.extpmu-room.XXXXXX", folder);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0 && (unlink(path) || posix_fallocate(fd, 0, size))) {
		close(fd);
		return -1;
	}
	return fd;
}

pid_t other_writer(const char *path)
{
	__autofree char *real = realpath(path, NULL);
	glob_t links = find_paths("/proc/[0-9]*/fd/*");
	pid_t writer = 0;

	for (size_t i = 0; real && !writer && i < links.gl_pathc; i++) {
		const char *link = links.gl_pathv[i];
		pid_t pid = atoi(link + strlen("/proc/"));
		char target[PATH_MAX + 1] = "";
		struct stat status;

		/* The link's own mode is the one in which the file was opened. */
		if (pid != getpid() && readlink(link, target, PATH_MAX) > 0 &&
		    !strcmp(target, real) && !lstat(link, &status) && status.st_mode & 0200)
			writer = pid;
	}
	globfree(&links);
	return writer;
}
