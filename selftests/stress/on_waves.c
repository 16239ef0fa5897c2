// SPDX-License-Identifier: MIT
/* on_waves WORKLOAD BYTES BLOCKS THREADS LANES SEED: a workload on the stand-in for a GPU. */
#include "wave/wave.h"

#include "stress/kernel.h"

struct job {
	struct plan plan;
	uint32_t launch;
	uint32_t *shared;
	long long returned;
};

static void kernel(void *data)
{
	struct job *job = data;

	atomic_add(&job->returned, run_thread(&job->plan, job->launch,
					      &job->shared[wave_block() * job->plan.threads]));
}

int main(int argc, char **argv)
{
	struct job job = { .plan = make_plan(argc, argv) };
	struct wave_launch launch = {
		.kernel = kernel,
		.data = &job,
		.blocks = job.plan.blocks,
		.threads = job.plan.threads,
		.lanes = argc > 5 ? strtoul(argv[5], NULL, 10) : 32,
		.seed = argc > 6 ? strtoul(argv[6], NULL, 10) : 0,
	};

	job.shared = calloc(job.plan.blocks, job.plan.threads * sizeof(*job.shared));
	if (!job.shared)
		err(EXIT_FAILURE, "cannot make the shared memory");
	for (; job.launch < job.plan.launches; job.launch++)
		wave_run(&launch);
	free(job.shared);
	if (gpf_flush())
		errx(EXIT_FAILURE, "%s", gpf_last_error());
	printf("returned %lld\n", job.returned);
	return 0;
}
