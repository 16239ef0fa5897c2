// SPDX-License-Identifier: MIT
/* stuck.cu for a machine with no GPU: four CPU threads do some steps, and then hang. */
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

#include <gpu_printf/printf.h>

#define THREADS 4

static void *halve(void *data)
{
	int thread = (int)(intptr_t)data;
	float error = 1 + thread;

	for (int step = 1; step <= 3; step++) {
		usleep(500000);
		error /= 2;
		gpu_printf("thread %d: step %d, error %.4f\n", thread, step, error);
	}
	gpu_printf("thread %d: waiting for a flag that nobody sets\n", thread);
	sleep(60);
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (intptr_t i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, halve, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
