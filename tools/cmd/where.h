/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu where: where each core is now, and whether it is stuck. */
#ifndef TOOLS_CMD_WHERE_H
#define TOOLS_CMD_WHERE_H

/* Return: the exit status. */
int where_main(int argc, char **argv);

#endif
