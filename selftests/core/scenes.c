// SPDX-License-Identifier: MIT
/* What a program can do to its queues, for process.sh. Its argument names one scene. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gpu_printf/printf.h>

#include "util.h"

static void in_order_with_stdout(void)
{
	for (int i = 0; i < 100; i += 2) {
		printf("%d\n", i);
		gpu_printf("%d\n", i + 1);
		gpf_flush();
	}
}

static void stdout_moves(void)
{
	gpu_printf("before\n");
	gpf_flush();
	if (!freopen("moved", "w", stdout))
		abort();
	gpu_printf("after\n");
}

static void print_in_handler(void)
{
	gpu_printf("handler\n");
}

static void print_at_exit(void)
{
	atexit(print_in_handler);
	gpu_printf("main\n");
}

static void child_exits(void)
{
	struct gpf_queue *queue;

	if (gpf_queue_create(NULL, &queue))
		errx(EXIT_FAILURE, "%s", gpf_last_error());
	gpu_printf_to(gpf_queue_writer(queue), "parent before\n");
	gpf_flush();
	if (!fork()) {
		gpu_printf_to(gpf_queue_writer(queue), "child\n");
		gpf_queue_close(queue);
		exit(EXIT_SUCCESS);
	}
	wait(NULL);
	gpu_printf_to(gpf_queue_writer(queue), "parent after\n");
}

/* The child lives until its stdin ends. */
static void child_outlives(void)
{
	gpu_printf("parent\n");
	if (fork())
		raise(SIGKILL);
	getchar();
}

static void become_cat(void)
{
	gpu_printf("before exec\n");
	execlp("cat", "cat", NULL);
	err(EXIT_FAILURE, "cat");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "in_order_with_stdout", in_order_with_stdout },
		{ "stdout_moves", stdout_moves },
		{ "print_at_exit", print_at_exit },
		{ "child_exits", child_exits },
		{ "child_outlives", child_outlives },
		{ "become_cat", become_cat },
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "name a scene");
}
