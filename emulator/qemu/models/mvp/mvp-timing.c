// SPDX-License-Identifier: GPL-2.0-or-later
/* How long each instruction takes, and so all 15 events. */

#include "qemu/osdep.h"
#include "mvp.h"

/* Fitted to the cycle counts that the vendor measured on an EFR32xG24. */
#define FILL_CYCLES		14
#define RESULT_DELAY_CYCLES	1
#define PART_WORD_CYCLES	2

/* Invented, as is MVP_FENCE_CYCLES. */
#define WAIT_STATES		1	/* of a fetch that does not continue a burst */
#define MAX_LEAD_CYCLES		4	/* of a load stream over the sequencer */

#define NO_WORD			(-2)
#define WHOLE_WORD		0xf

/* Return: the cycles for which the sequencer waits on the bus. */
static unsigned int time_fetch(struct mvp *mvp, unsigned int stream, uint32_t word)
{
	struct mvp_load_port *port = &mvp->pipeline.load[stream];
	unsigned int waits = word == port->word + 1 ? 0 : WAIT_STATES, hidden;

	if (word == port->word && !FIELD_EX32(mvp->regs[R_CFG], CFG, INCACHEDIS))
		return 0;

	port->word = word;
	mvp->slice.events[EVENT_LOAD0AHBSTALL + stream] += waits;
	hidden = MIN(port->lead, 1 + waits);
	port->lead -= hidden;
	return 1 + waits - hidden;
}

/* Return: the cycles until every earlier store to @word has landed. */
static unsigned int time_fence(struct mvp *mvp, unsigned int stream, uint32_t word)
{
	struct mvp_pipeline *pipeline = &mvp->pipeline;

	if (FIELD_EX32(mvp->regs[R_CFG], CFG, INFENCEDIS) & BIT(stream))
		return 0;
	for (int i = 0; i < MVP_FENCE_CYCLES; i++)
		if (pipeline->recent[i].word == word && pipeline->recent[i].lands > pipeline->cycle)
			return pipeline->recent[i].lands - pipeline->cycle;
	return 0;
}

static unsigned int flush_store(struct mvp_pipeline *pipeline)
{
	uint32_t bytes = pipeline->merged_bytes;

	pipeline->merged_bytes = 0;
	return bytes && bytes != WHOLE_WORD ? PART_WORD_CYCLES : 0;
}

/* Back-to-back stores to one word merge. A word that leaves incomplete costs extra. */
static unsigned int time_store(struct mvp *mvp, uint32_t address, uint32_t size)
{
	struct mvp_pipeline *pipeline = &mvp->pipeline;
	unsigned int stall = 0;

	if (!size || address / 4 != pipeline->merged_word ||
	    FIELD_EX32(mvp->regs[R_CFG], CFG, OUTCOMPRESSDIS))
		stall = flush_store(pipeline);
	pipeline->merged_word = address / 4;
	pipeline->merged_bytes |= (BIT(size) - 1) << address % 4;
	return stall;
}

static void remember_store(struct mvp_pipeline *pipeline, uint32_t word)
{
	memmove(pipeline->recent + 1, pipeline->recent,
		sizeof(pipeline->recent) - sizeof(pipeline->recent[0]));
	pipeline->recent[0] = (struct mvp_recent_store) {
		.word = word,
		.lands = pipeline->cycle + MVP_FENCE_CYCLES,
	};
}

static void pass_cycles(struct mvp *mvp, unsigned int cycles)
{
	mvp->pipeline.cycle += cycles;
	mvp->slice.events[EVENT_RUN] += cycles;
}

void mvp_time_start(struct mvp *mvp)
{
	mvp->pipeline = (struct mvp_pipeline) {};
	for (int stream = 0; stream < MVP_LOAD_STREAMS; stream++)
		mvp->pipeline.load[stream] = (struct mvp_load_port) { NO_WORD, MAX_LEAD_CYCLES };
	pass_cycles(mvp, FILL_CYCLES);
}

/* An instruction waits for all of its causes at once, so they overlap. */
void mvp_time_issue(struct mvp *mvp, const struct mvp_issue *issue)
{
	const typeof(issue->access[0]) *store = &issue->access[MVP_STORE_STREAM];
	unsigned int bus, fence = 0, pipe = 0, stall, fetch[MVP_LOAD_STREAMS] = {};
	struct mvp_pipeline *pipeline = &mvp->pipeline;
	uint32_t *events = mvp->slice.events;

	bus = time_store(mvp, store->address, store->size);
	events[EVENT_STORESTALL] += bus;

	for (int stream = 0; stream < MVP_LOAD_STREAMS; stream++) {
		uint32_t word = issue->access[stream].address / 4, hazard;

		if (!issue->access[stream].size)
			continue;
		fetch[stream] = time_fetch(mvp, stream, word);
		hazard = time_fence(mvp, stream, word);
		events[EVENT_LOAD0STALL + stream] += fetch[stream];
		events[EVENT_LOAD0FENCESTALL + stream] += hazard;
		bus = MAX(bus, fetch[stream]);
		fence = MAX(fence, hazard);
	}

	if (issue->read_as_x_or_y & pipeline->last_written & ~issue->loaded)
		pipe = RESULT_DELAY_CYCLES;
	pipeline->last_written = issue->written;

	stall = MAX(pipe, MAX(bus, fence));
	events[EVENT_BUSSTALL] += bus;
	events[EVENT_IOFENCESTALL] += fence;
	events[EVENT_PIPESTALL] += pipe;
	events[EVENT_STALL] += stall;
	events[EVENT_CMD]++;
	events[issue->written ? EVENT_ALUACTIVE : EVENT_NOOP]++;
	pass_cycles(mvp, stall + 1);

	for (int stream = 0; stream < MVP_LOAD_STREAMS; stream++)
		pipeline->load[stream].lead = MIN(MAX_LEAD_CYCLES, pipeline->load[stream].lead +
						  stall + 1 - fetch[stream]);
	if (store->size)
		remember_store(pipeline, store->address / 4);
}

void mvp_time_end(struct mvp *mvp)
{
	unsigned int stall = flush_store(&mvp->pipeline);

	mvp->slice.events[EVENT_STORESTALL] += stall;
	mvp->slice.events[EVENT_BUSSTALL] += stall;
	mvp->slice.events[EVENT_STALL] += stall;
	pass_cycles(mvp, stall);
}
