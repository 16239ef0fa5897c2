// SPDX-License-Identifier: MIT
/* Fails each allocation and user copy of each call in turn. The guest looks for what that leaks. */
#include <sys/resource.h>

#include <libdrm/drm.h>

#include "module/fixture.h"

#define FAIL_NTH "/proc/thread-self/fail-nth"
#define DEBUGFS "/sys/kernel/debug/"

/* Slabs take pages at uneven times. Counting those would shift the count, and skip some faults. */
#define MIN_ORDER DEBUGFS "fail_page_alloc/min-order"
#define NO_ORDER "64"

static void require_fault_injection(void)
{
	require_guest();
	if (access(FAIL_NTH, W_OK))
		ksft_exit_skip("this kernel has no fault injection\n");

	write_text(DEBUGFS "failslab/ignore-gfp-wait", "N");
	write_text(DEBUGFS "fail_page_alloc/ignore-gfp-wait", "N");
	write_text(DEBUGFS "fail_page_alloc/ignore-gfp-highmem", "N");
	write_text(MIN_ORDER, NO_ORDER);
	write_text(DEBUGFS "failslab/verbose", "0");
	write_text(DEBUGFS "fail_page_alloc/verbose", "0");
	write_text(DEBUGFS "fail_usercopy/verbose", "0");
}

static int arm(int nth)
{
	int control = must(open(FAIL_NTH, O_RDWR));

	must(dprintf(control, "%d", nth));
	return control;
}

/* Returns whether the fault struck. Reading the count is itself a user copy, which may fail. */
static bool disarm(int control)
{
	char left[16] = "";
	bool struck = pread(control, left, sizeof(left) - 1, 0) > 0 && !strcmp(left, "0\n");

	while (write(control, "0", 1) < 0)
		;
	close(control);
	return struck;
}

/*
 * Runs the block once for each fault that @expression can meet, and then once with none. A round
 * with no fault comes first, so that paging our own code in cannot shift the count.
 */
#define FOR_EACH_FAULT(result, prepare, expression)                              \
	for (int nth_ = 0, struck_ = true, refusals_ = 0, result;                \
	     struck_ && ({                                                       \
		     int control_;                                               \
                                                                                 \
		     prepare;                                                    \
		     control_ = arm(nth_);                                       \
		     (result) = (expression);                                    \
		     struck_ = disarm(control_);                                 \
		     refusals_ += (result) < 0;                                  \
		     check_outcome(_metadata, result, nth_, struck_, refusals_); \
		     true;                                                       \
	     });                                                                 \
	     nth_++)

static void check_outcome(struct __test_metadata *_metadata, int result, int nth, bool struck,
			  int refusals)
{
	if (struck) {
		EXPECT_TRUE(result >= 0 || result == -ENOMEM || result == -EFAULT)
		TH_LOG("fault %d gave %d", nth, result);
		return;
	}
	EXPECT_LE(0, result);
	EXPECT_LT(0, refusals);
	TH_LOG("%d faults, of which %d failed the call", nth - 1, refusals);
}

static int with_errno(long result)
{
	return result < 0 ? -errno : result;
}

TEST_F(module, open)
{
	IN_CHILD {
		/* A user with no account yet. */
		become(ALICE);
		FOR_EACH_FAULT(device, , with_errno(open(GPU_PRINTF_DEVICE, O_RDONLY)))
			close(device);
	}
}

static void expect_all_or_nothing(struct __test_metadata *_metadata, int device, int err)
{
	EXPECT_EQ(!err, count_queues(device));
	EXPECT_EQ(err ? 0 : QUEUE_BYTES, pinned_bytes());
	EXPECT_EQ(err ? 0 : QUEUE_BYTES / getpagesize(), pinned_pages());
}

TEST_F(module, create)
{
	struct queue queue;

	FOR_EACH_FAULT(err, queue = make_memory(QUEUE_BYTES, QUEUE_SEALS),
		       pin(self->device, &queue)) {
		expect_all_or_nothing(_metadata, self->device, err);
		destroy(&queue);
	}
}

