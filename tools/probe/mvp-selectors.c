// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "probe/mvp-selectors.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/error.h"

#define DEVINFO_PART		0x0fe08004
#define PART_FAMILY(part)	((part) >> 16 & 0xff)

/* A peripheral answers at its Secure address or this far above, as a bit in the SMU says. */
#define NON_SECURE_ALIAS	0x10000000
#define SMU_PPUSATD		0x44008060
#define CMU_SECURE_BIT		2

#define CMU_CLKEN1		0x40008068

#define MVP_BASE		0x4d000000
#define MVP_EN			0x004
#define MVP_CFG			0x00c
#define EN_ENABLED		0x1
#define CFG_COUNTING		0x1
#define SELECTOR_SHIFT(counter)	(16 + 4 * (counter))
#define SELECTOR_MASK		0xfU
/* In STATUS, which follows CFG. */
#define STATUS_IDLE		0x4

#define MAX_WRITES_IN_VAIN	100

static const struct mvp_chip {
	unsigned int family;
	/* The MVP's bit in CLKEN1, and its bit in the SMU's array. */
	unsigned int clock_bit, secure_bit;
} chips[] = {
	{ 24, 30, 32 + 20 },
	{ 26, 30, 64 + 2 },
	{ 28, 29, 32 + 24 },
};

static unsigned int selector_of(__u32 cfg, size_t counter)
{
	return cfg >> SELECTOR_SHIFT(counter) & SELECTOR_MASK;
}

static __u32 with_selectors(__u32 cfg, const unsigned int *events)
{
	for (size_t i = 0; i < MVP_COUNTERS; i++)
		cfg = (cfg & ~(SELECTOR_MASK << SELECTOR_SHIFT(i))) |
		      events[i] << SELECTOR_SHIFT(i);
	return cfg;
}

/* A chip that does not say is taken for the commonest. */
static int identify_chip(struct mvp_selectors *selectors)
{
	__u32 part = 0;

	if (openocd_read_if_there(selectors->openocd, DEVINFO_PART, &part,
				  selectors->symbols->totals) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		selectors->chip = &chips[i];
		if (!PART_FAMILY(part) || PART_FAMILY(part) == chips[i].family)
			return 0;
	}
	return fail("the chip is an xG%u, and only the MVPs of the xG24, xG26 and xG28 are known",
		    PART_FAMILY(part));
}

static __u32 live_address(__u32 secure_address, const __u32 *secure_bits, unsigned int bit)
{
	return secure_address + (secure_bits[bit / 32] >> bit % 32 & 1 ? 0 : NON_SECURE_ALIAS);
}

static int find_registers(struct mvp_selectors *selectors)
{
	unsigned int bit = selectors->chip->secure_bit;
	__u32 secure_bits[3];

	if (openocd_read(selectors->openocd, SMU_PPUSATD, secure_bits, bit / 32 + 1))
		return -1;
	selectors->clocks = live_address(CMU_CLKEN1, secure_bits, CMU_SECURE_BIT);
	selectors->registers = live_address(MVP_BASE, secure_bits, bit);
	return 0;
}

/* An MVP without a clock answers with a bus fault. Return: as openocd_try_read(). */
static int ask_if_enabled(struct mvp_selectors *selectors, bool *enabled)
{
	struct openocd *openocd = selectors->openocd;
	__u32 flag = selectors->symbols->is_enabled, word = 0;
	int ret;

	*enabled = false;
	if (flag && openocd_read(openocd, flag & ~3U, &word, 1))
		return -1;
	if (flag && !(word >> flag % 4 * 8 & 0xff))
		return 1;

	ret = openocd_try_read(openocd, selectors->clocks, &word, 1);
	if (ret <= 0 || !(word >> selectors->chip->clock_bit & 1))
		return ret;
	ret = openocd_try_read(openocd, selectors->registers + MVP_EN, &word, 1);
	*enabled = word & EN_ENABLED;
	return ret;
}

int mvp_selectors_read(struct mvp_selectors *selectors)
{
	__u32 words[2] = { 0, STATUS_IDLE }, address;
	bool enabled;
	int ret = ask_if_enabled(selectors, &enabled);

	address = enabled ? selectors->registers + MVP_CFG : selectors->symbols->saved_cfg;
	if (ret > 0 && address)
		ret = openocd_try_read(selectors->openocd, address, words, enabled ? 2 : 1);

	selectors->address = ret > 0 ? address : 0;
	selectors->cfg = words[0];
	selectors->idle = ret > 0 && (words[1] & STATUS_IDLE);
	selectors->in_place = selectors->address &&
			      selectors->cfg == with_selectors(selectors->cfg, selectors->wanted);
	return MIN(ret, 0);
}

