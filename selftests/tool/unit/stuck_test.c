// SPDX-License-Identifier: GPL-2.0
/* Which runs of samples are one small loop, and which addresses are in a vector. */

#include <limits.h>

#include "analysis/stuck.h"
#include "analysis/vector.h"
#include "check.h"
#include "make.h"
#include "util/clock.h"

#define AT(offset)	(LINK_ADDRESS + (offset))
#define PERIOD_NS	NS_PER_MS
#define LEAST_NS	(100 * PERIOD_NS)

#define ADD		0x91000400
#define RET		0xd65f03c0
#define ERET		0xd69f03e0
#define CALL_POINTER	0xd63f0000
#define WFI		0xd503207f
#define WFE		0xd503205f
/* Each takes a distance in bytes. */
#define JUMP(by)	(0x14000000 | ((by) / 4 & 0x3ffffff))
#define CALL(by)	(0x94000000 | ((by) / 4 & 0x3ffffff))
#define LOOP(by)	(0x54000001 | ((by) / 4 & 0x7ffff) << 5)

enum {
	FIRST = 0x00, SECOND = 0x10, MAIN = 0x20, ACCESSOR = 0x30, POLL = 0x40, RETRY = 0x50,
	SLEEP = 0x60, LOCK = 0x70, IDLE = 0x80, WAIT_IDLE = 0x90, WORKER = 0xa0, HANDLER = 0xc0,
	LONG = 0x100, VECTORS = 0x1000, UNNAMED_TABLE = 0x1800, END = 0x2000,
};

static const struct piece {
	const char *name;
	__u64 start, end;
	__u32 code[8];
} program[] = {
	{ "first", FIRST, SECOND, { ADD, LOOP(-4), RET } },
	{ "second", SECOND, MAIN, { ADD, LOOP(-4), RET } },
	{ "main", MAIN, ACCESSOR, { CALL(FIRST - MAIN), CALL(SECOND - MAIN - 4), JUMP(-8) } },
	{ "accessor", ACCESSOR, POLL, { ADD, RET } },
	{ "poll", POLL, RETRY, { CALL(ACCESSOR - POLL), ADD, LOOP(-8), RET } },
	{ "retry", RETRY, SLEEP, { CALL(FIRST - RETRY), ADD, LOOP(-8), RET } },
	{ "sleep", SLEEP, LOCK, { WFI, JUMP(-4) } },
	{ "lock", LOCK, IDLE, { WFE, ADD, LOOP(-8), RET } },
	{ "prvIdleTask", IDLE, WAIT_IDLE, { ADD, JUMP(-4) } },
	{ "uart_wait_idle", WAIT_IDLE, WORKER, { ADD, LOOP(-4), RET } },
	{ "worker", WORKER, HANDLER, { CALL(FIRST - WORKER), ADD, LOOP(-4), JUMP(-12) } },
	{ "handler", HANDLER, LONG, { JUMP(0) } },
	{ "long_one", LONG, VECTORS, { ADD } },
	{ "vector_table", VECTORS, UNNAMED_TABLE },
	{ "el1", UNNAMED_TABLE, END },
};

static struct imageset images;
static struct atlas atlas = { .images = &images };
static struct stuck stuck;
static struct stuck_verdict verdict;
static struct sample sample;

static void put_code(__u64 offset, const __u32 *code, size_t size)
{
	memcpy((char *)images.images->code->bytes + offset, code, size);
}

static void load_pieces(const struct piece *pieces, size_t count)
{
	__autofree struct function *functions = calloc(count + 1, sizeof(*functions));

	for (size_t i = 0; i < count; i++)
		functions[i] = (struct function) {
			AT(pieces[i].start), AT(pieces[i].end), (char *)pieces[i].name
		};
	make_elf("a.elf", functions);
	CHECK(!imageset_add(&images, "a.elf", 0));
	for (size_t i = 0; i < count; i++)
		put_code(pieces[i].start, pieces[i].code, sizeof(pieces[i].code));
	for (__u64 slot = VECTORS; slot < END; slot += 0x80)
		put_code(slot, &(__u32){ JUMP(slot == VECTORS + 0x380 ? HANDLER - slot : 0) }, 4);
	sample.pid = cpu_firmware_pid(3);
	sample.tid = sample.pid;
}

static void load_program(void)
{
	load_pieces(program, ARRAY_SIZE(program));
}

