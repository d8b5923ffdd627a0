// SPDX-License-Identifier: GPL-2.0
/* /dev/mvpN: a buffer for each open file, and one call that runs a program on it. */

#include <linux/dma-mapping.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include <extpmu/pmu.h>

#include "mvp.h"

#define RUN_SIZE_V1 offsetofend(struct extpmu_mvp_run, program)

/* The buffer lasts as long as the file, which every mapping and call holds open. */
struct mvp_file {
	struct mvp *mvp;
	struct extpmu *hold;	/* keeps @mvp from being removed */
	struct mutex lock;	/* guards the making of the buffer */
	void *buffer;
	dma_addr_t address;
	size_t size;
};

static int mvp_open(struct inode *inode, struct file *file)
{
	struct mvp_file *user = kzalloc(sizeof(*user), GFP_KERNEL_ACCOUNT);

	if (!user)
		return -ENOMEM;
	user->mvp = container_of(file->private_data, struct mvp, misc);
	user->hold = user->mvp->pmu;
	if (!extpmu_get(user->hold)) {
		kfree(user);
		return -ENODEV;
	}
	mutex_init(&user->lock);
	file->private_data = user;
	return nonseekable_open(inode, file);
}

static int mvp_release(struct inode *inode, struct file *file)
{
	struct mvp_file *user = file->private_data;

	/* A leak is better than memory that a runaway program still writes. */
	if (user->buffer && !READ_ONCE(user->mvp->stuck))
		dma_free_coherent(user->mvp->dev, user->size, user->buffer, user->address);
	extpmu_put(user->hold);
	kfree(user);
	return 0;
}

static int make_buffer(struct mvp_file *user, size_t size)
{
	if (size > EXTPMU_MVP_MAX_BUFFER)
		return mvp_refuse(user->mvp, -EINVAL, "a buffer can have at most %d bytes",
				  EXTPMU_MVP_MAX_BUFFER);

	user->buffer = dma_alloc_coherent(user->mvp->dev, size, &user->address,
					  GFP_KERNEL | __GFP_NOWARN);
	if (!user->buffer)
		return mvp_refuse(user->mvp, -ENOMEM,
				  "no %zu contiguous bytes are free; map less, or enlarge CMA",
				  size);
	user->size = size;
	return 0;
}

static int mvp_mmap(struct file *file, struct vm_area_struct *vma)
{
	size_t size = vma->vm_end - vma->vm_start;
	struct mvp_file *user = file->private_data;
	int err = 0;

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff)
		return mvp_refuse(user->mvp, -EINVAL,
				  "the buffer needs O_RDWR, MAP_SHARED and offset 0");

	mutex_lock(&user->lock);
	if (!user->buffer)
		err = make_buffer(user, size);
	else if (size > user->size)
		err = mvp_refuse(user->mvp, -EINVAL,
				 "this file's buffer has %zu bytes; open another for a larger one",
				 user->size);
	mutex_unlock(&user->lock);

	return err ?: dma_mmap_coherent(user->mvp->dev, vma, user->buffer, user->address,
					user->size);
}

static long mvp_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct extpmu_mvp_run __user *user_run = (void __user *)arg;
	struct mvp_file *user = file->private_data;
	struct extpmu_mvp_run run;
	size_t buffer_size;
	int err;

	if ((cmd ^ EXTPMU_MVP_RUN) & ~IOCSIZE_MASK || _IOC_SIZE(cmd) < RUN_SIZE_V1)
		return -ENOTTY;
	err = copy_struct_from_user(&run, sizeof(run), user_run, _IOC_SIZE(cmd));
	if (err)
		return err;

	mutex_lock(&user->lock);
	buffer_size = user->size;
	mutex_unlock(&user->lock);
	if (!buffer_size)
		return mvp_refuse(user->mvp, -ENXIO, "there is no buffer yet; call mmap() first");

	err = mvp_check(user->mvp, &run, buffer_size);
	if (err)
		return err;

	run.ip = run.ip ?: instruction_pointer(current_pt_regs());
	run.result = (struct extpmu_mvp_result) {};
	err = mvp_run(user->mvp, &run, user->address);
	return copy_to_user(&user_run->result, &run.result, sizeof(run.result)) ? -EFAULT : err;
}

const struct file_operations mvp_fops = {
	.owner = THIS_MODULE,
	.open = mvp_open,
	.release = mvp_release,
	.mmap = mvp_mmap,
	.unlocked_ioctl = mvp_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
