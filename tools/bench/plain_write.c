// SPDX-License-Identifier: MIT
/* plain_write FILE: write a file's bytes from memory to stdout, and give the seconds on stderr. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"
#include "util.h"

#define PIECE (1 << 20)

int main(int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	const char *bytes;
	double start;

	if (size <= 0)
		errx(2, "usage: %s FILE, which is not empty", argv[0]);
	bytes = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
	if (bytes == MAP_FAILED)
		err(EXIT_FAILURE, "%s", argv[1]);

	start = bench_seconds(CLOCK_MONOTONIC);
	for (off_t at = 0; at < size; at += PIECE) {
		if (gpf_write_all(STDOUT_FILENO, bytes + at, MIN(size - at, PIECE)))
			errx(EXIT_FAILURE, "%s", gpf_last_error());
	}
	fprintf(stderr, "%.6f\n", bench_seconds(CLOCK_MONOTONIC) - start);
	return 0;
}
