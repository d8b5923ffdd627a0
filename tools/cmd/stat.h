/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu stat: counts on a core or on the MVPs, and prints what the counts say. */
#ifndef TOOLS_CMD_STAT_H
#define TOOLS_CMD_STAT_H

/* Return: the exit status. */
int stat_main(int argc, char **argv);

#endif
