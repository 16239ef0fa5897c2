/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels from 6.1 on. */
#ifndef GPU_PRINTF_COMPAT_H
#define GPU_PRINTF_COMPAT_H

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define MODULE_IMPORT_DMA_BUF() MODULE_IMPORT_NS(DMA_BUF)
#else
#define MODULE_IMPORT_DMA_BUF() MODULE_IMPORT_NS("DMA_BUF")
#endif

#endif
