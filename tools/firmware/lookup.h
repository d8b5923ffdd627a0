/* SPDX-License-Identifier: GPL-2.0 */
/* From the name that a user gives to a firmware's function. */
#ifndef TOOLS_FIRMWARE_LOOKUP_H
#define TOOLS_FIRMWARE_LOOKUP_H

#include "firmware/imageset.h"

/*
 * Sets @chosen, which goes by the function's number, for each function in the list @names
 * and for the clones that the compiler made of it. Fails with hints if a name is unknown,
 * and with the candidates if it fits several different functions.
 */
int lookup_functions(bool *chosen, const struct imageset *set, const char *names);

#endif
