// SPDX-License-Identifier: GPL-2.0
/*
 * usage: frames QTEST_SOCKET PROBE_SOCKET
 *
 * A JTAG probe on the emulated board, for one session of OpenOCD. QEMU's qtest protocol
 * carries each access. At the end, this prints what the model has to complain of.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "../qemu/models/a53/a53-control.h"
#include "debug-port.h"

#define DEBUG_LOCK	0xfec10fb0
#define CTI_LOCK	0xfec20fb0
#define LOCK_KEY	0xc5acce55

/* A read ignores @value. */
static unsigned long long ask(FILE *qtest, const char *command, unsigned long address,
			      uint32_t value)
{
	char answer[64];

	dprintf(fileno(qtest), "%s %#lx %#x\n", command, address, value);
	if (!fgets(answer, sizeof(answer), qtest) || strncmp(answer, "OK", 2))
		errx(1, "QEMU does not carry out %s", command);
	return strtoull(answer + 2, NULL, 0);
}

static bool read_word(void *qtest, uint32_t address, uint32_t *value)
{
	*value = ask(qtest, "readl", address, 0);
	return true;
}

static bool write_word(void *qtest, uint32_t address, uint32_t value)
{
	ask(qtest, "writel", address, value);
	return true;
}

static unsigned long long tally(FILE *qtest, enum a53_tally which)
{
	return ask(qtest, "readq", A53_CONTROL_BASE(0) + A53_CONTROL_TALLY + 8 * which, 0);
}

static int socket_at(const char *path, int (*attach)(int, const struct sockaddr *, socklen_t))
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (attach(fd, (struct sockaddr *)&address, sizeof(address)))
		err(1, "%s", path);
	return fd;
}

int main(int argc, char **argv)
{
	struct debug_port port = {
		.ap_kind = APB_AP, .ap_number = 1, .read = read_word, .write = write_word,
	};
	int server, session;
	FILE *qtest;

	if (argc != 3)
		errx(2, "usage: frames QTEST_SOCKET PROBE_SOCKET");
	qtest = fdopen(socket_at(argv[1], connect), "r");
	port.context = qtest;
	/* The software locks do not hold for a probe. */
	write_word(qtest, DEBUG_LOCK, LOCK_KEY);
	write_word(qtest, CTI_LOCK, LOCK_KEY);

	server = socket_at(argv[2], bind);
	listen(server, 1);
	puts("ready");
	fflush(stdout);
	session = accept(server, NULL, NULL);
	while (debug_port_serve(&port, session))
		continue;

	printf("%llu halts, %llu bus errors, %llu exceptions\n", tally(qtest, A53_TALLY_HALTS),
	       tally(qtest, A53_TALLY_ERRORS), tally(qtest, A53_TALLY_DEBUG_EXCEPTIONS));
	return 0;
}
