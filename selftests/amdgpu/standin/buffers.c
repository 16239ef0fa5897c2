// SPDX-License-Identifier: MIT
/* The stand-in's memory manager. KFD and GEM share its handles and its one address space. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver.h"
#include "util.h"

static struct buffer buffers[1024];

static struct buffer *add(struct buffer buffer)
{
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		if (!buffers[i].in_use) {
			buffers[i] = buffer;
			buffers[i].in_use = true;
			return &buffers[i];
		}
	}
	abort();
}

static struct buffer *add_from_file(int fd, uint64_t offset, uint64_t size)
{
	char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (bytes == MAP_FAILED)
		return NULL;
	return add((struct buffer){ .asked = { .size = size, .bytes = bytes }, .offset = offset });
}

struct buffer *buffer_new(uint64_t size, void *user_memory)
{
	static uint64_t end = 1 << 20;

	if (user_memory)
		return add((struct buffer){ .asked = { .size = size, .bytes = user_memory },
					    .is_user_memory = true });
	size = roundup(size, 4096);
	end += size;
	return add_from_file(render_file, end - size, size);
}

int buffer_export(struct buffer *buffer)
{
	int fd = memfd_create("standin-dma-buf", MFD_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		abort();
	buffer->exported = status.st_ino;
	return fd;
}

struct buffer *buffer_import(int dma_buf)
{
	struct buffer *imported;
	struct stat status;

	if (fstat(dma_buf, &status))
		return NULL;
	for (struct buffer *ours = buffers; ours < buffers + ARRAY_SIZE(buffers); ours++) {
		if (ours->in_use && ours->exported == status.st_ino) {
			imported = add_from_file(render_file, ours->offset, ours->asked.size);
			imported->asked.gem_domains = ours->asked.gem_domains;
			return imported;
		}
	}
	imported = add_from_file(dma_buf, 0, lseek(dma_buf, 0, SEEK_END));
	if (imported)
		imported->asked.foreign = true;
	return imported;
}

uint32_t buffer_handle(const struct buffer *buffer)
{
	return buffer - buffers + 1;
}

struct buffer *buffer_of(uint32_t handle)
{
	const uint32_t index = handle - 1;

	return index < ARRAY_SIZE(buffers) && buffers[index].in_use ? &buffers[index] : NULL;
}

int buffer_free(struct buffer *buffer)
{
	if (!buffer)
		return EINVAL;
	if (!buffer->is_user_memory)
		munmap(buffer->asked.bytes, buffer->asked.size);
	*buffer = (struct buffer){ 0 };
	return 0;
}

const struct standin_buffer *standin_find(uint64_t address)
{
	const struct standin_buffer *found = NULL;

	pthread_mutex_lock(&driver_lock);
	for (size_t i = 0; i < ARRAY_SIZE(buffers) && !found; i++) {
		const struct standin_buffer *buffer = &buffers[i].asked;

		if (buffer->address && address - buffer->address < buffer->size)
			found = buffer;
	}
	pthread_mutex_unlock(&driver_lock);
	return found;
}

void *standin_reach(uint64_t address, uint64_t length)
{
	const struct standin_buffer *buffer = standin_find(address);

	if (!buffer || length > buffer->size - (address - buffer->address))
		return NULL;
	return buffer->bytes + (address - buffer->address);
}

unsigned int standin_buffer_count(void)
{
	unsigned int count = 0;

	pthread_mutex_lock(&driver_lock);
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		count += buffers[i].in_use;
	pthread_mutex_unlock(&driver_lock);
	return count;
}
