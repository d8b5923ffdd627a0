// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <sys/mman.h>
#include <unistd.h>

#include "firmware/mark.h"
#include "util/alloc.h"
#include "util/text.h"

#define NOP 0xd503201f

enum { CODE = 1, SYMBOLS, NAMES, SECTIONS };

struct mark_file {
	Elf64_Ehdr header;
	Elf64_Shdr sections[SECTIONS];
	Elf64_Sym symbols[2];
	__u32 code;
	char names[1 + sizeof(CUT_NAME)];
};

#define OFFSET_OF(member) offsetof(struct mark_file, member)
#define OWN_BYTE_ORDER (htole16(1) == 1 ? ELFDATA2LSB : ELFDATA2MSB)

int imageset_add_cut_mark(struct imageset *set, __u64 address)
{
	const struct mark_file file = {
		.header = {
			.e_ident = {
				ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, OWN_BYTE_ORDER,
				EV_CURRENT
			},
			.e_type = ET_EXEC, .e_machine = EM_AARCH64, .e_version = EV_CURRENT,
			.e_ehsize = sizeof(Elf64_Ehdr), .e_shentsize = sizeof(Elf64_Shdr),
			.e_shoff = OFFSET_OF(sections), .e_shnum = SECTIONS,
			.e_shstrndx = NAMES,
		},
		.sections[CODE] = {
			.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
			.sh_addr = address,
			.sh_offset = OFFSET_OF(code), .sh_size = sizeof(file.code),
		},
		.sections[SYMBOLS] = {
			.sh_type = SHT_SYMTAB, .sh_link = NAMES, .sh_info = 1,
			.sh_entsize = sizeof(Elf64_Sym),
			.sh_offset = OFFSET_OF(symbols), .sh_size = sizeof(file.symbols),
		},
		.sections[NAMES] = {
			.sh_type = SHT_STRTAB,
			.sh_offset = OFFSET_OF(names), .sh_size = sizeof(file.names),
		},
		.symbols[1] = {
			.st_name = 1, .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = CODE, .st_value = address, .st_size = sizeof(file.code),
		},
		.code = NOP,
		.names = "\0" CUT_NAME,
	};
	__autofree char *path = NULL;
	int fd = memfd_create("mark", MFD_CLOEXEC), ret;

	if (fd < 0)
		return fail("cannot make a file in memory: %m");
	path = text_of("/proc/self/fd/%d", fd);
	ret = write(fd, &file, sizeof(file)) == sizeof(file) ? imageset_add(set, path, 0) :
		fail("cannot make a file in memory: %m");
	close(fd);
	if (!ret)
		set->images[set->count - 1].path = "extpmu";
	return ret;
}
