/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPU_PRINTF_DMABUF_H
#define GPU_PRINTF_DMABUF_H

#include <linux/errno.h>
#include <linux/types.h>

#ifdef CONFIG_DMA_SHARED_BUFFER
int gpu_printf_export(u64 id);
#else
static inline int gpu_printf_export(u64 id)
{
	return -EOPNOTSUPP;
}
#endif

#endif
