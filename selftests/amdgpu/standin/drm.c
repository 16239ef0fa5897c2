// SPDX-License-Identifier: MIT
/* The stand-in's render node. */
#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

#include "driver.h"

static void give_string(char *to, size_t *length, const char *text)
{
	*length = strlen(text);
	if (to)
		memcpy(to, text, *length);
}

static int get_version(struct drm_version *request)
{
	request->version_major = 3;
	request->version_minor = 49;
	give_string(request->name, &request->name_len, "amdgpu");
	give_string(request->date, &request->date_len, "0");
	give_string(request->desc, &request->desc_len, "stand-in");
	return 0;
}

static int get_info(const struct drm_amdgpu_info *request)
{
	void *answer = (void *)request->return_pointer;
	struct drm_amdgpu_info_device *device = answer;

	memset(answer, 0, request->return_size);
	if (request->query == AMDGPU_INFO_ACCEL_WORKING)
		*(uint32_t *)answer = 1;
	if (request->query == AMDGPU_INFO_TIMESTAMP)
		*(uint64_t *)answer = clock_ticks();
	if (request->query == AMDGPU_INFO_DEV_INFO) {
		device->device_id = 0x740f;
		device->pci_rev = 2;
		device->family = AMDGPU_FAMILY_AI;
		device->gpu_counter_freq = STANDIN_CLOCK_HZ / 1000;
		device->virtual_address_offset = 1 << 21;
		device->virtual_address_max = 1ull << 47;
		device->virtual_address_alignment = 4096;
	}
	return 0;
}

static int create(union drm_amdgpu_gem_create *request)
{
	struct buffer *buffer = buffer_new(request->in.bo_size, NULL);

	if (!buffer)
		return ENOMEM;
	buffer->asked.gem_domains = request->in.domains;
	request->out.handle = buffer_handle(buffer);
	return 0;
}

static int get_offset(union drm_amdgpu_gem_mmap *request)
{
	const struct buffer *buffer = buffer_of(request->in.handle);

	if (!buffer)
		return ENOENT;
	request->out.addr_ptr = buffer->offset;
	return 0;
}

static int map(const struct drm_amdgpu_gem_va *request)
{
	struct buffer *buffer = buffer_of(request->handle);

	if (!buffer)
		return ENOENT;
	if (request->map_size > buffer->asked.size || request->map_size % 4096)
		return EINVAL;
	buffer->asked.address = request->operation == AMDGPU_VA_OP_MAP ? request->va_address : 0;
	buffer->asked.va_flags = request->flags;
	return 0;
}

static int export(struct drm_prime_handle *request)
{
	struct buffer *buffer = buffer_of(request->handle);

	if (!buffer)
		return ENOENT;
	request->fd = buffer_export(buffer);
	return 0;
}

static int import(struct drm_prime_handle *request)
{
	const struct buffer *buffer = buffer_import(request->fd);

	if (!buffer)
		return EINVAL;
	request->handle = buffer_handle(buffer);
	return 0;
}

int drm_ioctl(unsigned int number, void *argument)
{
	switch (number) {
	case _IOC_NR(DRM_IOCTL_VERSION):
		return get_version(argument);
	case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
		return buffer_free(buffer_of(((struct drm_gem_close *)argument)->handle));
	case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD):
		return export(argument);
	case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE):
		return import(argument);
	case _IOC_NR(DRM_IOCTL_AMDGPU_INFO):
		return get_info(argument);
	case _IOC_NR(DRM_IOCTL_AMDGPU_GEM_CREATE):
		return create(argument);
	case _IOC_NR(DRM_IOCTL_AMDGPU_GEM_MMAP):
		return get_offset(argument);
	case _IOC_NR(DRM_IOCTL_AMDGPU_GEM_VA):
		return map(argument);
	default:
		return EINVAL;
	}
}
