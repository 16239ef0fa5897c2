// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spool.h"

static void hold_note(const struct gpf_note *note, void *data)
{
	(void)note;
	(void)data;
}

int spool_open(struct spool *spool)
{
	struct gpf_sink_options options = { sizeof(options), .note = hold_note };
	int err;

	spool->fd = memfd_create("spool", MFD_CLOEXEC);
	if (spool->fd < 0)
		return gpf_fail(-errno, "cannot make a file in memory: %m");
	err = gpf_sink_to_capture(spool->fd, &options, &spool->sink);
	if (err)
		close(spool->fd);
	return err;
}

void spool_discard(struct spool *spool)
{
	if (spool->sink)
		close(spool->fd);
	gpf_sink_free(spool->sink);
	spool->sink = NULL;
}

int spool_take(struct spool *spool)
{
	int err = gpf_capture_finish(spool->sink);

	if (err) {
		spool_discard(spool);
		return err;
	}
	gpf_sink_free(spool->sink);
	spool->sink = NULL;
	lseek(spool->fd, 0, SEEK_SET);
	return spool->fd;
}

int spool_empty(struct spool *spool, struct gpf_sink *sink)
{
	struct gpf_replay *replay = NULL;
	int fd = spool_take(spool);
	ssize_t result;

	if (fd < 0)
		return fd;
	result = gpf_replay_new(&replay) ?: gpf_replay_add(replay, fd, NULL);
	while (result >= 0 && !gpf_replay_done(replay))
		result = gpf_replay_drain(replay, sink);
	gpf_replay_free(replay);
	close(fd);
	return result < 0 ? result : 0;
}
