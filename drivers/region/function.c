// SPDX-License-Identifier: GPL-2.0
/* The uprobes of a function: those that its outline lists, and those at its return addresses. */

#include <linux/file.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "code.h"
#include "function.h"

/* A uprobe cannot be added while one of its own handlers waits, so no wait may be endless. */
#define PLANTING_TIMEOUT (2 * HZ)
/* To one return address. */
#define MAX_BRANCHES 32

/**
 * struct point - an instruction that matters to a function
 * @function: that function
 * @next: a point at the same offset of another file, or NULL
 * @file: the file that has it
 * @kinds: a bit for each enum region_point_kind
 * @simulated: what it is if the kernel simulates it, else 0
 * @is_planted: whether @uprobe is registered
 * @is_prepared: for a return address, whether all is planted that can be
 * @follows_probed_call: for one too, whether the call before it is a point
 * @planting: registers @uprobe, which a handler of another one must not do itself
 * @settled: completes when @is_planted is final
 * @uprobe: its probe
 */
struct point {
	struct region_function *function;
	struct point *next;
	struct file *file;
	unsigned long kinds;
	unsigned int simulated;
	bool is_planted;
	bool is_prepared;
	bool follows_probed_call;
	struct work_struct planting;
	struct completion settled;
	struct extpmu_uprobe uprobe;
};

static struct point *from_consumer(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct point, uprobe.consumer);
}

static struct point *find_point(struct region_function *function, struct inode *inode,
				unsigned long offset)
{
	struct point *point = xa_load(&function->points, offset);

	while (point && point->uprobe.inode != inode)
		point = point->next;
	return point;
}

static void await_return(struct region_function *function, unsigned long address,
			 struct pt_regs *regs);

/* One instruction can end one call, begin the next and be the whole of it, in that order. */
static int EXTPMU_UPROBE_HANDLER(handle, struct uprobe_consumer *consumer, struct pt_regs *regs)
{
	struct point *point = from_consumer(consumer);
	struct region_function *function = point->function;
	unsigned long code = instruction_pointer(regs) - point->uprobe.offset + function->offset;
	unsigned long kinds = READ_ONCE(point->kinds), return_to = 0;

	if (!region_note_trap(function->set, consumer, point->simulated, regs) &&
	    !region_is_measured(function->set, current->mm))
		return UPROBE_HANDLER_REMOVE;

	if (kinds & BIT(REGION_RETURN_ADDRESS))
		region_call_arrive(function, regs);
	if (kinds & BIT(REGION_COPY_END))
		region_copy_end(function, regs);
	if (kinds & BIT(REGION_COPY_SKIP))
		region_copy_abandon(function, regs);
	if (kinds & BIT(REGION_IN_CALLER))
		region_call_abandon(function, regs);
	if (kinds & BIT(REGION_COPY_START))
		region_copy_start(function, regs, code);
	if (kinds & (BIT(REGION_ENTRY) | BIT(REGION_OPEN_ENTRY)))
		return_to = region_call_enter(function, regs, code, kinds & BIT(REGION_OPEN_ENTRY));
	if (kinds & (BIT(REGION_JUMP) | BIT(REGION_LOOP)))
		return_to = region_call_branch(function, regs, kinds & BIT(REGION_JUMP)) ?:
			    return_to;
	if (kinds & BIT(REGION_EXIT))
		region_call_exit(function, regs);
	else if (return_to)
		await_return(function, return_to, regs);
	return 0;
}

static bool EXTPMU_UPROBE_FILTER(filter, struct uprobe_consumer *consumer, struct mm_struct *mm)
{
	return region_is_measured(from_consumer(consumer)->function->set, mm);
}

static int plant(struct point *point)
{
	int err = extpmu_uprobe_register(&point->uprobe);

	point->is_planted = !err;
	complete_all(&point->settled);
	return err;
}

static void plant_for_handler(struct work_struct *work)
{
	plant(container_of(work, struct point, planting));
}

/* Return: the new point, which is not planted, or NULL. */
static struct point *add_point(struct region_function *function, struct file *file,
			       struct inode *inode, unsigned long offset)
{
	struct point *point = kzalloc(sizeof(*point), GFP_KERNEL);

