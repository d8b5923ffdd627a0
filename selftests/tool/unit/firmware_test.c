// SPDX-License-Identifier: GPL-2.0
/* Images, and the copies that are kept of them. ../elf feeds the tool damaged ones. */

#include <sys/stat.h>

#include "check.h"
#include "firmware/imageset.h"
#include "firmware/keep.h"
#include "make.h"

static const struct function functions[] = {
	{ LINK_ADDRESS + 32, LINK_ADDRESS + 48, "second" },
	{ LINK_ADDRESS, LINK_ADDRESS + 16, "first" },
	{}
};

TEST(an_address_finds_its_image_and_function)
{
	struct imageset set = {};
	struct location at;

	make_elf("a.elf", functions);
	make_elf("b.elf", functions);
	CHECK(!imageset_add(&set, "a.elf", 0) && !imageset_add(&set, "b.elf", -LINK_ADDRESS));
	CHECK_FAILS(imageset_add(&set, "c.elf", 0), "c.elf: No such file");

	at = imageset_at(&set, LINK_ADDRESS + 15);
	CHECK(at.number == 0 && at.image == &set.images[0] && !strcmp(at.function->name, "first"));
	at = imageset_at(&set, 32);
	CHECK(at.number == 3 && at.image == &set.images[1] && !strcmp(at.function->name, "second"));
	CHECK(imageset_function(&set, 3).function == at.function);
	at = imageset_at(&set, LINK_ADDRESS + 16);
	CHECK(at.number == 4 && !at.function && !imageset_function(&set, 4).function);
	imageset_close(&set);
}

static int mode_of(const char *path)
{
	struct stat status;

	CHECK(!stat(path, &status));
	return status.st_mode & ACCESSPERMS;
}

TEST(the_kept_copy_is_private_and_has_a_build_id)
{
	struct imageset set = {};
	struct image copy;

	umask(0);
	make_elf("a.elf", functions);
	CHECK(!mkdir("extpmu-firmware", 0777));
	CHECK(!imageset_add(&set, "a.elf", 0) && !imageset_keep(&set, "."));
	CHECK_EQ(mode_of("extpmu-firmware"), 0755);
	CHECK_EQ(mode_of(set.images->copies->path), 0600);

	CHECK(!image_open(&copy, set.images->copies->path) && copy.function_count == 2);
	CHECK(memmem(copy.file.bytes, copy.file.size, set.images->copies->build_id, BUILD_ID_SIZE));
	image_close(&copy);
	imageset_close(&set);
}
