/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM gpu_printf

#if !defined(GPU_PRINTF_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPU_PRINTF_TRACE_H

#include <linux/tracepoint.h>

#include "account.h"
#include "queue.h"

/* clang-format off */
DECLARE_EVENT_CLASS(gpu_printf_queue,
	TP_PROTO(const struct gpu_printf_queue *queue),
	TP_ARGS(queue),

	TP_STRUCT__entry(
		__field(u64, id)
		__field(u64, size)
		__field(pid_t, owner)
		__field(uid_t, uid)
		__field(u32, state)
		__field(s32, code)
	),

	TP_fast_assign(
		__entry->id = queue->id;
		__entry->size = queue->length;
		__entry->owner = pid_nr(queue->pid);
		__entry->uid = from_kuid(&init_user_ns, queue->account->uid);
		__entry->state = queue->state;
		__entry->code = queue->code;
	),

	TP_printk("id=%llu owner=%d uid=%u size=%llu state=%s code=%d",
		  __entry->id, __entry->owner, __entry->uid, __entry->size,
		  __print_symbolic(__entry->state,
				   { GPU_PRINTF_STATE_LIVE, "live" },
				   { GPU_PRINTF_STATE_EXITED, "exited" },
				   { GPU_PRINTF_STATE_KILLED, "killed" },
				   { GPU_PRINTF_STATE_EXECED, "execed" },
				   { GPU_PRINTF_STATE_ABANDONED, "abandoned" }),
		  __entry->code)
);

DEFINE_EVENT(gpu_printf_queue, gpu_printf_created,
	TP_PROTO(const struct gpu_printf_queue *queue), TP_ARGS(queue));
DEFINE_EVENT(gpu_printf_queue, gpu_printf_closed,
	TP_PROTO(const struct gpu_printf_queue *queue), TP_ARGS(queue));
DEFINE_EVENT(gpu_printf_queue, gpu_printf_orphaned,
	TP_PROTO(const struct gpu_printf_queue *queue), TP_ARGS(queue));
DEFINE_EVENT(gpu_printf_queue, gpu_printf_evicted,
	TP_PROTO(const struct gpu_printf_queue *queue), TP_ARGS(queue));
DEFINE_EVENT(gpu_printf_queue, gpu_printf_removed,
	TP_PROTO(const struct gpu_printf_queue *queue), TP_ARGS(queue));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
