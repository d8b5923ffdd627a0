// SPDX-License-Identifier: GPL-2.0
/* The addresses and bits are those of Silicon Labs' device headers. */

#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "bus.h"
#include "clock.h"
#include "firmware.h"

#define FLASH		0x08000000
#define DEVINFO_PART	0x0fe08004
#define RAM		0x20000000
#define RAM_SIZE	0x40000
#define CMU_CLKEN1	0x40008068
#define SMU_PPUSATD0	0x44008060
#define SMU_PPUSATD1	0x44008064
#define SMU_PPUSATD2	0x44008068
#define MVP_EN		0x4d000004
#define MVP_CFG		0x4d00000c
#define MVP_STATUS	0x4d000010
#define NON_SECURE	0x10000000
#define DHCSR		0xe000edf0
#define SELECTORS	0x00ff0000

#define ACCESS_NS		50000
#define ACCESSES_PER_STALL	20

unsigned int selector_changes;
static unsigned int polls_since_change, totals_read;

static uint16_t flash[0x8000];
static struct symbol {
	const char *name;
	uint32_t address, size, *variable;
} symbols[256];
static size_t symbol_count;
/* Whether the debugger was last told that the MVP is on. It may have been turned off since. */
static bool seen_on;

static uint32_t *variable_named(const char *name)
{
	if (!strncmp(name, "perfcnt", strlen("perfcnt")))
		return state.perfcnt;
	if (!strcmp(name, "mvp_program_count"))
		return &state.program_count;
	if (!strcmp(name, "mvp_reg_cfg"))
		return &state.saved_cfg;
	return strcmp(name, "mvp_is_enabled") ? shim_variable(name) : &state.is_enabled;
}

/* Return: the address after that function's @call-th BL, with Thumb's lowest bit. */
static uint32_t find_return_address(const char *function, unsigned int call)
{
	for (const struct symbol *symbol = symbols; symbol->name; symbol++) {
		size_t at = (symbol->address - FLASH) / 2, end = at + symbol->size / 2;

		for (; at < end && !strcmp(symbol->name, function); at += 1 + (flash[at] >= 0xe800))
			if (flash[at] >> 11 == 0x1e && (flash[at + 1] & 0xd000) == 0xd000 &&
			    !call--)
				return FLASH + 2 * at + 5;
	}
	return 0;
}

static void load_symbols(Elf *elf, Elf_Data *table, size_t names)
{
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table, i, &entry) && symbol_count < 255; i++) {
		const char *name = elf_strptr(elf, names, entry.st_name);

		if (entry.st_size)
			symbols[symbol_count++] = (struct symbol) {
				name, entry.st_value, entry.st_size, variable_named(name),
			};
	}
}

void bus_load(const char *path)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(open(path, O_RDONLY), ELF_C_READ, NULL);
	if (!elf)
		errx(1, "cannot read %s", path);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_type == SHT_SYMTAB)
			load_symbols(elf, elf_getdata(section, NULL), header.sh_link);
		else if (header.sh_flags & SHF_EXECINSTR)
			memcpy((char *)flash + (header.sh_addr - FLASH),
			       elf_getdata(section, NULL)->d_buf, header.sh_size);
	firmware_link(find_return_address);
}

/* Return: where the byte at @address is kept, or NULL if it is in no variable. */
static uint8_t *byte_of_ram(uint32_t address)
{
	for (const struct symbol *symbol = symbols; symbol->name; symbol++)
		if (symbol->variable && address - symbol->address < symbol->size)
			return (uint8_t *)symbol->variable + (address - symbol->address);
	return NULL;
}

static uint32_t read_ram(uint32_t address)
{
	uint32_t word = 0;

	for (int i = 0; i < 4; i++)
		word |= (uint32_t)*(byte_of_ram(address + i) ?: &(uint8_t) { 0xa5 }) << 8 * i;
	return word;
}

/* Every other peripheral's bit says the opposite. */
static uint32_t read_secure_bits(uint32_t address)
{
	uint32_t ours = address == SMU_PPUSATD0 ? 1 << 2 : 0;

	if (address == (settings.family == 26 ? SMU_PPUSATD2 : SMU_PPUSATD1))
		ours = 1 << (settings.family == 26 ? 2 : settings.family == 28 ? 24 : 20);
	return settings.secure ? ours : ~ours;
}

static uint32_t live(uint32_t address)
{
	return settings.secure ? address : address + NON_SECURE;
}

static bool forbid(const char *access, uint32_t address)
{
	warnx("forbidden %s at %#x", access, address);
	return false;
}

static bool read_mvp(uint32_t address, uint32_t *value)
{
	if (!state.is_enabled)
		return !seen_on && forbid("read of an MVP without a clock", address);
	if (address == live(MVP_EN))
		*value = 1;
	else
		*value = address == live(MVP_CFG) ? state.cfg : state.running ? 1 : 4;
	return true;
}

static void take_time(void)
{
	shared_clock->now_ns += ACCESS_NS;
	if (settings.stall_ms && random() % ACCESSES_PER_STALL == 0)
		shared_clock->now_ns += random() % (settings.stall_ms * NS_PER_MS);
	firmware_advance();
}

/* In the poll that would begin a turn. It reads both totals twice, and then the first again. */
static void tear(uint32_t address)
{
	uint32_t *word = (uint32_t *)byte_of_ram(address);

	if (polls_since_change != 1 || (word != &state.perfcnt[0] && word != &state.perfcnt[1]))
		return;
	totals_read++;
	firmware_skip(totals_read == 2 ? 1 : totals_read == 5 ? 3 : 0);
}

bool bus_read(void *context, uint32_t address, uint32_t *value)
{
	uint32_t clock_bit = 1 << (settings.family == 28 ? 29 : 30);

	take_time();
	if (settings.asleep)
		return false;

	if (address - FLASH < sizeof(flash)) {
		memcpy(value, (char *)flash + (address - FLASH), sizeof(*value));
	} else if (address - RAM < RAM_SIZE) {
		if (settings.tears)
			tear(address);
		*value = read_ram(address);
	} else if (address == DEVINFO_PART) {
		*value = 1 << 24 | settings.family << 16 | 1210;
	} else if (address == DHCSR) {
		*value = state.was_reset << 25 | 1 << 24;
		state.was_reset = false;
		polls_since_change++;
	} else if (address >= SMU_PPUSATD0 && address <= SMU_PPUSATD2) {
		*value = read_secure_bits(address);
	} else if (address == live(CMU_CLKEN1)) {
		seen_on = state.is_enabled;
		*value = seen_on ? clock_bit : ~clock_bit;
	} else if (address == live(MVP_EN) || address == live(MVP_CFG) ||
		   address == live(MVP_STATUS)) {
		return read_mvp(address, value);
	} else {
		return forbid("read", address);
	}
	return true;
}

bool bus_write(void *context, uint32_t address, uint32_t value)
{
	uint32_t *cfg = address == live(MVP_CFG) ? &state.cfg : (uint32_t *)byte_of_ram(address);

	take_time();
	if (!settings.writes || (cfg != &state.cfg && cfg != &state.saved_cfg))
		return forbid("write", address);
	if (cfg == &state.cfg && !state.is_enabled)
		return !seen_on && forbid("write to an MVP without a clock", address);
	if ((value ^ *cfg) & ~SELECTORS)
		return forbid("change of more than the selectors", address);
	if (settings.asleep)
		return false;
	if (settings.writes == 1) {
		selector_changes += *cfg != value;
		polls_since_change = 0;
		totals_read = 0;
		*cfg = value;
	}
	return true;
}
