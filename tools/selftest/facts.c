// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "pmu/clock-status.h"
#include "pmu/cpu-missing.h"
#include "selftest/facts.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"
#include "util/version.h"

static void add_file(struct report *report, struct topic topic, const char *folder,
		     const char *name)
{
	__autofree char *text = read_line("%s/%s", folder, name);

	if (text)
		report_add(report, &topic, RESULT_FACT, "%s", text);
	else
		report_add(report, &topic, RESULT_SKIPPED, "cannot read %s/%s: %m", folder, name);
}

/* The root's compatible strings name the board first, and the chip last. */
static void add_chip(struct report *report)
{
	static const struct topic chip = { "chip", "chip" };
	FILE *file = fopen(DEVICE_TREE "/compatible", "re");
	char names[1024] = "";
	size_t size = file ? fread(names, 1, sizeof(names) - 1, file) : 0;

	for (size_t i = 0; i + 1 < size; i++)
		names[i] = names[i] ?: ' ';
	report_add(report, &chip, size ? RESULT_FACT : RESULT_SKIPPED, "%s",
		   size ? names : "there is no device tree");
	if (file)
		fclose(file);
}

static void check_nodes(struct report *report)
{
	static const struct topic nodes = { "nodes", "device-tree nodes" };
	const struct cpu_pmu *pmus;
	__autofree char *causes = NULL;
	size_t size, count = cpu_pmus_find(&pmus);
	struct survey survey = { checked(open_memstream(&causes, &size)), count, true };

	survey_missing_cpus(&survey);
	fclose(survey.to);
	if (survey.all_usable) {
		report_add(report, &nodes, RESULT_PASSED, "each has a PMU")->value = count;
		return;
	}
	/* Each cause has its remedy on an indented line. */
	for (char *end = causes; (end = strstr(end, "\n  "));) {
		*end = '.';
		memmove(end + 1, end + 2, strlen(end + 1));
	}
	for (char *cause = strtok(causes, "\n"); cause; cause = strtok(NULL, "\n"))
		report_add(report, &nodes, RESULT_FAILED, "%s", cause);
}

void describe_system(struct report *report)
{
	struct utsname system;

	uname(&system);
	report_add(report, &(struct topic) { "extpmu", "extpmu" }, RESULT_FACT, VERSION);
	add_file(report, (struct topic) { "board", "board" }, DEVICE_TREE, "model");
	add_chip(report);
	report_add(report, &(struct topic) { "kernel", "kernel" }, RESULT_FACT, "%s %s",
		   system.release, system.version);
	check_nodes(report);
}

static void add_authentication(struct report *report, const struct cpu_pmu *pmu)
{
	static const struct topic authentication = { "authentication", "debug authentication" };
	__autofree char *text = read_line("%s/authentication", pmu->path);
	unsigned long status;

	if (!text) {
		report_add(report, &authentication, RESULT_FAILED, "cannot read it: %m");
		return;
	}
	/* The low bit of each pair says whether that kind of debug is enabled. */
	status = strtoul(text, NULL, 0);
	report_add(report, &authentication, RESULT_FACT,
		   "DBGEN %s, NIDEN %s, SPIDEN %s, SPNIDEN %s",
		   status & 0x01 ? "on" : "off", status & 0x04 ? "on" : "off",
		   status & 0x10 ? "on" : "off", status & 0x40 ? "on" : "off")->value = status;
}

static void check_status(struct report *report, const struct cpu_pmu *pmu)
{
	static const struct topic status = { "status", "status" };
	__autofree char *word = read_line("%s/status", pmu->path);

	if (!word)
		report_add(report, &status, RESULT_FAILED, "cannot read it: %m");
	else if (!strcmp(word, "ready"))
		report_add(report, &status, RESULT_PASSED, "%s", word);
	else if (!strcmp(word, "off") || !strcmp(word, "reset") || !strcmp(word, "no-pc"))
		report_add(report, &status, RESULT_FACT, "%s", word);
	else
		report_add(report, &status, RESULT_FAILED, "%s; 'extpmu status' has the remedy",
			   word);
}

static void add_access_time(struct report *report, const struct cpu_pmu *pmu)
{
	static const struct topic access = { "access_ns", "bus access" };
	__autofree char *ns = read_line("%s/access_ns", pmu->path);

	if (ns)
		report_add(report, &access, RESULT_FACT, "%s ns", ns)->value = atoi(ns);
	else
		report_add(report, &access, RESULT_SKIPPED, "the core is out of reach");
}

void describe_core(struct report *report, const struct cpu_pmu *pmu)
{
	static const struct {
		struct topic topic;
		const char *file;
	} files[] = {
		{ { "kind", "kind" }, "id_name" },
		{ { "affinity", "affinity" }, "id_affinity" },
		{ { "debug_id", "debug frame's ID" }, "id_debug" },
		{ { "pmu_id", "PMU frame's ID" }, "id_pmu" },
		{ { "pc_register", "PC register" }, "caps/pc_sample" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		add_file(report, files[i].topic, pmu->path, files[i].file);
	add_authentication(report, pmu);
	check_status(report, pmu);
	add_access_time(report, pmu);
}
