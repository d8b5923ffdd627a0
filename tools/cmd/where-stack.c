// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/messages.h"
#include "cmd/places.h"
#include "cmd/stacks.h"
#include "cmd/where-stack.h"
#include "firmware/mark.h"
#include "tasks/sampler.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

/* The event is stopped before a second halt is due, which is half a period later at least. */
#define PERIOD_NS	(4 * NS_PER_MS)
#define POLL_US		1000
/* For a core that mostly sleeps. */
#define PATIENCE_NS	(300 * NS_PER_MS)

struct backtrace {
	struct unwinder unwinder;
	struct chain_tally tally;
	struct sample sample;
};

static int take_first(const struct sample *sample, void *context)
{
	struct backtrace *backtrace = context;

	if (!backtrace->tally.halted) {
		backtrace->sample = *sample;
		chain_unwind(&backtrace->sample, &backtrace->unwinder, &backtrace->tally);
	}
	return 0;
}

static int halt_once(struct backtrace *backtrace, const struct cpu_pmu *pmu,
		     const struct stack_limits *limits)
{
	__autofree char *terms = stack_terms(limits);
	__u64 end_ns = monotonic_ns() + PATIENCE_NS;
	struct sampler sampler;
	int ret = sampler_open_with(&sampler, pmu, terms, PERIOD_NS);

	if (ret)
		return ret;
	announce_halts(pmu);
	while (!ret && !backtrace->tally.halted && (__u64)monotonic_ns() < end_ns) {
		sampler_enable(&sampler, true);
		usleep(POLL_US);
		sampler_enable(&sampler, false);
		ret = sampler_drain(&sampler, take_first, backtrace);
	}
	sampler_close(&sampler);
	return ret;
}

static void print_chain(const struct backtrace *backtrace, const struct atlas *atlas)
{
	const struct sample *sample = &backtrace->sample;

	if (!backtrace->tally.halted) {
		printf("  No backtrace: %s.\n", backtrace->tally.asleep ?
		       "it sleeps, and a halt would wake it" : "it could not be halted");
		return;
	}
	puts("  Backtrace:");
	for (size_t i = 0; i < sample->chain_depth; i++) {
		struct place place = atlas_find_address(atlas, sample->chain[i]);
		__autofree char *lead = text_of("    #%-3zu", i);

		if (sample->chain[i] == CHAIN_CUT_IP)
			printf("%s" CUT_NAME "\n", lead);
		else
			print_place(lead, &place);
	}
}

bool print_backtrace(const struct atlas *atlas, const struct stack_limits *limits)
{
	/* There are none if the core runs other code than the ELF file has. */
	const struct imageset *images = atlas->images ?: &(struct imageset) {};
	struct backtrace backtrace = {};
	int ret;

	fflush(stdout);
	watch_driver_messages();
	unwinder_open(&backtrace.unwinder, images);
	ret = halt_once(&backtrace, atlas->pmu, limits);
	unwinder_close(&backtrace.unwinder);
	repeat_driver_messages();
	if (ret) {
		warnx("%s", error_message());
		return false;
	}

	print_chain(&backtrace, atlas);
	fflush(stdout);
	explain_cuts(&backtrace.tally, images);
	report_halts(atlas->pmu);
	return true;
}
