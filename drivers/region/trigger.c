// SPDX-License-Identifier: GPL-2.0
/* A trigger's definition: reading it from text, and judging whether it can work. */

#include <linux/ctype.h>
#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/uaccess.h>

#include "region.h"

const char * const region_role_names[] = {
	[REGION_START] = "start",
	[REGION_END] = "end",
};

const char * const region_kind_names[] = {
	[REGION_EXEC] = "exec",
	[REGION_RETURN] = "return",
	[REGION_READ] = "read",
	[REGION_WRITE] = "write",
	[REGION_ACCESS] = "access",
};

/* Hexadecimal after 0x, and otherwise decimal, whatever zeros lead. */
int region_parse_number(const char *text, u64 *number)
{
	return kstrtou64(text, strncasecmp(text, "0x", 2) ? 10 : 16, number);
}

/* Takes NUMBER, SYMBOL or SYMBOL+NUMBER. */
int region_parse_address(struct region_trigger *trigger, char *text)
{
	const char *symbol = "";

	if (!isdigit(*text))
		symbol = strim(strsep(&text, "+"));
	if (strscpy(trigger->symbol, symbol, sizeof(trigger->symbol)) < 0)
		return -ENAMETOOLONG;
	trigger->has_address = *symbol || text;
	trigger->address = 0;
	return text ? region_parse_number(skip_spaces(text), &trigger->address) : 0;
}

static int get_mtime(const struct path *file, struct timespec64 *mtime)
{
	struct kstat stat = {};
	int err = vfs_getattr(file, &stat, STATX_MTIME, AT_STATX_SYNC_AS_STAT);

	*mtime = stat.mtime;
	return err;
}

/* On success the caller owns a reference to the file. */
int region_find_file(struct region_trigger *trigger, const char *name)
{
	int err = kern_path(name, LOOKUP_FOLLOW, &trigger->file);

	if (err)
		return err;
	trigger->file_was_linked = !d_unlinked(trigger->file.dentry);
	err = d_is_reg(trigger->file.dentry) ? get_mtime(&trigger->file, &trigger->file_mtime) :
					       -EINVAL;
	if (err)
		path_put(&trigger->file);
	return err;
}

/* After a rebuild, the old offset would miss the new file or split an instruction. */
static bool file_has_changed(const struct region_trigger *trigger)
{
	struct timespec64 mtime;

	return (trigger->file_was_linked && d_unlinked(trigger->file.dentry)) ||
	       get_mtime(&trigger->file, &mtime) || !timespec64_equal(&mtime, &trigger->file_mtime);
}

static u64 data_mask(const struct region_trigger *trigger)
{
	return GENMASK_ULL(BITS_PER_BYTE * trigger->size - 1, 0);
}

static const char *check_data(const struct region_trigger *trigger)
{
	int sign_bit = BITS_PER_BYTE * trigger->size - 1;

	if (trigger->file.dentry || trigger->symbol[0])
		return "a data trigger takes a virtual address, and neither a path nor a symbol";
	if (trigger->address >= TASK_SIZE_MAX)
		return "a data trigger takes an address in user space";
	if (!IS_ALIGNED(trigger->address, trigger->size))
		return "its address must be a multiple of its size";
	if (trigger->has_data && trigger->data > data_mask(trigger) &&
	    trigger->data != sign_extend64(trigger->data, sign_bit))
		return "its data value does not fit in its size";
	return NULL;
}

const char *region_check_trigger(const struct region_trigger *trigger)
{
	if (!trigger->has_address)
		return "it has no address";
	if (region_is_data(trigger))
		return check_data(trigger);
	if (trigger->has_data)
		return "only read, write and access take a data value";

	if (region_is_kernel(trigger)) {
		if (!trigger->symbol[0] && trigger->address < TASK_SIZE_MAX)
			return "its address is not the kernel's, so it needs a path";
		if (trigger->symbol[0] && trigger->address > UINT_MAX)
			return "its offset from the symbol is too large";
		return NULL;
	}

	if (trigger->symbol[0])
		return "with a path, the address is an offset into that file, not a symbol";
	if (file_has_changed(trigger))
		return "its file has changed or gone; write the path and the address again";
	if (trigger->address >= i_size_read(d_real_inode(trigger->file.dentry)))
		return "its address is past the end of its file; give a file offset";
	return NULL;
}

bool region_same_place(const struct region_trigger *a, const struct region_trigger *b)
{
	if (a->address != b->address || strcmp(a->symbol, b->symbol))
		return false;
	if (region_is_data(a) || region_is_data(b))
		return a->kind == b->kind && a->size == b->size;
	if (!a->file.dentry || !b->file.dentry)
		return a->file.dentry == b->file.dentry;
	return d_real_inode(a->file.dentry) == d_real_inode(b->file.dentry);
}

bool region_value_matches(const struct region_trigger *trigger, u64 value)
{
	return !trigger->has_data || !((value ^ trigger->data) & data_mask(trigger));
}

/* A data trigger fires after the access, so memory has the value, low byte first. */
bool region_data_matches(const struct region_trigger *trigger)
{
	u64 value = 0;

	return !trigger->has_data ||
	       (!copy_from_user_nofault(&value, u64_to_user_ptr(trigger->address), trigger->size) &&
		region_value_matches(trigger, value));
}
