// SPDX-License-Identifier: GPL-2.0
/* extpmu status: whether each PMU can be used now and, if not, what to change. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "pmu/clock-status.h"
#include "extpmu.h"
#include "pmu/mvp.h"
#include "region/measure.h"

#define COMPATIBLE	"arm,cortex-a53-external-pmu"
#define DRIVER		"a53-external-pmu"

static const char usage[] =
	"usage: extpmu status\n\n"
	"Exits with 0 if there are PMUs and all can be used now, and otherwise with 1.\n";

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
	{ "pmu-closed", "only a53_pc is usable: external access to the PMU is disabled",
	  "Enable debug (DBGEN), and have EL3 clear MDCR_EL3.EPMAD." },
	{ "no-sampling", "no sampling: non-invasive debug is disabled",
	  "Enable it (NIDEN; on ZynqMP, bit 1 of CSU.JTAG_DAP_CFG)." },
	{ "secure", "unusable: the core is in Secure state, and Secure debug is disabled",
	  "Enable it (SPNIDEN; on ZynqMP, bit 3 of CSU.JTAG_DAP_CFG), or run the firmware\n"
	  "  Non-secure. With MDCR_EL3.SPME set, counting works but sampling does not." },
};

static bool explain_a53(const char *pmu)
{
	bool runs_linux = file_says(pmu, "runs", "linux");
	char *word = read_line(text_of("%s/status", pmu));
	int error = errno;

	printf("%s: ", basename(pmu));
	if (!word) {
		if (error == EACCES)
			puts("unusable by this user\n  Run as root.");
		else if (error == EPERM)
			puts("unusable: the kernel is locked down\n  Boot without lockdown.");
		else
			printf("cannot read its status: %s\n", strerror(error));
		return false;
	}

	for (size_t i = 0; i < ARRAY_SIZE(obstacles); i++) {
		if (!strcmp(word, obstacles[i].word)) {
			printf("%s\n  %s\n", obstacles[i].verdict, obstacles[i].remedy);
			return false;
		}
	}
	printf("%s (the core runs %s)\n", word, runs_linux ? "Linux" : "firmware");
	if (file_says(pmu, "caps/counting", "0"))
		puts("  For a53_pc only. To count, remove the core from the tree's /pmu node.");
	else if (file_says(pmu, "caps/overflow_interrupt", "0"))
		puts("  Only a53_pc can sample. For other events, give its node the interrupt.");
	if (runs_linux && file_says(pmu, "caps/task_ids", "0"))
		puts("  Samples name no task. For that, build with CONFIG_PID_IN_CONTEXTIDR.");
	return !strcmp(word, "ready");
}

struct nodes {
	size_t enabled, disabled;
};

static struct nodes count_nodes(void)
{
	struct nodes nodes = {};
	glob_t found;

	if (glob(DEVICE_TREE "/{,*/,*/*/}*@*", GLOB_BRACE, NULL, &found))
		return nodes;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (!file_says(found.gl_pathv[i], "compatible", COMPATIBLE))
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
	char *prefix = text_of(";" DRIVER " %s: ", basename(device)), *last = NULL, record[8192];
	int kernel_log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t size;

	while (kernel_log >= 0 && (size = read(kernel_log, record, sizeof(record) - 1)) > 0) {
		const char *message;

		record[size] = '\0';
		message = strstr(record, prefix);
		if (!message || atoi(record) > LOG_ERR)
			continue;
		message += strlen(prefix);
		/* Newer kernels follow the driver's reason with a bare number. */
		if (!strncmp(message, "probe with driver", strlen("probe with driver")))
			continue;
		/* As in "error -ENODEV: the reason". */
		if (!strncmp(message, "error ", strlen("error ")) && strstr(message, ": "))
			message = strstr(message, ": ") + strlen(": ");
		free(last);
		last = checked(strndup(message, strcspn(message, "\n")));
	}
	if (kernel_log >= 0)
		close(kernel_log);
	free(prefix);
	return last;
}

