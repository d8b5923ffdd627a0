// SPDX-License-Identifier: GPL-2.0
/* /proc/overlay: a write applies a device-tree overlay, and closing the file removes it. */

#include <linux/module.h>
#include <linux/of.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>

static ssize_t overlay_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	void *blob = memdup_user(from, size);
	int id = 0, err;

	if (IS_ERR(blob))
		return PTR_ERR(blob);
	err = of_overlay_fdt_apply(blob, size, &id, NULL);
	kfree(blob);
	file->private_data = (void *)(long)id;
	return err ?: size;
}

static int overlay_release(struct inode *inode, struct file *file)
{
	int id = (long)file->private_data;

	return of_overlay_remove(&id);
}

static const struct proc_ops overlay_ops = {
	.proc_write = overlay_write,
	.proc_release = overlay_release,
};

static int __init overlay_init(void)
{
	return proc_create("overlay", 0200, NULL, &overlay_ops) ? 0 : -ENOMEM;
}
module_init(overlay_init);

MODULE_DESCRIPTION("Applies device-tree overlays for extpmu's tests");
MODULE_LICENSE("GPL");
