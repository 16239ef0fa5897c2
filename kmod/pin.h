/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPU_PRINTF_PIN_H
#define GPU_PRINTF_PIN_H

#include <linux/kref.h>

#include "account.h"

struct file;

/* A memfd's pages, pinned and charged. A live queue holds one reference, and each dma-buf one. */
struct gpu_printf_pin {
	struct kref ref;
	struct gpu_printf_charge charge;
	struct inode *inode;
	struct list_head node; /* for the queue, to put its reference after gpu_printf_lock */
	unsigned long count;
	struct page *pages[];
};

struct gpu_printf_pin *gpu_printf_pin_create(struct gpu_printf_account *account, struct file *memfd,
					     u64 address, u64 length);
void gpu_printf_pin_put(struct gpu_printf_pin *pin);
u64 gpu_printf_pin_read_word(struct gpu_printf_pin *pin, u64 offset);

#endif
