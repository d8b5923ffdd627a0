/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu record: stock perf record, plus what it needs to name a firmware's functions. */
#ifndef TOOLS_CMD_RECORD_H
#define TOOLS_CMD_RECORD_H

/* Return: the exit status. */
int record_main(int argc, char **argv);

#endif
