/* SPDX-License-Identifier: GPL-2.0 */
/* What stops the flight recorder: a function, a core that is stuck, or one that goes down. */
#ifndef TOOLS_CMD_RECORD_STOP_H
#define TOOLS_CMD_RECORD_STOP_H

#include "analysis/stuck.h"
#include "cmd/recording.h"
#include "system/resolver.h"

/* These are also the exit statuses. */
enum trigger { NO_TRIGGER, TRIGGER_FUNCTION = 3, TRIGGER_STUCK, TRIGGER_RESET };

struct triggers {
	enum trigger fired;
	/* Once one has fired: words that can follow "stopped because". */
	char *reason;
	/*
	 * --last counts back from this time. Until one has fired, it is the earliest that this
	 * can still turn out to be.
	 */
	__u64 moment;
	/* NULL until the core runs Linux. */
	struct resolver *resolver;

	/* private: */
	const struct recording *recording;
	/* By the function's number, in the images and in the resolver. */
	bool *in_images;
	enum { UNJUDGED, IS_WANTED, IS_UNWANTED } *in_linux;
	size_t linux_count;

	struct stuck stuck;
	struct handlers handlers;
	struct atlas atlas;
	__u64 next_judgement;
	/* The PC's last sample, and the length and end of the longest recent gap between two. */
	__u64 last_pc, gap_ns, gap_end;

	struct cpu_state state;
	/* The time of the latest sample, now and at the last poll. */
	__u64 latest, latest_at_poll;
};

/* @rate is the PC's samples in a second, or 0 if it is not sampled on a timer. */
int triggers_start(struct triggers *triggers, const struct recording *recording, double rate);
void triggers_use_resolver(struct triggers *triggers, struct resolver *resolver);
/* Return: how much longer than --last the kept samples can span, because of --until-stuck. */
__u64 triggers_delay_ns(const struct triggers *triggers);
/* A sample_fn for the chosen core, whose context is the triggers. */
int triggers_add(const struct sample *sample, void *context);
/* Call it after each drain of the rings. */
int triggers_poll(struct triggers *triggers);

#endif
