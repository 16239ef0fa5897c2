// SPDX-License-Identifier: MIT
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gpu_printf/layout.h>

#include "core.h"
#include "files.h"
#include "flow.h"
#include "progress.h"
#include "view/view.h"

struct files {
	struct gpf_replay *replay;
	int *fds; /* that it reads */
	size_t count;
	bool follow;
	bool failed;
};

static int add_capture(struct files *files, int fd, struct gpf_capture_options *options)
{
	files->fds = resize(files->fds, files->count + 1, sizeof(fd));
	files->fds[files->count++] = fd;
	options->size = sizeof(*options);
	return gpf_replay_add(files->replay, fd, options);
}

/* A queue is made into a capture, so that there is one way to merge. This closes it. */
static int add_queue(struct gpf_queue *queue, void *files)
{
	struct gpf_reader *reader = NULL;
	struct spool spool = {};
	ssize_t result = spool_open(&spool) ?: gpf_reader_open(queue, GPF_READ_SNAPSHOT, &reader);

	while (result >= 0 && !gpf_reader_done(reader))
		result = gpf_reader_drain(reader, spool.sink);
	gpf_reader_close(reader);
	gpf_queue_close(queue);

	result = result < 0 ? result : spool_take(&spool);
	spool_discard(&spool);
	return result < 0 ? result : add_capture(files, result, &(struct gpf_capture_options){});
}

/* Returns how many bytes there were. */
static ssize_t read_start(int fd, void *start, size_t size)
{
	size_t length = 0;

	for (ssize_t got = 1; got && length < size; length += got) {
		got = read(fd, (char *)start + length, size - length);
		if (got < 0)
			return gpf_fail(-errno, "%m");
	}
	return length;
}

/* A devcoredump has all of an owner's queues, back to back. */
static int add_images(struct files *files, int fd, uint64_t start)
{
	ssize_t result = sizeof(start);

	while (result > 0) {
		struct gpf_queue *queue;

		result = gpf_queue_load(fd, &start, result, &queue) ?: add_queue(queue, files);
		result = result ?: read_start(fd, &start, sizeof(start));
	}
	return result;
}

static int add_by_kind(struct files *files, int fd, const char *name, uint64_t start, size_t length)
{
	struct stat file;

	if (!length)
		return gpf_fail(-EBADMSG, "it is empty");
	if (!memcmp(&start, GPF_CAPTURE_MAGIC, length)) {
		bool grows = files->follow && !fstat(fd, &file) && S_ISREG(file.st_mode);

		return add_capture(files, fd,
				   &(struct gpf_capture_options){
					   .name = name,
					   .start = &start,
					   .start_length = length,
					   .flags = grows ? GPF_REPLAY_FOLLOW : 0,
				   });
	}
	if (start == GPF_MAGIC)
		return add_images(files, fd, start);
	if (!memcmp(&start, ELFMAG, SELFMAG))
		return core_each_queue(fd, name, add_queue, files);
	return gpf_fail(
		-EBADMSG,
		"it is not a capture, a queue's image or a core dump (if it is compressed, unpack it first)");
}

static void add_file(struct files *files, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	uint64_t start = 0;
	ssize_t result;

	if (fd < 0) {
		files->failed = complain("%s: %m", name);
		return;
	}
	result = read_start(fd, &start, sizeof(start));
	if (result >= 0)
		result = add_by_kind(files, fd, name, start, result);
	if (result < 0)
		files->failed = complain("%s: %s", name, gpf_last_error());
	if (!files->count || files->fds[files->count - 1] != fd)
		close(fd);
}

static int replay_all(struct files *files, const struct choice *choice, struct gpf_sink *sink)
{
	struct flow flow;
	int err = flow_open(&flow, choice, sink, false);

	if (view_is_quiet())
		progress_start(-1);
	while (!err && !gpf_replay_done(files->replay)) {
		ssize_t records = gpf_replay_drain(files->replay, flow.sink);

		err = MIN(records, 0) ?: flow_step(&flow) ?: view_flush(files->follow);
		progress_add(MAX(records, 0));
	}
	progress_end();
	return flow_close(&flow, err);
}

/* A job can have more ranks than the usual 1024 descriptors. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

int show_files(char **paths, const struct choice *choice, bool follow)
{
	struct files files = { .follow = follow };
	struct gpf_sink *sink;
	int status;

	if (gpf_replay_new(&files.replay))
		return complain("%s", gpf_last_error());
	allow_many_files();
	for (; *paths; paths++)
		add_file(&files, *paths);

	sink = view_open();
	status = view_close(sink, replay_all(&files, choice, sink));
	if (files.failed || gpf_replay_damaged(files.replay))
		status = EXIT_FAILURE;

	gpf_replay_free(files.replay);
	while (files.count)
		close(files.fds[--files.count]);
	free(files.fds);
	return status;
}
