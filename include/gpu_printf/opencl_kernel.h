/* SPDX-License-Identifier: MIT */
/* gpu_printf() in OpenCL C. gpf_opencl_source() has this file as a string. See docs/opencl.md. */
#ifndef GPU_PRINTF_OPENCL_KERNEL_H
#define GPU_PRINTF_OPENCL_KERNEL_H

#include <gpu_printf/writer/pack_opencl.h>

/*
 * A parameter of each kernel or function that prints, set by gpf_opencl_set_arg(). It is two
 * buffers, so that the writers' counters stay in device memory while the lines go to the host.
 */
#define GPU_PRINTF_QUEUE global struct gpf_writer *gpf_state, global struct gpf_control *gpf_shared

/* The argument for a function's GPU_PRINTF_QUEUE. */
#define GPU_PRINTF_PASS gpf_state, gpf_shared

/**
 * gpu_printf() - print into the queue that this function was given
 * @...: a format of OpenCL's printf, and its arguments
 *
 * Return: as OpenCL's printf, 0, or -1 if the line was lost.
 */
#define gpu_printf(...) GPF_PRINT(gpf_state, gpf_shared, __VA_ARGS__)

#endif
