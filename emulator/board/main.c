// SPDX-License-Identifier: GPL-2.0
/* board: the emulated board's control block, for shell scripts and people. */

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../firmware/firmware.h"
#include "board.h"

struct name {
	const char *text;
	__u64 value;
};

static const struct name commands[] = {
	{ "restart", A53_START },
	{ "power-off", A53_POWER_OFF },
	{ "hold-reset", A53_HOLD_RESET },
	{ "halt", A53_HALT },
	{ "resume", A53_RESUME },
	{ "debug-reset", A53_DEBUG_RESET },
	{}
};

static const struct name switches[] = {
	{ "wfi-cycles-run", A53_WFI_CYCLES_RUN },
	{ "wfi-hides-pc", A53_WFI_HIDES_PC },
	{ "rk3399-pmceid", A53_RK3399_PMCEID },
	{ "unknown-is-junk", A53_UNKNOWN_IS_JUNK },
	{ "honour-power-requests", A53_HONOUR_POWER_REQUESTS },
	{ "epmad-by-niden", A53_EPMAD_BY_NIDEN },
	{ "edad-guards-oslar", A53_EDAD_GUARDS_OSLAR },
	{ "no-external-swinc", A53_NO_EXTERNAL_SWINC },
	{ "erratum-855827", A53_ERRATUM_855827 },
	{ "pmcr-shows-identity", A53_PMCR_SHOWS_IDENTITY },
	{ "samples-branch-targets", A53_SAMPLES_BRANCH_TARGETS },
	{ "aborts-in-reset", A53_ABORTS_IN_RESET },
	{ "overflow-irq-cut", A53_OVERFLOW_IRQ_CUT },
	{ "debug-domain-off", A53_DEBUG_DOMAIN_OFF },
	{ "wrong-part", A53_WRONG_PART },
	{ "monitor-sets-epmad", A53_MONITOR_SETS_EPMAD },
	{ "double-lock", A53_DOUBLE_LOCK },
	{ "debug-clock-off", A53_DEBUG_CLOCK_OFF },
	{ "debug-power-off", A53_DEBUG_POWER_OFF },
	{ "firmware-write-back", A53_FIRMWARE_WRITE_BACK },
	{ "firmware-uncached", A53_FIRMWARE_UNCACHED },
	{ "firmware-secure", A53_FIRMWARE_SECURE },
	{ "slow-debug", A53_SLOW_DEBUG },
	{ "halts-late", A53_HALTS_LATE },
	{ "four-counters", A53_FOUR_COUNTERS },
	{ "no-pc-sample", A53_NO_PC_SAMPLE },
	{ "announces-dopd", A53_ANNOUNCES_DOPD },
	{ "accesses-stall", A53_ACCESSES_STALL },
	{ "branches-overcount", A53_BRANCHES_OVERCOUNT },
	{ "pc-sticks", A53_PC_STICKS },
	{}
};

static const struct name debug_levels[] = {
	{ "all", A53_AUTH_ALL },
	{ "non-secure", A53_AUTH_NON_SECURE },
	{ "none", 0 },
	{}
};

static const struct name tallies[] = {
	{ "accesses", A53_TALLY_ACCESSES },
	{ "errors", A53_TALLY_ERRORS },
	{ "interrupts", A53_TALLY_INTERRUPTS },
	{ "halts", A53_TALLY_HALTS },
	{ "resets", A53_TALLY_RESETS },
	{ "power-downs", A53_TALLY_POWER_DOWNS },
	{ "debug-exceptions", A53_TALLY_DEBUG_EXCEPTIONS },
	{}
};

static const char usage[] =
	"usage: board [--core N] ACTION, with core 3 as the default\n"
	"  start ELF [EL]       load firmware and start it\n"
	"  load ADDRESS FILE    copy a raw image into the firmware's memory\n"
	"  do COMMAND           restart, power-off, hold-reset ...\n"
	"  set|clear SWITCH     a fault or an unconfirmed behaviour\n"
	"  debug LEVEL          all, non-secure or none\n"
	"  bus-delay NS         how long each access to the core's frames takes\n"
	"  turn INSTRUCTIONS    each core's turn under --icount; 0 is the default\n"
	"  inject EVENT COUNT   make an event happen\n"
	"  total EVENT          how often it has\n"
	"  tally NAME           accesses, errors, interrupts ...\n"
	"  sgi                  interrupt the core\n"
	"A wrong name lists the right ones.\n";

static __u64 look_up(const struct name *names, const char *text)
{
	for (const struct name *name = names; name->text; name++)
		if (!strcasecmp(name->text, text))
			return name->value;

	warnx("'%s' is none of these:", text);
	for (; names->text; names++)
		fprintf(stderr, "  %s\n", names->text);
	exit(2);
}

static __u64 parse_number(const char *text, __u64 least, __u64 most)
{
	__u64 value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 0);
	if (errno || end == text || *end || value < least || value > most)
		errx(2, "'%s' is not a number from %llu to %llu", text, least, most);
	return value;
}

static __u64 event(const char *text)
{
	return parse_number(text, 0, A53_EVENT_TOTALS - 1);
}

int main(int argc, char **argv)
{
	int core = FIRMWARE_CORE;
	const char *action;

	if (argc > 2 && !strcmp(argv[1], "--core")) {
		core = parse_number(argv[2], 0, BOARD_CORES - 1);
		argc -= 2;
		argv += 2;
	}
	action = argc > 1 ? argv[1] : "";

	if (!strcmp(action, "start") && (argc == 3 || argc == 4))
		board_start_firmware(core, argv[2], parse_number(argv[3] ?: "1", 1, 3));
	else if (!strcmp(action, "load") && argc == 4)
		board_load_image(argv[3], parse_number(argv[2], FIRMWARE_BASE,
						       FIRMWARE_BASE + FIRMWARE_SIZE - 1));
	else if (!strcmp(action, "do") && argc == 3)
		board_command(core, look_up(commands, argv[2]));
	else if ((!strcmp(action, "set") || !strcmp(action, "clear")) && argc == 3)
		board_switch(core, look_up(switches, argv[2]), !strcmp(action, "set"));
	else if (!strcmp(action, "debug") && argc == 3)
		board_control_write(core, A53_CONTROL_AUTH, look_up(debug_levels, argv[2]));
	else if (!strcmp(action, "bus-delay") && argc == 3)
		board_control_write(core, A53_CONTROL_BUS_DELAY, parse_number(argv[2], 0, 100000));
	else if (!strcmp(action, "turn") && argc == 3)
		board_control_write(core, A53_CONTROL_TURN, parse_number(argv[2], 0, 1000000));
	else if (!strcmp(action, "inject") && argc == 4)
		board_inject(core, event(argv[2]), parse_number(argv[3], 0, 1ULL << 62));
	else if (!strcmp(action, "total") && argc == 3)
		printf("%llu\n", board_event_total(core, event(argv[2])));
	else if (!strcmp(action, "tally") && argc == 3)
		printf("%llu\n", board_tally(core, look_up(tallies, argv[2])));
	else if (!strcmp(action, "sgi") && argc == 2)
		board_send_sgi(core);
	else
		errx(2, "%s", usage);
	return 0;
}
