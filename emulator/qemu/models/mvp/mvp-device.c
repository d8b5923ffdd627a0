// SPDX-License-Identifier: GPL-2.0-or-later
/* The MVP on the bus: registers, counters, the interrupt and the passing of time. */

#include "qemu/osdep.h"
#include "qemu/log.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "mvp.h"

#define PAGE		0x1000
#define COUNTER_BITS	24
#define SLICE_CYCLES	8192
#define DRAIN_CYCLES	2000
#define RESET_NS	2000

enum alias { PLAIN, SET, CLR, TGL, ALIASES };
enum status { RUNNING = 1, PAUSED = 2, IDLE = 4 };
enum command { START = 1, HALT = 2, STEP = 4, INIT = 8 };

#define SWRST_RESETTING	2
#define DIM0CFG_RESET	0x2000

static int64_t now_ns(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

/* Return: the counter as it will be after the slice, with the carry. */
static uint32_t next_count(struct mvp *mvp, unsigned int counter)
{
	uint32_t cfg = mvp->regs[R_CFG], count = mvp->regs[R_PERFCNT + counter];

	if (!FIELD_EX32(cfg, CFG, PERFCNTEN))
		return count;
	return count + mvp->slice.events[extract32(cfg, 16 + 4 * counter, 4)];
}

static void run_slice(struct mvp *mvp)
{
	struct mvp_slice *slice = &mvp->slice;

	if (mvp->draining) {
		slice->events[EVENT_RUN] = DRAIN_CYCLES;
		slice->ends = true;
	}
	while (!slice->ends && slice->events[EVENT_RUN] < SLICE_CYCLES)
		mvp_step(mvp);

	for (int counter = 0; counter < MVP_COUNTERS; counter++)
		if (next_count(mvp, counter) >> COUNTER_BITS)
			slice->flags |= FLAG_PERFCNT0 << counter;
	/* From now, so that on a host slower than the MVP the CPUs still get the big lock. */
	slice->due_ns = now_ns() + muldiv64(slice->events[EVENT_RUN], NANOSECONDS_PER_SECOND,
					    MVP_CLOCK_HZ);
}

static void show_slice(struct mvp *mvp)
{
	for (int counter = 0; counter < MVP_COUNTERS; counter++)
		mvp->regs[R_PERFCNT + counter] = extract32(next_count(mvp, counter), 0,
							   COUNTER_BITS);
	for (int event = 0; event < MVP_EVENTS; event++)
		mvp->event_total[event] += mvp->slice.events[event];
	mvp->regs[R_IF] |= mvp->slice.flags;

	if (mvp->slice.ends) {
		mvp->draining = !mvp->draining && mvp->switches & MVP_SLOW_DRAIN;
		if (!mvp->draining)
			mvp->regs[R_STATUS] = IDLE;
	}
	mvp->slice = (struct mvp_slice) {};
}

static void catch_up(struct mvp *mvp)
{
	if (mvp->regs[R_STATUS] != RUNNING || now_ns() < mvp->slice.due_ns)
		return;
	show_slice(mvp);
	if (mvp->regs[R_STATUS] == RUNNING)
		run_slice(mvp);
}

static void update_irq_and_timer(struct mvp *mvp)
{
	bool level = mvp->regs[R_IF] & mvp->regs[R_IEN];

	if (level != mvp->irq_level) {
		mvp->irq_level = level;
		mvp->tally[MVP_TALLY_INTERRUPTS] += level;
		qemu_set_irq(mvp->irq, level);
	}
	/* Timers are slow, and an end that raises no interrupt can wait for the next access. */
	if (mvp->regs[R_STATUS] == RUNNING && !timer_pending(mvp->timer) &&
	    (!mvp->slice.ends || mvp->slice.flags & mvp->regs[R_IEN]))
		timer_mod(mvp->timer, mvp->slice.due_ns);
}

static void tick(void *mvp)
{
	catch_up(mvp);
	update_irq_and_timer(mvp);
}

static void stop(struct mvp *mvp, enum status status)
{
	show_slice(mvp);
	timer_del(mvp->timer);
	if (mvp->regs[R_STATUS] != IDLE)
		mvp->regs[R_STATUS] = mvp->draining ? IDLE : status;
	mvp->draining = false;
}

static void reset_registers(struct mvp *mvp)
{
	stop(mvp, IDLE);
	memset(mvp->regs, 0, sizeof(mvp->regs));
	mvp->regs[R_IPVERSION] = mvp->version;
	mvp->regs[R_STATUS] = IDLE;
	for (int array = 0; array < MVP_ARRAYS; array++)
		mvp->regs[R_ARRAY + 4 * array + 1] = DIM0CFG_RESET;
}

static void clear_counters(struct mvp *mvp)
{
	memset(&mvp->regs[R_PERFCNT], 0, MVP_COUNTERS * sizeof(uint32_t));
}

static void no_debug_support(struct mvp *mvp)
{
	qemu_log_mask(LOG_UNIMP, "mvp: breakpoints and single steps are unimplemented\n");
	mvp->tally[MVP_TALLY_UNIMPLEMENTED]++;
}

static void command(struct mvp *mvp, uint32_t commands)
{
	if (commands & STEP)
		no_debug_support(mvp);
	if (commands & HALT && !(mvp->switches & MVP_HALT_IGNORED))
		stop(mvp, PAUSED);
	if (commands & INIT && !(mvp->switches & MVP_INIT_KEEPS_STATE))
		memset(&mvp->regs[R_PROGRAMSTATE], 0, A_ALUSTATE - A_PROGRAMSTATE);
	if (commands & START) {
		if (!(mvp->switches & MVP_READ_CLEARS))
			clear_counters(mvp);
		mvp->regs[R_STATUS] = RUNNING;
		mvp->tally[MVP_TALLY_PROGRAMS]++;
		timer_del(mvp->timer);
		mvp_time_start(mvp);
		run_slice(mvp);
	}
}

/* Return: 0 for a hole or a read-only register. */
static uint32_t writable_bits(struct mvp *mvp, unsigned int reg)
{
	static const uint32_t array[] = { 0xffffffff, 0x0fff73ff, 0x0fff03ff, 0x0fff03ff };
	static const uint32_t loop[] = { 0x777773ff, 0x77777000 };
	static const uint32_t instruction[] = { 0x70f7f7f7, 0x3fffffff, 0x9ff0ffff };

	switch (reg) {
	case R_EN:
	case R_SWRST:
		return 0x1;
	case R_CFG:
		return mvp->version == 1 ? 0x00ff000f : 0x00ff003f;
	case R_IF:
	case R_IEN:
		return 0x1f0ffdff;
	case R_PROGRAMSTATE:
		return 0x7;
	case R_INDEXSTATE ... R_LOOPSTATE - 1:
		return 0x3fffffff;
	case R_LOOPSTATE ... R_ALUSTATE - 1:
		return 0x000713ff;
	case R_ALUSTATE ... R_ARRAY - 1:
		return 0xffffffff;
	case R_ARRAY ... R_LOOP - 1:
		return array[(reg - R_ARRAY) % ARRAY_SIZE(array)];
	case R_LOOP ... R_INSTR - 1:
		return loop[(reg - R_LOOP) % ARRAY_SIZE(loop)];
	case R_INSTR ... R_CMD - 1:
		return instruction[(reg - R_INSTR) % ARRAY_SIZE(instruction)];
	case R_CMD:
		return 0xf;
	case R_DEBUGEN:
		return 0x7003fdfe;
	case R_DEBUGSTEPCNT:
		return 0x00ffffff;
	}
	return 0;
}

/* Whatever the vendor's code avoids is taken to be an error. Return: which, or NULL. */
static const char *write_error(struct mvp *mvp, unsigned int reg, uint32_t value)
{
	if (!writable_bits(mvp, reg))
		return "to a hole or a read-only register";
	if (mvp->regs[R_SWRST])
		return "during a reset";
	if (reg == R_EN || reg == R_SWRST || reg == R_IF || reg == R_IEN)
		return NULL;
	if (!mvp->regs[R_EN])
		return "while disabled";
	if (mvp->regs[R_STATUS] == RUNNING && (reg != R_CMD || value != HALT))
		return "while a program runs";
	return NULL;
}

static void begin_access(struct mvp *mvp)
{
	mvp->tally[MVP_TALLY_REGISTER_ACCESSES]++;
	if (mvp->regs[R_SWRST] && now_ns() >= mvp->resetting_until_ns)
		mvp->regs[R_SWRST] = 0;
	catch_up(mvp);
}

static uint64_t registers_read(void *opaque, hwaddr offset, unsigned int size)
{
	unsigned int reg = offset / 4;
	struct mvp *mvp = opaque;
	uint32_t value = 0;

	begin_access(mvp);
	if (reg <= R_CMD || reg == R_DEBUGEN || reg == R_DEBUGSTEPCNT)
		value = mvp->regs[reg];
	else
		qemu_log_mask(LOG_GUEST_ERROR,
			      "mvp: read of a hole or an alias at %#" HWADDR_PRIx "\n", offset);
	if (reg - R_PERFCNT < MVP_COUNTERS && mvp->switches & MVP_READ_CLEARS)
		mvp->regs[reg] = 0;
	update_irq_and_timer(mvp);
	return value;
}

static void write_register(struct mvp *mvp, unsigned int reg, uint32_t value)
{
	uint32_t enabled = mvp->regs[R_EN];

	if (reg == R_CMD) {
		command(mvp, value);
		return;
	}

	mvp->regs[reg] = value;
	if (reg == R_SWRST && value) {
		reset_registers(mvp);
		mvp->regs[R_EN] = mvp->switches & MVP_RESET_KEEPS_EN ? enabled : 0;
		mvp->regs[R_SWRST] = SWRST_RESETTING;
		mvp->resetting_until_ns = now_ns() + RESET_NS;
	} else if (reg == R_EN && !value) {
		stop(mvp, IDLE);
		if (mvp->switches & MVP_DISABLE_RESETS)
			reset_registers(mvp);
	} else if (reg == R_CFG && mvp->switches & MVP_CFG_WRITE_CLEARS) {
		clear_counters(mvp);
	} else if (reg == R_DEBUGEN && value) {
		no_debug_support(mvp);
	}
}

static void registers_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	unsigned int reg = offset % PAGE / 4;
	struct mvp *mvp = opaque;
	const char *error;

	begin_access(mvp);
	error = write_error(mvp, reg, value);
	if (error) {
		qemu_log_mask(LOG_GUEST_ERROR, "mvp: write at %#" HWADDR_PRIx " %s\n", offset,
			      error);
	} else {
		const uint32_t results[ALIASES] = {
			[PLAIN] = value,
			[SET] = mvp->regs[reg] | value,
			[CLR] = mvp->regs[reg] & ~value,
			[TGL] = mvp->regs[reg] ^ value,
		};

		write_register(mvp, reg, results[offset / PAGE] & writable_bits(mvp, reg));
	}
	update_irq_and_timer(mvp);
}

