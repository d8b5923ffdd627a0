// SPDX-License-Identifier: GPL-2.0
/* The registers are those of Arm's IHI 0031, and the state machine is that of IEEE 1149.1. */

#include <sys/socket.h>
#include <unistd.h>

#include "debug-port.h"

enum { IR_ABORT = 0x8, IR_DPACC = 0xa, IR_APACC = 0xb, IR_IDCODE = 0xe };
enum { DP_IDR = 0x0, DP_CTRL_STAT = 0x4, DP_SELECT = 0x8 };
enum {
	AP_CSW = 0x00, AP_TAR = 0x04, AP_DRW = 0x0c, AP_BD0 = 0x10, AP_BD3 = 0x1c,
	AP_BASE = 0xf8, AP_IDR = 0xfc,
};

#define ACK_OK			2
#define DPIDR			0x6ba01477
#define AHB_AP_IDR		0x84770001
#define APB_AP_IDR		0x44770002

#define CTRL_STICKY_ERROR	0x00000020
/* Each request for power has its acknowledgment in the next bit. */
#define CTRL_POWER_REQUESTS	0x50000000
#define CTRL_WRITABLE		(CTRL_POWER_REQUESTS | 1)

#define CSW_SIZE		0x00000007
#define CSW_SIZE_WORD		2
#define CSW_INCREMENT		0x00000010
#define CSW_DEVICE_ENABLED	0x00000040
/* Packed transfers are left out. */
#define CSW_WRITABLE		(0xff000000 | CSW_INCREMENT | CSW_SIZE)
/* The address counts up only within this many bytes. */
#define TAR_BLOCK		1024

enum {
	RESET, IDLE,
	SELECT_DR, CAPTURE_DR, SHIFT_DR, EXIT1_DR, PAUSE_DR, EXIT2_DR, UPDATE_DR,
	SELECT_IR, CAPTURE_IR, SHIFT_IR, EXIT1_IR, PAUSE_IR, EXIT2_IR, UPDATE_IR,
};

/* By state, and then by the level of TMS. */
static const uint8_t next_state[][2] = {
	[RESET]		= { IDLE, RESET },
	[IDLE]		= { IDLE, SELECT_DR },
	[SELECT_DR]	= { CAPTURE_DR, SELECT_IR },
	[CAPTURE_DR]	= { SHIFT_DR, EXIT1_DR },
	[SHIFT_DR]	= { SHIFT_DR, EXIT1_DR },
	[EXIT1_DR]	= { PAUSE_DR, UPDATE_DR },
	[PAUSE_DR]	= { PAUSE_DR, EXIT2_DR },
	[EXIT2_DR]	= { SHIFT_DR, UPDATE_DR },
	[UPDATE_DR]	= { IDLE, SELECT_DR },
	[SELECT_IR]	= { CAPTURE_IR, RESET },
	[CAPTURE_IR]	= { SHIFT_IR, EXIT1_IR },
	[SHIFT_IR]	= { SHIFT_IR, EXIT1_IR },
	[EXIT1_IR]	= { PAUSE_IR, UPDATE_IR },
	[PAUSE_IR]	= { PAUSE_IR, EXIT2_IR },
	[EXIT2_IR]	= { SHIFT_IR, UPDATE_IR },
	[UPDATE_IR]	= { IDLE, SELECT_DR },
};

static bool write_bytes(struct debug_port *port, uint32_t address, unsigned int size,
			uint32_t value)
{
	uint32_t word = 0, lanes = ~0U;

	if (size < 4) {
		lanes = ((1U << 8 * size) - 1) << 8 * (address & 3);
		if (!port->read(port->context, address & ~3U, &word))
			return false;
	}
	return port->write(port->context, address & ~3U, (word & ~lanes) | (value & lanes));
}

static bool access_memory(struct debug_port *port, uint32_t address, unsigned int size,
			  bool is_read, uint32_t value)
{
	bool done = is_read ? port->read(port->context, address & ~3U, &port->result) :
			      write_bytes(port, address, size, value);

	if (!done)
		port->control |= CTRL_STICKY_ERROR;
	return done;
}

static void access_drw(struct debug_port *port, bool is_read, uint32_t value)
{
	unsigned int size = 1 << (port->csw & CSW_SIZE);

	if (access_memory(port, port->tar, size, is_read, value) && (port->csw & CSW_INCREMENT))
		port->tar = (port->tar & -TAR_BLOCK) | (port->tar + size) % TAR_BLOCK;
}

static uint32_t read_ap(const struct debug_port *port, unsigned int offset)
{
	switch (offset) {
	case AP_CSW:
		return port->csw | CSW_DEVICE_ENABLED;
	case AP_TAR:
		return port->tar;
	case AP_BASE:
		return port->rom_table | 2 | !!port->rom_table;
	case AP_IDR:
		return port->ap_kind == APB_AP ? APB_AP_IDR : AHB_AP_IDR;
	}
	return 0;
}