static void add(__u64 address)
{
	sample.ip = address;
	sample.time += PERIOD_NS;
	stuck_add(&sample, &stuck);
}

static int judge(void)
{
	stuck_judge(&verdict, &stuck, &atlas, LEAST_NS);
	return verdict.kind;
}

static int judge_offsets(const __u64 *offsets, size_t count)
{
	stuck = (struct stuck) {};
	for (int i = 0; i < 200; i++)
		add(AT(offsets[any_below(count)]));
	return judge();
}

#define JUDGE(...) \
	judge_offsets((__u64 []) { __VA_ARGS__ }, ARRAY_SIZE(((__u64 []) { __VA_ARGS__ })))

TEST(a_loop_may_call_an_accessor_or_one_delay)
{
	load_program();
	CHECK_EQ(JUDGE(FIRST), CORE_STUCK);
	CHECK_EQ(verdict.loop.last, AT(FIRST + 4));
	CHECK_EQ(JUDGE(ACCESSOR, ACCESSOR + 4, POLL + 4), CORE_STUCK);
	CHECK_HAS(verdict.loop.home.function, "poll");
	CHECK_EQ(verdict.loop.first, AT(POLL));
	CHECK_EQ(verdict.loop.last, AT(POLL + 8));
	CHECK_EQ(JUDGE(FIRST, FIRST + 4, RETRY + 4), CORE_STUCK);
	CHECK_HAS(verdict.loop.home.function, "retry");
}

TEST(loops_that_take_turns_are_not_one)
{
	load_program();
	CHECK_EQ(JUDGE(FIRST, SECOND), CORE_MOVES);
	CHECK_EQ(JUDGE(FIRST, SECOND, MAIN), CORE_MOVES);
	CHECK_EQ(JUDGE(FIRST, WORKER + 4), CORE_MOVES);
	CHECK_EQ(JUDGE(POLL, SECOND), CORE_MOVES);
	CHECK_EQ(JUDGE(LONG, LONG + MAX_LOOP_BYTES - 4), CORE_STUCK);
	CHECK_EQ(JUDGE(LONG, LONG + MAX_LOOP_BYTES), CORE_MOVES);
}

TEST(an_idle_loop_is_known_by_its_name_or_by_the_user)
{
	bool chosen[ARRAY_SIZE(program) + 8] = { true };

	load_program();
	CHECK_EQ(JUDGE(IDLE, IDLE + 4), CORE_IDLE);
	CHECK_EQ(JUDGE(WAIT_IDLE), CORE_STUCK);
	atlas.idle_functions = chosen;
	CHECK_EQ(JUDGE(FIRST), CORE_IDLE);
	CHECK_EQ(JUDGE(SECOND), CORE_STUCK);
}

static void sleep_at(__u64 address, int samples, bool wakes)
{
	static struct cpu_state state = { CPU_ASLEEP };

	while (samples--) {
		add(address);
		state.progress += wakes;
		stuck_add_state(&stuck, &state);
	}
}

TEST(a_sleeper_is_idle_for_as_long_as_it_wakes)
{
	const __u64 addresses[] = { AT(SLEEP), cpu_asleep_ip() };

	load_program();
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		__u64 last_woke;

		sleep_at(addresses[i], 200, true);
		last_woke = sample.time;
		sleep_at(addresses[i], 99, false);
		CHECK_EQ(judge(), CORE_IDLE);
		sleep_at(addresses[i], 1, false);
		CHECK_EQ(judge(), CORE_STUCK);
		CHECK_EQ(verdict.since_ns, last_woke);
	}
	sleep_at(AT(LOCK), 200, true);
	CHECK_EQ(judge(), CORE_STUCK);
	CHECK(verdict.loop.has_wfe);
}

TEST(a_sleep_that_hides_its_address_is_no_part_of_a_loop_that_cannot_sleep)
{
	__u64 start;

	load_program();
	for (int i = 0; i < 20; i++) {
		sleep_at(cpu_asleep_ip(), 7, true);
		sleep_at(AT(FIRST), 3, false);
	}
	CHECK_EQ(judge(), CORE_MOVES);
	start = sample.time + PERIOD_NS;
	sleep_at(cpu_asleep_ip(), 101, false);
	CHECK_EQ(judge(), CORE_STUCK);
	CHECK_EQ(verdict.place_count, 0);
	CHECK_EQ(verdict.since_ns, start);
}

