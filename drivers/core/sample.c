// SPDX-License-Identifier: GPL-2.0
/* Writing samples, of the current task or of something else. */

#include <linux/export.h>
#include <linux/percpu.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include <extpmu/perf-internals.h>
#include <extpmu/pmu.h>

/**
 * extpmu_check_sampling() - refuse what extpmu_output_sample() cannot deliver
 * @event: a new sampling event
 *
 * Return: 0 or a negative error number
 */
int extpmu_check_sampling(struct perf_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	u64 unfilled = attr->sample_type &
		       ~(EXTPMU_SAMPLE_TYPES | to_extpmu(event->pmu)->driver->sample_types);
	const char *what;

	/* With -g, perf asks for Arm's link register too. It does without if there is none. */
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN && hweight64(attr->sample_regs_user) == 1)
		unfilled &= ~PERF_SAMPLE_REGS_USER;

	if (unfilled & PERF_SAMPLE_CALLCHAIN)
		what = "call chains (perf's -g)";
	else if (unfilled & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR |
			     PERF_SAMPLE_STACK_USER))
		what = "registers or stacks";
	else if (unfilled & PERF_SAMPLE_BRANCH_STACK)
		what = "branch stacks (perf's -b and -j)";
	else if (unfilled)
		what = "data addresses, weights, page sizes, cgroups or AUX data";
	else if (attr->precise_ip)
		what = "a precise address (perf's :p)";
	else if (attr->sigtrap)
		what = "SIGTRAP";
	else
		return 0;

	return extpmu_refuse(event, -EOPNOTSUPP,
			     "the hardware gives only an address, so samples cannot have %s", what);
}
EXPORT_SYMBOL_GPL(extpmu_check_sampling);

/**
 * extpmu_lose_samples() - account for samples that were due but not taken
 * @event: their event
 * @samples: how many
 *
 * PERF_FORMAT_LOST returns the total, which perf record stores.
 */
void extpmu_lose_samples(struct perf_event *event, u64 samples)
{
	extpmu_add_lost_samples(event, samples);
}
EXPORT_SYMBOL_GPL(extpmu_lose_samples);

/**
 * extpmu_lost_samples() - count the samples that were not taken, or found no room
 * @event: their event
 *
 * Return: the total so far
 */
u64 extpmu_lost_samples(struct perf_event *event)
{
	return extpmu_read_lost_samples(event);
}
EXPORT_SYMBOL_GPL(extpmu_lost_samples);

/* Not on the stack, where zeroing them takes long. The registers have only a PC and a mode. */
struct sample_scratch {
	struct perf_sample_data data;
	struct pt_regs regs;
	struct perf_raw_record raw;
	/* A struct perf_callchain_entry: the count, the context and one address. */
	u64 chain[3];
};

static DEFINE_PER_CPU(struct sample_scratch, sample_scratch);

/* perf takes a sample's mode from its registers. Zeroed ones mean user mode. */
static void set_mode(struct pt_regs *regs, bool kernel)
{
#ifdef CONFIG_ARM64
	regs->pstate = kernel ? PSR_MODE_EL1h : PSR_MODE_EL0t;
#endif
}

/*
 * While a task has a KVM guest loaded, perf gives every sample on its CPU the
 * guest's mode and address. Only KVM uses these notifiers, and for just that time.
 */
static bool would_pass_for_a_guest(void)
{
#if defined(CONFIG_GUEST_PERF_EVENTS) && defined(CONFIG_PREEMPT_NOTIFIERS)
	return !hlist_empty(&current->preempt_notifiers);
#else
	return false;
#endif
}

/* Only the address is known, but flame graphs and their like need it as a chain. */
static void add_chain(struct sample_scratch *scratch, struct perf_event *event,
		      const struct extpmu_sample *sample)
{
	bool excluded = sample->kernel ? event->attr.exclude_callchain_kernel :
					 event->attr.exclude_callchain_user;

	scratch->chain[0] = excluded ? 0 : 2;
	scratch->chain[1] = sample->kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	scratch->chain[2] = sample->ip;
	extpmu_save_callchain(&scratch->data, (struct perf_callchain_entry *)scratch->chain);
	if (event->attr.sample_type & PERF_SAMPLE_REGS_USER)
		extpmu_save_no_user_regs(&scratch->data);
}

static void add_raw_data(struct sample_scratch *scratch, struct perf_event *event,
			 const struct extpmu_sample *sample)
{
	scratch->raw = (struct perf_raw_record) {
		.frag = { .data = (void *)sample->raw, .size = sample->raw_size },
	};
	extpmu_save_raw_data(&scratch->data, event, &scratch->raw);
}

/**
 * extpmu_output_sample() - write one sample
 * @event: a sampling event, which may be waiting for its next turn
 * @sample: what to say
 *
 * This skips perf's throttling and its frequency adjustment: the driver must
 * bound its own rate. A sample can read the event's group, so hold no lock
 * that reading takes.
 *
 * Context: interrupts off. The sample is lost unless the event is enabled and
 * this is its CPU.
 */
void extpmu_output_sample(struct perf_event *event, const struct extpmu_sample *sample)
{
	struct sample_scratch *scratch = this_cpu_ptr(&sample_scratch);
	struct perf_sample_data *data = &scratch->data;
	struct pt_regs *regs = &scratch->regs;

	if (READ_ONCE(event->cpu) != smp_processor_id() ||
	    (READ_ONCE(event->state) < PERF_EVENT_STATE_INACTIVE && !sample->was_held_back)) {
		extpmu_lose_samples(event, 1);
		return;
	}

	if (unlikely(would_pass_for_a_guest())) {
		pr_warn_ratelimited("%s: samples are lost while a KVM guest runs on CPU %d; write another CPU to cpumask\n",
				    event->pmu->name, smp_processor_id());
		extpmu_lose_samples(event, 1);
		return;
	}

	instruction_pointer_set(regs, sample->ip);
	set_mode(regs, sample->kernel);

	perf_sample_data_init(data, 0, sample->period);
	data->tid_entry.pid = sample->pid;
	data->tid_entry.tid = sample->tid;
	data->cpu_entry.cpu = sample->cpu;
	data->cpu_entry.reserved = 0;
	data->sample_flags |= PERF_SAMPLE_TID | PERF_SAMPLE_CPU;
	if (event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)) {
		if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			add_chain(scratch, event, sample);
		if (event->attr.sample_type & PERF_SAMPLE_RAW && sample->raw)
			add_raw_data(scratch, event, sample);
	}
	extpmu_call_overflow_handler(event, data, regs);
}
EXPORT_SYMBOL_GPL(extpmu_output_sample);

/**
 * extpmu_output_task_sample() - write one sample of the current task
 * @event: a sampling event
 * @period: the amount of the event that it stands for
 * @regs: where the task is
 *
 * The driver has the same duties as with extpmu_output_sample().
 *
 * Context: interrupts off. The sample is lost unless the event is active here.
 */
void extpmu_output_task_sample(struct perf_event *event, u64 period, struct pt_regs *regs)
{
	struct perf_sample_data data;

	if (READ_ONCE(event->oncpu) != smp_processor_id()) {
		extpmu_lose_samples(event, 1);
		return;
	}

	perf_sample_data_init(&data, 0, period);
	extpmu_call_overflow_handler(event, &data, regs);
}
EXPORT_SYMBOL_GPL(extpmu_output_task_sample);
