// SPDX-License-Identifier: GPL-2.0-or-later
/* Boots the R2D with a device tree, whose address a zImage would not pass on. */

#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "hw/boards.h"
#include "hw/loader.h"
#include "sh4-hooks.h"

#define SDRAM		0x0c000000
#define P2_AREA		0xa0000000
/* Linux reserves what lies below its image. */
#define DTB_ADDRESS	(SDRAM + 0x1000)
#define IMAGE_ADDRESS	(SDRAM + 0x10000)
/* The image starts with a page of boot parameters, which the board supplies. */
#define TEXT_OFFSET	0x1000

uint32_t r2d_load_flat_kernel(MachineState *machine, uint32_t *dtb_address)
{
	g_autofree char *image = NULL;
	gsize size;

	if (!g_file_get_contents(machine->kernel_filename, &image, &size, NULL) ||
	    size <= TEXT_OFFSET) {
		error_report("cannot load the kernel '%s'", machine->kernel_filename);
		exit(EXIT_FAILURE);
	}
	rom_add_blob_fixed("kernel", image + TEXT_OFFSET, size - TEXT_OFFSET,
			   IMAGE_ADDRESS + TEXT_OFFSET);

	if (load_image_targphys(machine->dtb, DTB_ADDRESS, IMAGE_ADDRESS - DTB_ADDRESS) < 0) {
		error_report("cannot load the device tree '%s', or it exceeds 60 KiB",
			     machine->dtb);
		exit(EXIT_FAILURE);
	}
	*dtb_address = DTB_ADDRESS;
	return P2_AREA | (IMAGE_ADDRESS + TEXT_OFFSET);
}