/* The pages are untouched, so the pin has to allocate each. It tries all but the first again. */
TEST_F(module, create_without_a_page)
{
	int refusals = 0;

	write_text(DEBUGFS "failslab/ignore-gfp-wait", "Y");
	write_text(MIN_ORDER, "0");
	for (int nth = 1; nth <= 24 || !refusals; nth++) {
		struct queue queue = make_memory(QUEUE_BYTES, QUEUE_SEALS);
		int control = arm(1 + (nth - 1) % 24), err = pin(self->device, &queue);

		disarm(control);
		refusals += err == -ENOMEM;
		expect_all_or_nothing(_metadata, self->device, err);
		destroy(&queue);
	}
	write_text(MIN_ORDER, NO_ORDER);
	write_text(DEBUGFS "failslab/ignore-gfp-wait", "N");
}

TEST_F(module, query_watch_and_remove)
{
	uint64_t id = make_orphan(self->device, QUEUE_BYTES);
	struct gpu_printf_query answer;

	FOR_EACH_FAULT(err, , query(self->device, id, &answer))
		EXPECT_TRUE(err || answer.length == QUEUE_BYTES);
	FOR_EACH_FAULT(err, must(watch(self->device, 0, 0, 0)), watch(self->device, id, 0, 0))
		EXPECT_EQ(err ? 0 : POLLPRI, poll_for(self->device, POLLPRI, 0));
	FOR_EACH_FAULT(err, remove_orphans(self->device);
		       id = make_orphan(self->device, QUEUE_BYTES),
		       call_on(self->device, GPU_PRINTF_IOC_REMOVE, id))
		EXPECT_EQ(!!err, count_queues(self->device));
}

TEST_F(module, open_and_export_a_queue)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);

	FOR_EACH_FAULT(memfd, , call_on(self->device, GPU_PRINTF_IOC_OPEN, queue.id))
		close(memfd);
	FOR_EACH_FAULT(dmabuf, , call_on(self->device, GPU_PRINTF_IOC_EXPORT, queue.id))
		close(dmabuf);
	destroy(&queue);
	EXPECT_EQ(0, pinned_bytes());
}

TEST_F(module, import_into_vgem)
{
	struct queue queue = make_queue(self->device, QUEUE_BYTES);
	struct drm_prime_handle import = {};
	int vgem;

	import.fd = must(call_on(self->device, GPU_PRINTF_IOC_EXPORT, queue.id));
	FOR_EACH_FAULT(err, vgem = must(open_vgem()),
		       call(vgem, DRM_IOCTL_PRIME_FD_TO_HANDLE, &import))
		close(vgem);
	close(import.fd);
	destroy(&queue);
	EXPECT_EQ(0, pinned_bytes());
}

TEST_F(module, read_events)
{
	char line[GPU_PRINTF_EVENT_MAX];
	int device;

	set_parameter("user_readers", 1);
	make_orphan(self->device, QUEUE_BYTES);
	FOR_EACH_FAULT(length, device = open_device(), with_errno(read(device, line, sizeof(line))))
		close(device);
}

static int faults_before_death;

static void abort_under_a_fault(struct queue *queue __attribute__((unused)))
{
	pid_t pid = getpid();

	must(setrlimit(RLIMIT_CORE, &(struct rlimit){}));
	arm(faults_before_death);
	kill(pid, SIGABRT);
}

/* The dead cannot say whether the fault struck, so this goes well past a death's allocations. */
TEST_F(module, a_death_that_cannot_be_dumped_still_leaves_its_orphan)
{
	int dumps = 0, deaths = 24;

	set_parameter("devcoredump", true);
	for (faults_before_death = 1; faults_before_death <= deaths; faults_before_death++) {
		uint64_t id;

		reap(spawn_owner(abort_under_a_fault, &id));
		EXPECT_STATE(id, KILLED, SIGABRT);
		EXPECT_EQ(0, pinned_bytes());
		gpf_sleep(200 * NSEC_PER_MSEC);
		dumps += discard_devcoredumps();
		while (discard_devcoredumps())
			;
	}
	TH_LOG("%d of %d deaths left a dump", dumps, deaths);
	EXPECT_LT(0, dumps);
	EXPECT_GT(deaths, dumps);
}

MODULE_TEST_MAIN(require_fault_injection)
