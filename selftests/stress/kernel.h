/* SPDX-License-Identifier: MIT */
/* What a thread does in each workload. gpu_printf() must be defined. */
#ifndef GPF_STRESS_KERNEL_H
#define GPF_STRESS_KERNEL_H

#include "stress/plan.h"

ON_DEVICE int print_number(uint32_t thread, int value)
{
	return gpu_printf("%s%u,%d\n", LABEL, thread, value);
}

ON_DEVICE int print_four_numbers(uint32_t thread, int first)
{
	int length = gpu_printf("%s%u,%d\n", LABEL, thread, first);

	length += gpu_printf("%s%u,%d\n", LABEL, thread, first + 1);
	length += gpu_printf("%s%u,%d\n", LABEL, thread, first + 2);
	return length + gpu_printf("%s%u,%d\n", LABEL, thread, first + 3);
}

ON_DEVICE int print_decimals(uint32_t thread, uint32_t call)
{
	int precision = precision_of(thread, call);
	double value = decimal_of(thread, call);

	return gpu_printf("%s%.*f %.*e\n", LABEL, precision, value, precision, -value);
}

ON_DEVICE uint32_t sum_over_block(const struct plan *plan, uint32_t *shared, uint32_t term)
{
	uint32_t sum = 0;

	shared[this_thread()] = term;
	block_barrier();
	for (uint32_t i = 0; i < plan->threads; i++)
		sum += shared[i];
	return sum;
}

/* @shared has a word for each thread of the block. Returns the sum of what the calls returned. */
ON_DEVICE long long run_thread(const struct plan *plan, uint32_t launch, uint32_t *shared)
{
	uint32_t thread = this_block() * plan->threads + this_thread(), chain = thread;
	long long total = 0;

	shared[this_thread()] = 0;
	block_barrier();
	for (uint32_t call = 0; call < plan->calls; call++) {
		switch (plan->workload) {
		case CONSTANT:
			total += gpu_printf("%s", LONG_LINE);
			break;
		case EVEN_AND_ODD:
			if (thread % 2)
				total += gpu_printf("%s", OTHER_LINE);
			else
				total += gpu_printf("%s", LONG_LINE);
			break;
		case EVEN_ONLY:
			if (thread % 2 == 0)
				total += gpu_printf("%s", LONG_LINE);
			break;
		case COUNTING:
			total += print_four_numbers(thread, call);
			call += CALLS_PER_LOOP - 1;
			break;
		case CHAIN:
			chain = next_in_chain(chain);
			total += print_number(thread, chain);
			break;
		case TICKETS:
			total += print_number(thread, atomic_add(shared, 1u));
			break;
		case DECIMALS:
			total += print_decimals(thread, call);
			break;
		case BLOCK_SUM:
			total += print_number(
				thread, sum_over_block(plan, shared, term_of(thread, launch)));
			break;
		case PHASED:
			total += print_number(thread, launch * PHASES + call);
			block_barrier();
			break;
		}
	}
	return total;
}

#endif
