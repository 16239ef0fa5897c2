/* SPDX-License-Identifier: MIT */
/* Relays for HSA queues. One outlasts its HSA queue, and the next on that GPU takes it over. */
#ifndef GPF_TOOL_RELAYS_H
#define GPF_TOOL_RELAYS_H

#include <hsa/hsa.h>

#include <gpu_printf/relay.h>

/* NULL, after a warning, if there is none to be had. */
struct gpf_relay *gpf_relays_get(hsa_agent_t agent);

/* Swap a relay for one with twice its room, or give it back if that cannot be had. */
struct gpf_relay *gpf_relays_double(hsa_agent_t agent, struct gpf_relay *relay);

void gpf_relays_put(hsa_agent_t agent, struct gpf_relay *relay);
void gpf_relays_clear(void);

/* Say, once in a process, that gpf_last_error() leaves some printf calls to the runtime. */
void gpf_relays_tell_of_failure(void);

#endif
