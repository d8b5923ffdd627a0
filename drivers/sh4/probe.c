// SPDX-License-Identifier: GPL-2.0
/*
 * The sh4 PMU: the performance counters of the SH7750 and the Dreamcast's SH7091.
 *
 *	perf stat -e sh4/instruction_issued/,sh4/branch_taken/ ./app
 *
 * They have no ID register, and an access may fault on a part without them. So
 * the CPU's type, the device tree or the user has to vouch for them.
 */

#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/processor.h>

#include "sh4.h"

#define DRIVER_NAME "extpmu-sh4"

static bool force;
module_param(force, bool, 0444);
MODULE_PARM_DESC(force, "Use the counters on a CPU that is not known to have them");

static int sh4_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	void __iomem *pmcr, *pmctr;
	struct sh4_pmu *sh4;
	int err;

	sh4 = devm_kzalloc(dev, sizeof(*sh4), GFP_KERNEL);
	if (!sh4)
		return -ENOMEM;

	pmcr = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(pmcr))
		return PTR_ERR(pmcr);
	pmctr = devm_platform_ioremap_resource(pdev, 1);
	if (IS_ERR(pmctr))
		return PTR_ERR(pmctr);
	sh4_init_counters(sh4, pmcr, pmctr);

	err = sh4_find_mainline(sh4);
	if (err)
		return dev_err_probe(dev, err, "cannot look for the kernel's own driver\n");

	/* perf's default of a tick gives too few turns for a periodic load to average out. */
	sh4->ext.pmu.hrtimer_interval_ms = 1;
	return devm_extpmu_register_uniprocessor(dev, &sh4->ext, &sh4_driver, "sh4");
}

static const struct of_device_id sh4_of_match[] = {
	{ .compatible = "renesas,sh7750-pmu" },
	{ }
};
MODULE_DEVICE_TABLE(of, sh4_of_match);

static struct platform_driver sh4_platform_driver = {
	.probe = sh4_probe,
	.driver = {
		.name = DRIVER_NAME,
		.of_match_table = sh4_of_match,
		.suppress_bind_attrs = true,
	},
};

static struct resource sh4_resources[] = {
	DEFINE_RES_MEM_NAMED(0xff000084, 0x08, "pmcr"),
	DEFINE_RES_MEM_NAMED(0xff100004, 0x10, "pmctr"),
};

/* The device that this module creates if the device tree has none. */
static struct platform_device *sh4_own_device;

static bool __init device_tree_has_counters(void)
{
	struct device_node *node = of_find_matching_node(NULL, sh4_of_match);
	bool available = of_device_is_available(node);

	of_node_put(node);
	return available;
}

static int __init sh4_init(void)
{
	if (device_tree_has_counters())
		return platform_driver_register(&sh4_platform_driver);

	if (!force && !(boot_cpu_data.flags & CPU_HAS_PERF_COUNTER)) {
		pr_err("sh4: this CPU is not known to have the counters; if it does, load the module with force=1\n");
		return -ENODEV;
	}
	sh4_own_device = platform_create_bundle(&sh4_platform_driver, sh4_probe, sh4_resources,
						ARRAY_SIZE(sh4_resources), NULL, 0);
	return PTR_ERR_OR_ZERO(sh4_own_device);
}
module_init(sh4_init);

static void __exit sh4_exit(void)
{
	platform_device_unregister(sh4_own_device);
	platform_driver_unregister(&sh4_platform_driver);
}
module_exit(sh4_exit);

MODULE_DESCRIPTION("perf driver for the SH-4's performance counters");
MODULE_LICENSE("GPL");
