/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu region: defines a region by symbol, measures it, reports and removes it. */
#ifndef TOOLS_CMD_REGION_H
#define TOOLS_CMD_REGION_H

/* Return: the exit status. */
int region_main(int argc, char **argv);

#endif
