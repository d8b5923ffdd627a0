/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu top: what a core is doing, refreshed each second. */
#ifndef TOOLS_CMD_TOP_H
#define TOOLS_CMD_TOP_H

/* Return: the exit status. */
int top_main(int argc, char **argv);

#endif
