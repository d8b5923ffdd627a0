/* SPDX-License-Identifier: GPL-2.0 */
/* A running chip's memory, through OpenOCD's Tcl port. Only numbers go into the commands. */
#ifndef TOOLS_PROBE_OPENOCD_H
#define TOOLS_PROBE_OPENOCD_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* How long OpenOCD, or the chip behind it, may be silent. */
#define PATIENCE_SECONDS 3

struct openocd {
	const char *address;
	/* -1 once the connection has failed. */
	int fd;
	/* The longest time for which the chip did not answer, and then did. */
	__s64 longest_silence_ns;
};

/* @address is HOST, HOST:PORT or [IPV6]:PORT. */
int openocd_connect(struct openocd *openocd, const char *address);
/* Waits for a chip that does not answer, since it may only be asleep. */
int openocd_read(struct openocd *openocd, __u32 address, __u32 *words, size_t count);
/* These two try once. Return: 1 if done, 0 if the chip did not answer, or an error. */
int openocd_try_read(struct openocd *openocd, __u32 address, __u32 *words, size_t count);
int openocd_try_write(struct openocd *openocd, __u32 address, __u32 word);
/* Return: 1, or 0 if @address does not answer although @ram does, or an error. */
int openocd_read_if_there(struct openocd *openocd, __u32 address, __u32 *word, __u32 ram);

/* Pauses before another try. Return: false if too much time has passed @since the first. */
bool openocd_may_retry(__s64 since);

#endif
