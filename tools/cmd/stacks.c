// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <libgen.h>
#include <signal.h>

#include "cmd/names.h"
#include "cmd/options.h"
#include "cmd/stacks.h"
#include "firmware/keep.h"
#include "firmware/mark.h"
#include "util/duration.h"
#include "util/text.h"

struct stack_limits stacks_option(const char *text)
{
	unsigned int size;

	if (!text)
		return (struct stack_limits) { DEFAULT_STACK_SIZE, EXTPMU_A53_DEFAULT_STACK_LOAD };
	size = positive_option("--stacks", text);
	if (size > EXTPMU_A53_MAX_STACK)
		errx(EXIT_USAGE, "--stacks can copy at most %d bytes", EXTPMU_A53_MAX_STACK);
	size = (size + 7) & ~7;
	return (struct stack_limits) { size, size };
}

void check_stack_images(const struct imageset *images)
{
	for (size_t i = 0; i < images->count; i++)
		if (!images->images[i].is_32_bit)
			return;
	if (images->count)
		errx(EXIT_USAGE, "%s is 32-bit code, and --stacks works only on AArch64",
		     images->images->path);
}

void announce_halts(const struct cpu_pmu *pmu)
{
	warnx("--stacks halts core %d for each sample, and its interrupts wait meanwhile",
	      pmu->core);
}

void report_halts(const struct cpu_pmu *pmu)
{
	struct halts halts;

	if (halts_read(&halts, pmu))
		warnx("%s", error_message());
	else if (!halts.count)
		warnx("core %d was never halted", pmu->core);
	else
		warnx("halted core %d %llu time%s, for %.2g%% of the time; the longest took %s",
		      pmu->core, halts.count, halts.count == 1 ? "" : "s",
		      100.0 * halts.total_ns / halts.running_ns, duration_text(halts.longest_ns));
}

static void explain(size_t count, size_t total, const char *reason)
{
	if (count && total == 1)
		warnx("the chain ends in " CUT_NAME ": %s", reason);
	else if (count)
		warnx("%zu of %zu chains end in " CUT_NAME ": %s", count, total, reason);
}

static const char *too_short(const char *whose, unsigned int limit)
{
	return text_of("the stack goes on beyond the %u bytes that %s; raise that with %s", limit,
		       whose, "--stacks=BYTES");
}

void explain_cuts(const struct chain_tally *tally, const struct imageset *images)
{
	const struct function *undescribed = imageset_at(images, tally->undescribed).function;
	size_t beyond_copy = tally->ends[CHAIN_BEYOND_COPY] - tally->beyond_load - tally->uncopied;
	size_t total = tally->halted;

	explain(beyond_copy, total, too_short("were copied", tally->limits.size));
	explain(tally->beyond_load, total,
		too_short("the core loaded", tally->limits.load_size));
	explain(tally->uncopied, total,
		"the core was at EL0, or its stack is outside the node's memory-region");
	explain(tally->ends[CHAIN_UNDESCRIBED], total,
		text_of("nothing tells where a function keeps its return address, as in %s",
			undescribed ? undescribed->name : text_of("%#llx", tally->undescribed)));
	explain(tally->ends[CHAIN_STRAY], total, "a return address follows no call in the ELF");
	explain(tally->ends[CHAIN_TOO_DEEP], total,
		text_of("there are over %d frames", MAX_CHAIN_DEPTH - 1));
}

bool finish_stacks(const struct data_file *file, const struct imageset *images, __u32 pid)
{
	const char *folder = dirname(text_of("%s", file->path));
	struct imageset marks = {};
	struct chain_tally tally;

	if (!file_has_stacks(file))
		return true;
	/* A limit on the size of files then gives an error, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	if (imageset_add_cut_mark(&marks, CHAIN_CUT_IP) || imageset_keep(&marks, folder) ||
	    chains_add(file, images, &marks, pid, &tally)) {
		warnx("%s", error_message());
		warnx("%s has every stack, but no call chain; 'extpmu symbolize' can add them",
		      file->path);
		return false;
	}
	if (tally.ends[CHAIN_WHOLE] < tally.halted)
		cache_images(folder, &marks, 0);
	if (tally.loaded > tally.halted / 2)
		warnx("the core loaded its stack itself, which takes longer, %s",
		      "because Linux's view of that memory was not proved current");
	explain_cuts(&tally, images);
	return true;
}
