// SPDX-License-Identifier: MIT
/* Streams, events and launches. With STANDIN_CANNOT_STORE, a stream refuses to store a word. */
#include <string.h>

#include "standin.h"
#include "util.h"

#define MAX_STREAMS 16
#define DEPTH 1024
#define PAUSE_NS (20 * NSEC_PER_USEC)
#define MAX_BLOCK 1024

struct CUstream_st {
	struct work ring[DEPTH];
	size_t head, tail;
	CUgraph capture;
};

struct CUevent_st {
	unsigned int recorded, reached;
};

/* The first two are the legacy stream and the per-thread one, of which there is only one. */
static struct CUstream_st streams[MAX_STREAMS];
static size_t stream_count = 2;
static bool has_thread[MAX_STREAMS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static CUresult error;

CUresult standin_error(void)
{
	return gpf_load_acquire(&error);
}

static CUstream resolve(CUstream stream)
{
	return (uintptr_t)stream <= (uintptr_t)CU_STREAM_PER_THREAD ?
		       &streams[stream == CU_STREAM_PER_THREAD] :
		       stream;
}

static void await(const unsigned int *word, unsigned int value)
{
	while (gpf_load_acquire(word) < value && !standin_error())
		gpf_sleep(PAUSE_NS);
}

bool standin_is_store(const struct work *work)
{
	return work->type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP ||
	       (work->type == CU_GRAPH_NODE_TYPE_KERNEL && strstr(work->kernel.func->name, "mark"));
}

void standin_run(const struct work *work)
{
	const char *name = work->type == CU_GRAPH_NODE_TYPE_KERNEL ? work->kernel.func->name : "";

	if (standin_error())
		return;
	if (work->type == CU_GRAPH_NODE_TYPE_GRAPH)
		standin_run_graph(work->graph);
	else if (standin_is_store(work))
		gpf_store_release(work->word, work->value);
	else if (work->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT || strstr(name, "hang"))
		await(work->word, work->value);
	else if (strstr(name, "fault"))
		gpf_store_release(&error, CUDA_ERROR_ILLEGAL_ADDRESS);
	else if (*name)
		*work->word = *work->word * (strstr(name, "triple") ? 3 : 5) + work->value;
}

static void *run_stream(void *data)
{
	for (CUstream stream = data;;) {
		struct work *work = &stream->ring[stream->tail % DEPTH];

		if (stream->tail == gpf_load_acquire(&stream->head)) {
			gpf_sleep(PAUSE_NS);
			continue;
		}
		standin_run(work);
		if (work->graph)
			cuGraphDestroy(work->graph);
		gpf_store_release(&stream->tail, stream->tail + 1);
	}
	return NULL;
}

CUresult standin_enqueue(CUstream stream, struct work work)
{
	CUgraph capture = resolve(stream)->capture;
	pthread_t thread;

	if (standin_error())
		return standin_error();
	if (capture) {
		standin_add_node(capture, work, capture->nodes + capture->count - !!capture->count,
				 !!capture->count);
		return CUDA_SUCCESS;
	}
	stream = resolve(stream);
	pthread_mutex_lock(&mutex);
	if (!has_thread[stream - streams])
		has_thread[stream - streams] = !pthread_create(&thread, NULL, run_stream, stream);
	while (stream->head - gpf_load_acquire(&stream->tail) == DEPTH)
		gpf_sleep(PAUSE_NS);
	stream->ring[stream->head % DEPTH] = work;
	gpf_store_release(&stream->head, stream->head + 1);
	pthread_mutex_unlock(&mutex);
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, UNUSED unsigned int flags)
{
	size_t index = __atomic_fetch_add(&stream_count, 1, __ATOMIC_RELAXED);

	return index < MAX_STREAMS ? RESULT(stream, &streams[index]) : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
	return RESULT(id, resolve(stream) - streams + 1);
}

CUresult cuStreamQuery(CUstream stream)
{
	bool is_idle = gpf_load_acquire(&resolve(stream)->tail) ==
		       gpf_load_acquire(&resolve(stream)->head);

	return standin_error() ?: is_idle ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamSynchronize(CUstream stream)
{
	stream = resolve(stream);
	while (gpf_load_acquire(&stream->tail) != gpf_load_acquire(&stream->head))
		gpf_sleep(PAUSE_NS);
	return standin_error();
}

CUresult cuCtxSynchronize(void)
{
	for (size_t i = 0; i < MAX_STREAMS; i++)
		cuStreamSynchronize(&streams[i]);
	return standin_error();
}

void standin_reset(void)
{
	cuCtxSynchronize();
	gpf_store_release(&error, CUDA_SUCCESS);
}

CUresult cuStreamBeginCapture(CUstream stream, UNUSED CUstreamCaptureMode mode)
{
	return cuGraphCreate(&resolve(stream)->capture, 0);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
	*graph = resolve(stream)->capture;
	return RESULT(&resolve(stream)->capture, NULL);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
	return RESULT(status, !!resolve(stream)->capture);
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
			      UNUSED unsigned int flags)
{
	if (getenv("STANDIN_CANNOT_STORE"))
		return CUDA_ERROR_NOT_SUPPORTED;
	return standin_enqueue(stream,
			       (struct work){ CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
					      .word = (unsigned int *)address, .value = value });
}

CUresult cuEventCreate(CUevent *event, UNUSED unsigned int flags)
{
	return RESULT(event, calloc(1, sizeof(**event)));
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	return cuStreamWriteValue32(stream, (CUdeviceptr)&event->reached, ++event->recorded, 0);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, UNUSED unsigned int flags)
{
	return standin_enqueue(stream,
			       (struct work){ CU_GRAPH_NODE_TYPE_WAIT_EVENT,
					      .word = &event->reached, .value = event->recorded });
}

struct work standin_kernel(const CUDA_KERNEL_NODE_PARAMS *kernel)
{
	return (struct work){ CU_GRAPH_NODE_TYPE_KERNEL, *kernel,
			      *(unsigned int **)kernel->kernelParams[0],
			      .value = *(unsigned int *)kernel->kernelParams[1] };
}

CUresult cuLaunchKernel(CUfunction function, unsigned int x, unsigned int y, unsigned int z,
			unsigned int width, unsigned int height, unsigned int depth,
			unsigned int shared, CUstream stream, void **arguments, UNUSED void **extra)
{
	CUDA_KERNEL_NODE_PARAMS kernel = { function, x,	     y,
					   z,	     width,  height,
					   depth,    shared, .kernelParams = arguments };
	CUresult result = width > MAX_BLOCK ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES :
					      standin_enqueue(stream, standin_kernel(&kernel));

	return result || !getenv("CUDA_LAUNCH_BLOCKING") ? result : cuStreamSynchronize(stream);
}

CUresult cuLaunchKernel_ptsz(CUfunction function, unsigned int x, unsigned int y, unsigned int z,
			     unsigned int width, unsigned int height, unsigned int depth,
			     unsigned int shared, CUstream stream, void **arguments, void **extra)
{
	return cuLaunchKernel(function, x, y, z, width, height, depth, shared,
			      stream ?: CU_STREAM_PER_THREAD, arguments, extra);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
			  void **extra)
{
	return cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
			      config->blockDimX, config->blockDimY, config->blockDimZ,
			      config->sharedMemBytes, config->hStream, arguments, extra);
}
