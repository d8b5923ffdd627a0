// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "firmware/image.h"
#include "util/alloc.h"
#include "util/text.h"

static bool in_file(const struct image *image, __u64 offset, __u64 size)
{
	return offset <= image->size && size <= image->size - offset;
}

static int read_file(struct image *image, int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return fail("cannot open the ELF file %s: %m", image->path);
	if (!S_ISREG(status.st_mode))
		return fail("%s is not an ELF file, nor any regular file", image->path);

	elf_version(EV_CURRENT);
	image->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!image->elf)
		return fail("%s is cut short or damaged: %s", image->path, elf_errmsg(-1));
	if (elf_kind(image->elf) != ELF_K_ELF)
		return fail("%s is not an ELF file; give the linker's output, not a boot image",
			    image->path);
	image->bytes = elf_rawfile(image->elf, &image->size);
	if (!image->bytes)
		return fail("cannot read %s: %s", image->path, elf_errmsg(-1));
	elf_cntl(image->elf, ELF_C_FDDONE);
	return 0;
}

static int check_header(const struct image *image)
{
	GElf_Ehdr header;

	if (!gelf_getehdr(image->elf, &header) ||
	    !in_file(image, header.e_shoff, (__u64)header.e_shnum * header.e_shentsize))
		return fail("%s is cut short or damaged", image->path);
	if (header.e_machine != EM_AARCH64)
		return fail("%s is for the wrong architecture (ELF machine %u), not for AArch64",
			    image->path, header.e_machine);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return fail("%s is not a linked program; give the linker's output", image->path);
	return 0;
}

static int find_code(struct image *image)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || !segment.p_filesz)
			continue;
		if (!in_file(image, segment.p_offset, segment.p_filesz))
			return fail("%s is cut short or damaged", image->path);
		image->code = grow_array(image->code, image->code_segments, sizeof(segment));
		image->code[image->code_segments++] = segment;
	}
	if (!image->code_segments)
		return fail("%s holds no code; give the linker's output, not a file of debug data",
			    image->path);
	return 0;
}

static int by_start(const void *a, const void *b)
{
	const struct function *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

/* Plain labels count too, as they do for perf: assembly often has nothing else. */
static bool read_function(Elf *elf, const GElf_Shdr *table, const GElf_Sym *symbol,
			  struct function *function)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;

	if ((type != STT_FUNC && type != STT_NOTYPE) ||
	    !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return false;

	function->name = elf_strptr(elf, table->sh_link, symbol->st_name);
	function->start = symbol->st_value;
	function->end = symbol->st_size ? symbol->st_value + symbol->st_size :
					  section.sh_addr + section.sh_size;
	/* $x and $d only mark code and data. */
	return function->name && function->name[0] && function->name[0] != '$';
}

static void read_functions(struct image *image, Elf_Scn *section, const GElf_Shdr *table)
{
	Elf_Data *symbols = elf_getdata(section, NULL);
	struct function function;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (!read_function(image->elf, table, &symbol, &function))
			continue;
		image->functions = grow_array(image->functions, image->function_count,
					      sizeof(function));
		image->functions[image->function_count++] = function;
	}
}

static void read_build_id(struct image *image, Elf_Scn *section)
{
	Elf_Data *notes = elf_getdata(section, NULL);
	size_t offset = 0, name, value;
	GElf_Nhdr note;

	while (notes && (offset = gelf_getnote(notes, offset, &note, &name, &value))) {
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp((char *)notes->d_buf + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			continue;
		image->build_id_size = MIN(note.n_descsz, MAX_BUILD_ID);
		memcpy(image->build_id, (char *)notes->d_buf + value, image->build_id_size);
	}
}

static int read_sections(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(image->elf, &names);
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(image->elf, names, header.sh_name);

		if (!name)
			return fail("%s is cut short or damaged", image->path);
		if (header.sh_type == SHT_SYMTAB)
			read_functions(image, section, &header);
		/* perf looks in no other section. */
		if (!strcmp(name, ".note.gnu.build-id"))
			read_build_id(image, section);
		image->has_lines |= !!strstr(name, "debug_line");
	}

	if (!image->function_count)
		return fail("%s is stripped and names no function; give the file from before strip",
			    image->path);
	qsort(image->functions, image->function_count, sizeof(*image->functions), by_start);
	return 0;
}

int image_open(struct image *image, const char *path)
{
	int fd, ret;

	*image = (struct image) { .path = text_of("%s", path) };
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ret = read_file(image, fd);
	if (fd >= 0)
		close(fd);
	ret = ret ?: check_header(image) ?: find_code(image) ?: read_sections(image);
	if (ret)
		image_close(image);
	return ret;
}

void image_close(struct image *image)
{
	elf_end(image->elf);
	free(image->kept_as);
	free(image->functions);
	free(image->code);
	free(image->path);
	*image = (struct image) {};
}

const struct function *image_function_at(const struct image *image, __u64 address)
{
	size_t low = 0, high = image->function_count;

	address -= image->bias;
	/* Finds the last one that starts at or before the address. */
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (image->functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < image->functions[low - 1].end ? &image->functions[low - 1] : NULL;
}
