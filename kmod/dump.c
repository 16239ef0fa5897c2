// SPDX-License-Identifier: GPL-2.0
/* A devcoredump of a crashed owner's queues: their bytes, back to back. */
#include <linux/devcoredump.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/workqueue.h>

#include "dump.h"
#include "queue.h"

static bool devcoredump;
module_param(devcoredump, bool, 0644);
MODULE_PARM_DESC(devcoredump, "Leave a devcoredump when a core-dumping signal kills an owner (N)");

/* It shares the queues' memory, so making one copies nothing. */
struct dump {
	unsigned int count;
	struct file *memfds[];
};

/* Under gpu_printf_lock. A device holds one dump at a time, so one waiting is enough. */
static struct device *dump_device;
static struct dump *waiting_dump;

static ssize_t read_dump(char *buffer, loff_t offset, size_t size, void *data, size_t length)
{
	struct dump *dump = data;

	for (unsigned int i = 0; i < dump->count; i++) {
		loff_t end = i_size_read(file_inode(dump->memfds[i]));

		if (offset < end)
			return kernel_read(dump->memfds[i], buffer, size, &offset);
		offset -= end;
	}
	return 0;
}

static void free_dump(void *data)
{
	struct dump *dump = data;

	for (unsigned int i = 0; i < dump->count; i++)
		fput(dump->memfds[i]);
	kfree(dump);
}

/* In a worker, so that no exit waits for sysfs and its uevents. */
static void submit_dump(struct work_struct *work)
{
	struct device *device;
	struct dump *dump = NULL;
	size_t length = 0;

	mutex_lock(&gpu_printf_lock);
	swap(dump, waiting_dump);
	device = dump_device;
	mutex_unlock(&gpu_printf_lock);

	if (!device) {
		free_dump(dump);
		return;
	}

	for (unsigned int i = 0; i < dump->count; i++)
		length += i_size_read(file_inode(dump->memfds[i]));
	dev_coredumpm(device, THIS_MODULE, dump, length, GFP_KERNEL, read_dump, free_dump);
}

static DECLARE_WORK(submit_work, submit_dump);

/* @queues are one owner's, and still live. */
void gpu_printf_dump(struct list_head *queues)
{
	struct gpu_printf_queue *queue;
	unsigned int count = 0;

	lockdep_assert_held(&gpu_printf_lock);
	if (!READ_ONCE(devcoredump) || !dump_device || waiting_dump || list_empty(queues))
		return;

	/* A process that may leave no core leaves no dump. */
	if (!gpu_printf_queue_dumpable(list_first_entry(queues, struct gpu_printf_queue, node)))
		return;

	list_for_each_entry(queue, queues, node)
		count++;
	waiting_dump =
		kzalloc(struct_size(waiting_dump, memfds, count), GFP_KERNEL | __GFP_NORETRY);
	if (!waiting_dump)
		return;

	list_for_each_entry(queue, queues, node)
		waiting_dump->memfds[waiting_dump->count++] = get_file(queue->memfd);
	schedule_work(&submit_work);
}

/* Once this returns, the device set before is no longer in use. */
void gpu_printf_dump_set_device(struct device *device)
{
	mutex_lock(&gpu_printf_lock);
	dump_device = device;
	mutex_unlock(&gpu_printf_lock);
	flush_work(&submit_work);
}
