// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "clock.h"
#include "driver.h"
#include "firmware.h"

/* The shim is compiled for this machine, but must see the Cortex-M33's addresses. */
static uint32_t return_address;
#define __builtin_return_address(level) ((uintptr_t)return_address + (level))
#include "extpmu-mvp.c"

#define EVENTS		15
#define COUNTER_RANGE	0x1000000
#define GAP_NS		20000
#define MAX_LAYERS	100
#define COUNT(array)	(sizeof(array) / sizeof((array)[0]))

static const char * const names[EVENTS] = {
	"run", "cmd", "stall", "noop", "aluactive", "pipestall", "iofencestall", "load0stall",
	"load1stall", "storestall", "busstall", "load0ahbstall", "load1ahbstall", "load0fencestall",
	"load1fencestall",
};

enum entry { BY_BUILDER, BY_REGISTERS, BY_PROGRAM };

/* One lap, of 2.2 ms at 78 MHz. No two events have the same share of it. */
static struct program {
	const char *function, *return_to;
	unsigned int call;
	enum entry entry;
	uint32_t counts[EVENTS], return_address;
} programs[] = {
	{ "conv2d", "conv2d", 0, BY_BUILDER,
	  { 70001, 45000, 24987, 3000, 42000, 15000, 4100, 2000, 6000, 1500, 8000, 7000, 9900,
	    2600, 1100 } },
	{ "conv2d", "conv2d", 1, BY_BUILDER,
	  { 40003, 30000, 9989, 2500, 27500, 5000, 1200, 1000, 3000, 500, 4200, 3100, 5000, 900,
	    400 } },
	{ "pooling", "pooling", 0, BY_REGISTERS,
	  { 35007, 31000, 3993, 6000, 25000, 1000, 600, 1800, 0, 700, 2400, 1500, 0, 600, 0 } },
	{ "vector_add", "add_layer", 0, BY_PROGRAM,
	  { 25013, 14000, 10999, 0, 14000, 3500, 2000, 3000, 0, 4000, 6000, 2000, 0, 2000, 0 } },
};

struct settings settings = { .clock_mhz = 78, .period_us = 4000, .scale = 1, .family = 24 };
struct state state;

static unsigned int laps_left, step, started, tag;
/* @next_ns is when the program of this step starts, or started. */
static uint64_t next_ns, lap_ns, cycles_done;
static uint64_t counters[2];
static uint64_t truth[EVENTS], by_program[COUNT(programs)][EVENTS], by_tag[MAX_LAYERS][EVENTS];

uint32_t sli_mvp_perfcnt_get(unsigned int counter)
{
	return state.perfcnt[counter];
}

void __real_sli_mvp_hal_cmd_enable(void)
{
}

void __real_sli_mvp_cmd_enable(void)
{
	__wrap_sli_mvp_hal_cmd_enable();
}

uint32_t __real_sli_mvp_prog_execute(void *program, bool wait)
{
	__wrap_sli_mvp_hal_cmd_enable();
	return 0;
}

/* As lld links it: the inner call is wrapped too. */
uint32_t __real_sli_mvp_pb_execute_program(void *context)
{
	return_address = 0xbad;
	return __wrap_sli_mvp_prog_execute(context, false);
}

uint32_t *shim_variable(const char *name)
{
	if (!strcmp(name, "extpmu_mvp_state"))
		return (uint32_t *)&extpmu_mvp_state;
	if (!strcmp(name, "extpmu_mvp_callers"))
		return (uint32_t *)extpmu_mvp_callers;
	return strcmp(name, "extpmu_mvp_layers") ? NULL : (uint32_t *)extpmu_mvp_layers;
}

void firmware_link(uint32_t (*find)(const char *function, unsigned int call))
{
	for (size_t i = 0; i < COUNT(programs); i++)
		programs[i].return_address = find(programs[i].return_to, programs[i].call);
}

void firmware_turn_on(bool on)
{
	if (on == state.is_enabled)
		return;
	if (!on)
		state.saved_cfg = state.cfg;
	state.cfg = on ? state.saved_cfg : 0;
	state.is_enabled = on;
}

void firmware_reset(void)
{
	state = (struct state) { .saved_cfg = DEFAULT_CFG, .was_reset = true };
	memset(&extpmu_mvp_state, 0, sizeof(extpmu_mvp_state));
	memset(extpmu_mvp_callers, 0, sizeof(extpmu_mvp_callers));
	memset(extpmu_mvp_layers, 0, sizeof(extpmu_mvp_layers));
	laps_left = 0;
	step = 0;
	firmware_turn_on(true);
}

