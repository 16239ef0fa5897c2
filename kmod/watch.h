/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPU_PRINTF_WATCH_H
#define GPU_PRINTF_WATCH_H

#include <linux/poll.h>
#include <linux/workqueue.h>
#include <uapi/gpu_printf.h>

struct gpu_printf_watcher {
	struct gpu_printf_account *account;
	wait_queue_head_t *wait;
	struct delayed_work work;
	struct gpu_printf_watch watch; /* under gpu_printf_lock; its id is 0 for none */
};

void gpu_printf_watcher_init(struct gpu_printf_watcher *watcher, struct gpu_printf_account *account,
			     wait_queue_head_t *wait);
void gpu_printf_watcher_destroy(struct gpu_printf_watcher *watcher);
int gpu_printf_watcher_set(struct gpu_printf_watcher *watcher,
			   const struct gpu_printf_watch *watch);
__poll_t gpu_printf_watcher_poll(struct gpu_printf_watcher *watcher);

#endif
