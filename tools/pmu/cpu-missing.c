// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

#include "pmu/clock-status.h"
#include "pmu/cpu-missing.h"
#include "pmu/cpu.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/kmsg.h"
#include "util/text.h"

#define COMPATIBLE	"arm,*-external-pmu"
#define DRIVER		"a53-external-pmu"

struct nodes {
	size_t enabled, disabled;
};

static bool is_our_node(const char *node)
{
	__autofree char *compatible = read_line("%s/compatible", node);

	return compatible && !fnmatch(COMPATIBLE, compatible, 0);
}

static struct nodes count_nodes(void)
{
	struct nodes nodes = {};
	glob_t found = find_paths(DEVICE_TREE "/{,*/,*/*/}*@*");

	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (!is_our_node(found.gl_pathv[i]))
			continue;
		if (file_says(found.gl_pathv[i], "status", "disabled"))
			nodes.disabled++;
		else
			nodes.enabled++;
	}
	globfree(&found);
	return nodes;
}

/* Return: the last error that the driver logged for that device, or NULL. */
static char *logged_error(const char *device)
{
	__autofree char *prefix = text_of(DRIVER " %s: ", basename(device));
	char *last = NULL;
	struct kmsg log;

	kmsg_open(&log, false);
	while (kmsg_next(&log)) {
		const char *message;

		if (log.level > LOG_ERR || strncmp(log.text, prefix, strlen(prefix)))
			continue;
		message = log.text + strlen(prefix);
		/* Newer kernels follow the driver's reason with a bare number. */
		if (!strncmp(message, "probe with driver", strlen("probe with driver")))
			continue;
		/* As in "error -ENODEV: the reason". */
		if (!strncmp(message, "error ", strlen("error ")) && strstr(message, ": "))
			message = strstr(message, ": ") + strlen(": ");
		free(last);
		last = text_of("%s", message);
	}
	kmsg_close(&log);
	return last;
}

static bool waits_for_a_supplier(const char *device)
{
	glob_t suppliers = find_paths("%s/supplier:*/supplier", device);
	bool waits = file_says(device, "waiting_for_supplier", "1");

	for (size_t i = 0; i < suppliers.gl_pathc; i++)
		waits |= !path_exists("%s/driver", suppliers.gl_pathv[i]);
	globfree(&suppliers);
	return waits;
}

static void explain_unbound_device(struct survey *survey, const char *device)
{
	__autofree char *error = logged_error(device);

	if (waits_for_a_supplier(device))
		survey_add(survey, false,
			   "%s has no PMU: a reset, clock or power domain in its node has no driver yet\n"
			   "  Load that driver. A ZynqMP needs ZYNQMP_FIRMWARE and RESET_CONTROLLER.",
			   basename(device));
	else
		survey_add(survey, false,
			   "%s has no PMU: the driver rejected its device-tree node\n  %s",
			   basename(device), error ?: "As root, 'dmesg | grep a53' says why.");
}

/*
 * Linux makes a platform device of each enabled node, whether or not a driver takes it.
 * Return: whether there is such a device without a driver.
 */
static bool explain_unbound_devices(struct survey *survey)
{
	glob_t devices = find_paths("/sys/bus/platform/devices/*");
	bool found = false;

	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];
		__autofree char *node = text_of("%s/of_node", device);

		if (is_our_node(node) && !path_exists("%s/driver", device)) {
			explain_unbound_device(survey, device);
			found = true;
		}
	}
	globfree(&devices);
	return found;
}

static const char *general_cause(struct nodes nodes, bool loaded)
{
	__autofree char *arguments = read_line("/proc/cmdline");

	if (!nodes.enabled && nodes.disabled)
		return "no Cortex-A PMU: its device-tree nodes are all disabled\n"
		       "  Set status = \"okay\" in one.";
	if (!nodes.enabled)
		return "no Cortex-A PMU: the device tree has no \"" COMPATIBLE "\" node\n"
		       "  Add one; extpmu's dts folder has includes and overlays for many chips.";
	if (loaded)
		return "a Cortex-A PMU is missing: Linux made no device of its device-tree node\n"
		       "  Put the node under the root or under a \"simple-bus\".";
	if (arguments && strstr(arguments, "extpmu_a53"))
		return "no Cortex-A PMU: the kernel's command line blocks the driver\n"
		       "  Boot without module_blacklist=extpmu_a53.";
	return "no Cortex-A PMU: the driver is not loaded\n  Run 'modprobe extpmu_a53'.";
}

void survey_missing_cpus(struct survey *survey)
{
	bool loaded = path_exists("/sys/module/extpmu_a53");
	struct nodes nodes = count_nodes();
	const struct cpu_pmu *pmus;

	if (survey->pmus && cpu_pmus_find(&pmus) >= nodes.enabled)
		return;
	if (!nodes.enabled || !loaded || !explain_unbound_devices(survey))
		survey_add(survey, false, "%s", general_cause(nodes, loaded));
}
