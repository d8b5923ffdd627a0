// SPDX-License-Identifier: GPL-2.0
/* The demo's firmware: Debian's zlib packs and unpacks a text, for ever. */

#include <stdlib.h>
#include <zlib.h>

#define MAX_TEXT (64 * 1024)

extern const unsigned char text[], text_end[];

asm(".section .rodata\n"
	"text: .incbin \"" TEXT_FILE "\"\n"
	"text_end:\n"
	".previous");

int main(void)
{
	static unsigned char packed[MAX_TEXT], unpacked[MAX_TEXT];
	uLong size = text_end - text;

	for (;;) {
		uLong packed_size = sizeof(packed), unpacked_size = sizeof(unpacked);

		if (compress(packed, &packed_size, text, size) != Z_OK ||
		    uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK ||
		    unpacked_size != size)
			abort();
	}
}
