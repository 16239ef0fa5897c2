// SPDX-License-Identifier: MIT
/* entries CODE: print its table, with a terminator after each entry, for the fuzzers' seeds. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include <gpu_printf/amd.h>

static int print_entry(const char *entry, size_t length, void *file)
{
	fwrite(entry, 1, length, file);
	return fputc('\0', file);
}

int main(int argc, char **argv)
{
	struct gpf_amd_code *code;

	if (argc != 2 || gpf_amd_code_open(argv[1], NULL, &code) ||
	    gpf_amd_code_entries(code, NULL, print_entry, stdout))
		errx(EXIT_FAILURE, "%s", gpf_last_error());
	gpf_amd_code_free(code);
	return 0;
}
