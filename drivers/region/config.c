// SPDX-License-Identifier: GPL-2.0
/* Defining regions in configfs. */

#include <linux/dcache.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/ratelimit.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "region.h"
#include "summary.h"

#define DEFAULT_SIZE 4

/* Guards the table of regions, their triggers, and each region's gaining a user. */
static DEFINE_MUTEX(regions_lock);
static DEFINE_XARRAY_ALLOC1(regions);
static DEFINE_RATELIMIT_STATE(refusal_limit, 5 * HZ, 50);
static struct configfs_subsystem subsystem;

static struct region *to_region(struct config_item *item)
{
	return container_of(to_config_group(item), struct region, group);
}

static enum region_role role_of(struct config_item *item)
{
	return container_of(to_config_group(item), struct region_folder, group)->role;
}

static struct region *region_of(struct config_item *item)
{
	return to_region(item->ci_parent);
}

static struct region_trigger *to_trigger(struct config_item *item)
{
	return &region_of(item)->triggers[role_of(item)];
}

static int refuse(struct config_item *item, int err, const char *cause)
{
	if (__ratelimit(&refusal_limit))
		pr_warn("region: %s/%s: %s\n", config_item_name(item->ci_parent),
			config_item_name(item), cause);
	return err;
}

static int set_kind(struct config_item *item, struct region_trigger *trigger, char *text)
{
	text = strim(text);
	for (trigger->kind = 0; trigger->kind < ARRAY_SIZE(region_kind_names); trigger->kind++)
		if (!strcasecmp(text, region_kind_names[trigger->kind]))
			return 0;
	return refuse(item, -EINVAL, "the kinds are exec, return, read, write and access");
}

static int set_path(struct config_item *item, struct region_trigger *trigger, char *text)
{
	int err;

	trigger->file = (struct path) {};
	trigger->outline = NULL;
	err = *text ? region_find_file(trigger, text) : 0;
	if (err)
		return refuse(item, err, "the path must name a program or a library");
	path_put(&to_trigger(item)->file);
	return 0;
}

static int set_address(struct config_item *item, struct region_trigger *trigger, char *text)
{
	int err = region_parse_address(trigger, strim(text));

	trigger->outline = NULL;
	if (err)
		return refuse(item, err,
			      "the address must be NUMBER, SYMBOL or SYMBOL+NUMBER, with 0x before hexadecimal");
	return 0;
}

static int set_size(struct config_item *item, struct region_trigger *trigger, char *text)
{
	u64 size;

	if (region_parse_number(strim(text), &size) || size > sizeof(u64) || !is_power_of_2(size))
		return refuse(item, -EINVAL, "the size must be 1, 2, 4 or 8");
	trigger->size = size;
	return 0;
}

static int set_data(struct config_item *item, struct region_trigger *trigger, char *text)
{
	bool negative;

	text = strim(text);
	negative = *text == '-';
	trigger->has_data = *text;
	if (*text && (region_parse_number(text + negative, &trigger->data) ||
		      (negative && trigger->data > BIT_ULL(63))))
		return refuse(item, -EINVAL,
			      "the data value must be a number of at most 64 bits, or empty for any value");
	if (negative)
		trigger->data = -trigger->data;
	return 0;
}

static int set_outline(struct config_item *item, struct region_trigger *trigger, char *text)
{
	trigger->outline = region_outline_extend(trigger->outline, text);
	if (trigger->outline == ERR_PTR(-E2BIG))
		return refuse(item, -E2BIG, "an outline has at most "
			      __stringify(EXTPMU_REGION_POINT_LIMIT) " points");
	if (trigger->outline == ERR_PTR(-EINVAL))
		return refuse(item, -EINVAL, "an outline takes words such as exit=0x1a40");
	return PTR_ERR_OR_ZERO(trigger->outline);
}

/* @set works on a copy, so that a refused write changes nothing. */
static ssize_t store(struct config_item *item, const char *page, size_t size,
		     int (*set)(struct config_item *, struct region_trigger *, char *))
{
	char *text = kstrndup(page, size - (page[size - 1] == '\n'), GFP_KERNEL);
	struct region_trigger trigger;
	int err;

	if (!text)
		return -ENOMEM;

	mutex_lock(&regions_lock);
	trigger = *to_trigger(item);
	if (atomic_read(&region_of(item)->users))
		err = refuse(item, -EBUSY, "the region is in use; close its events first");
	else
		err = set(item, &trigger, text);
	if (!err && trigger.outline != to_trigger(item)->outline)
		kvfree(to_trigger(item)->outline);
	if (!err)
		*to_trigger(item) = trigger;
	mutex_unlock(&regions_lock);

	kfree(text);
	return err ?: size;
}

