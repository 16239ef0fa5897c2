/* SPDX-License-Identifier: MIT */
/* The HIP source files of this process, and the default queues that they print to. */
#ifndef GPF_HIP_UNITS_H
#define GPF_HIP_UNITS_H

/* Give every unit the default queue of @stream's device. Quick once it has. */
void gpf_hip_serve(void *stream);

#endif
