// SPDX-License-Identifier: GPL-2.0
/* The events and format folders, made from a driver's tables. */

#include <linux/bitops.h>
#include <linux/export.h>
#include <linux/sysfs.h>

#include "sysfs.h"

/* A read-only file that shows one entry of a driver's tables. */
struct table_attribute {
	struct device_attribute attr;
	union {
		const struct extpmu_event_name *event;
		const struct extpmu_format *format;
	};
};

#define to_table_attribute(_attr) container_of(_attr, struct table_attribute, attr)

static ssize_t event_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct extpmu_event_name *event = to_table_attribute(attr)->event;
	const char *term = to_extpmu(dev_get_drvdata(dev))->driver->event_term ?: "event";

	return sysfs_emit(buf, "%s=0x%02x%s\n", term, event->config, event->terms ?: "");
}

static ssize_t unit_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", to_table_attribute(attr)->event->unit);
}

static ssize_t format_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char * const words[] = { "config", "config1", "config2" };
	const struct extpmu_format *format = to_table_attribute(attr)->format;
	unsigned int low = __ffs64(format->mask), high = fls64(format->mask) - 1;
	const char *word = words[format->word];

	if (low == high)
		return sysfs_emit(buf, "%s:%u\n", word, low);
	return sysfs_emit(buf, "%s:%u-%u\n", word, low, high);
}

static umode_t event_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	struct table_attribute *file = container_of(attr, struct table_attribute, attr.attr);
	struct extpmu *ext = to_extpmu(dev_get_drvdata(kobj_to_dev(kobj)));

	if (ext->driver->event_listed && !ext->driver->event_listed(ext, file->event->config))
		return 0;
	return attr->mode;
}

/* Return: @count files, which are @group's and still need a name and a show(); or NULL. */
static struct table_attribute *make_files(struct device *dev, struct attribute_group *group,
					  size_t count)
{
	struct table_attribute *files = devm_kcalloc(dev, count, sizeof(*files), GFP_KERNEL);

	group->attrs = devm_kcalloc(dev, count + 1, sizeof(*group->attrs), GFP_KERNEL);
	if (!files || !group->attrs)
		return NULL;

	while (count--) {
		sysfs_attr_init(&files[count].attr.attr);
		files[count].attr.attr.mode = 0444;
		group->attrs[count] = &files[count].attr.attr;
	}
	return files;
}

static int build_events(struct extpmu *ext)
{
	const struct extpmu_event_name *event;
	struct table_attribute *file;
	size_t count = 0;

	for (event = ext->driver->events; event->name; event++)
		count += event->unit ? 2 : 1;
	ext->events_group.name = "events";
	ext->events_group.is_visible = event_is_visible;
	file = make_files(ext->dev, &ext->events_group, count);
	if (!file)
		return -ENOMEM;

	for (event = ext->driver->events; event->name; event++, file++) {
		file->attr.attr.name = event->name;
		file->attr.show = event_show;
		file->event = event;
		if (!event->unit)
			continue;

		file++;
		file->attr.attr.name = devm_kasprintf(ext->dev, GFP_KERNEL, "%s.unit", event->name);
		if (!file->attr.attr.name)
			return -ENOMEM;
		file->attr.show = unit_show;
		file->event = event;
	}
	return 0;
}

static int build_formats(struct extpmu *ext)
{
	const struct extpmu_format *format = ext->driver->formats;
	struct table_attribute *file;
	size_t count = 0;

	while (format[count].name)
		count++;
	ext->format_group.name = "format";
	file = make_files(ext->dev, &ext->format_group, count);
	if (!file)
		return -ENOMEM;

	for (; format->name; format++, file++) {
		file->attr.attr.name = format->name;
		file->attr.show = format_show;
		file->format = format;
	}
	return 0;
}

/* @owner_group is NULL for a PMU that has no owner. */
int devm_extpmu_build_groups(struct extpmu *ext, const struct attribute_group *owner_group)
{
	const struct attribute_group **next = ext->groups;

	*next++ = &ext->events_group;
	*next++ = &ext->format_group;
	if (owner_group)
		*next++ = owner_group;
	memcpy(next, ext->driver->groups, sizeof(ext->driver->groups));
	return build_events(ext) ?: build_formats(ext);
}

/**
 * extpmu_update_event_list() - ask the driver again which events to list
 * @ext: a registered PMU
 *
 * Return: 0 or a negative error number
 */
int extpmu_update_event_list(struct extpmu *ext)
{
	return sysfs_update_group(&ext->pmu.dev->kobj, &ext->events_group);
}
EXPORT_SYMBOL_GPL(extpmu_update_event_list);

/**
 * extpmu_find_event() - look a number up in the driver's event table
 * @ext: the PMU
 * @config: the number
 *
 * Return: its entry, whether listed or not, or NULL
 */
const struct extpmu_event_name *extpmu_find_event(struct extpmu *ext, u64 config)
{
	const struct extpmu_event_name *event;

	for (event = ext->driver->events; event->name; event++)
		if (event->config == config)
			return event;
	return NULL;
}
EXPORT_SYMBOL_GPL(extpmu_find_event);