static int read_until_known(struct mvp_selectors *selectors)
{
	__s64 since = monotonic_ns();

	do {
		if (mvp_selectors_read(selectors))
			return -1;
	} while (!selectors->address && openocd_may_retry(since));
	if (!selectors->address)
		return fail("cannot tell which events the MVP counts: %s",
			    "it is off, or its registers cannot be read");
	return 0;
}

int mvp_selectors_open(struct mvp_selectors *selectors, struct openocd *openocd,
		       const struct mvp_symbols *symbols)
{
	*selectors = (struct mvp_selectors) { .openocd = openocd, .symbols = symbols };
	if (identify_chip(selectors) || find_registers(selectors) || read_until_known(selectors))
		return -1;
	for (size_t i = 0; i < MVP_COUNTERS; i++) {
		selectors->original[i] = selector_of(selectors->cfg, i);
		selectors->wanted[i] = selectors->original[i];
		selectors->confirmed[i] = selectors->original[i];
	}
	if (symbols->saved_cfg &&
	    openocd_read(openocd, symbols->saved_cfg, &selectors->first_saved_cfg, 1))
		return -1;
	return mvp_selectors_check(selectors);
}

static bool is_expected(const struct mvp_selectors *selectors, size_t counter)
{
	unsigned int event = selector_of(selectors->cfg, counter);

	return event == selectors->wanted[counter] || event == selectors->confirmed[counter];
}

int mvp_selectors_check(struct mvp_selectors *selectors)
{
	if (!selectors->address)
		return 0;
	if (!(selectors->cfg & CFG_COUNTING))
		return fail("the firmware has turned the MVP's counters off");
	for (size_t i = 0; i < MVP_COUNTERS; i++)
		if (!is_expected(selectors, i))
			return fail("the firmware has switched counter %zu to event %u", i,
				    selector_of(selectors->cfg, i));
	if (selectors->in_place) {
		memcpy(selectors->confirmed, selectors->wanted, sizeof(selectors->wanted));
		selectors->writes_in_vain = 0;
	}
	return 0;
}

int mvp_selectors_choose(struct mvp_selectors *selectors, unsigned int first, unsigned int second)
{
	__u32 cfg;

	selectors->wanted[0] = first;
	selectors->wanted[1] = second;
	cfg = with_selectors(selectors->cfg, selectors->wanted);
	if (!selectors->address || cfg == selectors->cfg)
		return 0;
	if (selectors->writes_in_vain++ == MAX_WRITES_IN_VAIN)
		return fail("the chip ignores writes to the MVP's event selectors");
	selectors->written = true;
	return openocd_try_write(selectors->openocd, selectors->address, cfg) < 0 ? -1 : 0;
}

int mvp_selectors_settle(struct mvp_selectors *selectors, unsigned int first, unsigned int second)
{
	do {
		if (mvp_selectors_choose(selectors, first, second) || read_until_known(selectors))
			return -1;
	} while (!selectors->in_place);
	memcpy(selectors->confirmed, selectors->wanted, sizeof(selectors->wanted));
	return 0;
}

/* The driver copies CFG there at each sleep, and so may have kept a choice of ours. */
static int restore_saved_cfg(struct mvp_selectors *selectors)
{
	__u32 address = selectors->symbols->saved_cfg, saved, cfg;

	if (openocd_read(selectors->openocd, address, &saved, 1))
		return -1;
	cfg = with_selectors(saved, selectors->wanted);
	if (saved == selectors->first_saved_cfg || saved == cfg)
		return 0;
	return openocd_try_write(selectors->openocd, address, cfg) < 0 ? -1 : 0;
}

int mvp_selectors_restore(struct mvp_selectors *selectors)
{
	unsigned int events[MVP_COUNTERS];

	if (read_until_known(selectors))
		return -1;
	for (size_t i = 0; i < MVP_COUNTERS; i++)
		events[i] = is_expected(selectors, i) ? selectors->original[i] :
							selector_of(selectors->cfg, i);
	selectors->writes_in_vain = 0;
	if (mvp_selectors_settle(selectors, events[0], events[1]))
		return -1;
	return selectors->symbols->saved_cfg ? restore_saved_cfg(selectors) : 0;
}
