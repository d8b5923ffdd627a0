// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "../firmware/firmware.h"
#include "board.h"

#define PAGE 0x1000ul
#define KSFT_SKIP 4

void *board_map(unsigned long address)
{
	static struct {
		unsigned long page;
		char *mapping;
	} pages[FIRMWARE_SIZE / PAGE + 64];
	static size_t count;
	unsigned long page = address & -PAGE;
	int fd;

	/* The newest first, since loading walks through memory. */
	for (size_t i = count; i--;)
		if (pages[i].page == page)
			return pages[i].mapping + address % PAGE;

	/* On a real board these addresses can hang the bus. */
	if (!getenv("EXTPMU_EMULATED"))
		errx(KSFT_SKIP, "this needs the emulated board of selftests/vm/run");

	fd = open("/dev/mem", O_RDWR | O_SYNC);
	if (fd < 0)
		err(1, "/dev/mem");
	pages[count].page = page;
	pages[count].mapping = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, page);
	if (pages[count].mapping == MAP_FAILED)
		err(1, "cannot map %#lx", page);
	close(fd);
	return pages[count++].mapping + address % PAGE;
}

__u32 board_read32(unsigned long address)
{
	return __atomic_load_n((__u32 *)board_map(address), __ATOMIC_SEQ_CST);
}

void board_write32(unsigned long address, __u32 value)
{
	__atomic_store_n((__u32 *)board_map(address), value, __ATOMIC_SEQ_CST);
}

__u64 board_read64(unsigned long address)
{
	return __atomic_load_n((__u64 *)board_map(address), __ATOMIC_SEQ_CST);
}

void board_write64(unsigned long address, __u64 value)
{
	__atomic_store_n((__u64 *)board_map(address), value, __ATOMIC_SEQ_CST);
}

__u64 board_control_read(int core, enum a53_control_register reg)
{
	return board_read64(A53_CONTROL_BASE(core) + reg);
}

void board_control_write(int core, enum a53_control_register reg, __u64 value)
{
	board_write64(A53_CONTROL_BASE(core) + reg, value);
}

void board_command(int core, enum a53_command command)
{
	board_control_write(core, A53_CONTROL_COMMAND, command);
	while (board_control_read(core, A53_CONTROL_STATE) == A53_CHANGING)
		usleep(20);
}

void board_switch(int core, __u64 switches, int on)
{
	__u64 others = board_control_read(core, A53_CONTROL_SWITCHES) & ~switches;

	board_control_write(core, A53_CONTROL_SWITCHES, on ? others | switches : others);
}

void board_inject(int core, unsigned int event, __u64 count)
{
	board_control_write(core, A53_CONTROL_INJECT_EVENT, event);
	board_control_write(core, A53_CONTROL_INJECT, count);
}

__u64 board_tally(int core, enum a53_tally tally)
{
	return board_control_read(core, A53_CONTROL_TALLY + 8 * tally);
}

__u64 board_event_total(int core, unsigned int event)
{
	return board_control_read(core, A53_CONTROL_EVENT_TOTAL + 8 * event);
}

void board_send_sgi(int core)
{
	board_write32(GICD_BASE + GICD_SGIR, 1 << (16 + core) | DOORBELL_SGI);
}

void board_load_image(const char *path, unsigned long address)
{
	FILE *file = fopen(path, "r");
	int byte;

	if (!file)
		err(1, "%s", path);
	for (; (byte = getc(file)) != EOF; address++) {
		if (address - FIRMWARE_BASE >= FIRMWARE_SIZE)
			errx(1, "%s does not fit in the firmware's memory", path);
		__atomic_store_n((char *)board_map(address), byte, __ATOMIC_RELAXED);
	}
	if (ferror(file))
		err(1, "%s", path);
	fclose(file);
}

static bool fits(const GElf_Phdr *segment)
{
	return segment->p_paddr >= FIRMWARE_BASE && segment->p_memsz <= FIRMWARE_SIZE &&
	       segment->p_paddr - FIRMWARE_BASE <= FIRMWARE_SIZE - segment->p_memsz;
}

/* ld maps the ELF headers into the 64 KiB below a -Ttext address. */
static void drop_headers(GElf_Phdr *segment)
{
	__u64 below = FIRMWARE_BASE - segment->p_paddr;

	if (segment->p_offset || below > 0x10000)
		return;
	below = MIN(below, segment->p_filesz);
	segment->p_offset += below;
	segment->p_vaddr += below;
	segment->p_paddr += below;
	segment->p_filesz -= below;
	segment->p_memsz -= below;
}

/* Byte by byte, because /dev/mem maps Device memory, which memcpy() faults on. */
static void load_segment(Elf *elf, const GElf_Phdr *segment, const char *path)
{
	size_t size;
	const char *image = elf_rawfile(elf, &size);
	char *to = NULL;

	if (!fits(segment))
		errx(1, "%s has a segment at %#lx, outside the firmware's memory (%#x-%#x)", path,
		     segment->p_paddr, FIRMWARE_BASE, FIRMWARE_BASE + FIRMWARE_SIZE - 1);
	if (segment->p_filesz &&
	    (segment->p_offset > size || segment->p_filesz > size - segment->p_offset))
		errx(1, "%s is cut short", path);

	for (size_t i = 0; i < segment->p_memsz; i++, to++) {
		if (!i || (segment->p_paddr + i) % PAGE == 0)
			to = board_map(segment->p_paddr + i);
		__atomic_store_n(to, i < segment->p_filesz ? image[segment->p_offset + i] : 0,
				 __ATOMIC_RELAXED);
	}
}

void board_start_firmware(int core, const char *path, int el)
{
	int fd = open(path, O_RDONLY);
	GElf_Phdr segment;
	GElf_Ehdr header;
	__u64 entry = 0;
	Elf *elf;

	if (fd < 0)
		err(1, "%s", path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!gelf_getehdr(elf, &header) ||
	    (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM))
		errx(1, "%s is not an AArch64 or 32-bit Arm ELF file", path);

	if (board_control_read(core, A53_CONTROL_STATE) != A53_STOPPED)
		board_command(core, A53_HOLD_RESET);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		drop_headers(&segment);
		if (!segment.p_memsz)
			continue;
		load_segment(elf, &segment, path);
		if (header.e_entry - segment.p_vaddr < segment.p_memsz)
			entry = header.e_entry - segment.p_vaddr + segment.p_paddr;
	}
	if (!entry)
		errx(1, "%s has no code at its entry point, %#lx", path, header.e_entry);
	elf_end(elf);
	close(fd);

	board_control_write(core, A53_CONTROL_ENTRY, entry);
	board_control_write(core, A53_CONTROL_ENTRY_EL, el);
	board_control_write(core, A53_CONTROL_ENTRY_AARCH32, header.e_machine == EM_ARM);
	board_command(core, A53_START);
}
