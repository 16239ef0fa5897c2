// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "queues.h"

static const struct argp argp = {
	.doc = "List your queues, live and orphaned, oldest first. FILL is the part of the ring that no "
	       "consumer has taken; LOST counts lines dropped, or overwritten unread.\v"
	       "Example:\n"
	       "  gpu-printf list --pid 4242",
	.children = (const struct argp_child[]){ { .argp = &queues_argp }, {} },
};

static void describe_state(char *text, size_t size, const struct gpf_queue_info *info)
{
	static const char *const names[] = {
		[GPF_OWNER_LIVE] = "live",   [GPF_OWNER_CLOSED] = "closed",
		[GPF_OWNER_EXITED] = "exit", [GPF_OWNER_KILLED] = "signal",
		[GPF_OWNER_EXECED] = "exec", [GPF_OWNER_DIED] = "died",
	};
	const char *signal = info->state == GPF_OWNER_KILLED ? sigabbrev_np(info->code) : NULL;

	if (signal)
		snprintf(text, size, "SIG%s", signal);
	else if (info->state == GPF_OWNER_EXITED || info->state == GPF_OWNER_KILLED)
		snprintf(text, size, "%s(%d)", names[info->state], info->code);
	else
		snprintf(text, size, "%s", names[info->state]);
}

static void print_queue(const struct gpf_queue_info *info)
{
	const struct gpf_origin *origin = &info->origin;
	bool megabytes = info->ring_size >= 1 << 20;
	char state[32], rank[16] = "-";
	int width;

	describe_state(state, sizeof(state), info);
	if (origin->rank >= 0)
		snprintf(rank, sizeof(rank), "%d", origin->rank);

	printf("%-10" PRIu64 " %7d %4s ", origin->queue, origin->pid, rank);
	width = put_escaped(origin->program, stdout);
	printf("%*s %-8s %4" PRIu64 "%c %3" PRIu64 "%% %9" PRIu64 " ", width < 15 ? 15 - width : 0,
	       "", state, info->ring_size >> (megabytes ? 20 : 10), megabytes ? 'M' : 'K',
	       (info->unread_bytes * 100 + info->ring_size - 1) / info->ring_size,
	       info->lost_lines);
	put_escaped(origin->device, stdout);
	if (*origin->label) {
		fputs(" [", stdout);
		put_escaped(origin->label, stdout);
		putchar(']');
	}
	putchar('\n');
}

static int list(int argc, char **argv)
{
	struct queues queues = {};

	argp_parse(&argp, argc, argv, 0, NULL, &queues);
	queues_scan(&queues);
	printf("%-10s %7s %4s %-15s %-8s %5s %4s %9s %s\n", "ID", "PID", "RANK", "PROGRAM", "STATE",
	       "RING", "FILL", "LOST", "DEVICE");
	for (size_t i = 0; i < queues.count; i++)
		print_queue(&queues.open[i].info);
	return queues_close(&queues);
}

COMMAND(list, "list", "list queues, live and orphaned");
