/* SPDX-License-Identifier: GPL-2.0 */
/* Where errors and the drivers' messages reach the user. */
#ifndef TOOLS_CMD_MESSAGES_H
#define TOOLS_CMD_MESSAGES_H

/* If @ret is an error, prints it after any messages of the drivers, and exits. Return: @ret. */
int or_exit(int ret);

/* A refused event gives only an error number, while the kernel logs the cause and the remedy. */
void watch_driver_messages(void);
/* Prints those that have come since the call above, or since the last call of this. */
void repeat_driver_messages(void);

#endif
