// SPDX-License-Identifier: GPL-2.0
/* Plans, and what made-up readings come to. ../tasks.sh has the driver's own. */

#include <sys/stat.h>

#include "analysis/load.h"
#include "check.h"
#include "make.h"
#include "tasks/layout.h"
#include "tasks/plan-file.h"
#include "util/clock.h"
#include "util/text.h"

#define CORE		3
#define TICK_NS		NS_PER_MS
/* The first task, the second and the idle one take 3, 2 and 5 tenths of this. */
#define ROUND_NS	1373000
#define IDLE		2
#define BLOCK(task)	(0x9000000 + 0x1000 * (task))

struct scene {
	struct imageset images;
	struct plan plan;
	struct findings findings;

	__u64 period_ns, record_every;
	/* The view takes in the truth this often, or always, but not after it has frozen. */
	__u64 refresh_ns, frozen_at_ns;
	bool is_secure, has_stalls, never_idles;
};

static void set_up(struct scene *scene, const char *rtos)
{
	struct plan *plan = &scene->plan;

	add_firmware(&scene->images, rtos, 0);
	CHECK(!plan_open(plan, &scene->images, &(struct plan_request) { .source = TASKS_MEMORY }));
	plan->reads_rtos = true;
	plan->values[RTOS_TICK].through[CACHED] = true;
	plan->values[RTOS_IDLE].through[CACHED] = plan->rtos.type->idle_name;
}

static void tear_down(struct scene *scene)
{
	findings_free(&scene->findings);
	plan_close(&scene->plan);
	imageset_close(&scene->images);
}

static int task_at(__u64 ns)
{
	__u64 tenth = ns % ROUND_NS * 10 / ROUND_NS;

	return tenth < 3 ? 0 : tenth < 5 ? 1 : IDLE;
}

static void add_sample(struct scene *scene, __u64 ns, bool has_record)
{
	const struct rtos *rtos = &scene->plan.rtos;
	__u64 seen_ns = scene->frozen_at_ns && ns > scene->frozen_at_ns ? scene->frozen_at_ns : ns;
	struct {
		struct extpmu_a53_record record;
		__u64 words[2];
	} raw = {};
	struct sample sample = { .time = ns, .pid = cpu_firmware_pid(CORE), .raw = &raw };
	int seen;

	seen_ns -= scene->refresh_ns ? seen_ns % scene->refresh_ns : 0;
	seen = task_at(seen_ns);
	sample.ip = any_below(4);
	if (task_at(ns) == IDLE && !scene->never_idles)
		sample.ip += rtos->idle_code.spans->start;
	sample.tid = EXTPMU_A53_TID(CORE, EXTPMU_A53_THREAD_FIRST_TASK + seen);
	raw.record.task = BLOCK(seen);
	if (seen == IDLE && !rtos->type->idle_name) {
		sample.tid = EXTPMU_A53_TID(CORE, EXTPMU_A53_THREAD_NULL);
		raw.record.task = 0;
	}

	raw.record.flags = EXTPMU_A53_RECORD_HAS_PC | scene->is_secure * EXTPMU_A53_RECORD_SECURE;
	if (rtos->type->idle_name)
		raw.words[raw.record.watch_count++] = BLOCK(IDLE);
	raw.words[raw.record.watch_count++] = seen_ns / TICK_NS;
	if (has_record || !threads_find(&scene->findings.threads, sample.tid))
		sample.raw_size = sizeof(raw);
	CHECK(!findings_add(&sample, &scene->findings));
}

/* Return: how far the view is trusted. */
static int play(struct scene *scene, __u64 samples)
{
	__u64 ns = 5 * TICK_NS;

	findings_free(&scene->findings);
	findings_start(&scene->findings, &scene->plan);
	for (__u64 i = 0; i < samples; i++) {
		ns += scene->period_ns / 2 + any_below(scene->period_ns);
		ns += scene->has_stalls && !any_below(100) ? any_below(300 * NS_PER_MS) : 0;
		add_sample(scene, ns, i % scene->record_every == 0);
	}
	findings_conclude(&scene->findings, &scene->images);
	return scene->findings.verdicts[CACHED].trust;
}