TEST(the_start_of_a_loop_is_exact_whatever_came_before)
{
	load_program();
	for (int round = 0; round < cases(40); round++) {
		__u64 start, width = 1 + any_below(MAX_LOOP_BYTES / 4);

		for (int i = any_below(1000); i > 0; i--)
			add(AT(LONG + 0x400 + 4 * any_below(512)));
		add(AT(SECOND));
		CHECK_EQ(judge(), CORE_MOVES);
		start = sample.time + PERIOD_NS;
		for (int i = 0; i < 100; i++)
			add(AT(LONG + 4 * any_below(width)));
		CHECK_EQ(judge(), CORE_MOVES);
		add(AT(LONG));
		CHECK_EQ(judge(), CORE_STUCK);
		CHECK_EQ(verdict.since_ns, start);
	}
}

static void interrupt_every(int every, __u64 handler_width)
{
	for (int i = 0; i < 400; i++) {
		bool interrupts = i % every;

		sample.tid = EXTPMU_A53_TID(3, interrupts ? EXTPMU_A53_THREAD_STATE(0) :
							    EXTPMU_A53_THREAD_FIRST_TASK);
		add(interrupts ? AT(LONG + 4 * any_below(handler_width)) : AT(FIRST));
	}
}

TEST(interrupts_do_not_hide_a_loop_unless_they_take_over)
{
	const struct plan plan = { .states = { { STATE_INTERRUPT } }, .state_count = 1 };

	load_program();
	stuck.plan = &plan;
	for (int i = 0; i < 100; i++) {
		sample.tid = EXTPMU_A53_TID(3, EXTPMU_A53_THREAD_STATE(0));
		add(AT(LONG + 4 * any_below(512)));
		sample.tid = EXTPMU_A53_TID(3, EXTPMU_A53_THREAD_FIRST_TASK);
		sleep_at(AT(FIRST), 9, false);
	}
	CHECK_EQ(judge(), CORE_STUCK);
	CHECK(verdict.takes_interrupts);
	interrupt_every(10, 512);
	CHECK_EQ(judge(), CORE_MOVES);
	interrupt_every(1000, 2);
	CHECK_EQ(judge(), CORE_STUCK);
	CHECK(!verdict.takes_interrupts);
}

/* Bare-metal firmware. Its IRQ leads to a dispatcher, which calls through a pointer. */
enum {
	WAIT = 0x00, WORK = 0x10, COPY = 0x20, FOR_EVER = 0x30, ASSERT = 0x40, DOZE = 0x50,
	ENTRY = 0x60, DISPATCH = 0x70, TICK = 0x80, HELPER = 0x90, CALLBACK = 0xa0, MASK = 0xb0,
	SYSTEM_CALL = 0xc0, IRQ = VECTORS + 0x280,
};

static const struct piece bare_metal[] = {
	{ "wait", WAIT, WORK, { ADD, LOOP(-4), RET } },
	{ "work", WORK, COPY, { CALL(COPY - WORK), CALL(MASK - WORK - 4), RET } },
	{ "copy", COPY, FOR_EVER, { ADD, RET } },
	{ "background", FOR_EVER, ASSERT, { ADD, JUMP(-4) } },
	{ "assert_failed", ASSERT, DOZE, { ADD, JUMP(-4) } },
	{ "doze", DOZE, ENTRY, { WFI, LOOP(-4), RET } },
	{ "entry", ENTRY, DISPATCH, { CALL(DISPATCH - ENTRY), ERET } },
	{ "dispatch", DISPATCH, TICK, { CALL_POINTER, RET } },
	{ "TickHandler", TICK, HELPER, { CALL(COPY - TICK), JUMP(HELPER - TICK - 4) } },
	{ "helper", HELPER, CALLBACK, { ADD, RET } },
	{ "callback", CALLBACK, MASK, { ADD, RET } },
	{ "mask_irq", MASK, SYSTEM_CALL, { ADD, RET } },
	{ "system_call", SYSTEM_CALL, SYSTEM_CALL + 0x10, { ADD, ERET } },
	{ "vector_table", VECTORS, UNNAMED_TABLE },
};

static struct handlers handlers;

