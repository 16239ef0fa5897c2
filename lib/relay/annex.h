/* SPDX-License-Identifier: MIT */
/*
 * The annex of a relay's queue. The device writes only the buffer, and the owner the rest.
 *
 *	0		 + sizeof(header)			GPF_ANNEX_BUFFER	annex_size
 *	| header	| kernel's name, NUL, entries	...	| linear buffer		|
 */
#ifndef GPF_ANNEX_H
#define GPF_ANNEX_H

#include <gpu_printf/stock.h>

#include "queue/queue.h"

#define GPF_ANNEX_MAGIC 0x4b434f5453465047ull /* "GPFSTOCK" */
#define GPF_ANNEX_BUFFER (1u << 20)
#define GPF_ANNEX_TEXT (GPF_ANNEX_BUFFER - sizeof(struct gpf_annex))

struct gpf_annex {
	uint64_t magic;
	uint64_t sequence; /* odd while the buffer holds a dispatch */
	uint64_t began_ns;
	uint64_t relayed; /* how many of its records the ring has had */
	uint32_t text_length;
	uint32_t complete; /* the dispatch ended well, and is being relayed */
	uint64_t spare[3];
	char text[];
};

static inline struct gpf_annex *gpf_annex_of(const struct gpf_queue *queue)
{
	return (struct gpf_annex *)((char *)queue->control + GPF_SITES_END);
}

static inline void *gpf_annex_buffer(const struct gpf_queue *queue)
{
	return (char *)gpf_annex_of(queue) + GPF_ANNEX_BUFFER;
}

static inline uint64_t gpf_annex_room(const struct gpf_queue *queue)
{
	return queue->identity.annex_size - GPF_ANNEX_BUFFER;
}

#define GPF_ANNEX_NAME "kernel "
#define GPF_ANNEX_NAME_SIZE 256
#define GPF_ANNEX_UNCONFIRMED "did not finish, so the lines that follow are unconfirmed"

/* What messages call a dispatch. Returns @name. */
const char *gpf_annex_name(char name[GPF_ANNEX_NAME_SIZE], const char *kernel);

/* Make a table of terminated entries. One that @length cuts short is left out. */
int gpf_annex_table(const char *entries, size_t length, struct gpf_stock_table **table);

#endif
