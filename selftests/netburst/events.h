/* SPDX-License-Identifier: GPL-2.0 */
/* The events as the hardware has them. The driver knows none of these addresses. */
#ifndef NETBURST_EVENTS_H
#define NETBURST_EVENTS_H

struct hardware_event {
	const char *name;
	unsigned int select, escr_select, first_escr, first_counter, default_mask;
	/* From bit 0 up. "-" is undefined, and "!" is one that the p4 driver rejects. */
	const char *bits;
};

/* Ends with an empty entry. */
extern const struct hardware_event hardware_events[];

const struct hardware_event *hardware_event(const char *name);
/* Return: the name of that bit of the mask, valid until the next call. */
const char *bit_name(const struct hardware_event *event, int bit);

/* A name that sysfs should have. */
struct name {
	const struct hardware_event *event;
	char *text;
	unsigned int mask;
};

/* Return: all of them, ending with an empty entry. */
const struct name *all_names(void);

#endif