static void load_bare_metal(void)
{
	load_pieces(bare_metal, ARRAY_SIZE(bare_metal));
	put_code(IRQ, &(__u32){ JUMP(ENTRY - IRQ) }, 4);
	put_code(IRQ - 0x80, &(__u32){ JUMP(SYSTEM_CALL - IRQ + 0x80) }, 4);
	handlers_find(&handlers, &images);
}

static int judge_with(__u64 loop, __u64 other)
{
	stuck = (struct stuck) { .handlers = &handlers };
	for (int i = 0; i < 200; i++)
		add(AT(i % 10 == 5 ? other : loop));
	return judge();
}

TEST(only_what_no_other_code_can_run_passes_for_an_interrupt)
{
	const __u64 of_interrupts[] = { IRQ, ENTRY, DISPATCH, TICK, HELPER };
	const __u64 of_others[] = { WORK, COPY, CALLBACK, MASK, SYSTEM_CALL, IRQ - 0x80 };

	load_bare_metal();
	for (size_t i = 0; i < ARRAY_SIZE(of_interrupts); i++) {
		CHECK_EQ(judge_with(WAIT, of_interrupts[i]), CORE_STUCK);
		CHECK(verdict.takes_interrupts);
	}
	for (size_t i = 0; i < ARRAY_SIZE(of_others); i++)
		CHECK_EQ(judge_with(WAIT, of_others[i]), CORE_MOVES);
	atlas.images = NULL;
	CHECK_EQ(judge_with(WAIT, TICK), CORE_MOVES);
}

TEST(firmware_that_works_in_its_interrupts_is_neither_stuck_nor_idle)
{
	bool chosen[ARRAY_SIZE(bare_metal) + 8] = { true };

	load_bare_metal();
	CHECK_EQ(judge_with(FOR_EVER, TICK), CORE_MOVES);
	CHECK_EQ(judge_with(DOZE, TICK), CORE_MOVES);
	CHECK_EQ(judge_with(cpu_asleep_ip() - LINK_ADDRESS, TICK), CORE_MOVES);
	CHECK_EQ(judge_with(ASSERT, TICK), CORE_STUCK);
	atlas.idle_functions = chosen;
	CHECK_EQ(judge_with(WAIT, TICK), CORE_MOVES);
}

TEST(a_program_gets_its_image_however_many_came_before)
{
	char paths[3 * ATLAS_PROGRAMS][PATH_MAX];

	load_program();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct place place = atlas_find_address(&atlas, AT(FIRST));

		place.in_linux = true;
		place.image = NULL;
		place.program = realpath("a.elf", paths[i]);
		atlas_refresh(&atlas);
		atlas_find_image(&atlas, &place);
		CHECK(place.image);
	}
}

TEST(two_programs_at_one_address_are_not_one_loop)
{
	for (int i = 0; i < 200; i++) {
		sample.pid = 100 + i % 2;
		sample.tid = sample.pid;
		add(0x400000);
	}
	CHECK_EQ(judge(), CORE_MOVES);
}

static struct vector vector_of(__u64 address)
{
	struct place place = atlas_find_address(&atlas, address);

	return vector_find(&atlas, &place);
}

TEST(a_vector_is_known_by_its_table_and_its_offset)
{
	static const char * const kinds[] = { "synchronous", "IRQ", "FIQ", "SError" };
	static const char * const origins[] = { "SP_EL0", "same level", "AArch64", "AArch32" };

	load_program();
	for (__u64 slot = VECTORS; slot < END; slot += 0x80) {
		struct vector vector = vector_of(AT(slot));

		CHECK_EQ(vector.relation, IN_VECTOR);
		CHECK_EQ(vector.offset, slot % 0x800);
		CHECK_HAS(vector.kind, kinds[slot / 0x80 % 4]);
		CHECK_HAS(vector.origin, origins[slot / 0x200 % 4]);
	}
	CHECK_EQ(vector_of(AT(HANDLER)).relation, AFTER_VECTOR);
	CHECK_EQ(vector_of(AT(HANDLER)).offset, 0x380);
	CHECK_EQ(vector_of(AT(VECTORS + 0x388)).relation, NO_VECTOR);
	for (__u64 offset = 0; offset < VECTORS; offset += 4)
		CHECK(vector_of(AT(offset)).relation != IN_VECTOR);
	CHECK_EQ(vector_of(0x10200).relation, PERHAPS_VECTOR);
	CHECK_EQ(vector_of(0x10204).relation, NO_VECTOR);
}
