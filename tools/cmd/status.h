/* SPDX-License-Identifier: GPL-2.0 */
/* extpmu status: whether each PMU can be used now and, if not, what to change. */
#ifndef TOOLS_CMD_STATUS_H
#define TOOLS_CMD_STATUS_H

/* Return: the exit status. */
int status_main(int argc, char **argv);

#endif
