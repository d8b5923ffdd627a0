// SPDX-License-Identifier: GPL-2.0
/*
 * The Silicon Labs Matrix Vector Processor: /dev/mvpN runs programs on it, and
 * the PMU mvp_N counts them.
 *
 *   perf stat -e mvp_run,mvp_stall ./app
 *   perf record -a -e mvp_stall ./app
 *
 * Documentation/mvp.rst has the events, the interface and the limits.
 */

#include <linux/dma-mapping.h>
#include <linux/idr.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pm.h>

#include "mvp.h"

#define NEWEST_VERSION		2
#define DISABLE_TIMEOUT_US	1000

static DEFINE_IDA(mvp_ids);

static const struct regmap_config mvp_regmap_config = {
	.reg_bits = 32,
	.val_bits = 32,
	.reg_stride = 4,
	.max_register = MVP_REGS_SIZE - 4,
	/* Only the holder of mvp->turn does a read-modify-write, so no lock is needed. */
	.disable_locking = true,
};

static int map_registers(struct platform_device *pdev, struct mvp *mvp)
{
	struct resource *resource;
	void __iomem *base = devm_platform_get_and_ioremap_resource(pdev, 0, &resource);

	if (IS_ERR(base))
		return PTR_ERR(base);
	if (resource_size(resource) < MVP_REGS_SIZE)
		return dev_err_probe(mvp->dev, -EINVAL,
				     "reg must cover 16 KiB: the registers and their aliases\n");

	mvp->regmap = devm_regmap_init_mmio(mvp->dev, base, &mvp_regmap_config);
	return PTR_ERR_OR_ZERO(mvp->regmap);
}

/* CFG is lost in deep sleep, so this saves it. */
static int mvp_suspend(struct device *dev)
{
	struct mvp *mvp = dev_get_drvdata(dev);
	unsigned int en;

	return regmap_read(mvp->regmap, MVP_CFG, &mvp->cfg) ?:
	       regmap_write(mvp->regmap, MVP_IEN, 0) ?:
	       regmap_write(mvp->regmap, MVP_EN, 0) ?:
	       regmap_read_poll_timeout(mvp->regmap, MVP_EN, en, !(en & MVP_EN_DISABLING), 0,
					DISABLE_TIMEOUT_US);
}

static int mvp_resume(struct device *dev)
{
	return mvp_reset(dev_get_drvdata(dev));
}

static DEFINE_SIMPLE_DEV_PM_OPS(mvp_pm_ops, mvp_suspend, mvp_resume);

static void disable_block(void *dev)
{
	mvp_suspend(dev);
}

static int enable_block(struct mvp *mvp, unsigned int *version)
{
	int err = regmap_read(mvp->regmap, MVP_IPVERSION, version);

	if (err)
		return err;
	if (!*version || *version > NEWEST_VERSION)
		return dev_err_probe(mvp->dev, -ENODEV,
				     "no known MVP at that address (IPVERSION %#x); check the node's reg\n",
				     *version);

	return regmap_write(mvp->regmap, MVP_EN, MVP_EN_EN) ?:
	       devm_add_action_or_reset(mvp->dev, disable_block, mvp->dev) ?:
	       regmap_read(mvp->regmap, MVP_CFG, &mvp->cfg) ?:
	       mvp_reset(mvp);
}

static void free_id(void *data)
{
	struct mvp *mvp = data;

	ida_free(&mvp_ids, mvp->id);
}

static int take_id(struct mvp *mvp)
{
	mvp->id = ida_alloc(&mvp_ids, GFP_KERNEL);
	return mvp->id < 0 ? mvp->id : devm_add_action_or_reset(mvp->dev, free_id, mvp);
}

static void remove_node(void *misc)
{
	misc_deregister(misc);
}

static int add_node(struct mvp *mvp)
{
	mvp->misc = (struct miscdevice) {
		.minor = MISC_DYNAMIC_MINOR,
		.name = devm_kasprintf(mvp->dev, GFP_KERNEL, "mvp%d", mvp->id),
		.fops = &mvp_fops,
		.parent = mvp->dev,
		.mode = 0600,
	};
	if (!mvp->misc.name)
		return -ENOMEM;
	return misc_register(&mvp->misc) ?:
	       devm_add_action_or_reset(mvp->dev, remove_node, &mvp->misc);
}

static int mvp_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	unsigned int version;
	struct mvp *mvp;
	struct clk *clk;
	int irq, err;

	mvp = devm_kzalloc(dev, sizeof(*mvp), GFP_KERNEL);
	if (!mvp)
		return -ENOMEM;
	mvp->dev = dev;
	mutex_init(&mvp->turn);
	raw_spin_lock_init(&mvp->flags_lock);
	init_completion(&mvp->flags_changed);
	hrtimer_setup(&mvp->poll, mvp_poll, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	platform_set_drvdata(pdev, mvp);

	irq = platform_get_irq(pdev, 0);
	if (irq < 0)
		return irq;
	/* Without its clock, the block answers with bus faults. */
	clk = devm_clk_get_enabled(dev, NULL);
	if (IS_ERR(clk))
		return dev_err_probe(dev, PTR_ERR(clk), "cannot enable the node's clock\n");
	if (!clk_get_rate(clk))
		return dev_err_probe(dev, -EINVAL, "the node's clock has no rate\n");
	err = dma_set_mask_and_coherent(dev, DMA_BIT_MASK(32));
	if (err)
		return dev_err_probe(dev, err, "no memory is within the block's 32-bit reach\n");

	err = map_registers(pdev, mvp) ?: enable_block(mvp, &version) ?: take_id(mvp);
	if (err)
		return err;
	mvp_counters_init(&mvp->counters, mvp->regmap, clk);
	/* A real-time task could keep a thread waiting while a counter wraps again. */
	err = devm_request_irq(dev, irq, mvp_interrupt, IRQF_NO_THREAD, dev_name(dev), mvp);
	if (err)
		return dev_err_probe(dev, err, "cannot get the node's interrupt\n");

	mvp->pmu = devm_mvp_pmu_register(dev, &mvp->counters, mvp->id, version);
	if (IS_ERR(mvp->pmu))
		return dev_err_probe(dev, PTR_ERR(mvp->pmu), "cannot register the PMU\n");
	err = add_node(mvp);
	if (err)
		return dev_err_probe(dev, err, "cannot add /dev/mvp%d\n", mvp->id);

	dev_info(dev, "registered mvp_%d, IP version %u\n", mvp->id, version);
	return 0;
}

static const struct of_device_id mvp_of_match[] = {
	{ .compatible = "silabs,mvp" },
	{}
};
MODULE_DEVICE_TABLE(of, mvp_of_match);

static struct platform_driver mvp_driver = {
	.probe = mvp_probe,
	.driver = {
		.name = "silabs-mvp",
		.of_match_table = mvp_of_match,
		.pm = pm_sleep_ptr(&mvp_pm_ops),
		.suppress_bind_attrs = true,
	},
};
module_platform_driver(mvp_driver);

MODULE_DESCRIPTION("Silicon Labs Matrix Vector Processor and its counters");
MODULE_LICENSE("GPL");
