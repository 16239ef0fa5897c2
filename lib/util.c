// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util.h"

#define MESSAGE_SIZE 1024

static __thread char last_error[MESSAGE_SIZE];

const char *gpf_last_error(void)
{
	return last_error;
}

int gpf_fail(int error, const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(last_error, message, sizeof(message));
	return error;
}

int gpf_fail_errno(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	return gpf_fail(-error, "%s: %s", message, strerror(error));
}

int gpf_fail_memory(void)
{
	return gpf_fail(-ENOMEM, "out of memory");
}

int gpf_copy_options(void *ours, size_t size, const void *theirs)
{
	size_t their_size;

	memset(ours, 0, size);
	if (!theirs)
		return 0;

	their_size = *(const size_t *)theirs;
	if (their_size < sizeof(size_t))
		return gpf_fail(-EINVAL, "the options' size field is not set");
	for (size_t i = size; i < their_size; i++) {
		if (((const char *)theirs)[i])
			return gpf_fail(-E2BIG, "an option needs a later libgpuprintf");
	}
	memcpy(ours, theirs, MIN(size, their_size));
	return 0;
}

int gpf_write_all(int fd, const void *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(fd, bytes, length);

		if (written >= 0) {
			bytes = (const char *)bytes + written;
			length -= written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return gpf_fail_errno("cannot write the output");
		}
	}
	return 0;
}

void gpf_warn(const char *format, ...)
{
	char message[2 * MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "gpu-printf: %s\n", message);
}