static const char * const systems[] = { "freertos", "zephyr", "threadx" };

TEST(a_current_view_is_trusted_at_any_rate)
{
	for (size_t i = 0; i < ARRAY_SIZE(systems); i++) {
		struct scene scene = {};
		struct load load = {};

		set_up(&scene, systems[i]);
		for (int run = 0; run < cases(8); run++) {
			scene.period_ns = 10000 << any_below(12);
			scene.record_every = any_below(2) ? 1 : 32;
			scene.is_secure = any_below(2);
			scene.has_stalls = any_below(2);
			CHECK_EQ(play(&scene, 2000), VIEW_CURRENT);
		}
		scene.period_ns = 250000;
		play(&scene, 10000);
		load_update(&load, &scene.findings);
		CHECK_NEAR(load.percent, 50, 1.5);
		CHECK_NEAR(load.shares[1].samples, 3000, 150);
		CHECK_HAS(load.shares[1].name, "task@0x9000000");
		load_free(&load);
		tear_down(&scene);
	}
}

TEST(a_view_that_freezes_or_lags_gives_no_task)
{
	for (size_t i = 0; i < ARRAY_SIZE(systems); i++) {
		struct scene scene = { .period_ns = 250000 };

		set_up(&scene, systems[i]);
		for (int run = 0; run < cases(16); run++) {
			bool lags = any_below(2);

			scene.record_every = any_below(2) ? 1 : 32;
			scene.is_secure = any_below(2);
			/* Out of step with the tasks, so that it shows each of them in turn. */
			scene.refresh_ns = lags * ((2 + any_below(30)) * ROUND_NS + ROUND_NS / 3);
			scene.frozen_at_ns = lags ? 0 : 1 + any_below(250 * NS_PER_MS);
			CHECK_EQ(play(&scene, 2400), VIEW_STALE);
			CHECK(!scene.findings.has_tasks);
			CHECK_HAS(scene.findings.threads.list[0]->name, systems[i]);
		}
		tear_down(&scene);
	}
}

TEST(a_live_tick_does_not_vouch_for_a_task_that_stays_idle)
{
	struct scene scene = { .period_ns = 250000, .record_every = 1 };

	set_up(&scene, "zephyr");
	/* Each refresh comes a little earlier in the round, and so within its idle half. */
	scene.refresh_ns = 3 * ROUND_NS - 1000;
	CHECK_EQ(play(&scene, 2000), VIEW_UNTESTED);
	CHECK_HAS(scene.findings.verdicts[CACHED].reason, "always said idle");
	tear_down(&scene);
}

TEST(the_tick_alone_shows_a_view_that_lags)
{
	struct scene scene = { .period_ns = 250000, .record_every = 1, .never_idles = true };

	set_up(&scene, "freertos");
	CHECK_EQ(play(&scene, 2000), VIEW_CURRENT);
	scene.refresh_ns = 20 * NS_PER_MS;
	CHECK_EQ(play(&scene, 2000), VIEW_STALE);
	CHECK_HAS(scene.findings.verdicts[CACHED].reason, "then jumped");
	tear_down(&scene);
}

TEST(a_hang_is_not_called_stale_and_secure_state_gets_no_credit)
{
	struct scene scene = {
		.period_ns = 250000, .record_every = 1, .frozen_at_ns = 3 * ROUND_NS,
		.never_idles = true,
	};

	set_up(&scene, "freertos");
	CHECK_EQ(play(&scene, 2000), VIEW_UNTESTED);
	CHECK(scene.findings.has_tasks);
	scene.is_secure = true;
	CHECK_EQ(play(&scene, 2000), VIEW_DISTRUSTED);
	CHECK(!scene.findings.has_tasks);
	tear_down(&scene);
}

