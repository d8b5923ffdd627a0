/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_CMD_SELFTEST_H
#define TOOLS_CMD_SELFTEST_H

int selftest_main(int argc, char **argv);

#endif
