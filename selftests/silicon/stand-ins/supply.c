// SPDX-License-Identifier: GPL-2.0
/* A clock and a power domain for one core's debug logic, as a Juno has. Both start off. */

#include <linux/clk-provider.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_domain.h>

/* As in qemu/models/a53/a53-control.h, which a test's module is built without. */
#define DEBUG_CLOCK_OFF	0x20000
#define DEBUG_POWER_OFF	0x40000

static void __iomem *switches;

static int set_switch(u64 mask, bool on)
{
	writeq((readq(switches) & ~mask) | (on ? mask : 0), switches);
	return 0;
}

static int clock_enable(struct clk_hw *clock)
{
	return set_switch(DEBUG_CLOCK_OFF, false);
}

static void clock_disable(struct clk_hw *clock)
{
	set_switch(DEBUG_CLOCK_OFF, true);
}

static int domain_power_on(struct generic_pm_domain *domain)
{
	return set_switch(DEBUG_POWER_OFF, false);
}

static int domain_power_off(struct generic_pm_domain *domain)
{
	return set_switch(DEBUG_POWER_OFF, true);
}

static const struct clk_ops clock_ops = { .enable = clock_enable, .disable = clock_disable };
static struct clk_hw clock = { .init = CLK_HW_INIT_NO_PARENT("debug", &clock_ops, 0) };

static struct generic_pm_domain domain = {
	.name = "debug",
	.power_on = domain_power_on,
	.power_off = domain_power_off,
};

static int supply_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;

	switches = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(switches))
		return PTR_ERR(switches);
	set_switch(DEBUG_CLOCK_OFF | DEBUG_POWER_OFF, true);

	return devm_clk_hw_register(dev, &clock) ?:
	       devm_of_clk_add_hw_provider(dev, of_clk_hw_simple_get, &clock) ?:
	       pm_genpd_init(&domain, NULL, true) ?:
	       of_genpd_add_provider_simple(dev->of_node, &domain);
}

static const struct of_device_id supply_of_match[] = {
	{ .compatible = "extpmu,test-debug-supply" },
	{}
};

static struct platform_driver supply_driver = {
	.probe = supply_probe,
	.driver = {
		.name = "test-debug-supply",
		.of_match_table = supply_of_match,
		.suppress_bind_attrs = true,
	},
};

/* It stays until the guest ends. */
static int __init supply_init(void)
{
	return platform_driver_register(&supply_driver);
}
module_init(supply_init);

MODULE_DESCRIPTION("Stand-ins for a boot loader and for a debug clock, for extpmu's tests");
MODULE_LICENSE("GPL");
