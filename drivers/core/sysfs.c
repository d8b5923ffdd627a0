// SPDX-License-Identifier: GPL-2.0
/* The events and format folders, made from a driver's tables. */

#include <linux/bitops.h>
#include <linux/export.h>
#include <linux/sysfs.h>

#include "core.h"

/* A read-only file whose text never changes. */
struct text_attribute {
	struct device_attribute attr;
	const char *text;
	u32 config;
};

static ssize_t text_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", container_of(attr, struct text_attribute, attr)->text);
}

/* @name and @text are NULL if their allocation failed. */
static int add_text(struct device *dev, struct attribute ***slot, const char *name,
		    const char *text, u32 config)
{
	struct text_attribute *file = devm_kzalloc(dev, sizeof(*file), GFP_KERNEL);

	if (!file || !name || !text)
		return -ENOMEM;

	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = name;
	file->attr.attr.mode = 0444;
	file->attr.show = text_show;
	file->text = text;
	file->config = config;
	*(*slot)++ = &file->attr.attr;
	return 0;
}

static umode_t event_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	struct text_attribute *file = container_of(attr, struct text_attribute, attr.attr);
	struct extpmu *ext = to_extpmu(dev_get_drvdata(kobj_to_dev(kobj)));

	if (ext->driver->event_listed && !ext->driver->event_listed(ext, file->config))
		return 0;
	return attr->mode;
}

static int build_events(struct extpmu *ext)
{
	const struct extpmu_event_name *event = ext->driver->events;
	const char *term = ext->driver->event_term ?: "event";
	struct device *dev = ext->dev;
	struct attribute **slot;
	size_t count = 0;
	int err = 0;

	while (event[count].name)
		count++;
	slot = devm_kcalloc(dev, 2 * count + 1, sizeof(*slot), GFP_KERNEL);
	if (!slot)
		return -ENOMEM;
	ext->events_group = (struct attribute_group) {
		.name = "events",
		.attrs = slot,
		.is_visible = event_is_visible,
	};

	for (; event->name && !err; event++) {
		err = add_text(dev, &slot, event->name,
			       devm_kasprintf(dev, GFP_KERNEL, "%s=0x%02x%s", term, event->config,
					      event->terms ?: ""),
			       event->config);
		if (!err && event->unit)
			err = add_text(dev, &slot,
				       devm_kasprintf(dev, GFP_KERNEL, "%s.unit", event->name),
				       event->unit, event->config);
	}
	return err;
}

static const char *format_text(struct device *dev, const struct extpmu_format *format)
{
	const char *word = format->word ? "config1" : "config";
	unsigned int low = __ffs64(format->mask), high = fls64(format->mask) - 1;

	if (low == high)
		return devm_kasprintf(dev, GFP_KERNEL, "%s:%u", word, low);
	return devm_kasprintf(dev, GFP_KERNEL, "%s:%u-%u", word, low, high);
}

static int build_formats(struct extpmu *ext)
{
	const struct extpmu_format *format = ext->driver->formats;
	struct attribute **slot;
	size_t count = 0;
	int err = 0;

	while (format[count].name)
		count++;
	slot = devm_kcalloc(ext->dev, count + 1, sizeof(*slot), GFP_KERNEL);
	if (!slot)
		return -ENOMEM;
	ext->format_group = (struct attribute_group) { .name = "format", .attrs = slot };

	for (; format->name && !err; format++)
		err = add_text(ext->dev, &slot, format->name, format_text(ext->dev, format), 0);
	return err;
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
