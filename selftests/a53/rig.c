// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../../emulator/firmware/bursts.h"
#include "rig.h"

void set_debug(enum a53_auth auth)
{
	board_control_write(CORE, A53_CONTROL_AUTH, auth);
}

void reset_board(void)
{
	/* A running event could meet the power cut below between its check and its access. */
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	for (int core = 0; core < BOARD_CORES; core++) {
		board_control_write(core, A53_CONTROL_SWITCHES, 0);
		board_control_write(core, A53_CONTROL_AUTH, A53_AUTH_ALL);
		board_control_write(core, A53_CONTROL_BUS_DELAY, 0);
	}
	board_control_write(CORE, A53_CONTROL_TURN, 0);
	board_control_write(CORE, A53_CONTROL_FLIP_MASK, 0);
	board_write32(DEBUG_FRAME(CORE) + LAR, UNLOCK);
	board_write32(DEBUG_FRAME(CORE) + EDPRCR, 0);
	board_command(CORE, A53_POWER_OFF);
	board_command(CORE, A53_DEBUG_RESET);
}

static void wait_for_rig(int core)
{
	while (board_read64(RIG_ROUTINE) ||
	       board_control_read(core, A53_CONTROL_STATE) == A53_AWAKE)
		usleep(50);
}

/* Leaves the mailbox busy for the start-up code to clear. */
void rig_start(int core, int el)
{
	board_command(core, A53_HOLD_RESET);
	board_write64(RIG_ROUTINE, RIG_LOOP);
	board_start_firmware(core, "rig.elf", el);
	wait_for_rig(core);
}

void rig_restart(int core)
{
	board_write64(RIG_ROUTINE, RIG_LOOP);
	board_command(core, A53_START);
	wait_for_rig(core);
}

__u64 rig_call(int core, int routine, __u64 argument)
{
	board_write64(RIG_ARGUMENT, argument);
	board_write64(RIG_ROUTINE, routine);
	board_send_sgi(core);
	wait_for_rig(core);
	return board_read64(RIG_ARGUMENT);
}

void start_bursts(unsigned int period_us, unsigned int work_us)
{
	board_write64(BURSTS_PERIOD_US, period_us);
	board_write64(BURSTS_WORK_US, work_us);
	board_start_firmware(CORE, "bursts.elf", 1);
}

void outwait_log_limit(void)
{
	sleep_ms(5100);
	log_mark();
}

int start_counting(const char *event)
{
	return start_counting_on(PMU, event);
}

int start_counting_on(const char *pmu, const char *event)
{
	int fd = event_open(event_attr(pmu, event), -1);

	if (fd < 0)
		errx(1, "cannot open %s: %s", event, strerror(-fd));
	event_enable(fd);
	return fd;
}

__u64 count_through_wraps(const char *event, unsigned int number)
{
	int fd = start_counting(event);

	for (int i = 0; i < 350; i++) {
		sleep_ms(10);
		board_inject(CORE, number, WRAPPING_TOTAL / 350);
	}
	return event_count(fd);
}

static sigjmp_buf after_abort;

static void catch_abort(int number)
{
	siglongjmp(after_abort, 1);
}

bool read_aborts(unsigned long address)
{
	signal(SIGBUS, catch_abort);
	if (sigsetjmp(after_abort, 1))
		return true;
	board_read32(address);
	return false;
}

bool write_aborts(unsigned long address, __u32 value)
{
	signal(SIGBUS, catch_abort);
	if (sigsetjmp(after_abort, 1))
		return true;
	board_write32(address, value);
	return false;
}

__u64 disturbances(int core)
{
	return board_tally(core, A53_TALLY_INTERRUPTS) + board_tally(core, A53_TALLY_HALTS) +
	       board_tally(core, A53_TALLY_RESETS) + board_tally(core, A53_TALLY_POWER_DOWNS);
}

unsigned int count_samples(struct ring *ring)
{
	unsigned int count = 0;

	while (ring_next(ring))
		count++;
	return count;
}

const struct profile *take_profile(struct perf_event_attr attr, unsigned int wanted)
{
	static struct profile profile;
	int fd = event_open(attr, -1);
	const struct sample *sample;
	struct ring ring;

	if (fd < 0)
		errx(1, "cannot sample: %s", strerror(-fd));
	ring = ring_map(fd);
	event_enable(fd);
	for (profile.samples = 0; profile.samples < wanted;) {
		sample = ring_next(&ring);
		if (sample)
			profile.ip[profile.samples++] = sample->ip;
		else
			sleep_ms(10);
	}
	ring_unmap(&ring);
	close(fd);
	return &profile;
}

static GElf_Sym find_symbol(const char *path, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(open(path, O_RDONLY), ELF_C_READ, NULL);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type != SHT_SYMTAB)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
			if (!strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), name))
				return symbol;
	}
	errx(1, "%s has no symbol %s", path, name);
}

__u64 address_of(const char *elf, const char *name)
{
	return find_symbol(elf, name).st_value;
}

double share_of(const struct profile *profile, const char *elf, const char *function)
{
	GElf_Sym symbol = find_symbol(elf, function);
	/* Bit 0 marks a Thumb function. */
	__u64 start = symbol.st_value & ~1ULL;
	unsigned int hits = 0;

	for (unsigned int i = 0; i < profile->samples; i++)
		hits += profile->ip[i] - start < symbol.st_size;
	return 100.0 * hits / profile->samples;
}

static int compare_skids(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int median_skid(void)
{
	const __u64 period = 5000000, samples = 21;
	struct perf_event_attr attr = sampling_attr(PMU, "a53_inst_retired", period);
	const struct sample *sample;
	struct ring ring;
	int fd, skids[samples];

	attr.sample_type |= PERF_SAMPLE_READ;
	fd = event_open(attr, -1);
	ring = ring_map(fd);
	event_enable(fd);
	for (int i = 0; i < samples; i++) {
		while (!(sample = ring_next(&ring)))
			sleep_ms(10);
		/* The count, which follows the other fields, is past a whole period. */
		skids[i] = *(const __u64 *)(sample + 1) % period;
	}
	ring_unmap(&ring);
	close(fd);
	qsort(skids, samples, sizeof(*skids), compare_skids);
	return skids[samples / 2];
}
