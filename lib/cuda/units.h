/* SPDX-License-Identifier: MIT */
/* The CUDA source files of this program or library, and the default queues that they print to. */
#ifndef GPF_CUDA_UNITS_H
#define GPF_CUDA_UNITS_H

#include <gpu_printf/queue.h>

/* Give every unit the default queue of the context that a launch would use. Quick once it has. */
void gpf_cuda_before_launch(void);

/* The current context's default queue if the units were given it, which they are about to lose. */
struct gpf_queue *gpf_cuda_before_reset(void);

#endif
