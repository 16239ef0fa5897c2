/* SPDX-License-Identifier: MIT */
/* The user's queues by id, in the module and in the folder alike. */
#ifndef GPF_STORE_H
#define GPF_STORE_H

#include "queue/lock.h"
#include "queue/queue.h"

/*
 * Give @queue, which has its identity but for the id, prefaulted memory and an id: from the module
 * if it will pin it, which fills @pin, and otherwise from the folder.
 */
int gpf_store_create(struct gpf_queue *queue, struct gpf_hold *pin);

/* The last resort: memory that no other process can find, and an id of 0. */
int gpf_store_create_private(struct gpf_queue *queue);

/* The owner's removal. The memory stays for those who have it mapped. */
void gpf_store_destroy(struct gpf_queue *queue, struct gpf_hold *pin);

/* Returns a descriptor. */
int gpf_store_open(uint64_t id);

#endif