static void write_csw(struct debug_port *port, uint32_t value)
{
	port->csw = value & CSW_WRITABLE;
	if (port->ap_kind == APB_AP || (value & CSW_SIZE) > CSW_SIZE_WORD)
		port->csw = (port->csw & ~CSW_SIZE) | CSW_SIZE_WORD;
}

static void access_ap(struct debug_port *port, unsigned int offset, bool is_read, uint32_t value)
{
	offset |= port->select & 0xf0;
	if (port->control & CTRL_STICKY_ERROR)
		return;

	if (port->select >> 24 != port->ap_number)
		port->saw_other_ap = true;
	else if (offset == AP_DRW)
		access_drw(port, is_read, value);
	else if (offset >= AP_BD0 && offset <= AP_BD3)
		access_memory(port, (port->tar & ~0xfU) | (offset - AP_BD0), 4, is_read, value);
	else if (is_read)
		port->result = read_ap(port, offset);
	else if (offset == AP_CSW)
		write_csw(port, value);
	else if (offset == AP_TAR)
		port->tar = value;
}

static void access_dp(struct debug_port *port, unsigned int offset, bool is_read, uint32_t value)
{
	if (is_read && offset == DP_IDR)
		port->result = DPIDR;
	else if (is_read && offset == DP_CTRL_STAT)
		port->result = port->control | (port->control & CTRL_POWER_REQUESTS) << 1;
	else if (is_read && offset == DP_SELECT)
		port->result = port->select;
	else if (offset == DP_CTRL_STAT)
		port->control = (value & CTRL_WRITABLE) |
				(port->control & CTRL_STICKY_ERROR & ~value);
	else if (offset == DP_SELECT)
		port->select = value;
}

static void load_shift(struct debug_port *port, uint64_t value, unsigned int length)
{
	port->shift = value;
	port->length = length;
}

/* Each scan brings out the result of the one before. */
static void capture_data(struct debug_port *port)
{
	switch (port->instruction) {
	case IR_IDCODE:
		load_shift(port, DEBUG_PORT_IDCODE, 32);
		break;
	case IR_ABORT:
	case IR_DPACC:
	case IR_APACC:
		load_shift(port, (uint64_t)port->result << 3 | ACK_OK, 35);
		break;
	default:
		load_shift(port, 0, 1);
	}
}

static void update_data(struct debug_port *port)
{
	unsigned int offset = (port->shift & 6) << 1;

	if (port->instruction != IR_DPACC && port->instruction != IR_APACC)
		return;
	port->result = 0;
	if (port->instruction == IR_DPACC)
		access_dp(port, offset, port->shift & 1, port->shift >> 3);
	else
		access_ap(port, offset, port->shift & 1, port->shift >> 3);
}

static void rising_edge(struct debug_port *port, bool tms, bool tdi)
{
	if (port->state == RESET)
		port->instruction = IR_IDCODE;
	else if (port->state == CAPTURE_IR)
		load_shift(port, 1, 4);
	else if (port->state == CAPTURE_DR)
		capture_data(port);
	else if (port->state == SHIFT_IR || port->state == SHIFT_DR)
		port->shift = port->shift >> 1 | (uint64_t)tdi << (port->length - 1);

	port->state = next_state[port->state][tms];
	if (port->state == UPDATE_IR)
		port->instruction = port->shift;
	else if (port->state == UPDATE_DR)
		update_data(port);
}

/* A digit sets TCK, TMS and TDI, 'R' asks for TDO, and 'r' to 'u' set TRST and SRST. */
size_t debug_port_feed(struct debug_port *port, const char *requests, size_t size, char *answers)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++) {
		char request = requests[i];

		if (request == 'R') {
			answers[count++] = port->cable_off || (port->shift & 1) ? '1' : '0';
		} else if (request >= '0' && request <= '7' && !port->cable_off) {
			if ((request & 4) && !port->clock)
				rising_edge(port, request & 2, request & 1);
			port->clock = request & 4;
		} else if (request >= 'r' && request <= 'u') {
			port->saw_reset |= (request - 'r') & 1;
			if ((request - 'r') & 2)
				port->state = RESET;
		}
	}
	return count;
}

bool debug_port_serve(struct debug_port *port, int fd)
{
	char requests[4096], answers[sizeof(requests)];
	ssize_t size = read(fd, requests, sizeof(requests));

	if (size <= 0)
		return false;
	size = debug_port_feed(port, requests, size, answers);
	return !size || send(fd, answers, size, MSG_NOSIGNAL) == size;
}
