// SPDX-License-Identifier: MIT
/* However an owner ends, its queue is kept, and the module says how. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "module/fixture.h"

static uint64_t first_word(int device, uint64_t id)
{
	int memfd = must(call_on(device, GPU_PRINTF_IOC_OPEN, id));
	uint64_t word;

	must(pread(memfd, &word, sizeof(word), 0));
	close(memfd);
	return word;
}

static void wait_until_orphaned(int device, uint64_t id)
{
	must(watch(device, id, sizeof(uint64_t), 0));
	poll_for(device, POLLPRI, -1);
}

#define ENDING(name) static void name(struct queue *queue __attribute__((unused)))

ENDING(exit_0)
{
	_exit(0);
}

ENDING(exit_200)
{
	_exit(200);
}

ENDING(sigkill)
{
	raise(SIGKILL);
}

ENDING(sigabrt)
{
	must(setrlimit(RLIMIT_CORE, &(struct rlimit){}));
	abort();
}

ENDING(exec)
{
	execlp("false", "false", NULL);
}

ENDING(exec_with_the_descriptor_open)
{
	must(fcntl(queue->owner, F_SETFD, 0));
	exec(queue);
}

ENDING(close_then_exit)
{
	close(queue->owner);
	_exit(3);
}

static void *call_ending(void *ending)
{
	((void (*)(struct queue *))ending)(NULL);
	return NULL;
}

static void in_thread(void (*ending)(struct queue *))
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, call_ending, ending));
}

ENDING(sigkill_among_threads)
{
	for (int i = 0; i < 4; i++)
		in_thread(wait_forever);
	sigkill(queue);
}

ENDING(exec_in_another_thread)
{
	in_thread(exec);
	wait_forever(queue);
}

static pthread_t first_thread;

ENDING(join_and_exit_7)
{
	pthread_join(first_thread, NULL);
	syscall(SYS_exit, 7);
}

/* No thread ends the process: each leaves by itself. */
ENDING(last_thread_leaves)
{
	first_thread = pthread_self();
	in_thread(join_and_exit_7);
	syscall(SYS_exit, 7);
}

FIXTURE(ending){};

FIXTURE_VARIANT(ending)
{
	void (*end)(struct queue *queue);
	uint32_t state;
	int code;
};

#define ENDS_AS(name, state, code)                   \
	FIXTURE_VARIANT_ADD(ending, name)            \
	{                                            \
		name, GPU_PRINTF_STATE_##state, code \
	}

ENDS_AS(exit_0, EXITED, 0);
ENDS_AS(exit_200, EXITED, 200);
ENDS_AS(sigkill, KILLED, SIGKILL);
ENDS_AS(sigabrt, KILLED, SIGABRT);
ENDS_AS(exec, EXECED, 0);
ENDS_AS(exec_with_the_descriptor_open, EXECED, 0);
ENDS_AS(close_then_exit, ABANDONED, 0);
ENDS_AS(sigkill_among_threads, KILLED, SIGKILL);
ENDS_AS(exec_in_another_thread, EXECED, 0);
ENDS_AS(last_thread_leaves, EXITED, 7);

FIXTURE_SETUP(ending)
{
}

FIXTURE_TEARDOWN(ending)
{
	remove_orphans(open_device());
}

TEST_F(ending, is_recorded)
{
	int device = open_device();
	struct gpu_printf_query answer;
	uint64_t id;
	pid_t owner = spawn_owner(variant->end, &id);

	reap(owner);
	ASSERT_EQ(0, query(device, id, &answer));
	EXPECT_EQ(variant->state, answer.state);
	EXPECT_EQ(variant->code, answer.code);
	EXPECT_EQ(owner, answer.pid);
	EXPECT_EQ(owner, first_word(device, id));
}

/* The child lives until the test closes this pipe. */
static int leash[2];

static int follow_leash(void *unused __attribute__((unused)))
{
	char byte;

	close(leash[1]);
	return read(leash[0], &byte, 1);
}

ENDING(fork_then_sigkill)
{
	if (!must(fork()))
		_exit(follow_leash(NULL));
	sigkill(queue);
}

TEST_F(module, a_forked_child_does_not_keep_the_queue_alive)
{
	uint64_t id;

	must(pipe(leash));
	reap(spawn_owner(fork_then_sigkill, &id));
	EXPECT_STATE(id, KILLED, SIGKILL);
}

ENDING(share_memory_then_sigkill)
{
	static char stack[64 * KIB];

	must(clone(follow_leash, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL));
	sigkill(queue);
}

TEST_F(module, the_owners_end_is_recorded_when_another_frees_its_memory)
{
	uint64_t id;

	must(pipe(leash));
	reap(spawn_owner(share_memory_then_sigkill, &id));
	close(leash[1]);
	wait_until_orphaned(self->device, id);
	EXPECT_STATE(id, KILLED, SIGKILL);
}

TEST_F(module, a_forked_childs_end_changes_nothing)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);

	IN_CHILD
		close(queue.owner);
	EXPECT_STATE(queue.id, LIVE, 0);
}

static void *make_in_thread(void *queue)
{
	*(struct queue *)queue = make_queue(open_device(), QUEUE_BYTES);
	return NULL;
}

TEST_F(module, a_queue_outlives_the_thread_that_made_it)
{
	struct queue queue;
	pthread_t thread;

	must(-pthread_create(&thread, NULL, make_in_thread, &queue));
	pthread_join(thread, NULL);
	EXPECT_STATE(queue.id, LIVE, 0);
	destroy(&queue);
}

TEST_F(module, closing_one_queue_leaves_the_others)
{
	struct queue kept = make_queue(self->device, QUEUE_BYTES);

	EXPECT_EQ(0, try_queue(self->device, QUEUE_BYTES));
	EXPECT_STATE(make_orphan(self->device, QUEUE_BYTES), ABANDONED, 0);
	EXPECT_STATE(kept.id, LIVE, 0);
}

static bool is_mapped(const void *address)
{
	int pagemap = must(open("/proc/self/pagemap", O_RDONLY));
	uint64_t entry;

	must(pread(pagemap, &entry, sizeof(entry),
		   (uintptr_t)address / getpagesize() * sizeof(entry)));
	close(pagemap);
	return entry >> 63;
}

/* An unmapped page would stop every KFD queue of the process. */
TEST_F(module, reclaim_leaves_a_queue_mapped_only_while_it_is_pinned)
{
	struct queue queue;
	cpu_set_t one = {};

	if (access("/proc/self/pagemap", R_OK))
		SKIP(return, "this kernel has no /proc/self/pagemap");

	/* Reclaim cannot reach a page that waits in another CPU's batch. */
	CPU_SET(sched_getcpu(), &one);
	must(sched_setaffinity(0, sizeof(one), &one));
	queue = make_queue(self->device, QUEUE_BYTES);

	must(madvise(queue.words, QUEUE_BYTES, MADV_PAGEOUT));
	EXPECT_TRUE(is_mapped(queue.words));
	close(queue.owner);
	must(madvise(queue.words, QUEUE_BYTES, MADV_PAGEOUT));
	EXPECT_FALSE(is_mapped(queue.words));
}

TEST_F(module, a_punched_hole_harms_only_the_queue)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);

	must(fallocate(queue.memfd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, QUEUE_BYTES));
	queue.words[0] = 11;
	must(watch(self->device, queue.id, 0, 0));
	poll_for(self->device, POLLPRI, 0);
	drop(&queue);
	EXPECT_EQ(11, first_word(self->device, queue.id));
}

MODULE_TEST_MAIN(require_module)
