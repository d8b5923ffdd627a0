/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_CMD_TIMELINE_H
#define TOOLS_CMD_TIMELINE_H

int timeline_main(int argc, char **argv);

#endif
