// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "halts.h"

static __u64 exceptions_at_start;

__u64 debug_exceptions(void)
{
	return board_tally(CORE, A53_TALLY_DEBUG_EXCEPTIONS) - exceptions_at_start;
}

__u64 checksum_word(unsigned int offset)
{
	return board_read64(CHECKSUM_MAILBOX + offset);
}

void start_checksum(int el)
{
	board_command(CORE, A53_HOLD_RESET);
	exceptions_at_start += debug_exceptions();
	for (int i = 0; i < CHECKSUM_WORDS; i++)
		board_write64(CHECKSUM_MAILBOX + 8 * i, 0);
	board_start_firmware(CORE, "checksum.elf", el);
	while (!checksum_word(CHECKSUM_ROUNDS))
		usleep(50);
}

bool checksum_holds(void)
{
	__u64 rounds = checksum_word(CHECKSUM_ROUNDS);

	usleep(100);
	return checksum_word(CHECKSUM_ROUNDS) > rounds + 1 && !checksum_word(CHECKSUM_WRONG) &&
	       !debug_exceptions();
}

bool is_halted(void)
{
	return board_read32(DEBUG_FRAME(CORE) + EDPRSR) & EDPRSR_HALTED;
}

__u64 halts(void)
{
	return board_tally(CORE, A53_TALLY_HALTS);
}

struct perf_event_attr stack_attr(const char *pmu)
{
	struct perf_event_attr attr = sampling_attr(pmu, "a53_pc", 10000);

	attr_add_terms(&attr, pmu, "stack=2048");
	attr.sample_type |= PERF_SAMPLE_RAW;
	return attr;
}

void halt_for(int fd, unsigned int count)
{
	__u64 wanted = halts() + count, last = 0;

	event_enable(fd);
	for (int idle = 0; halts() < wanted; idle = halts() == last ? idle + 1 : 0) {
		if (idle == 1000)
			errx(1, "the core is not being halted");
		last = halts();
		usleep(count > 100 ? 1000 : 50);
	}
	event_disable(fd);
}

unsigned int accesses_in_a_halt(void)
{
	int fd = event_open(stack_attr(PMU), -1);
	__u64 most = 0, period = 200000;

	halt_for(fd, 10);
	ioctl(fd, PERF_EVENT_IOC_PERIOD, &period);
	for (int i = 0; i < 20; i++) {
		__u64 accesses = board_tally(CORE, A53_TALLY_ACCESSES), before = halts();

		halt_for(fd, 1);
		accesses = board_tally(CORE, A53_TALLY_ACCESSES) - accesses;
		most = MAX(most, howmany(accesses, halts() - before));
	}
	close(fd);
	return most;
}
