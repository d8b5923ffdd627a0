// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "firmware/keep.h"
#include "util/text.h"

#define KEEP_FOLDER "extpmu-firmware"
#define DIGEST_SIZE 16

static void take_digest(const struct image *image, __u8 digest[DIGEST_SIZE])
{
	const Bytef *bytes = (const Bytef *)image->bytes;
	const __u32 words[DIGEST_SIZE / sizeof(__u32)] = {
		crc32_z(0, bytes, image->size),
		adler32_z(1, bytes, image->size),
		crc32_z(0, bytes + image->size / 2, image->size / 2),
		image->size,
	};

	memcpy(digest, words, sizeof(words));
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
static bool add_build_id(const struct image *image, Elf *copy)
{
	static const char name[] = ".note.gnu.build-id";
	struct {
		GElf_Nhdr header;
		char owner[sizeof(ELF_NOTE_GNU)];
		__u8 id[DIGEST_SIZE];
	} note = { { sizeof(note.owner), sizeof(note.id), NT_GNU_BUILD_ID }, ELF_NOTE_GNU, {} };
	GElf_Shdr names_header, note_header;
	Elf_Scn *names, *notes = NULL;
	size_t names_index;
	GElf_Ehdr header;

	memcpy(note.id, image->build_id, sizeof(note.id));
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
		.sh_offset = aligned(image->size), .sh_size = sizeof(note),
	};
	names_header.sh_offset = note_header.sh_offset + sizeof(note);
	names_header.sh_size += sizeof(name);
	header.e_shoff = aligned(names_header.sh_offset + names_header.sh_size);

	elf_flagelf(copy, ELF_C_SET, ELF_F_LAYOUT | ELF_F_DIRTY);
	return gelf_update_shdr(notes, &note_header) && gelf_update_shdr(names, &names_header) &&
	       gelf_update_ehdr(copy, &header) && elf_update(copy, ELF_C_WRITE) > 0;
}

static int write_copy(const struct image *image, int fd, bool add_id)
{
	FILE *file = fdopen(dup(fd), "w");
	bool written = file && fwrite(image->bytes, image->size, 1, file);
	Elf *copy;
	int ret;

	if (!file || fclose(file) || !written)
		return fail("%m");
	if (!add_id)
		return 0;
	copy = elf_begin(fd, ELF_C_RDWR, NULL);
	ret = add_build_id(image, copy) ? 0 : fail("%s", elf_errmsg(-1));
	elf_end(copy);
	return ret;
}

/* Under sudo, the user may have taken over the folder that an earlier run made. */
static bool is_ours(uid_t owner, uid_t us)
{
	const char *sudoer = getenv("SUDO_UID");

	return owner == us || (sudoer && owner == strtoul(sudoer, NULL, 10));
}

/*
 * Whoever else can write to the folder could swap the copy for another file.
 * Return: a descriptor, or an error.
 */
static int open_own_folder(int parent, const char *name, uid_t us)
{
	struct stat status;
	int fd, ret;

	if (mkdirat(parent, name, 0700) && errno != EEXIST)
		return fail("cannot create %s: %m", name);
	fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 && errno == ENOTDIR)
		return fail("%s is a link or a file, and must be a folder", name);
	if (fd < 0)
		return fail("cannot open %s: %m", name);

	ret = fstat(fd, &status) ? fail("cannot open %s: %m", name) : 0;
	if (!ret && !is_ours(status.st_uid, us))
		ret = fail("the folder %s belongs to another user; record somewhere else", name);
	if (ret) {
		close(fd);
		return ret;
	}
	/* This fails only on a file system that has no permissions. */
	if (status.st_mode & 0022)
		fchmod(fd, status.st_mode & ~0022);
	return fd;
}

static int move_into_place(const char *temporary, const char *folder, const char *build,
			   const char *name)
{
	int outer, middle, inner, ret;
	struct stat ours;

	/* On FAT or NFS, what we create need not have our user ID. */
	if (lstat(temporary, &ours))
		return fail("%m");
	outer = open(folder, O_PATH | O_CLOEXEC);
	middle = open_own_folder(outer, KEEP_FOLDER, ours.st_uid);
	inner = middle < 0 ? middle : open_own_folder(middle, build, ours.st_uid);
	ret = inner < 0 ? inner : renameat(AT_FDCWD, temporary, inner, name) ? fail("%m") : 0;
	close(inner);
	close(middle);
	close(outer);
	return ret;
}

/* Through a temporary file, so that the copy is always whole, and as private as perf.data. */
int image_keep(struct image *image, const char *folder)
{
	bool add_id = !image->build_id_size;
	char build[2 * DIGEST_SIZE + 1];
	__u8 digest[DIGEST_SIZE];
	char *temporary;
	int fd, ret;

	take_digest(image, digest);
	if (add_id) {
		image->build_id_size = sizeof(digest);
		memcpy(image->build_id, digest, sizeof(digest));
	}

	/* A folder for each build lets the copies share a name, by which perf diff pairs them. */
	for (size_t i = 0; i < sizeof(digest); i++)
		sprintf(build + 2 * i, "%02x", digest[i]);
	image->kept_as = text_of(KEEP_FOLDER "/%s/%s", build, basename(image->path));

	temporary = text_of("%s/." KEEP_FOLDER ".XXXXXX", folder);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0) {
		ret = fail("cannot create a file there: %m");
	} else {
		ret = write_copy(image, fd, add_id) ?:
		      move_into_place(temporary, folder, build, basename(image->path));
		if (ret)
			unlink(temporary);
		close(fd);
	}
	free(temporary);
	return ret ? fail("cannot keep a copy of %s in %s: %s", image->path, folder,
			  error_message()) : 0;
}
