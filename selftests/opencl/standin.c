// SPDX-License-Identifier: MIT
/*
 * standin LAYER: a stand-in for a loader and a driver that, unlike PoCL, calls back when a command
 * fails. It prints the references that are left on the command's event.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "device.h"

#include <CL/cl_layer.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct _cl_event {
	int references;
	void(CL_CALLBACK *callback)(cl_event event, cl_int status, void *data);
	void *data;
};

static struct _cl_event the_event;

static cl_int enqueue(cl_command_queue queue, cl_uint count, const cl_event *after, cl_event *event)
{
	the_event.references = 1;
	*event = &the_event;
	return CL_SUCCESS;
}

static cl_int retain(cl_event event)
{
	event->references++;
	return CL_SUCCESS;
}

static cl_int release(cl_event event)
{
	event->references--;
	return CL_SUCCESS;
}

static cl_int set_callback(cl_event event, cl_int when,
			   void(CL_CALLBACK *callback)(cl_event, cl_int, void *), void *data)
{
	event->callback = callback;
	event->data = data;
	return CL_SUCCESS;
}

int main(int argc, char **argv)
{
	static const cl_icd_dispatch driver = {
		.clEnqueueMarkerWithWaitList = enqueue,
		.clRetainEvent = retain,
		.clReleaseEvent = release,
		.clSetEventCallback = set_callback,
	};
	void *library = dlopen(argv[argc - 1], RTLD_NOW);
	const cl_icd_dispatch *layer;
	pfn_clInitLayer init;
	cl_uint entries;
	cl_event event;

	if (!library)
		errx(EXIT_FAILURE, "%s", dlerror());
	init = dlsym(library, "clInitLayer");
	MUST(init(sizeof(driver) / sizeof(void *), &driver, &entries, &layer));

	MUST(layer->clEnqueueMarkerWithWaitList(NULL, 0, NULL, NULL));
	the_event.callback(&the_event, CL_OUT_OF_RESOURCES, the_event.data);
	printf("%d\n", the_event.references);

	MUST(layer->clEnqueueMarkerWithWaitList(NULL, 0, NULL, &event));
	the_event.callback(event, CL_OUT_OF_HOST_MEMORY, the_event.data);
	printf("%d\n", event->references);
	return EXIT_SUCCESS;
}
