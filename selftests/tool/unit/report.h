/* SPDX-License-Identifier: GPL-2.0 */
/* Running the commands that report on ./perf.data, and making that from a sketch. */
#ifndef SELFTESTS_TOOL_UNIT_REPORT_H
#define SELFTESTS_TOOL_UNIT_REPORT_H

#define SKETCH_PERIOD_NS 10000

/*
 * Each character is 10 us, with a sample of idle (.), of a sleeping core (z), of work (w),
 * of work.cold (c) or of slow (s), or with none (a space). A capital is a sample of the
 * task "other", and - one of a switch between tasks. Each sample has read a counter, which
 * counts 1,000 a sample in slow. The samples are stored backwards.
 */
void record_sketch(const char *sketch);
/* Here each word is a sample's stack, from the outermost on. One that starts with ? is cut. */
void record_stacks(const char *sketch);

/*
 * Runs a command's main function with the words of @line, and checks its @status.
 * Return: all that it prints, until the next call
 */
const char *report_of(int (*command)(int argc, char **argv), const char *line, int status);
/* The same for "extpmu passes --idle idle". */
const char *report_passes(int status);
/* Return: what a shell command prints, until the next call. It must succeed. */
const char *output_of(const char *command);

#endif
