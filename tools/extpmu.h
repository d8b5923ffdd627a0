/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_EXTPMU_H
#define TOOLS_EXTPMU_H

#include <glob.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "util/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define __printf(format_index, first) __attribute__((format(printf, format_index, first)))
#define __noreturn __attribute__((noreturn))

/* The subcommands. Each returns the exit status. */
int passes_main(int argc, char **argv);
int record_main(int argc, char **argv);
int region_main(int argc, char **argv);
int stat_main(int argc, char **argv);
int status_main(int argc, char **argv);
/* Prints the error and exits if @ret is negative. Return: @ret. */
int or_exit(int ret);

/* util.c. These end the program when memory runs out or the input is bad. */
void *checked(void *allocation);
__printf(1, 2) char *text_of(const char *format, ...);
unsigned int parse_number(const char *option, const char *text);
/* Return: the file's first line, or NULL with errno set. */
char *read_line(const char *path);
bool file_says(const char *folder, const char *name, const char *text);

/* pmus.c */
#define PMU_FOLDER "/sys/bus/event_source/devices"
#define ANY_CORE (-1)
void find_a53_pmus(glob_t *found);
int core_of_pmu(const char *path);
/* Return: the CPU that reads the PMU, or -1. */
int reader_of_pmu(const char *path);
/* Return: @core if it has a PMU, or the obvious choice for ANY_CORE. */
int choose_core(int core);

/*
 * region_config.c. Prints the region PMU's state if it exists, and stores whether
 * it does in @count. Return: false if it exists but cannot be used.
 */
bool region_status(size_t *count);

/* perf.c */
struct perf_run {
	char **argv;
	size_t argc;
	pid_t pid;
};

void perf_add(struct perf_run *perf, const char *arg);
void perf_add_all(struct perf_run *perf, char * const *args);
/* @input becomes perf's standard input. */
int perf_start(struct perf_run *perf, int input);
int perf_wait(struct perf_run *perf);

/* kmsg.c */
/* Return: a descriptor for the messages from now on, or -1. */
int open_kernel_log(void);
void repeat_driver_messages(int kernel_log);

#endif
