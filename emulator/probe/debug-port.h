/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A debug probe and an Arm debug port (ADIv5), as OpenOCD's remote_bitbang adapter sees them:
 * one JTAG-DP with a 4-bit instruction register, and one MEM-AP. The caller owns the socket,
 * and supplies the memory. No access ever has to wait.
 */
#ifndef EMULATOR_PROBE_DEBUG_PORT_H
#define EMULATOR_PROBE_DEBUG_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DEBUG_PORT_IDCODE 0x6ba00477

/* An APB has only word accesses. On an AHB, a narrower write reads the word first. */
enum ap_kind { AHB_AP, APB_AP };

/* Set the first members, and leave the others zero. */
struct debug_port {
	enum ap_kind ap_kind;
	uint8_t ap_number;
	/* The address of a ROM table, or 0 if there is none. */
	uint32_t rom_table;
	/* @address is a multiple of 4. Return: false for a bus fault. */
	bool (*read)(void *context, uint32_t address, uint32_t *value);
	bool (*write)(void *context, uint32_t address, uint32_t value);
	void *context;
	/* While this is set, the chip hears nothing and the probe reads only ones. */
	bool cable_off;

	/* Whether OpenOCD has ever pulled the chip's reset line, or used another AP. */
	bool saw_reset, saw_other_ap;

	/* private: */
	bool clock;
	unsigned int state, instruction, length;
	uint64_t shift;
	uint32_t result, control, select, csw, tar;
};

/* Takes bytes from OpenOCD. Return: how many bytes of @answers, at most @size, to send back. */
size_t debug_port_feed(struct debug_port *port, const char *requests, size_t size, char *answers);
/* Does that for one read() of a socket. Return: false once the connection has ended. */
bool debug_port_serve(struct debug_port *port, int fd);

#endif
