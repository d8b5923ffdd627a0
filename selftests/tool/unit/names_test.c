// SPDX-License-Identifier: GPL-2.0
/* From the names that users type to functions. */

#include "check.h"
#include "firmware/keep.h"
#include "firmware/lookup.h"
#include "make.h"
#include "region/trigger.h"
#include "util/names.h"
#include "util/text.h"

#define SLOT(number) (LINK_ADDRESS + 16 * (number))

static const struct function functions[] = {
	{ SLOT(0), SLOT(1), "idle" },
	{ SLOT(0), SLOT(1), "nap" },
	{ SLOT(1), SLOT(2), "idle.part.0" },
	{ SLOT(2), SLOT(3), "tick.lto_priv.0" },
	{ SLOT(3), SLOT(4), "tick.lto_priv.1" },
	{ SLOT(4), SLOT(5), "_ZN2os4waitEi" },
	{ SLOT(5), SLOT(6), "_ZN2os4waitEv" },
	{ SLOT(6), SLOT(7), "_ZN6FilterIfLi8EE4stepEv" },
	{ SLOT(7), SLOT(8), "_ZN3pid6update17h0123456789abcdefE" },
	{ SLOT(8), SLOT(9), "_ZN4TaskD0Ev" },
	{ SLOT(9), SLOT(10), "_ZN4TaskD2Ev" },
	{ SLOT(10), SLOT(11), "poll" },
	{ SLOT(11), SLOT(12), "poll" },
	{ SLOT(13), SLOT(14), "inner" },
	{ SLOT(12), SLOT(15), "outer" },
	{}
};

/* Return: a bit for each slot that the names choose, or an error. */
static int slots_of(const struct imageset *set, const char *names)
{
	bool chosen[ARRAY_SIZE(functions)] = {};
	int ret = lookup_functions(chosen, set, names);

	for (int slot = 0; ret >= 0 && slot < 15; slot++)
		ret |= chosen[imageset_at(set, SLOT(slot)).number] << slot;
	return ret;
}

static void check_names(const struct imageset *set)
{
	CHECK_EQ(slots_of(set, "idle"), 0x3);
	CHECK_EQ(slots_of(set, "nap"), 0x1);
	CHECK_EQ(slots_of(set, "idle.part.0"), 0x2);
	CHECK_EQ(slots_of(set, "tick.lto_priv.1"), 0x8);
	CHECK_EQ(slots_of(set, "os::wait(int)"), 0x10);
	CHECK_EQ(slots_of(set, "_ZN2os4waitEv"), 0x20);
	CHECK_EQ(slots_of(set, "Filter<float, 8>::step, pid::update\n"), 0xc0);
	CHECK_EQ(slots_of(set, "Filter<float,8>::step"), 0x40);
	CHECK_EQ(slots_of(set, "Task::~Task"), 0x300);
	CHECK_EQ(slots_of(set, "0X700000B4"), 0x800);
	CHECK_EQ(slots_of(set, "outer"), 0x5000);

	CHECK_FAILS(slots_of(set, "os::wait"),
		    "\n  0x70000040  os::wait(int)  in a.elf\n  0x70000050  os::wait()  in a.elf");
	CHECK_FAILS(slots_of(set, "tick"), "fits several");
	CHECK_FAILS(slots_of(set, "poll"), "0x700000a0  poll  in a.elf\n  0x700000b0  poll");
	CHECK_FAILS(slots_of(set, "idle,Idlw"), "no function 'Idlw'");
	CHECK_HAS(error_message(), "the nearest names are: idle, ");
	CHECK_FAILS(slots_of(set, "step"), "the nearest names are: Filter<float, 8>::step");
	CHECK_FAILS(slots_of(set, "\033[2J"), "'\\x1b[2J'");
	CHECK_FAILS(slots_of(set, "idle,"), "no function ''");
	CHECK_FAILS(slots_of(set, "0x5000"), "has the address 0x5000");
}

TEST(a_function_is_found_by_any_of_its_names_in_the_image_and_its_copy)
{
	struct imageset set = {}, copy = {};

	make_elf("a.elf", functions);
	CHECK(!imageset_add(&set, "a.elf", 0) && !imageset_keep(&set, "."));
	CHECK(!imageset_add(&copy, set.images->copies->path, 0));
	check_names(&set);
	check_names(&copy);

	make_elf("b.elf", functions);
	CHECK(!imageset_add(&set, "b.elf", 0x1000));
	CHECK_FAILS(slots_of(&set, "nap"), "0x70001000  nap  in b.elf");
	imageset_close(&set);
	imageset_close(&copy);
}

TEST(a_list_splits_only_between_names)
{
	static const char * const names[] = {
		"A::operator<", "B::operator,", "C::operator<< <int, 2>", "D::operator->",
		"f(int, int)", "<fn(u8, u8) -> u8 as T>::call", "my_operator<a, b>",
		"operator>><char, int>", "operator==<a, b>", "operator<=>", "last",
	};
	char list[256] = "", *rest = list;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		sprintf(list + strlen(list), "%s%s", i ? "," : "", names[i]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		CHECK(rest && !strcmp(name_next(&rest), names[i]));
	CHECK(!rest);
}

/* The triggers are placed in this very program, on symbols that are 16 bytes apart. */
asm(".pushsection .text\n"
	"_ZN3app4stepEv: .skip 16\n"
	"_ZN3app4stepEv.cold: .skip 16\n"
	"_ZN3app4nameB5cxx11Ev: .skip 16\n"
	"_ZN3appppEv: .skip 16\n"
	"_ZN3appdvEi: .skip 16\n"
	"_ZN3app4scanEi.constprop.0: .skip 16\n"
	"_ZN3app3putEi: .skip 16\n"
	"_ZN3app3putEc: .skip 16\n"
	".popsection");

/* Return: the trigger's offset from the first symbol, or an error. */
static long place_of(const char *name)
{
	__autofree char *text = text_of("exec:/proc/self/exe:%s", name);
	/* A trigger keeps its memory until the tool exits. */
	static struct trigger triggers[32], *next = triggers;
	struct trigger *base = next++, *trigger = next++;

	CHECK(!trigger_parse(base, "--start", "exec:/proc/self/exe:_ZN3app4stepEv"));
	return trigger_parse(trigger, "--start", text) ?:
	       atol(trigger->address) - atol(base->address);
}

TEST(a_trigger_takes_the_same_names)
{
	CHECK_EQ(place_of("app::step"), 0);
	CHECK_EQ(place_of("app::step+4"), 4);
	CHECK_EQ(place_of("app::name[abi:cxx11]"), 32);
	CHECK_EQ(place_of("app::operator++"), 48);
	CHECK_EQ(place_of("app::operator+++4"), 52);
	CHECK_EQ(place_of("app::operator/"), 64);
	CHECK_EQ(place_of("app::scan"), 80);
	CHECK_EQ(place_of("app::put(char)"), 112);
	CHECK_FAILS(place_of("app::put"), "app::put(int)");
	CHECK_FAILS(place_of("app::stpe"), "the nearest names are: app::step");
}