	if (!point)
		return NULL;
	point->function = function;
	point->next = xa_load(&function->points, offset);
	point->file = file;
	point->simulated = region_simulated_at(file, offset);
	INIT_WORK(&point->planting, plant_for_handler);
	init_completion(&point->settled);
	point->uprobe.inode = inode;
	point->uprobe.offset = offset;
	point->uprobe.consumer.handler = handle;
	point->uprobe.consumer.filter = filter;
	if (xa_is_err(xa_store(&function->points, offset, point, GFP_KERNEL))) {
		kfree(point);
		return NULL;
	}
	get_file(file);
	return point;
}

/* Return: the file that is mapped at @address, with a reference, if uprobes work there. */
static struct file *find_code(unsigned long address, unsigned long *offset)
{
	struct vm_area_struct *vma;
	struct file *file = NULL;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	if (vma && vma->vm_file &&
	    (vma->vm_flags & (VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB)) == VM_EXEC) {
		file = get_file(vma->vm_file);
		*offset = address - vma->vm_start + (vma->vm_pgoff << PAGE_SHIFT);
	}
	mmap_read_unlock(current->mm);
	return file;
}

/* Return: the point, which may not be planted yet or ever; or NULL. */
static struct point *add_found(struct region_function *function, struct file *file,
			       unsigned long offset, enum region_point_kind kind, bool can_probe)
{
	struct point *point = find_point(function, file_inode(file), offset);

	if (!point) {
		point = add_point(function, file, file_inode(file), offset);
		if (point && can_probe)
			queue_work(system_unbound_wq, &point->planting);
		else if (point)
			complete_all(&point->settled);
	}
	if (point)
		set_bit(kind, &point->kinds);
	return point;
}

/*
 * After a longjmp, the caller can branch to the return address with all as after a return. But
 * once the caller runs, a call that it made is over, as at the next one.
 */
static void add_branches_to(struct region_function *function, struct file *file,
			    unsigned long offset)
{
	loff_t branches[MAX_BRANCHES];
	unsigned int count = region_find_branches_to(file, offset, branches, MAX_BRANCHES);
	struct point *point;

	while (count--) {
		mutex_lock(&function->planting);
		point = add_found(function, file, branches[count], REGION_IN_CALLER, true);
		mutex_unlock(&function->planting);
		if (point)
			wait_for_completion_killable_timeout(&point->settled, PLANTING_TIMEOUT);
	}
}

/* Probes a return address and the ways to it. Return: the former's point, or NULL. */
static struct point *add_caller(struct region_function *function, struct file *file,
				unsigned long offset)
{
	unsigned int size = region_size_of_call(file, offset);
	struct point *point, *call = NULL;

	mutex_lock(&function->planting);
	point = add_found(function, file, offset, REGION_RETURN_ADDRESS,
			  region_can_probe_return(file, offset));
	if (point && size)
		call = add_found(function, file, offset - size, REGION_IN_CALLER, true);
	mutex_unlock(&function->planting);

	add_branches_to(function, file, offset);
	if (call)
		wait_for_completion_killable_timeout(&call->settled, PLANTING_TIMEOUT);
	if (point) {
		wait_for_completion_killable_timeout(&point->settled, PLANTING_TIMEOUT);
		WRITE_ONCE(point->follows_probed_call, call && READ_ONCE(call->is_planted));
		smp_store_release(&point->is_prepared, true); /* for await_return() */
	}
	return point;
}

/* A new probe can take milliseconds, which are no part of any pass. */
static void await_return(struct region_function *function, unsigned long address,
			 struct pt_regs *regs)
{
	unsigned long offset;
	struct file *file = find_code(address, &offset);
	struct point *point = file ? find_point(function, file_inode(file), offset) : NULL;
	/* Pairs with add_caller(), which sets the rest first. */
	bool is_prepared = point && smp_load_acquire(&point->is_prepared);

	if (!is_prepared || !READ_ONCE(point->is_planted)) {
		region_set_paused(function->set, true);
		if (file && !is_prepared)
			point = add_caller(function, file, offset);
		if (!point || !READ_ONCE(point->is_planted))
			region_break_at(function, address);
		region_set_paused(function->set, false);
		region_call_settle(function, regs);
	}
	if (point && READ_ONCE(point->follows_probed_call))
		region_call_guard(function, regs, address);
	if (file)
		fput(file);
}

