/* SPDX-License-Identifier: MIT */
#ifndef GPF_ORPHANS_H
#define GPF_ORPHANS_H

/* Evict the folder's oldest orphans until they fit the budget. The module does so for its own. */
void gpf_orphans_trim(void);

#endif
