// SPDX-License-Identifier: GPL-2.0
/* Linux's names, live and from a file. The samples are made up, of this very program. */

#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "data/writer.h"
#include "system/narrator.h"
#include "system/resolver.h"
#include "util/clock.h"

#define KERNEL_TEXT 0xffff800008010000

static const struct written_event event = {
	.event.name = "pc", .id = 1, .pmu = "core",
	.event.attr = {
		.type = PERF_TYPE_MAX, .sample_id_all = true,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	},
};

static struct sample sample_now(pid_t pid)
{
	return (struct sample) {
		.event = &event.event, .pid = pid, .tid = pid, .ip = (uintptr_t)sample_now + 1,
		.time = monotonic_ns(),
	};
}

static void check_named(struct linux_place place, const char *thread)
{
	CHECK(place.function && place.thread);
	CHECK(!strcmp(place.function->name, "sample_now"));
	CHECK_EQ(place.linked_at, place.function->start + 1);
	CHECK(!strcmp(place.thread, thread));
}

static struct resolver *finish_and_resolve(struct writer *writer, struct data_file *file)
{
	struct resolver *resolver;

	CHECK(!writer_finish(writer, (char *[]) { NULL }));
	writer_close(writer);
	CHECK(!file_open(file, "perf.data") && !resolver_open_file(&resolver, file));
	return resolver;
}

/* The child stops once as a copy of us, and once more as a shell. */
static pid_t start_child(void)
{
	pid_t child = fork();

	if (!child) {
		/* Otherwise a failed check would leave it stopped, with our output open. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, "a) \033[b");
		raise(SIGSTOP);
		execl("/bin/sh", "sh", "-c", "kill -STOP $$", NULL);
		_exit(1);
	}
	CHECK_EQ(waitpid(child, NULL, WUNTRACED), child);
	return child;
}

static void resume(pid_t child)
{
	kill(child, SIGCONT);
	CHECK_EQ(waitpid(child, NULL, WUNTRACED), child);
}

TEST(a_sample_is_named_only_between_two_looks_that_agree)
{
	pid_t child = start_child();
	struct sample too_early = sample_now(child), named, before_exec, after_exec;
	struct resolver *live = resolver_open_live(CLOCK_MONOTONIC), *recorded;
	struct writer writer;
	struct data_file file;
	struct narrator narrator = { .maker = { &event.event.attr, 0, writer_add, &writer } };

	CHECK(!writer_open(&writer, "perf.data", &event, 1, 0));
	CHECK(!narrator_follow(&narrator, resolver_processes(live)));
	named = sample_now(child);
	CHECK(!narrator_add(&too_early, &narrator) && !narrator_add(&named, &narrator));
	CHECK(!resolver_find(live, &too_early).program);
	check_named(resolver_find(live, &named), "a) \\x1b[b");

	before_exec = sample_now(child);
	resume(child);
	CHECK(!narrator_add(&before_exec, &narrator));
	CHECK(!resolver_find(live, &before_exec).program);
	CHECK(!resolver_find(live, &before_exec).thread);
	after_exec = sample_now(child);
	CHECK(!narrator_add(&after_exec, &narrator));
	CHECK(!strcmp(resolver_find(live, &after_exec).thread, "sh"));
	resume(child);

	recorded = finish_and_resolve(&writer, &file);
	CHECK(!strcmp(resolver_find(recorded, &after_exec).thread, "sh"));
	CHECK(!resolver_find(recorded, &before_exec).program);
	CHECK(!resolver_find(recorded, &before_exec).thread);
	check_named(resolver_find(recorded, &named), "a) \\x1b[b");
	CHECK(!resolver_find(recorded, &too_early).program);

	narrator_free(&narrator);
	resolver_close(live);
	resolver_close(recorded);
	file_close(&file);
}

TEST(another_build_at_a_programs_path_gives_no_names)
{
	struct resolver *live = resolver_open_live(CLOCK_MONOTONIC), *recorded;
	struct sample sample = sample_now(getpid());
	struct mapping mapping = *processes_find(resolver_processes(live), &sample).mapping;
	struct writer writer;
	struct data_file file;

	CHECK(mapping.build_id.size);
	mapping.build_id.bytes[0] ^= 1;
	CHECK(!writer_open(&writer, "perf.data", &event, 1, 0));
	CHECK(!make_mapping(&(struct maker) { &event.event.attr, 0, writer_add, &writer },
			    &mapping));
	recorded = finish_and_resolve(&writer, &file);
	CHECK(resolver_find(recorded, &sample).program);
	CHECK(!resolver_find(recorded, &sample).function);
	resolver_close(live);
	resolver_close(recorded);
	file_close(&file);
}

static const char *kernel_function(struct resolver *resolver, __u64 address)
{
	struct linux_place place = resolver_find(resolver, &(struct sample) { .ip = address });

	CHECK(place.is_idle);
	return place.function ? place.function->name : "none";
}

/* The cache is from a boot that had the kernel, and one of the modules, somewhere else. */
TEST(a_kernel_from_elsewhere_gets_its_names_from_perfs_cache)
{
	const struct mapping mappings[] = {
		{ KERNEL_PID, KERNEL_TEXT, 0x1000, KERNEL_TEXT, "[kernel.kallsyms]_stext",
		  { 2, { 0xab, 0xcd } } },
		{ KERNEL_PID, 0xffff800001000000, 0x8000, 0, "/lib/modules/stayed-put.ko" },
		{ KERNEL_PID, 0xffff800002000000, 0x8000, 0, "[moved]" },
	};
	struct resolver *resolver;
	struct writer writer;
	struct data_file file;

	setenv("PERF_BUILDID_DIR", "cache", true);
	write_text("cache/.build-id/ab/cd/kallsyms",
		   "ffff800009010000 T _stext\nffff800009010100 t schedule\n"
		   "ffff800009010200 T cpu_do_idle\nffff800009020000 D jiffies\n"
		   "ffff800001000010 t poll\t[stayed_put]\nffff800002004000 t probe\t[moved]\n");
	CHECK(!writer_open(&writer, "perf.data", &event, 1, 0));
	for (size_t i = 0; i < ARRAY_SIZE(mappings); i++)
		CHECK(!make_mapping(&(struct maker) { &event.event.attr, 0, writer_add, &writer },
				    &mappings[i]));
	resolver = finish_and_resolve(&writer, &file);
	CHECK_HAS(kernel_function(resolver, KERNEL_TEXT + 0x1fc), "schedule");
	CHECK_HAS(kernel_function(resolver, KERNEL_TEXT + 0x200), "cpu_do_idle");
	CHECK_HAS(kernel_function(resolver, KERNEL_TEXT + 0x1000), "none");
	CHECK_HAS(kernel_function(resolver, 0xffff800001000020), "poll");
	CHECK_HAS(kernel_function(resolver, 0xffff800002004004), "none");
	resolver_close(resolver);
	file_close(&file);
}
