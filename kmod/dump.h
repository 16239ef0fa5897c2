/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPU_PRINTF_DUMP_H
#define GPU_PRINTF_DUMP_H

struct device;
struct list_head;

#ifdef CONFIG_DEV_COREDUMP
void gpu_printf_dump_set_device(struct device *device);
void gpu_printf_dump(struct list_head *queues);
#else
static inline void gpu_printf_dump_set_device(struct device *device)
{
}

static inline void gpu_printf_dump(struct list_head *queues)
{
}
#endif

#endif
