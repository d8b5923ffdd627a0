// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "check.h"
#include "data/file.h"
#include "make.h"
#include "util/text.h"

#define MAX_FUNCTIONS	16
#define CODE_SIZE	0x4000

enum { TEXT = 1, SYMBOLS, NAMES, SECTIONS };

struct made_elf {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	char code[CODE_SIZE];
	Elf64_Sym symbols[1 + MAX_FUNCTIONS];
	char names[512];
	Elf64_Shdr sections[SECTIONS];
};

void make_elf(const char *path, const struct function *functions)
{
	struct made_elf file = {
		.header = {
			.e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_EXEC, .e_machine = EM_AARCH64, .e_version = EV_CURRENT,
			.e_phoff = offsetof(struct made_elf, segment), .e_phnum = 1,
			.e_shoff = offsetof(struct made_elf, sections), .e_shnum = SECTIONS,
			.e_ehsize = sizeof(Elf64_Ehdr), .e_phentsize = sizeof(Elf64_Phdr),
			.e_shentsize = sizeof(Elf64_Shdr), .e_shstrndx = NAMES,
		},
		.segment = {
			.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = LINK_ADDRESS,
			.p_offset = offsetof(struct made_elf, code), .p_filesz = CODE_SIZE,
		},
		.sections[TEXT] = {
			.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
			.sh_offset = offsetof(struct made_elf, code), .sh_size = CODE_SIZE,
			.sh_addr = LINK_ADDRESS,
		},
		.sections[SYMBOLS] = {
			.sh_type = SHT_SYMTAB, .sh_link = NAMES, .sh_entsize = sizeof(Elf64_Sym),
			.sh_offset = offsetof(struct made_elf, symbols),
			.sh_size = sizeof(file.symbols),
		},
		.sections[NAMES] = {
			.sh_type = SHT_STRTAB,
			.sh_offset = offsetof(struct made_elf, names),
			.sh_size = sizeof(file.names),
		},
	};
	char *name = file.names + 1;

	for (size_t i = 0; functions[i].name; i++) {
		file.symbols[1 + i] = (Elf64_Sym) {
			.st_name = name - file.names, .st_info = STT_FUNC, .st_shndx = TEXT,
			.st_value = functions[i].start,
			.st_size = functions[i].end - functions[i].start,
		};
		name = stpcpy(name, functions[i].name) + 1;
	}
	write_file(path, &file, sizeof(file));
}

void put_sample(FILE *to, const struct sample *sample)
{
	char record[UINT16_MAX];
	int size = sample_encode(sample, record, sizeof(record));

	CHECK(size > 0);
	fwrite(record, size, 1, to);
}

void make_recording(const char *path, const struct sample_event *events, size_t event_count,
		    const void *records, size_t size)
{
	struct file_header header = {
		.magic = "PERFILE2",
		.size = sizeof(header),
		.attr_size = sizeof(events->attr) + sizeof(struct file_section),
	};
	FILE *to = fopen(path, "w");

	header.attrs.offset = sizeof(header) + event_count * sizeof(__u64);
	header.attrs.size = event_count * header.attr_size;
	header.data = (struct file_section) { header.attrs.offset + header.attrs.size, size };
	fwrite(&header, sizeof(header), 1, to);
	for (__u64 id = FIRST_ID; id < FIRST_ID + event_count; id++)
		fwrite(&id, sizeof(id), 1, to);
	for (size_t i = 0; i < event_count; i++) {
		const struct file_section ids = {
			sizeof(header) + i * sizeof(__u64), sizeof(__u64),
		};

		fwrite(&events[i].attr, sizeof(events->attr), 1, to);
		fwrite(&ids, sizeof(ids), 1, to);
	}
	fwrite(records, size, 1, to);
	CHECK(!fclose(to));
}

void add_firmware(struct imageset *images, const char *name, __u64 bias)
{
	__autofree char *path = text_of("%s/%s.elf", getenv("FIRMWARE"), name);

	check(!imageset_add(images, path, bias), __FILE__, __LINE__, error_message());
}
