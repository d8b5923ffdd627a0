// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping a recording's ELF. perf finds the copy in two ways: from any folder
 * through its build-ID cache, and on any machine by its path from the
 * recording's folder.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "firmware.h"

#define KEEP_FOLDER "extpmu-firmware"

static void take_digest(struct firmware *firmware)
{
	const Bytef *image = (const Bytef *)firmware->image;
	const __u32 words[4] = {
		crc32_z(0, image, firmware->size),
		adler32_z(1, image, firmware->size),
		crc32_z(0, image + firmware->size / 2, firmware->size / 2),
		firmware->size,
	};

	memcpy(firmware->digest, words, sizeof(words));
}

static __u64 aligned(__u64 offset)
{
	return (offset + 7) & ~7ULL;
}

static bool append_data(Elf_Scn *section, const void *bytes, size_t size, Elf_Type type,
			__u64 offset_in_section)
{
	Elf_Data *data = elf_newdata(section);

	if (data)
		*data = (Elf_Data) {
			.d_buf = (void *)bytes, .d_size = size, .d_type = type,
			.d_off = offset_in_section, .d_align = 1, .d_version = EV_CURRENT,
		};
	return data;
}

/* The note, longer section names and new section headers go past the old end. */
static bool add_build_id(const struct firmware *firmware, Elf *copy)
{
	static const char name[] = ".note.gnu.build-id";
	struct {
		GElf_Nhdr header;
		char owner[sizeof(ELF_NOTE_GNU)];
		__u8 id[sizeof(firmware->digest)];
	} note = { { sizeof(note.owner), sizeof(note.id), NT_GNU_BUILD_ID }, ELF_NOTE_GNU, {} };
	GElf_Shdr names_header, note_header;
	Elf_Scn *names, *notes = NULL;
	size_t names_index;
	GElf_Ehdr header;

	memcpy(note.id, firmware->digest, sizeof(note.id));
	if (!gelf_getehdr(copy, &header) || elf_getshdrstrndx(copy, &names_index))
		return false;
	/* libelf writes out only what it has read in. */
	while ((notes = elf_nextscn(copy, notes)))
		elf_getdata(notes, NULL);

	names = elf_getscn(copy, names_index);
	notes = elf_newscn(copy);
	if (!notes || !gelf_getshdr(names, &names_header) ||
	    !append_data(notes, &note, sizeof(note), ELF_T_NHDR, 0) ||
	    !append_data(names, name, sizeof(name), ELF_T_BYTE, names_header.sh_size))
		return false;

	note_header = (GElf_Shdr) {
		.sh_name = names_header.sh_size, .sh_type = SHT_NOTE, .sh_addralign = 4,
		.sh_offset = aligned(firmware->size), .sh_size = sizeof(note),
	};
	names_header.sh_offset = note_header.sh_offset + sizeof(note);
	names_header.sh_size += sizeof(name);
	header.e_shoff = aligned(names_header.sh_offset + names_header.sh_size);

	elf_flagelf(copy, ELF_C_SET, ELF_F_LAYOUT | ELF_F_DIRTY);
	return gelf_update_shdr(notes, &note_header) && gelf_update_shdr(names, &names_header) &&
	       gelf_update_ehdr(copy, &header) && elf_update(copy, ELF_C_WRITE) > 0;
}

/* Through a temporary name, so that a file of the final name is always whole. */
static void write_copy(const struct firmware *firmware, const char *path, bool add_id)
{
	char *temporary = text_of("%s.%d", path, getpid());
	FILE *file = fopen(temporary, "w+e");
	const char *problem = NULL;

	if (!file || !fwrite(firmware->image, firmware->size, 1, file) || fflush(file)) {
		problem = strerror(errno);
	} else if (add_id) {
		Elf *copy = elf_begin(fileno(file), ELF_C_RDWR, NULL);

		if (!add_build_id(firmware, copy))
			problem = elf_errmsg(-1);
		elf_end(copy);
	}
	if (!problem && (fclose(file) || rename(temporary, path)))
		problem = strerror(errno);

	if (problem) {
		unlink(temporary);
		errx(1, "cannot keep a copy of %s as %s: %s", firmware->path, path, problem);
	}
	free(temporary);
}

static void make_folder(char *path)
{
	if (mkdir(path, 0777) && errno != EEXIST)
		err(1, "cannot create %s", path);
	free(path);
}

void firmware_keep(struct firmware *firmware, const char *folder)
{
	bool add_id = !firmware->build_id_size;
	char build[2 * sizeof(firmware->digest) + 1];
	char *path;

	take_digest(firmware);
	if (add_id) {
		firmware->build_id_size = sizeof(firmware->digest);
		memcpy(firmware->build_id, firmware->digest, sizeof(firmware->digest));
	}

	/* A folder for each build lets all keep their name, which perf diff matches. */
	for (size_t i = 0; i < sizeof(firmware->digest); i++)
		sprintf(build + 2 * i, "%02x", firmware->digest[i]);
	make_folder(text_of("%s/" KEEP_FOLDER, folder));
	make_folder(text_of("%s/" KEEP_FOLDER "/%s", folder, build));
	firmware->kept_as = text_of(KEEP_FOLDER "/%s/%s", build, basename(firmware->path));
	path = text_of("%s/%s", folder, firmware->kept_as);
	write_copy(firmware, path, add_id);
	free(path);
}