TEST(offsets_come_from_the_firmware_and_addresses_stay_in_its_memory)
{
	struct memory_ranges memory = {};
	struct extpmu_a53_reads reads;
	struct scene scene = {};

	set_up(&scene, "zephyr");
	CHECK_FAILS(layout_check(&scene.plan, RTOS_CURRENT, &memory), "add memory-region = <&");
	memory = (struct memory_ranges) { { { 0x1000, 0x1fff } }, 1 };
	CHECK_FAILS(layout_check(&scene.plan, RTOS_CURRENT, &memory),
		    "_kernel.cpus[0].current is at");
	memory.ranges->last = -1;
	layout_reads(&reads, &scene.plan, &memory);
	CHECK_EQ(reads.task_pointer, image_symbol(scene.images.images, "_kernel")->address + 16);
	CHECK(reads.name_offset == 88 && reads.name_size == 32 && !reads.pointer_bias);
	tear_down(&scene);
}

TEST(an_rtos_without_debug_information_is_refused)
{
	struct plan_request tasks = { TASKS_AUTO }, watch = { TASKS_NONE, { "blocks" }, 1 };
	struct imageset images = {};
	struct plan plan;

	add_firmware(&images, "freertos-no-dwarf", 0);
	CHECK_FAILS(plan_open(&plan, &images, &tasks), "build the RTOS itself with -g");
	plan_close(&plan);
	CHECK_FAILS(plan_open(&plan, &images, &watch), "build it with -g");
	plan_close(&plan);
	imageset_close(&images);
}

TEST(two_kernels_are_refused)
{
	struct plan_request tasks = { TASKS_AUTO };
	struct imageset images = {};
	struct plan plan;

	add_firmware(&images, "freertos", 0);
	add_firmware(&images, "freertos", 0x1000000);
	CHECK_FAILS(plan_open(&plan, &images, &tasks), "only the one");
	plan_close(&plan);
	imageset_close(&images);
}

TEST(a_kept_plan_serves_only_the_build_that_it_was_made_for)
{
	__autofree char *path = NULL;
	struct imageset moved = {};
	struct scene scene = {};
	struct plan plan;
	__u32 tag;

	set_up(&scene, "threadx");
	CHECK(!plan_add_watch(&scene.plan, " blocks[ 1 ].tx_thread_id\n"));
	scene.plan.values[FIRST_WATCH].through[UNCACHED] = true;
	tag = plan_tag(&scene.plan);
	CHECK(!mkdir("extpmu-firmware", 0700) && !plan_save(&scene.plan, "."));

	CHECK(!plan_load(&plan, &scene.images, ".", tag) && plan.source == TASKS_MEMORY);
	CHECK(plan_observes(&plan, FIRST_WATCH, UNCACHED));
	CHECK(!plan_observes(&plan, FIRST_WATCH, CACHED));
	CHECK_HAS(plan.values[FIRST_WATCH].name, "blocks[1].tx_thread_id");
	plan_close(&plan);

	add_firmware(&moved, "threadx", 8);
	CHECK_FAILS(plan_load(&plan, &moved, ".", tag), "variables elsewhere");
	plan_close(&plan);
	path = text_of("extpmu-firmware/%08x.reads", tag);
	write_text(path, "tasks 2 0 1 0 0 0\n");
	CHECK_FAILS(plan_load(&plan, &scene.images, ".", tag), "is damaged");
	plan_close(&plan);
	imageset_close(&moved);
	tear_down(&scene);
}

TEST(a_name_stays_text)
{
	__autofree char *name = printable("\xc3\xa9 \xc2\x9b\x9b\x7f\xc0\xaf\xed\xa0\x80\xe2\x82");

	CHECK(!strcmp(name, "\xc3\xa9 \\xc2\\x9b\\x9b\\x7f\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82"));
}