static int outline_point(struct region_function *function, struct file *file, u64 offset,
			 enum region_point_kind kind)
{
	struct inode *inode = d_real_inode(file->f_path.dentry);
	struct point *point;

	if (offset >= i_size_read(inode))
		return -EINVAL;
	point = find_point(function, inode, offset) ?: add_point(function, file, inode, offset);
	if (!point)
		return -ENOMEM;
	point->kinds |= BIT(kind);
	return 0;
}

static int add_outline(struct region_function *function, const struct region_trigger *trigger,
		       struct file *file)
{
	const struct region_outline *outline = trigger->outline;
	struct point *first;
	int i, err = 0;

	for (i = 0; outline && !err && i < outline->count; i++) {
		const struct region_outline_point *given = &outline->points[i];

		if (given->kind == REGION_CALLER)
			err = xa_err(xa_store(&function->callers, given->offset,
					      xa_mk_value(given->frame), GFP_KERNEL));
		else if (given->kind == REGION_COPY_CALL)
			err = xa_err(xa_store(&function->copy_calls, given->offset, xa_mk_value(0),
					      GFP_KERNEL));
		else
			err = outline_point(function, file, given->offset, given->kind);
	}

	/* Unless the outline says more, only its return address shows the end of a call. */
	first = xa_load(&function->points, trigger->address);
	if (!err && !(first && first->kinds & (BIT(REGION_ENTRY) | BIT(REGION_COPY_START))))
		err = outline_point(function, file, trigger->address, REGION_OPEN_ENTRY);
	return err;
}

/* The thread may be running, so nothing may start a call until all else is there. */
static int plant_outline(struct region_function *function, bool starts)
{
	const unsigned long starting = BIT(REGION_ENTRY) | BIT(REGION_OPEN_ENTRY) |
				       BIT(REGION_COPY_START);
	struct point *point;
	unsigned long index;
	int err;

	/* These are all in one file, so each is alone at its offset. */
	xa_for_each(&function->points, index, point) {
		if (!!(point->kinds & starting) != starts)
			continue;
		err = plant(point);
		if (err)
			return err;
	}
	return 0;
}

/* Return: the probes that fire the @roles when the function of @trigger returns, or an error. */
struct region_function *region_function_plant(struct region_probes *set,
					      const struct region_trigger *trigger,
					      struct file *file, unsigned long roles)
{
	struct region_function *function = kzalloc(sizeof(*function), GFP_KERNEL);
	int err;

	if (!function)
		return ERR_PTR(-ENOMEM);
	function->set = set;
	function->roles = roles;
	function->offset = trigger->address;
	if (trigger->outline)
		function->traits = trigger->outline->traits;
	xa_init(&function->callers);
	xa_init(&function->copy_calls);
	xa_init(&function->points);
	mutex_init(&function->planting);
	INIT_LIST_HEAD(&function->breakpoints);
	raw_spin_lock_init(&function->lock);
	INIT_LIST_HEAD(&function->by_age);
	INIT_LIST_HEAD(&function->spares);

	err = add_outline(function, trigger, file) ?: plant_outline(function, false) ?:
	      plant_outline(function, true);
	if (!err)
		return function;
	region_function_remove(function);
	return ERR_PTR(err);
}

/* Return: whether there was any to remove. */
static bool remove_uprobes(struct region_function *function)
{
	bool removed = false;
	struct point *point;
	unsigned long index;

	xa_for_each(&function->points, index, point) {
		for (; point; point = point->next) {
			flush_work(&point->planting);
			if (!point->is_planted)
				continue;
			extpmu_uprobe_unregister_nosync(&point->uprobe);
			WRITE_ONCE(point->is_planted, false);
			removed = true;
		}
	}
	if (removed)
		extpmu_uprobe_unregister_sync();
	return removed;
}

void region_function_remove(struct region_function *function)
{
	struct point *point, *next;
	unsigned long index;

	/* A handler that was still running may have added a point. */
	while (remove_uprobes(function))
		;
	region_breakpoints_free(function);
	region_calls_free(function);
	xa_for_each(&function->points, index, point) {
		for (; point; point = next) {
			next = point->next;
			fput(point->file);
			kfree(point);
		}
	}
	xa_destroy(&function->points);
	xa_destroy(&function->callers);
	xa_destroy(&function->copy_calls);
	kfree(function);
}
