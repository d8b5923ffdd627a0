// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/proc.h"
#include "util/alloc.h"
#include "util/text.h"

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { STATE = 3, FLAGS = 9, MINOR_FAULTS, MAJOR_FAULTS = 12, CODE_START = 26, STACK_START = 28 };

#define PF_KTHREAD 0x00200000

/* Return: false if the file is missing or empty. These are read a thousand times a second. */
static bool read_small_file(char *text, size_t room, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, text, room - 1);
	close(fd);
	text[size > 0 ? size : 0] = '\0';
	return size > 0;
}

bool proc_read_thread(struct proc_thread *thread, __u32 tid)
{
	char path[32], text[1024], *name, *rest, *words[STACK_START + 1];

	snprintf(path, sizeof(path), "/proc/%u/stat", tid);
	if (!read_small_file(text, sizeof(text), path))
		return false;
	/* The name may have brackets, spaces and newlines of its own. */
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest || !rest[1])
		return false;
	*rest = '\0';
	rest += strlen(") ");
	for (int field = STATE; field <= STACK_START; field++)
		words[field] = strsep(&rest, " ") ?: "";

	*thread = (struct proc_thread) {
		.is_kernel = strtoul(words[FLAGS], NULL, 10) & PF_KTHREAD,
		.marks = {
			strtoull(words[MINOR_FAULTS], NULL, 10) +
			strtoull(words[MAJOR_FAULTS], NULL, 10),
			strtoull(words[CODE_START], NULL, 10),
			strtoull(words[STACK_START], NULL, 10),
		},
	};
	/* Here alone, a worker's name goes on with its latest job. */
	if (thread->is_kernel && !strncmp(name, "(kworker/", strlen("(kworker/")))
		name[strcspn(name, "+-")] = '\0';
	memcpy(thread->name, name + 1, strnlen(name + 1, sizeof(thread->name) - 1));
	return true;
}

__u64 proc_count_reads(__u32 tid)
{
	char path[32], text[256], *count;

	snprintf(path, sizeof(path), "/proc/%u/io", tid);
	count = read_small_file(text, sizeof(text), path) ? strstr(text, "syscr:") : NULL;
	return count ? strtoull(count + strlen("syscr:"), NULL, 10) : 0;
}

/* Such as "400000-401000 r-xp 00000000 00:02 12    /bin/true". Return: whether it is code. */
static bool parse_mapping(struct proc_mapping *mapped, char *line)
{
	struct mapping *mapping = &mapped->mapping;
	const char *mode = strchr(line, ' ');
	unsigned long long inode;
	int path;

	if (!mode || strnlen(mode, strlen(" rwx")) < strlen(" rwx") || mode[3] != 'x' ||
	    sscanf(line, "%llx-%llx %*s %llx %*s %llu %n", &mapping->address, &mapping->size,
		   &mapping->offset, &inode, &path) != 4)
		return false;
	*strchrnul(line, '\n') = '\0';
	mapping->size -= mapping->address;
	/* perf looks up code with this name in the /tmp/perf-PID.map that a compiler may write. */
	mapping->path = text_of("%s", line[path] ? line + path : "//anon");
	mapped->inode = inode;
	return true;
}

FILE *proc_read_mappings(struct proc_mapping **mappings, size_t *count, __u32 pid, __u32 tid)
{
	__autofree char *path = text_of("/proc/%u/maps", tid), *line = NULL;
	struct proc_mapping mapped = { .mapping.pid = pid };
	FILE *list = fopen(path, "re");
	size_t room = 0;

	*mappings = NULL;
	*count = 0;
	while (list && getline(&line, &room, list) > 0) {
		if (!parse_mapping(&mapped, line))
			continue;
		*mappings = grow_array(*mappings, *count, sizeof(mapped));
		(*mappings)[(*count)++] = mapped;
	}
	return list;
}

/* The open file is bound to an address space, and is empty once that has gone. */
bool proc_memory_lives(FILE *list)
{
	char byte;

	return list && pread(fileno(list), &byte, 1, 0) == 1;
}

/* map_files needs more privilege than the path does, and takes the process's mmap lock. */
int proc_open_mapped(const struct proc_mapping *mapped, __u32 tid)
{
	const struct mapping *mapping = &mapped->mapping;
	__autofree char *by_path = text_of("/proc/%u/root%s", tid, mapping->path);
	__autofree char *by_address = text_of("/proc/%u/map_files/%llx-%llx", tid, mapping->address,
					      mapping->address + mapping->size);
	const char * const paths[] = { by_path, mapping->path, by_address };
	struct stat status;

	for (size_t i = 0; mapped->inode && i < ARRAY_SIZE(paths); i++)
		if (!stat(paths[i], &status) && S_ISREG(status.st_mode) &&
		    status.st_ino == mapped->inode)
			return open(paths[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return -1;
}

__u32 proc_last_id(void)
{
	char text[128];

	if (!read_small_file(text, sizeof(text), "/proc/loadavg"))
		return 0;
	return strtoul(strrchr(text, ' ') ?: "", NULL, 10);
}
