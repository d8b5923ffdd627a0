// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "pmu/clock-status.h"
#include "pmu/cpu-status.h"
#include "pmu/cpu.h"
#include "util/alloc.h"
#include "util/files.h"

/* By the word in the PMU's status file. */
static const struct {
	const char *word, *verdict, *remedy;
} obstacles[] = {
	{ "off", "waiting: the core is powered off",
	  "Start it. perf can be started first, and counts from then on. On a ZynqMP,\n"
	  "  U-Boot's 'cpu N release' is not enough: also clear bit 10 + N of RST_FPD_APU." },
	{ "reset", "waiting: the core is held in reset",
	  "Release it. perf can be started first, and counts from then on." },
	{ "hotplug", "waiting: the core is going offline or coming online", "Try again." },
	{ "double-locked", "unusable: the core has set its double lock",
	  "Have it write 0 to OSDLR_EL1." },
	{ "os-locked", "unusable: the OS Lock is set, and external debug is disabled",
	  "Enable debug (DBGEN; on ZynqMP, bit 0 of CSU.JTAG_DAP_CFG)." },
	{ "pmu-closed", "only PC sampling is usable: external access to the PMU is disabled",
	  "Enable debug (DBGEN), and have EL3 clear MDCR_EL3.EPMAD." },
	{ "no-pc", "only counting is usable: the core has no PC sample register",
	  "Use extpmu stat or perf stat." },
	{ "no-sampling", "no sampling: non-invasive debug is disabled",
	  "Enable it (NIDEN; on ZynqMP, bit 1 of CSU.JTAG_DAP_CFG)." },
	{ "secure", "unusable: the core is in Secure state, and Secure debug is disabled",
	  "Enable it (SPNIDEN; on ZynqMP, bit 3 of CSU.JTAG_DAP_CFG), or run the firmware\n"
	  "  Non-secure. With MDCR_EL3.SPME set, counting works but sampling does not." },
};

struct cpu_obstacle cpu_find_obstacle(const struct cpu_pmu *pmu)
{
	__autofree char *word = read_line("%s/status", pmu->path);

	for (size_t i = 0; word && strcmp(word, "pmu-closed") && i < ARRAY_SIZE(obstacles); i++)
		if (!strcmp(word, obstacles[i].word))
			return (struct cpu_obstacle) {
				strchr(obstacles[i].verdict, ':') + strlen(": "),
				obstacles[i].remedy,
			};
	return (struct cpu_obstacle) {};
}

static void explain_unreadable(struct survey *survey, const char *name)
{
	if (errno == EACCES)
		survey_add(survey, false, "%s: unusable by this user\n  Run as root.", name);
	else if (errno == EPERM)
		survey_add(survey, false,
			   "%s: unusable: the kernel is locked down\n  Boot without lockdown.",
			   name);
	else
		survey_add(survey, false, "%s: cannot read its status: %m", name);
}

static void explain_limits(struct survey *survey, const struct cpu_pmu *pmu)
{
	if (file_says(pmu->path, "caps/counting", "0"))
		survey_remark(survey,
			      "  For %spc only. To count, remove the core from the tree's /pmu node.",
			      pmu->prefix);
	else if (file_says(pmu->path, "caps/overflow_interrupt", "0"))
		survey_remark(survey,
			      "  Only %spc can sample. For other events, give its node the interrupt.",
			      pmu->prefix);
	if (pmu->runs_linux && pmu->linux_cpu != pmu->core)
		survey_remark(survey, "  Linux knows this core as CPU %d.", pmu->linux_cpu);
	if (pmu->runs_linux && file_says(pmu->path, "caps/task_ids", "0"))
		survey_remark(survey,
			      "  Samples name no task. For that, build with CONFIG_PID_IN_CONTEXTIDR.");
}

static void explain(struct survey *survey, const struct cpu_pmu *pmu)
{
	__autofree char *word = read_line("%s/status", pmu->path);
	const char *name = basename(pmu->path);

	if (!word) {
		explain_unreadable(survey, name);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++) {
		if (!strcmp(word, obstacles[i].word)) {
			survey_add(survey, false, "%s: %s\n  %s", name, obstacles[i].verdict,
				   obstacles[i].remedy);
			return;
		}
	}
	survey_add(survey, !strcmp(word, "ready"), "%s: %s (the core runs %s)", name, word,
		   pmu->runs_linux ? "Linux" : "firmware");
	explain_limits(survey, pmu);
}

void survey_cpus(struct survey *survey)
{
	const struct cpu_pmu *pmus;
	size_t count = cpu_pmus_find(&pmus);
	bool firmware = false;

	for (size_t i = 0; i < count; i++) {
		explain(survey, &pmus[i]);
		firmware |= !pmus[i].runs_linux;
	}
	if (firmware)
		survey_clock(survey);
}
