// SPDX-License-Identifier: GPL-2.0
/* U-Boot's smc command: write its four hexadecimal arguments to the "smc" parameter. */

#include <linux/arm-smccc.h>
#include <linux/module.h>

static int call_smc(const char *text, const struct kernel_param *param)
{
	struct arm_smccc_res result;
	unsigned long x[4];

	if (sscanf(text, "%lx %lx %lx %lx", &x[0], &x[1], &x[2], &x[3]) != 4)
		return -EINVAL;
	arm_smccc_smc(x[0], x[1], x[2], x[3], 0, 0, 0, 0, &result);
	return result.a0 ? -EIO : 0;
}

static const struct kernel_param_ops smc_ops = { .set = call_smc };
module_param_cb(smc, &smc_ops, NULL, 0200);
