// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/linux-load.h"
#include "util/alloc.h"
#include "util/text.h"

/* What the driver gives for a task that has gone, or is in another namespace. */
#define UNKNOWN_TID ((__u32)-1)

struct linux_thread {
	/* 0 if it is not to be shown. */
	__u32 tid;
	char *name, *label;
	__u64 samples;
};

static int by_identity(const void *a, const void *b)
{
	const struct linux_thread *first = a, *second = b;

	return COMPARE(first->tid, second->tid) ?: strcmp(first->name, second->name);
}

void linux_load_add(struct linux_load *tally, const struct sample *sample, const char *thread)
{
	bool is_firmware = cpu_is_firmware_pid(sample->pid);
	bool has_id = tally->with_ids && !is_firmware && sample->tid != UNKNOWN_TID;
	struct linux_thread key = {
		.tid = has_id ? sample->tid : 0,
		.name = is_firmware ? "[firmware]" : (char *)thread ?: "[unknown]",
	};
	struct linux_thread **node = checked(tsearch(&key, &tally->threads, by_identity));

	if (*node == &key) {
		key.label = text_of(key.tid ? "%s (%u)" : "%s", key.name, key.tid);
		key.name = text_of("%s", key.name);
		*node = memcpy(checked(malloc(sizeof(key))), &key, sizeof(key));
	}
	(*node)->samples++;
	tally->load.samples++;
	tally->idle += !sample->tid;
}

static void add_share(const void *node, VISIT visit, void *context)
{
	const struct linux_thread *thread = *(struct linux_thread * const *)node;
	struct load *load = context;

	if (visit != postorder && visit != leaf)
		return;
	load->shares = grow_array(load->shares, load->share_count, sizeof(*load->shares));
	load->shares[load->share_count++] = (struct task_share) { thread->label, thread->samples };
}

void linux_load_conclude(struct linux_load *tally)
{
	struct load *load = &tally->load;

	load->reason = load_needs_samples(load->samples);
	load->percent = load->reason ? NAN : 100.0 * (load->samples - tally->idle) / load->samples;
	if (load->reason)
		return;
	twalk_r(tally->threads, add_share, load);
	load_merge_shares(load);
}

static void free_thread(void *node)
{
	struct linux_thread *thread = node;

	free(thread->name);
	free(thread->label);
	free(thread);
}

void linux_load_clear(struct linux_load *tally)
{
	tdestroy(tally->threads, free_thread);
	load_free(&tally->load);
	*tally = (struct linux_load) { .with_ids = tally->with_ids };
}
