/* SPDX-License-Identifier: MIT */
/*
 * Conventions of libgpuprintf. Failure is a negative errno. A structure that the caller fills
 * starts with its own size, and zero in any other field means the default, so it can grow. One
 * that the library passes to a callback grows at its end, and lasts until the callback returns.
 */
#ifndef GPU_PRINTF_ERROR_H
#define GPU_PRINTF_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

/**
 * gpf_last_error() - say why this thread's last failed call failed
 *
 * Return: one line that names the object and the cause, valid until the thread's next call.
 */
const char *gpf_last_error(void);

/**
 * gpf_fail() - set what gpf_last_error() says, from a callback or a device's glue
 * @error: a negative errno
 * @format: printf format of the message, whose arguments may include gpf_last_error()
 *
 * Return: @error.
 */
int gpf_fail(int error, const char *format, ...) __attribute__((format(__printf__, 2, 3)));

#ifdef __cplusplus
}
#endif

#endif
