// SPDX-License-Identifier: GPL-2.0
/* /dev/a53_pmu_N: reading the firmware's memory, now or with each sample. */

#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "chardev.h"

struct a53_chardev {
	struct miscdevice misc;
	struct a53_pmu *a53;
};

/**
 * struct a53_file - one open file
 * @a53: its PMU, which the file keeps from being removed
 * @cached: which mapping read() uses
 * @reads_id: the reads that it has defined, or 0; guarded by the PMU's users_lock
 */
struct a53_file {
	struct a53_pmu *a53;
	bool cached;
	unsigned int reads_id;
};

static int a53_file_open(struct inode *inode, struct file *file)
{
	struct a53_chardev *chardev = container_of(file->private_data, struct a53_chardev, misc);
	struct a53_file *opened;

	if (!perfmon_capable() || file->f_mode & FMODE_WRITE)
		return -EACCES;
	if (security_locked_down(LOCKDOWN_PERF))
		return -EPERM;

	opened = kzalloc(sizeof(*opened), GFP_KERNEL);
	if (!opened)
		return -ENOMEM;
	if (!extpmu_get(&chardev->a53->ext)) {
		kfree(opened);
		return -ENODEV;
	}
	opened->a53 = chardev->a53;
	file->private_data = opened;
	return 0;
}

static int a53_file_release(struct inode *inode, struct file *file)
{
	struct a53_file *opened = file->private_data;
	struct a53_pmu *a53 = opened->a53;

	if (opened->reads_id) {
		mutex_lock(&a53->users_lock);
		a53->reads[opened->reads_id]->withdrawn = true;
		a53_put_reads(a53, opened->reads_id);
		mutex_unlock(&a53->users_lock);
	}
	kfree(opened);
	extpmu_put(&a53->ext);
	return 0;
}

static ssize_t a53_file_read(struct file *file, char __user *to, size_t size, loff_t *address)
{
	struct a53_file *opened = file->private_data;
	ssize_t copied;

	/* Lockdown may have begun since the file was opened. */
	if (security_locked_down(LOCKDOWN_PERF))
		return -EPERM;

	copied = a53_copy_memory(&opened->a53->memory, READ_ONCE(opened->cached), to, *address,
				 size);
	if (copied > 0)
		*address += copied;
	return copied;
}

/* Return: the ID that the reads got, or a negative error number. */
static int publish_reads(struct a53_file *opened, struct a53_reads *reads)
{
	struct a53_pmu *a53 = opened->a53;
	unsigned int id;

	if (opened->reads_id)
		return -EEXIST;

	for (id = 1; id <= A53_MAX_READS; id++) {
		if (!a53->reads[id]) {
			a53->reads[id] = reads;
			opened->reads_id = id;
			return id;
		}
	}
	pr_warn_ratelimited("%s: reads refused: %d sets are in use; end another recording\n",
			    a53->ext.pmu.name, A53_MAX_READS);
	return -EBUSY;
}

static int define_reads(struct a53_file *opened, const void __user *from)
{
	struct extpmu_a53_reads *wanted = memdup_user(from, sizeof(*wanted));
	struct a53_pmu *a53 = opened->a53;
	struct a53_reads *reads;
	int id;

	if (IS_ERR(wanted))
		return PTR_ERR(wanted);
	reads = a53_create_reads(a53->ext.pmu.name, &a53->memory, wanted);
	kfree(wanted);
	if (IS_ERR(reads))
		return PTR_ERR(reads);

	mutex_lock(&a53->users_lock);
	id = publish_reads(opened, reads);
	mutex_unlock(&a53->users_lock);
	if (id < 0)
		a53_free_reads(reads);
	return id;
}

static long a53_file_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct a53_file *opened = file->private_data;

	switch (command) {
	case EXTPMU_A53_SET_MAPPING:
		if (argument > EXTPMU_A53_CACHED)
			return -EINVAL;
		WRITE_ONCE(opened->cached, argument == EXTPMU_A53_CACHED);
		return 0;
	case EXTPMU_A53_DEFINE_READS:
		return define_reads(opened, (const void __user *)argument);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations a53_file_ops = {
	.owner = THIS_MODULE,
	.open = a53_file_open,
	.release = a53_file_release,
	.read = a53_file_read,
	.llseek = no_seek_end_llseek,
	.unlocked_ioctl = a53_file_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static void remove_chardev(void *misc)
{
	misc_deregister(misc);
}

/* Call it once the PMU is registered, whose removal then waits for the open files. */
int devm_a53_add_chardev(struct device *dev, struct a53_pmu *a53)
{
	struct a53_chardev *chardev = devm_kzalloc(dev, sizeof(*chardev), GFP_KERNEL);

	if (!chardev)
		return -ENOMEM;

	chardev->a53 = a53;
	chardev->misc.minor = MISC_DYNAMIC_MINOR;
	chardev->misc.name = a53->ext.pmu.name;
	chardev->misc.fops = &a53_file_ops;
	chardev->misc.parent = dev;
	chardev->misc.mode = 0400;
	return misc_register(&chardev->misc) ?:
	       devm_add_action_or_reset(dev, remove_chardev, &chardev->misc);
}
