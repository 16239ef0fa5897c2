// SPDX-License-Identifier: MIT
/* It starts to time its first launch, and then says how many queues it has. */
#include <stdio.h>
#include <unistd.h>

#include "cuda/cuda.h"

int main(void)
{
	cudaEvent_t start;
	char command[80];

	MUST(cudaEventCreate(&start));
	MUST(cudaEventRecord(start));
	snprintf(command, sizeof(command), "gpu-printf list --pid %d | grep -c live", getpid());
	return system(command) != 0;
}
