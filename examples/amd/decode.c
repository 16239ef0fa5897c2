// SPDX-License-Identifier: MIT
/*
 * What a runtime does to print a dispatch's buffer. Here the buffer comes from a file.
 *
 *	cc decode.c $(pkg-config --cflags --libs gpuprintf-amd) -o decode
 *	./decode kernel.hsaco KERNEL buffer.bin
 */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include <gpu_printf/amd.h>

static uint32_t buffer[1 << 20];

/* In place of passing the buffer at the kernel's printf_offset, and waiting for the dispatch. */
static void dispatch(const char *path)
{
	FILE *file = fopen(path, "rb");

	if (!file || !fread(buffer, 1, sizeof(buffer), file))
		err(1, "%s", path);
	fclose(file);
}

int main(int argc, char **argv)
{
	struct gpf_stock_table *table;
	struct gpf_amd_code *code;
	struct gpf_sink *sink;

	if (argc != 4)
		errx(2, "usage: decode CODE_OBJECT KERNEL BUFFER");

	/* Once for each code object, kernel and queue. */
	if (gpf_amd_code_open(argv[1], NULL, &code) || gpf_amd_code_table(code, argv[2], &table) ||
	    gpf_stock_buffer_init(buffer, sizeof(buffer)) ||
	    gpf_sink_to_fd(STDOUT_FILENO, NULL, &sink))
		errx(1, "%s", gpf_last_error());
	gpf_amd_code_free(code);

	/* For each dispatch. */
	dispatch(argv[3]);
	if (gpf_stock_decode(table, buffer, sizeof(buffer), NULL, sink) < 0)
		errx(1, "%s", gpf_last_error());
	gpf_stock_buffer_reset(buffer, sizeof(buffer));

	gpf_sink_free(sink);
	gpf_stock_table_free(table);
	return 0;
}
