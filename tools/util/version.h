/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_UTIL_VERSION_H
#define TOOLS_UTIL_VERSION_H

/* dkms.conf and debian/changelog must agree, which 'make check' tests. */
#define VERSION "0.2.0"

#endif
