// SPDX-License-Identifier: MIT
/* POLLPRI, for a word of a queue. */
#include <sys/epoll.h>

#include "module/fixture.h"

#define LAST_WORD (QUEUE_BYTES / sizeof(uint64_t) - 1)

/* As a GPU does: a plain store, with no system call. */
static pid_t store_later(uint64_t *word, uint64_t value)
{
	pid_t child = must(fork());

	if (child)
		return child;
	gpf_sleep(50 * NSEC_PER_MSEC);
	gpf_store_release(word, value);
	_exit(0);
}

TEST_F(module, poll_wakes_when_the_word_changes)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);
	uint64_t *word = &queue.words[LAST_WORD];

	ASSERT_EQ(0, watch(self->device, queue.id, LAST_WORD * 8, 0));
	word[-1] = 1;
	EXPECT_EQ(0, poll_for(self->device, POLLPRI, 30));

	store_later(word, 1ull << 63);
	EXPECT_EQ(POLLPRI, poll_for(self->device, POLLPRI, -1));
	EXPECT_EQ(1ull << 63, *word);
	EXPECT_EQ(POLLPRI, poll_for(self->device, POLLPRI, 0));

	ASSERT_EQ(0, watch(self->device, queue.id, LAST_WORD * 8, *word));
	EXPECT_EQ(0, poll_for(self->device, POLLPRI, 0));
}

TEST_F(module, epoll_follows_each_new_watch)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);
	struct epoll_event event = { .events = EPOLLPRI | EPOLLET };
	int epoll = must(epoll_create1(0));

	must(epoll_ctl(epoll, EPOLL_CTL_ADD, self->device, &event));
	for (uint64_t seen = 0; seen < 3; seen++) {
		ASSERT_EQ(0, watch(self->device, queue.id, 0, seen));
		EXPECT_EQ(0, epoll_wait(epoll, &event, 1, 0));
		store_later(queue.words, seen + 1);
		EXPECT_EQ(1, epoll_wait(epoll, &event, 1, -1));
		EXPECT_EQ(seen + 1, queue.words[0]);
	}
}

TEST_F(module, poll_wakes_when_the_queue_ends)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);
	uint64_t id;
	pid_t owner = spawn_owner(wait_forever, &id);

	ASSERT_EQ(0, watch(self->device, id, 8, 0));
	must(kill(owner, SIGKILL));
	EXPECT_EQ(POLLPRI, poll_for(self->device, POLLPRI, -1));
	EXPECT_STATE(id, KILLED, SIGKILL);

	ASSERT_EQ(0, watch(self->device, queue.id, 0, 0));
	destroy(&queue);
	EXPECT_EQ(POLLPRI, poll_for(self->device, POLLPRI, 0));
	ASSERT_EQ(0, watch(self->device, 0, 0, 0));
	EXPECT_EQ(0, poll_for(self->device, POLLPRI, 0));
}

TEST_F(module, a_bad_offset_is_refused_and_keeps_the_watch)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);

	ASSERT_EQ(0, watch(self->device, queue.id, 0, 1));
	EXPECT_EQ(-EINVAL, watch(self->device, queue.id, 4, 0));
	EXPECT_EQ(-EINVAL, watch(self->device, queue.id, QUEUE_BYTES, 0));
	EXPECT_EQ(-EINVAL, watch(self->device, queue.id, -8ull, 0));
	EXPECT_EQ(POLLPRI, poll_for(self->device, POLLPRI, 0));
}

MODULE_TEST_MAIN(require_module)
