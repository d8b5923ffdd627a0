// SPDX-License-Identifier: GPL-2.0
/* From the names that users type to functions. */

#include "check.h"
#include "firmware/keep.h"
#include "firmware/lookup.h"
#include "make.h"
#include "region/trigger.h"
#include "util/names.h"
#include "util/text.h"

#define AT(slot, name) { LINK_ADDRESS + 16 * (slot), LINK_ADDRESS + 16 * (slot) + 16, name }

static const struct function functions[] = {
	AT(0, "idle"), AT(0, "nap"), AT(1, "idle.part.0"),
	AT(2, "tick.lto_priv.0"), AT(3, "tick.lto_priv.1"),
	AT(4, "_ZN2os4waitEi"), AT(5, "_ZN2os4waitEv"),
	AT(6, "_ZN6FilterIfLi8EE4stepEv"),
	AT(7, "_ZN3pid6update17h0123456789abcdefE"),
	AT(8, "_ZN4TaskD0Ev"), AT(9, "_ZN4TaskD2Ev"),
	AT(10, "poll"), AT(11, "poll"),
	{ LINK_ADDRESS + 16 * 12, LINK_ADDRESS + 16 * 15, "outer" }, AT(13, "inner"),
	{}
};

/* Return: a bit for each slot that the names choose, or an error. */
static int slots_of(const struct imageset *set, const char *names)
{
	bool chosen[ARRAY_SIZE(functions)] = {};
	int ret = lookup_functions(chosen, set, names);

	for (int slot = 0; ret >= 0 && slot < 15; slot++)
		ret |= chosen[imageset_at(set, LINK_ADDRESS + 16 * slot).number] << slot;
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
	CHECK_FAILS(slots_of(set, "idle,Idel"), "no function 'Idel'");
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
		"f(int, int)", "<fn(u8, u8) -> u8 as T>::call", "my_operator<a, b>", "last",
	};
	char list[256] = "", *rest = list;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		sprintf(list + strlen(list), "%s%s", i ? "," : "", names[i]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		CHECK(rest && !strcmp(name_next(&rest), names[i]));
	CHECK(!rest);
}

/* This very program is the one in which the triggers are placed. */
#define FUNCTION(function, symbol)	\
	int function(void) asm(symbol);	\
	int function(void) { return __LINE__; }

FUNCTION(step, "_ZN3app4stepEv")
FUNCTION(rarely, "_ZN3app4stepEv.cold")
FUNCTION(tagged, "_ZN3app4nameB5cxx11Ev")
FUNCTION(increment, "_ZN3appppEv")
FUNCTION(divide, "_ZN3appdvEi")
FUNCTION(only_a_clone, "_ZN3app4scanEi.constprop.0")
FUNCTION(one, "_ZN3app3putEi")
FUNCTION(other, "_ZN3app3putEc")

/* Return: the trigger's offset from that of step(), with 4096 added, or an error. */
static long place_of(const char *name)
{
	/* A trigger keeps its memory until the tool exits. */
	static struct trigger triggers[32], *next = triggers;
	__autofree char *text = text_of("exec:/proc/self/exe:%s", name);
	struct trigger *base = next++, *trigger = next++;

	CHECK(!trigger_parse(base, "--start", "exec:/proc/self/exe:_ZN3app4stepEv"));
	return trigger_parse(trigger, "--start", text) ?:
	       4096 + atol(trigger->address) - atol(base->address);
}

#define CHECK_PLACE(name, address) \
	CHECK_EQ(place_of(name), 4096 + (long)(address) - (long)step)

TEST(a_trigger_takes_the_same_names)
{
	CHECK_PLACE("app::step", step);
	CHECK_PLACE("app::step+4", (long)step + 4);
	CHECK_PLACE("app::name[abi:cxx11]", tagged);
	CHECK_PLACE("app::operator++", increment);
	CHECK_PLACE("app::operator/", divide);
	CHECK_PLACE("app::scan", only_a_clone);
	CHECK_PLACE("app::put(char)", other);
	CHECK_FAILS(place_of("app::put"), "app::put(int)");
	CHECK_FAILS(place_of("app::stpe"), "the nearest names are: app::step");
}