void firmware_select(unsigned int counter, unsigned int event)
{
	uint32_t *cfg = state.is_enabled ? &state.cfg : &state.saved_cfg;

	*cfg = (*cfg & ~(0xf0000 << 4 * counter)) | event << (16 + 4 * counter);
	state.perfcnt[counter] = 0;
}

void firmware_run(unsigned int laps)
{
	if (!laps_left)
		next_ns = shared_clock->now_ns;
	laps_left = laps;
}

static void call_shim(const struct program *program)
{
	return_address = program->return_address;
	if (settings.stray_callers)
		return_address = 2 * (started % settings.stray_callers) + 1;
	if (settings.layers)
		extpmu_mvp_set_layer(tag);

	if (settings.shim == 2)
		__wrap_sli_mvp_hal_cmd_enable();
	else if (program->entry == BY_BUILDER)
		__wrap_sli_mvp_pb_execute_program(NULL);
	else if (program->entry == BY_REGISTERS)
		__wrap_sli_mvp_cmd_enable();
	else
		__wrap_sli_mvp_prog_execute(NULL, true);
}

static void start_program(void)
{
	if (!step) {
		lap_ns = next_ns;
		firmware_turn_on(true);
		settings.asleep &= !settings.deep_naps;
		if (settings.zeroes_each_lap)
			memset(state.perfcnt, 0, sizeof(state.perfcnt));
	}
	tag = started++ % (settings.layers ?: 1);
	state.program_count += programs[step].entry != BY_REGISTERS;
	if (settings.shim)
		call_shim(&programs[step]);
	memset(counters, 0, sizeof(counters));
	cycles_done = 0;
	state.running = true;
}

/* Each counter follows its selector at once, and the handler adds each overflow at once. */
static void count_up_to(uint64_t cycles)
{
	const uint32_t *counts = programs[step].counts;

	for (size_t i = 0; i < 2; i++) {
		unsigned int event = state.cfg >> (16 + 4 * i) & 0xf;
		uint64_t count = event < EVENTS && (state.cfg & 1) ? counts[event] : 0;

		counters[i] += count * cycles / counts[0] - count * cycles_done / counts[0];
		state.perfcnt[i] += counters[i] / COUNTER_RANGE * COUNTER_RANGE;
		counters[i] %= COUNTER_RANGE;
	}
	cycles_done = cycles;
}

static void end_program(void)
{
	for (size_t i = 0; i < 2; i++)
		state.perfcnt[i] += counters[i];
	for (size_t event = 0; event < EVENTS; event++) {
		uint64_t count = (uint64_t)programs[step].counts[event] * settings.scale;

		truth[event] += count;
		by_program[step][event] += count;
		by_tag[tag][event] += count;
	}
	state.running = false;
	next_ns += cycles_done * 1000 / settings.clock_mhz + GAP_NS;
	step = (step + 1) % COUNT(programs);
	if (step)
		return;
	laps_left--;
	next_ns = MAX(next_ns, lap_ns + settings.period_us * 1000ULL);
	firmware_turn_on(!settings.naps && !settings.deep_naps);
	settings.asleep |= settings.deep_naps && laps_left;
}

bool firmware_advance(void)
{
	uint64_t now = shared_clock->now_ns;

	while (laps_left && next_ns <= now) {
		uint64_t length = (uint64_t)programs[step].counts[0] * settings.scale;

		if (!state.running)
			start_program();
		count_up_to(MIN((now - next_ns) * settings.clock_mhz / 1000, length));
		if (cycles_done < length)
			break;
		end_program();
	}
	return laps_left;
}

void firmware_skip(unsigned int count)
{
	for (unsigned int last = (step + count) % COUNT(programs); step != last && laps_left;) {
		shared_clock->now_ns += GAP_NS;
		firmware_advance();
	}
}

void firmware_print_truth(FILE *to)
{
	for (size_t event = 0; event < EVENTS; event++) {
		fprintf(to, "%ju,cycles,mvp_0/mvp_%s\n", truth[event], names[event]);
		for (size_t i = 0; i < COUNT(programs); i++)
			fprintf(to, "%ju,cycles,mvp_0/mvp_%s/function:%s\n", by_program[i][event],
				names[event], programs[i].function);
		for (size_t i = 0; i < settings.layers; i++)
			fprintf(to, "%ju,cycles,mvp_0/mvp_%s/layer:%zu\n", by_tag[i][event],
				names[event], i);
	}
}
