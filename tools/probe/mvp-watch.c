// SPDX-License-Identifier: GPL-2.0
#include "probe/mvp-watch.h"
#include "util/error.h"

/* The core's debug status. The bit stays set from a reset until the register is read. */
#define DHCSR		0xe000edf0
#define DHCSR_WAS_RESET	0x02000000

int mvp_watch_open(struct mvp_watch *watch, const char *address)
{
	__u32 status;
	int ret = mvp_symbols_find(&watch->symbols, watch->image);

	if (!ret && watch->has_shim)
		ret = mvp_shim_find(&watch->shim, watch->image, &watch->symbols);
	ret = ret ?: openocd_connect(&watch->openocd, address) ?:
	      openocd_read_if_there(&watch->openocd, DHCSR, &status, watch->symbols.totals);
	if (ret < 0)
		return ret;
	watch->tells_resets = ret;
	return mvp_symbols_verify(watch->image, &watch->openocd) ?:
	       mvp_selectors_open(&watch->selectors, &watch->openocd, &watch->symbols);
}

static int check_for_reset(struct mvp_watch *watch)
{
	__u32 status = 0;

	if (watch->tells_resets && openocd_read(&watch->openocd, DHCSR, &status, 1))
		return -1;
	watch->was_reset |= status & DHCSR_WAS_RESET;
	return watch->was_reset ? fail("the chip was reset, which clears its totals") : 0;
}

/* Everything is read before it is judged, because a reset would explain any other change. */
int mvp_watch_poll(struct mvp_watch *watch)
{
	struct mvp_reading reading;

	if (mvp_totals_read(&reading, &watch->openocd, &watch->symbols) ||
	    (watch->has_shim && mvp_shim_read(&watch->shim, &watch->openocd)) ||
	    mvp_selectors_read(&watch->selectors) || check_for_reset(watch) ||
	    mvp_selectors_check(&watch->selectors))
		return -1;
	if (watch->has_shim && mvp_shim_check(&watch->shim))
		return -1;
	if (mvp_totals_add(&watch->totals, &reading))
		return -1;
	if (watch->has_shim)
		mvp_shim_add(&watch->shim);
	return 0;
}

int mvp_watch_restore(struct mvp_watch *watch)
{
	struct openocd *openocd = &watch->openocd;

	if (!watch->selectors.written)
		return 0;
	if (openocd->fd < 0 && openocd_connect(openocd, openocd->address))
		return -1;
	/* New firmware has something else where the saved copy was, and has set CFG itself. */
	if (check_for_reset(watch) && !watch->was_reset)
		return -1;
	if (watch->was_reset && mvp_symbols_verify(watch->image, openocd))
		return 0;
	return mvp_selectors_restore(&watch->selectors);
}
