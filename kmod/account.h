/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GPU_PRINTF_ACCOUNT_H
#define GPU_PRINTF_ACCOUNT_H

#include <linux/list.h>
#include <linux/uidgid.h>

/* What is limited by count. */
enum gpu_printf_slot {
	GPU_PRINTF_SLOT_QUEUE, /* a live one */
	GPU_PRINTF_SLOT_READER,
	GPU_PRINTF_SLOT_WATCH,
	GPU_PRINTF_SLOT_KINDS,
};

/* What one user holds. It lasts as long as they hold anything. */
struct gpu_printf_account {
	kuid_t uid;

	/* Under account.c's lock. */
	struct hlist_node node;
	unsigned int refs;
	unsigned int slots[GPU_PRINTF_SLOT_KINDS];
	unsigned long allowance_pages;
	unsigned int orphan_count;
	unsigned long orphan_pages;

	/* Under gpu_printf_lock. */
	struct list_head orphans; /* oldest first */
};

struct gpu_printf_charge {
	struct gpu_printf_account *account;
	struct user_struct *user;
	unsigned long pages;
	unsigned long locked_pages; /* those beyond the allowance, in @user->locked_vm */
};

struct gpu_printf_account *gpu_printf_account_get(kuid_t uid);
void gpu_printf_account_put(struct gpu_printf_account *account);
void gpu_printf_account_orphan(struct gpu_printf_account *account, int count, long pages);
bool gpu_printf_account_must_evict(struct gpu_printf_account *account);
unsigned int gpu_printf_account_count(void);

int gpu_printf_slot_take(struct gpu_printf_account *account, enum gpu_printf_slot slot);
void gpu_printf_slot_return(struct gpu_printf_account *account, enum gpu_printf_slot slot);

int gpu_printf_charge(struct gpu_printf_charge *charge, struct gpu_printf_account *account,
		      unsigned long pages);
void gpu_printf_uncharge(struct gpu_printf_charge *charge);

unsigned long gpu_printf_charged_pages(void);
unsigned long gpu_printf_orphan_pages(void);

#endif
