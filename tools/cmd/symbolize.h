/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu symbolize: names for a recording that has none, or the wrong ones. */
#ifndef TOOLS_CMD_SYMBOLIZE_H
#define TOOLS_CMD_SYMBOLIZE_H

/* Return: the exit status. */
int symbolize_main(int argc, char **argv);

#endif
