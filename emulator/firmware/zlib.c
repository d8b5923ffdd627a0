// SPDX-License-Identifier: GPL-2.0
/* The demo's firmware: Debian's zlib packs and unpacks a text, for ever. */

#include <stdlib.h>
#include <zlib.h>

#define MAX_TEXT (64 * 1024)

int main(void)
{
	static unsigned char packed[MAX_TEXT], unpacked[MAX_TEXT];
	const unsigned char *text, *text_end;
	uLong size;

	asm(".pushsection .rodata; 1: .incbin \"" TEXT_FILE "\"; 2: .popsection\n"
	    "ldr %0, =1b; ldr %1, =2b" : "=r"(text), "=r"(text_end));
	size = text_end - text;

	for (;;) {
		uLong packed_size = sizeof(packed), unpacked_size = sizeof(unpacked);

		if (compress(packed, &packed_size, text, size) != Z_OK ||
		    uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK ||
		    unpacked_size != size)
			abort();
	}
}