static ssize_t print_kind(const struct region_trigger *trigger, char *page)
{
	return sprintf(page, "%s\n", region_kind_names[trigger->kind]);
}

static ssize_t print_path(const struct region_trigger *trigger, char *page)
{
	const char *name = trigger->file.dentry ? d_path(&trigger->file, page, PAGE_SIZE) : "";
	size_t length;

	if (IS_ERR(name))
		return PTR_ERR(name);
	length = strlen(name);
	memmove(page, name, length);
	page[length] = '\n';
	return length + 1;
}

static ssize_t print_address(const struct region_trigger *trigger, char *page)
{
	if (!trigger->has_address)
		return sprintf(page, "\n");
	return sprintf(page, "%s%s0x%llx\n", trigger->symbol, trigger->symbol[0] ? "+" : "",
		       trigger->address);
}

static ssize_t print_size(const struct region_trigger *trigger, char *page)
{
	return sprintf(page, "%u\n", trigger->size);
}

static ssize_t print_data(const struct region_trigger *trigger, char *page)
{
	return trigger->has_data ? sprintf(page, "0x%llx\n", trigger->data) : sprintf(page, "\n");
}

static ssize_t show(struct config_item *item, char *page,
		    ssize_t (*print)(const struct region_trigger *, char *))
{
	ssize_t size;

	mutex_lock(&regions_lock);
	size = print(to_trigger(item), page);
	mutex_unlock(&regions_lock);
	return size;
}

