// SPDX-License-Identifier: MIT
/* A core dump. One of an even size gets zeros after it, as the rest of a queue. */
#include <errno.h>
#include <unistd.h>

#include <gpu_printf/layout.h>

#include "fuzz/fuzz.h"
#include "gpu-printf/command.h"
#include "gpu-printf/core.h"

int complain(const char *format, ...)
{
	(void)format;
	return EXIT_FAILURE;
}

/* The build puts this in place of open() in the reader: a made-up path must lead to no file. */
int fuzz_open(const char *path, int flags, ...);
int fuzz_open(const char *path, int flags, ...)
{
	(void)path, (void)flags;
	errno = ENOENT;
	return -1;
}

static int take_queue(struct gpf_queue *queue, void *data)
{
	(void)data;
	gpf_queue_close(queue);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int fd = fuzz_file(bytes, size);

	if (size % 2 == 0 && ftruncate(fd, size + GPF_SITES_END + GPF_MIN_RING))
		abort();
	core_each_queue(fd, "core", take_queue, NULL);
	close(fd);
	return 0;
}
