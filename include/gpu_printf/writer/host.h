/* SPDX-License-Identifier: MIT */
/* Host threads run the writer inside libgpuprintf. Only the gpu_printf() macros call these. */
#ifndef GPU_PRINTF_WRITER_HOST_H
#define GPU_PRINTF_WRITER_HOST_H

#include <stdbool.h>

#include <gpu_printf/writer/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A null @writer is the default queue. Returns false if the line was lost. */
bool gpf_host_write(struct gpf_writer *writer, struct gpf_call *call, struct gpf_arg *args);

/* Pure, so that the compiler drops it when nobody wants the result. */
int gpf_host_length(const struct gpf_call *call, const struct gpf_arg *args) __attribute__((pure));

static inline __attribute__((always_inline)) int
gpf_host_print(struct gpf_writer *writer, struct gpf_call *call, struct gpf_arg *args)
{
	return gpf_host_write(writer, call, args) ? gpf_host_length(call, args) : -1;
}

#ifdef __cplusplus
}
#endif

#endif