/* Only root may read these, because they can reveal addresses in the kernel or a process. */
#define TRIGGER_ATTR(name)								\
static ssize_t name##_show(struct config_item *item, char *page)			\
{											\
	return show(item, page, print_##name);						\
}											\
static ssize_t name##_store(struct config_item *item, const char *page, size_t size)	\
{											\
	return store(item, page, size, set_##name);					\
}											\
static struct configfs_attribute attr_##name = {					\
	.ca_name = #name,								\
	.ca_mode = 0600,								\
	.ca_owner = THIS_MODULE,							\
	.show = name##_show,								\
	.store = name##_store,								\
}

TRIGGER_ATTR(kind);
TRIGGER_ATTR(path);
TRIGGER_ATTR(address);
TRIGGER_ATTR(size);
TRIGGER_ATTR(data);

static ssize_t trigger_outline_store(struct config_item *item, const char *page, size_t size)
{
	return store(item, page, size, set_outline);
}
CONFIGFS_ATTR_WO(trigger_, outline);

static struct configfs_attribute *trigger_attrs[] = {
	&attr_kind, &attr_path, &attr_address, &trigger_attr_outline, &attr_size, &attr_data, NULL
};

static const struct config_item_type trigger_type = {
	.ct_attrs = trigger_attrs,
	.ct_owner = THIS_MODULE,
};

static ssize_t region_id_show(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", to_region(item)->id);
}
CONFIGFS_ATTR_RO(region_, id);

static ssize_t region_enabled_show(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", READ_ONCE(to_region(item)->enabled));
}

static ssize_t region_enabled_store(struct config_item *item, const char *page, size_t size)
{
	struct region *region = to_region(item);
	char why[REGION_OBJECTION_SIZE];
	const char *objection;
	int role, err = 0;
	bool enabled;

	if (kstrtobool(page, &enabled))
		return refuse(item, -EINVAL, "enabled takes 0 or 1");

	mutex_lock(&regions_lock);
	for (role = 0; enabled && !err && role < REGION_ROLES; role++) {
		objection = region_check_trigger(&region->triggers[role]) ?:
			    region_check_places(&region->triggers[role], why);
		if (objection)
			err = refuse(&region->folders[role].group.cg_item, -EINVAL, objection);
	}
	if (!err)
		WRITE_ONCE(region->enabled, enabled);
	mutex_unlock(&regions_lock);
	return err ?: size;
}
CONFIGFS_ATTR(region_, enabled);

static struct configfs_attribute *region_attrs[] = {
	&region_attr_id, &region_attr_enabled, NULL
};

static ssize_t region_summaries_read(struct config_item *item, void *to, size_t size)
{
	return region_summaries_copy(to_region(item), to, size);
}

static struct configfs_bin_attribute region_attr_summaries = {
	.cb_attr = { .ca_name = "summaries", .ca_mode = 0400, .ca_owner = THIS_MODULE },
	.read = region_summaries_read,
};

static struct configfs_bin_attribute *region_bin_attrs[] = { &region_attr_summaries, NULL };

static void free_region(struct config_item *item)
{
	struct region *region = to_region(item);

	path_put(&region->triggers[REGION_START].file);
	path_put(&region->triggers[REGION_END].file);
	kvfree(region->triggers[REGION_START].outline);
	kvfree(region->triggers[REGION_END].outline);
	region_summaries_free(region);
	kfree(region);
}

static struct configfs_item_operations region_ops = {
	.release = free_region,
};

static const struct config_item_type region_type = {
	.ct_item_ops = &region_ops,
	.ct_attrs = region_attrs,
	.ct_bin_attrs = region_bin_attrs,
	.ct_owner = THIS_MODULE,
};

static struct config_group *make_region(struct config_group *parent, const char *name)
{
	struct region *region = kzalloc(sizeof(*region), GFP_KERNEL);
	int role, err;

	if (!region)
		return ERR_PTR(-ENOMEM);

	config_group_init_type_name(&region->group, name, &region_type);
	for (role = 0; role < REGION_ROLES; role++) {
		struct region_folder *folder = &region->folders[role];

		folder->role = role;
		config_group_init_type_name(&folder->group, region_role_names[role], &trigger_type);
		configfs_add_default_group(&folder->group, &region->group);
		region->triggers[role].size = DEFAULT_SIZE;
	}

	mutex_lock(&regions_lock);
	err = xa_alloc(&regions, &region->id, region, XA_LIMIT(1, EXTPMU_REGION_LIMIT), GFP_KERNEL);
	mutex_unlock(&regions_lock);
	if (!err)
		return &region->group;

	config_group_put(&region->group);
	if (err != -EBUSY)
		return ERR_PTR(err);
	pr_warn_ratelimited("region: at most %d regions can exist; remove one first\n",
			    EXTPMU_REGION_LIMIT);
	return ERR_PTR(-ENOSPC);
}

static void drop_region(struct config_group *parent, struct config_item *item)
{
	mutex_lock(&regions_lock);
	xa_erase(&regions, to_region(item)->id);
	mutex_unlock(&regions_lock);
	config_item_put(item);
}

static struct configfs_group_operations root_ops = {
	.make_group = make_region,
	.drop_item = drop_region,
};

static const struct config_item_type root_type = {
	.ct_group_ops = &root_ops,
	.ct_owner = THIS_MODULE,
};

/**
 * region_use() - keep a region from changing and from being removed
 * @id: its number
 * @copies: receives its triggers, each with a reference to its file
 *
 * Return: the region, or NULL if there is none
 */
struct region *region_use(u32 id, struct region_trigger *copies)
{
	struct region *region;
	int role;

	mutex_lock(&regions_lock);
	region = xa_load(&regions, id);
	if (region)
		config_group_get(&region->group);
	mutex_unlock(&regions_lock);
	if (!region)
		return NULL;

	if (configfs_depend_item(&subsystem, &region->group.cg_item)) {
		config_group_put(&region->group);
		return NULL;
	}

	mutex_lock(&regions_lock);
	atomic_inc(&region->users);
	for (role = 0; role < REGION_ROLES; role++) {
		copies[role] = region->triggers[role];
		if (copies[role].file.dentry)
			path_get(&copies[role].file);
	}
	mutex_unlock(&regions_lock);
	return region;
}

/* Takes no mutex, as perf may hold its own. The caller still owes a config_group_put(). */
void region_unuse(struct region *region)
{
	atomic_dec(&region->users);
	configfs_undepend_item(&region->group.cg_item);
}

int region_config_init(void)
{
	config_group_init_type_name(&subsystem.su_group, EXTPMU_REGION_FOLDER, &root_type);
	mutex_init(&subsystem.su_mutex);
	return configfs_register_subsystem(&subsystem);
}

void region_config_exit(void)
{
	configfs_unregister_subsystem(&subsystem);
}
