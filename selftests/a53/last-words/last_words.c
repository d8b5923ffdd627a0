// SPDX-License-Identifier: GPL-2.0
/* After a panic, says whether checksum.elf still runs. With "direct", an oops panics at once. */

#include <linux/delay.h>
#include <linux/io.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/panic_notifier.h>
#include <linux/ptrace.h>

/* As in emulator/firmware/checksum.h. */
#define MAILBOX		0x70d00000
#define ROUNDS		0
#define WRONG		16

static bool direct;
module_param(direct, bool, 0444);

static void __iomem *mailbox;

static int say_last_words(struct notifier_block *block, unsigned long event, void *unused)
{
	u64 rounds = readq(mailbox + ROUNDS);

	mdelay(1);
	pr_emerg("the firmware %s, with %llu wrong checksums\n",
		 readq(mailbox + ROUNDS) > rounds + 1 ? "runs" : "stands", readq(mailbox + WRONG));
	return NOTIFY_DONE;
}

/* The driver's own notifier of an oops comes just before this one, unless it is direct. */
static int follow_oops(struct notifier_block *block, unsigned long event, void *args)
{
	const struct die_args *oops = args;

	pr_emerg("SErrors were %s\n", oops->regs->pstate & PSR_A_BIT ? "masked" : "let in");
	if (direct)
		panic("with no oops");
	return say_last_words(block, event, NULL);
}

static struct notifier_block on_oops = { .notifier_call = follow_oops };
static struct notifier_block on_panic = { .notifier_call = say_last_words };

static int __init last_words_init(void)
{
	mailbox = ioremap(MAILBOX, PAGE_SIZE);
	if (!mailbox)
		return -ENOMEM;
	on_oops.priority = direct ? INT_MAX : INT_MIN;
	return register_die_notifier(&on_oops) ?:
	       atomic_notifier_chain_register(&panic_notifier_list, &on_panic);
}
module_init(last_words_init);

MODULE_DESCRIPTION("Reports on the firmware when Linux dies");
MODULE_LICENSE("GPL");
