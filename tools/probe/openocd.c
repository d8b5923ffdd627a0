// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "probe/openocd.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

#define DEFAULT_PORT	"6666"
#define PATIENCE_NS	(PATIENCE_SECONDS * NS_PER_SECOND)
#define RETRY_US	5000
/* Ends each command and each reply. */
#define TERMINATOR	"\x1a"
/* For one command, so that even a slow probe answers in time. */
#define MAX_WORDS	256
#define REPLY_SIZE	(MAX_WORDS * sizeof("0x12345678") + 1)
#define QUOTED_BYTES	100

/* Cuts @text into the two. */
static int split_address(char *text, char **host, char **port)
{
	char *colon = strrchr(text, ':'), *bracket = strchr(text, ']');
	int number;

	if (colon && bracket && colon < bracket)
		colon = NULL;
	if (colon)
		*colon = 0;
	*host = strtok(text, "[] \t\r\n");
	if (!*host || (!bracket && strchr(*host, ':')) || strtok(NULL, "[] \t\r\n"))
		return fail_usage("--openocd takes HOST:PORT, such as localhost:" DEFAULT_PORT);
	number = parse_number("the port of --openocd", colon ? colon + 1 : DEFAULT_PORT);
	if (number < 0)
		return number;
	if (!number || number > 0xffff)
		return fail_usage("the port of --openocd must be from 1 to 65535");
	*port = text_of("%d", number);
	return 0;
}

static int connect_to(const struct addrinfo *place)
{
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), error;

	if (fd < 0)
		return -1;
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (!connect(fd, place->ai_addr, place->ai_addrlen))
		return fd;
	error = errno == EINPROGRESS ? ETIMEDOUT : errno;
	close(fd);
	errno = error;
	return -1;
}

int openocd_connect(struct openocd *openocd, const char *address)
{
	__autofree char *text = text_of("%s", address), *port = NULL;
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *places;
	char *host;
	int ret;

	*openocd = (struct openocd) { .address = address, .fd = -1 };
	ret = split_address(text, &host, &port);
	if (ret)
		return ret;
	ret = getaddrinfo(host, port, &hints, &places);
	if (ret)
		return fail("cannot find the host %s: %s", host, gai_strerror(ret));

	for (struct addrinfo *place = places; place && openocd->fd < 0; place = place->ai_next)
		openocd->fd = connect_to(place);
	if (openocd->fd < 0)
		ret = fail("no OpenOCD at %s: %m; start it first", address);
	freeaddrinfo(places);
	return ret;
}

/* A late reply would be taken for that of the next command. */
static int hang_up(struct openocd *openocd, const char *why)
{
	close(openocd->fd);
	openocd->fd = -1;
	return fail("OpenOCD at %s %s", openocd->address, why);
}

static int ask(struct openocd *openocd, const char *command, char reply[REPLY_SIZE])
{
	static const char closed[] =
		"has closed the connection: it was ended, or its probe was unplugged";
	static const char silent[] = "does not answer: it hangs, or that is not its Tcl port";
	__s64 deadline = monotonic_ns() + PATIENCE_NS;
	struct pollfd readable = { openocd->fd, POLLIN, 0 };
	size_t size = 0;

	if (send(openocd->fd, command, strlen(command), MSG_NOSIGNAL) < 0)
		return hang_up(openocd, closed);
	while (!size || reply[size - 1] != *TERMINATOR) {
		ssize_t more;

		if (size == REPLY_SIZE)
			return hang_up(openocd, "sends too much: that is not its Tcl port");
		if (poll(&readable, 1, MAX(deadline - monotonic_ns(), 0) / NS_PER_MS) <= 0)
			return hang_up(openocd, silent);
		more = read(openocd->fd, reply + size, REPLY_SIZE - size);
		if (more <= 0)
			return hang_up(openocd, closed);
		size += more;
	}
	reply[size - 1] = 0;
	return 0;
}

/* OpenOCD reports an error as ordinary text, so only the exact form is a value. */
static bool parse_words(const char *reply, __u32 *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t digits;

		if (strncmp(reply, "0x", 2))
			return false;
		digits = strspn(reply + 2, "0123456789abcdefABCDEF");
		if (!digits || digits > 8)
			return false;
		words[i] = strtoul(reply, NULL, 16);
		for (reply += 2 + digits; isspace((unsigned char)*reply);)
			reply++;
	}
	return !*reply;
}

/* Return: as openocd_try_read(). */
static int access_memory(struct openocd *openocd, const char *command, __u32 *words, size_t count)
{
	__autofree char *quoted = NULL;
	char reply[REPLY_SIZE];

	if (ask(openocd, command, reply))
		return -1;
	if (parse_words(reply, words, count))
		return 1;
	if (strstr(reply, "failed to read memory") || strstr(reply, "failed to write memory"))
		return 0;
	reply[QUOTED_BYTES] = 0;
	quoted = printable(reply);
	return fail("OpenOCD gave an error in place of a value: '%s'%s", quoted,
		    strstr(reply, "invalid command") ? "; it must be version 0.12 or later" : "");
}

int openocd_try_read(struct openocd *openocd, __u32 address, __u32 *words, size_t count)
{
	__autofree char *command = text_of("read_memory 0x%x 32 %zu" TERMINATOR, address, count);

	return access_memory(openocd, command, words, count);
}

int openocd_try_write(struct openocd *openocd, __u32 address, __u32 word)
{
	__autofree char *command = text_of("write_memory 0x%x 32 0x%x" TERMINATOR, address, word);

	return access_memory(openocd, command, NULL, 0);
}

bool openocd_may_retry(__s64 since)
{
	return monotonic_ns() - since < PATIENCE_NS && !usleep(RETRY_US);
}

/* The debug port's own status register answers even while the chip's bus does not. */
static int explain_silence(struct openocd *openocd, __u32 address)
{
	char reply[REPLY_SIZE];
	__u32 status;

	if (ask(openocd, "[[target current] cget -dap] dpreg 4" TERMINATOR, reply))
		return -1;
	if (!parse_words(reply, &status, 1))
		return fail("OpenOCD cannot reach the chip's debug port: %s",
			    "the probe is unplugged, or the chip has no power");
	return fail("OpenOCD has failed to read the chip's memory at 0x%08x for %d s: %s", address,
		    PATIENCE_SECONDS, "the chip is asleep, locked, or has no memory there");
}

static int read_patiently(struct openocd *openocd, __u32 address, __u32 *words, size_t count)
{
	__s64 since = monotonic_ns();
	int ret;

	while (!(ret = openocd_try_read(openocd, address, words, count)))
		if (openocd_may_retry(since))
			openocd->longest_silence_ns = MAX(openocd->longest_silence_ns,
							  monotonic_ns() - since);
		else
			return explain_silence(openocd, address);
	return MIN(ret, 0);
}

int openocd_read(struct openocd *openocd, __u32 address, __u32 *words, size_t count)
{
	for (size_t done = 0; done < count; done += MAX_WORDS)
		if (read_patiently(openocd, address + done * sizeof(*words), words + done,
				   MIN(count - done, MAX_WORDS)))
			return -1;
	return 0;
}

/* The chip can fall asleep between the two reads, but hardly every time. */
int openocd_read_if_there(struct openocd *openocd, __u32 address, __u32 *word, __u32 ram)
{
	int ret = 0;

	for (int tries = 0; tries < 3 && !ret; tries++) {
		__u32 ignored;

		ret = openocd_read(openocd, ram, &ignored, 1) ?:
		      openocd_try_read(openocd, address, word, 1);
	}
	return ret;
}
