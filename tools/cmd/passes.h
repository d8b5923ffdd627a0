/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu passes: splits a recording of firmware into busy stretches, and explains the worst. */
#ifndef TOOLS_CMD_PASSES_H
#define TOOLS_CMD_PASSES_H

/* Return: the exit status. */
int passes_main(int argc, char **argv);

#endif