static const MemoryRegionOps registers_ops = {
	.read = registers_read,
	.write = registers_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

static uint64_t *control_register(struct mvp *mvp, hwaddr offset)
{
	switch (offset) {
	case MVP_CONTROL_SWITCHES:
		return &mvp->switches;
	case MVP_CONTROL_WINDOW_BASE:
		return &mvp->window_base;
	case MVP_CONTROL_WINDOW_SIZE:
		return &mvp->window_size;
	case MVP_CONTROL_TALLY ... MVP_CONTROL_TALLY + 8 * MVP_TALLIES - 1:
		return &mvp->tally[(offset - MVP_CONTROL_TALLY) / 8];
	case MVP_CONTROL_EVENT_TOTAL ... MVP_CONTROL_EVENT_TOTAL + 8 * MVP_EVENTS - 1:
		return &mvp->event_total[(offset - MVP_CONTROL_EVENT_TOTAL) / 8];
	}
	return NULL;
}

static bool control_accepts(void *mvp, hwaddr offset, unsigned int size, bool is_write,
			    MemTxAttrs attrs)
{
	return control_register(mvp, offset);
}

static uint64_t control_read(void *mvp, hwaddr offset, unsigned int size)
{
	return *control_register(mvp, offset);
}

static void control_write(void *mvp, hwaddr offset, uint64_t value, unsigned int size)
{
	*control_register(mvp, offset) = value;
}

static const MemoryRegionOps control_ops = {
	.read = control_read,
	.write = control_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 8, .max_access_size = 8, .accepts = control_accepts },
	.impl.max_access_size = 8,
};

