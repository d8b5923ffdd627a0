// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model.h"

/* The registers of P4, as a TLB entry reaches them. */
#define PMCR_PAGE	0x1f000000
#define PMCTR_PAGE	0x1f100000

static __u32 *control, *pmctr;
static __u16 *pmcr;

static void *map_page(off_t address)
{
	int fd = open("/dev/mem", O_RDWR | O_SYNC);
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, address);

	if (page == MAP_FAILED)
		err(1, "/dev/mem");
	close(fd);
	return page;
}

bool model_open(void)
{
	if (!getenv("EXTPMU_EMULATED"))
		return false;

	control = map_page(SH4_CONTROL_BASE);
	pmcr = map_page(PMCR_PAGE) + 0x84;
	pmctr = map_page(PMCTR_PAGE) + 4;
	if (model_read(SH4_CONTROL_ID) != SH4_CONTROL_MAGIC)
		errx(1, "the model's control block is missing");
	model_write(SH4_CONTROL_SWITCHES, 0);
	model_write(SH4_CONTROL_DELAY, 0);
	return true;
}

__u32 *model_register(unsigned int offset)
{
	return &control[offset / 4];
}

__u32 model_read(unsigned int offset)
{
	return __atomic_load_n(model_register(offset), __ATOMIC_RELAXED);
}

void model_write(unsigned int offset, __u32 value)
{
	__atomic_store_n(model_register(offset), value, __ATOMIC_RELAXED);
}

void model_inject(unsigned int event, __u64 amount)
{
	model_write(SH4_CONTROL_AMOUNT_LOW, amount);
	model_write(SH4_CONTROL_AMOUNT_HIGH, amount >> 32);
	model_write(SH4_CONTROL_INJECT, event);
}

__u32 model_total(unsigned int event)
{
	return model_read(SH4_CONTROL_EVENT_TOTAL + 4 * event);
}

__u16 pmcr_read(int counter)
{
	return __atomic_load_n(&pmcr[2 * counter], __ATOMIC_RELAXED);
}

void pmcr_write(int counter, __u16 value)
{
	__atomic_store_n(&pmcr[2 * counter], value, __ATOMIC_RELAXED);
}

/* High, then low, so it can tear. */
__u64 pmctr_read(int counter)
{
	__u64 high = __atomic_load_n(&pmctr[2 * counter], __ATOMIC_RELAXED);

	return high << 32 | __atomic_load_n(&pmctr[2 * counter + 1], __ATOMIC_RELAXED);
}

bool mainline_is_active(void)
{
	return pmu_file("cpu", "type");
}

struct perf_event_attr typed_attr(__u32 type, __u64 config)
{
	struct perf_event_attr attr = event_attr("sh4", "event=0");

	attr.type = type;
	attr.config = config;
	return attr;
}

int start_attr(struct perf_event_attr attr, int pid)
{
	int fd = event_open_on(attr, pid, pid < 0 ? 0 : -1, -1);

	if (fd < 0)
		errx(1, "cannot open event %u:%#llx: %s", attr.type, attr.config, strerror(-fd));
	event_enable(fd);
	return fd;
}

int start_event(const char *event, int pid)
{
	return start_attr(event_attr("sh4", event), pid);
}