static bool has_driver(const char *device)
{
	return !access(text_of("%s/driver", device), F_OK);
}

static bool waits_for_a_supplier(const char *device)
{
	bool waits = file_says(device, "waiting_for_supplier", "1");
	glob_t suppliers;

	if (glob(text_of("%s/supplier:*/supplier", device), 0, NULL, &suppliers))
		return waits;
	for (size_t i = 0; i < suppliers.gl_pathc; i++)
		waits |= !has_driver(suppliers.gl_pathv[i]);
	globfree(&suppliers);
	return waits;
}

static void explain_unbound_device(const char *device)
{
	char *error;

	printf("%s has no PMU: ", basename(device));
	if (waits_for_a_supplier(device)) {
		puts("a reset, clock or power domain in its node has no driver yet\n"
		     "  Load that driver. A ZynqMP needs ZYNQMP_FIRMWARE and RESET_CONTROLLER.");
		return;
	}
	error = logged_error(device);
	printf("the driver rejected its device-tree node\n  %s\n",
	       error ?: "As root, 'dmesg | grep a53' says why.");
	free(error);
}

/* Linux makes a platform device of each enabled node, whether or not a driver takes it. */
static void explain_unbound_devices(void)
{
	size_t unbound = 0;
	glob_t devices;

	if (glob("/sys/bus/platform/devices/*", 0, NULL, &devices))
		devices = (glob_t) {};
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *device = devices.gl_pathv[i];

		if (file_says(device, "of_node/compatible", COMPATIBLE) && !has_driver(device)) {
			explain_unbound_device(device);
			unbound++;
		}
	}
	if (!unbound)
		puts("an A53 PMU is missing: Linux made no device of its device-tree node\n"
		     "  Put the node under the root or under a \"simple-bus\".");
	globfree(&devices);
}

static void explain_missing_pmus(struct nodes nodes)
{
	const char *arguments = read_line("/proc/cmdline");

	if (!nodes.enabled && nodes.disabled)
		puts("no A53 PMU: its device-tree nodes are all disabled\n"
		     "  Set status = \"okay\" in one.");
	else if (!nodes.enabled)
		puts("no A53 PMU: the device tree has no \"" COMPATIBLE "\" node\n"
		     "  Add one; for a ZynqMP, extpmu's dts folder has includes and overlays.");
	else if (!access("/sys/module/extpmu_a53", F_OK))
		explain_unbound_devices();
	else if (arguments && strstr(arguments, "extpmu_a53"))
		puts("no A53 PMU: the kernel's command line blocks the driver\n"
		     "  Boot without module_blacklist=extpmu_a53.");
	else
		puts("no A53 PMU: the driver is not loaded\n  Run 'modprobe extpmu_a53'.");
}

/* These have nothing that could stand in their way once they are loaded. */
static size_t list_cpu_pmus(void)
{
	static const char * const names[] = { "netburst", "sh4" };
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!access(text_of(PMU_FOLDER "/%s", names[i]), F_OK)) {
			printf("%s: ready\n", names[i]);
			count++;
		}
	}
	return count;
}

int status_main(int argc, char **argv)
{
	struct nodes nodes = count_nodes();
	bool usable = true, firmware = false;
	size_t mvps, regions, others;
	glob_t pmus;

	if (argc > 1) {
		bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");

		fputs(usage, help ? stdout : stderr);
		return help ? 0 : EXIT_USAGE;
	}

	find_a53_pmus(&pmus);
	for (size_t i = 0; i < pmus.gl_pathc; i++) {
		usable &= explain_a53(pmus.gl_pathv[i]);
		firmware |= file_says(pmus.gl_pathv[i], "runs", "firmware");
	}
	if (firmware)
		clock_status();
	usable &= mvp_status(&mvps);
	usable &= region_status(&regions);
	others = list_cpu_pmus();
	if (!(pmus.gl_pathc + mvps + regions + others) || pmus.gl_pathc < nodes.enabled) {
		explain_missing_pmus(nodes);
		usable = false;
	}
	globfree(&pmus);
	return !usable;
}