static void mvp_realize(DeviceState *dev, Error **errp)
{
	struct mvp *mvp = MVP(dev);

	memory_region_init_io(&mvp->registers, OBJECT(dev), &registers_ops, mvp, "mvp",
			      ALIASES * PAGE);
	memory_region_init_io(&mvp->control, OBJECT(dev), &control_ops, mvp, "mvp-control", PAGE);
	sysbus_init_mmio(SYS_BUS_DEVICE(dev), &mvp->registers);
	sysbus_init_mmio(SYS_BUS_DEVICE(dev), &mvp->control);
	sysbus_init_irq(SYS_BUS_DEVICE(dev), &mvp->irq);
	mvp->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, tick, mvp);
	mvp_alu_init(mvp);
}

static void mvp_reset(Object *obj, ResetType type)
{
	reset_registers(MVP(obj));
	update_irq_and_timer(MVP(obj));
}

static void mvp_class_init(ObjectClass *class, void *data)
{
	static const Property properties[] = {
		DEFINE_PROP_UINT32("ip-version", struct mvp, version, 1),
	};

	DEVICE_CLASS(class)->realize = mvp_realize;
	RESETTABLE_CLASS(class)->phases.hold = mvp_reset;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo mvp_types[] = {
	{
		.name = TYPE_MVP,
		.parent = TYPE_SYS_BUS_DEVICE,
		.instance_size = sizeof(struct mvp),
		.class_init = mvp_class_init,
	},
};

DEFINE_TYPES(mvp_types)
