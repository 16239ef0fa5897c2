// SPDX-License-Identifier: MIT
/*
 * scenes NAME [KERNEL]: programs that never print, for a GPU or the stand-in for its driver. KERNEL
 * is the odd one among the others: fault, hang, or triple. They print what they have computed.
 */
#include <cuda.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util.h"

#define LAUNCHES 300
#define ODD_LAUNCH 157
#define THREADS 4
#define FORKS 20

#define CHECK(call) check(call, #call)

#define KERNEL(symbol, body)                                                  \
	".visible .entry " symbol "(.param .u64 word, .param .u32 value) {\n" \
	".reg .u64 %a, %t, %e; .reg .u32 %v, %w; .reg .pred %p;\n"            \
	"ld.param.u64 %a, [word]; ld.param.u32 %v, [value];\n"                \
	"mov.u32 %w, %ctaid.x; setp.ne.u32 %p, %w, 0; @%p ret;\n"             \
	"mov.u32 %w, %tid.x; setp.ne.u32 %p, %w, 0; @%p ret;\n" body "ret; }\n"
#define MULTIPLY(factor) \
	"ld.volatile.u32 %w, [%a]; mad.lo.u32 %w, %w, " #factor ", %v; st.volatile.u32 [%a], %w;\n"

/* A hang ends when its word has reached the value, or after a minute. */
static const char ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n" KERNEL(
	"_Z6triplePjj", MULTIPLY(3)) KERNEL("_Z9quintuplePjj", MULTIPLY(5))
	KERNEL("_ZN5model5faultIfEEvPjj", "mov.u64 %a, 8; st.volatile.global.u32 [%a], %v;\n")
		KERNEL("_Z4hangPjj",
		       "mov.u64 %e, %globaltimer; add.u64 %e, %e, 60000000000;\n"
		       "again: ld.volatile.u32 %w, [%a]; setp.ge.u32 %p, %w, %v; @%p ret;\n"
		       "mov.u64 %t, %globaltimer; setp.lt.u64 %p, %t, %e; @%p bra again;\n");

/* As a program that is built for per-thread default streams calls it. */
__typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;

static CUcontext context;
static CUmodule module;
static CUfunction triple, quintuple, odd;
static CUstream streams[2];
static unsigned int *words; /* one for each stream or branch, and two for hangs */
static const char *odd_symbol = "_Z6triplePjj";

static void check(CUresult result, const char *call)
{
	if (result)
		errx(EXIT_FAILURE, "%s: error %d", call, result);
}

static void start(void)
{
	CHECK(cuDevicePrimaryCtxRetain(&context, 0));
	CHECK(cuCtxSetCurrent(context));
	CHECK(cuModuleLoadData(&module, ptx));
	CHECK(cuModuleGetFunction(&triple, module, "_Z6triplePjj"));
	CHECK(cuModuleGetFunction(&quintuple, module, "_Z9quintuplePjj"));
	CHECK(cuModuleGetFunction(&odd, module, odd_symbol));
	CHECK(cuStreamCreate(&streams[0], CU_STREAM_NON_BLOCKING));
	CHECK(cuStreamCreate(&streams[1], CU_STREAM_NON_BLOCKING));
	CHECK(cuMemAllocHost((void **)&words, 4 * sizeof(*words)));
	memset(words, 0, 4 * sizeof(*words));
}

struct call {
	CUDA_KERNEL_NODE_PARAMS kernel;
	unsigned int *word, value;
	void *arguments[2];
};

/* The grid is the value, which tells the launches apart. */
static const CUDA_KERNEL_NODE_PARAMS *prepare(struct call *call, CUfunction function, int word,
					      unsigned int value)
{
	*call = (struct call){
		{ function, value, 1, 1, 32, 1, 1, .kernelParams = call->arguments },
		&words[function == odd && strstr(odd_symbol, "hang") ? 2 : word],
		value,
		{ &call->word, &call->value },
	};
	return &call->kernel;
}

static CUresult launch_in(CUstream stream, CUfunction function, int word, unsigned int value)
{
	struct call call;

	prepare(&call, function, word, value);
	return cuLaunchKernel(function, value, 1, 1, 32, 1, 1, 0, stream, call.arguments, NULL);
}

/* An error is left for the synchronize to return. */
static void launch(int stream, CUfunction function, unsigned int value)
{
	launch_in(streams[stream], function, stream, value);
}

static CUgraphNode add(CUgraph graph, CUfunction function, int word, unsigned int value,
		       const CUgraphNode *before, size_t count)
{
	CUgraphNode node;
	struct call call;

	CHECK(cuGraphAddKernelNode(&node, graph, before, count,
				   prepare(&call, function, word, value)));
	return node;
}

/* A hash of its nodes and their dependencies, in their order. */
static uintptr_t shape_of(CUgraph graph)
{
	CUgraphNode nodes[4 * LAUNCHES], before[8];
	size_t count = ARRAY_SIZE(nodes);
	uintptr_t hash = 0;

	CHECK(cuGraphGetNodes(graph, nodes, &count));
	for (size_t i = 0; i < count; i++) {
		CUgraphEdgeData edges[ARRAY_SIZE(before)];
		size_t before_count = ARRAY_SIZE(before);

		CHECK(cuGraphNodeGetDependencies(nodes[i], before, edges, &before_count));
		hash = 31 * hash + (uintptr_t)nodes[i];
		for (size_t at = 0; at < before_count; at++)
			hash = 31 * hash + (uintptr_t)before[at];
	}
	return hash;
}

static CUgraphExec instantiate(CUgraph graph)
{
	uintptr_t shape = shape_of(graph);
	CUgraphExec executable;

	CHECK(cuGraphInstantiate(&executable, graph, 0));
	if (shape_of(graph) != shape)
		errx(EXIT_FAILURE, "the graph has changed");
	return executable;
}

/* The second stream is idle by the time that the first comes to the odd launch. */
static void two_streams(void)
{
	CUevent event;

	CHECK(cuEventCreate(&event, 0));
	for (unsigned int i = 1; i <= LAUNCHES; i++) {
		if (i == ODD_LAUNCH)
			CHECK(cuStreamSynchronize(streams[1]));
		launch(i % 2 ? 0 : 1, i == ODD_LAUNCH ? odd : triple, i);
		if (i == ODD_LAUNCH && !cuEventRecord(event, streams[0]))
			cuStreamWaitEvent(streams[1], event, 0);
	}
}

/* The first kernel holds the others back until all are queued. */
static void backlog(void)
{
	CUfunction hang;

	CHECK(cuModuleGetFunction(&hang, module, "_Z4hangPjj"));
	CHECK(cuLaunchKernel(hang, 1, 1, 1, 32, 1, 1, 0, streams[0],
			     (void *[]){ &(unsigned int *){ &words[3] }, &(unsigned int){ 1 } },
			     NULL));
	for (unsigned int i = 2; i <= LAUNCHES; i++)
		launch(0, i == ODD_LAUNCH ? odd : triple, i);
	gpf_store_release(&words[3], 1);
}

static void two_at_once(void)
{
	CUfunction hang;
	struct call call;

	CHECK(cuModuleGetFunction(&hang, module, "_Z4hangPjj"));
	prepare(&call, hang, 2, 1);
	CHECK(cuLaunchKernel(hang, 1, 1, 1, 32, 1, 1, 0, streams[1], call.arguments, NULL));
	launch(0, odd, 2);
}

static CUgraph capture(unsigned int first)
{
	CUgraph graph;

	CHECK(cuStreamBeginCapture(streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
	for (unsigned int i = 1; i <= LAUNCHES; i++)
		launch(0, i == ODD_LAUNCH ? odd : triple, first + i);
	CHECK(cuStreamEndCapture(streams[0], &graph));
	return graph;
}

static void captured(void)
{
	CUgraph graph = capture(0);
	CUgraphExec executable = instantiate(graph);

	CHECK(cuGraphDestroy(graph));
	for (int i = 0; i < 3; i++)
		cuGraphLaunch(executable, streams[0]);
	cuGraphExecDestroy(executable);
}

/* A fork and a join, whose branches are added in either order. */
static CUgraph make_diamond(bool is_reversed, unsigned int value, CUfunction last,
			    CUgraphNode *join)
{
	CUgraphNode top, branches[2], middle;
	CUgraph graph;

	CHECK(cuGraphCreate(&graph, 0));
	top = add(graph, triple, 0, value, NULL, 0);
	for (int i = 0; i < 2; i++) {
		int side = i ^ is_reversed;

		branches[side] = add(graph, triple, side, value + 1 + side, &top, 1);
		if (side)
			branches[side] = add(graph, triple, side, value + 3, &branches[side], 1);
	}
	CHECK(cuGraphAddEmptyNode(&middle, graph, branches, 2));
	*join = add(graph, last, 0, value + 4, (CUgraphNode[]){ middle, branches[1] }, 2);
	return graph;
}

static void diamond(void)
{
	cuGraphLaunch(instantiate(make_diamond(false, 1, odd, &(CUgraphNode){ NULL })), streams[0]);
}

static void update(CUgraphExec executable, CUgraph graph)
{
	uintptr_t shape = shape_of(graph);
	CUgraphExecUpdateResultInfo info;
	CUresult result = cuGraphExecUpdate(executable, graph, &info);

	printf("update: %d, %d, %d\n", result, info.result, shape_of(graph) == shape);
	CHECK(cuGraphLaunch(executable, streams[0]));
}

/* At the end, the odd kernel takes the place of another. */
static void updated(void)
{
	CUgraphNode join, other;
	CUgraphExec executable = instantiate(make_diamond(false, 1, quintuple, &join));
	struct call call;

	CHECK(cuGraphLaunch(executable, streams[0]));
	update(executable, make_diamond(false, 10, quintuple, &other));
	update(executable, make_diamond(true, 20, quintuple, &other));
	update(executable, capture(0));
	CHECK(cuGraphExecKernelNodeSetParams(executable, join, prepare(&call, odd, 0, 30)));
	cuGraphLaunch(executable, streams[0]);
}

/* A graph is destroyed while it runs, and the next one is made before its last stores. */
static void reused(void)
{
	CUgraphNode join;
	CUgraphExec executable = instantiate(make_diamond(false, 1, triple, &join));
	CUfunction hang;
	struct call call;

	CHECK(cuModuleGetFunction(&hang, module, "_Z4hangPjj"));
	prepare(&call, hang, 0, 1);
	call.word = &words[3];
	CHECK(cuGraphExecKernelNodeSetParams(executable, join, &call.kernel));
	CHECK(cuGraphLaunch(executable, streams[1]));
	CHECK(cuGraphExecDestroy(executable));
	CHECK(cuGraphLaunch(instantiate(make_diamond(false, 1, odd, &join)), streams[0]));
	while (access("go", F_OK))
		gpf_sleep(NSEC_PER_MSEC);
	gpf_store_release(&words[3], 1);
	CHECK(cuStreamSynchronize(streams[1]));
}

/* A graph with many branches runs and is destroyed, while a kernel waits for the host. */
static void overtakes(void)
{
	CUgraphExec executable;
	CUgraphNode join;
	CUfunction hang;
	CUgraph graph;

	CHECK(cuGraphCreate(&graph, 0));
	join = add(graph, triple, 0, 1, NULL, 0);
	for (int i = 0; i < FORKS; i++) {
		CUgraphNode branches[] = { add(graph, triple, 0, 2, &join, 1),
					   add(graph, triple, 1, 3, &join, 1) };

		join = add(graph, quintuple, 0, 4, branches, 2);
	}
	CHECK(cuModuleGetFunction(&hang, module, "_Z4hangPjj"));
	CHECK(launch_in(streams[1], hang, 3, 1));
	executable = instantiate(graph);
	CHECK(cuGraphLaunch(executable, streams[0]));
	CHECK(cuStreamSynchronize(streams[0]));
	CHECK(cuGraphExecDestroy(executable));
	if (cuStreamQuery(streams[1]) != CUDA_ERROR_NOT_READY)
		errx(EXIT_FAILURE, "the graph has waited for the other stream");
	gpf_store_release(&words[3], 1);
}

/* The kernel stays, and its grid changes. */
static void resized(void)
{
	CUgraphNode join;
	CUgraphExec executable = instantiate(make_diamond(false, 1, odd, &join));

	update(executable, make_diamond(false, 10, odd, &join));
}

/* The kernels have no griddepcontrol, so they must not share a word. */
static void programmatic(void)
{
	CUlaunchAttribute attribute = { CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
					.value.programmaticStreamSerializationAllowed = 1 };
	CUlaunchConfig config = { 2, 1, 1, 32, 1, 1, 0, streams[0], &attribute, 1 };
	struct call call;

	launch(0, odd, 1);
	prepare(&call, quintuple, 1, 2);
	cuLaunchKernelEx(&config, quintuple, call.arguments, NULL);
}

static void programmatic_graph(void)
{
	CUgraphEdgeData edge = { CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
				 .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC };
	CUgraphNode from, to;
	CUgraph graph;

	CHECK(cuGraphCreate(&graph, 0));
	from = add(graph, quintuple, 1, 1, NULL, 0);
	to = add(graph, odd, 0, 2, NULL, 0);
	CHECK(cuGraphAddDependencies(graph, &from, &to, &edge, 1));
	cuGraphLaunch(instantiate(graph), streams[0]);
}

/* A CUkernel, as the runtime launches, in the thread's own default stream and after a refusal. */
static void library(void)
{
	CUlibrary loaded;
	CUkernel kernel;
	struct call call;

	CHECK(cuLibraryLoadData(&loaded, ptx, NULL, NULL, 0, NULL, NULL, 0));
	CHECK(cuLibraryGetKernel(&kernel, loaded, odd_symbol));
	prepare(&call, odd, 0, 1);
	if (!cuLaunchKernel_ptsz(triple, 1, 1, 1, 4096, 1, 1, 0, NULL, call.arguments, NULL))
		errx(EXIT_FAILURE, "a block of 4096 threads was launched");
	cuLaunchKernel_ptsz((CUfunction)kernel, 1, 1, 1, 32, 1, 1, 0, NULL, call.arguments, NULL);
}

static void reloaded(void)
{
	launch(0, triple, 1);
	CHECK(cuCtxSynchronize());
	CHECK(cuModuleUnload(module));
	CHECK(cuModuleLoadData(&module, ptx));
	CHECK(cuModuleGetFunction(&odd, module, odd_symbol));
	launch(0, odd, 2);
}

static void reset(void)
{
	for (unsigned int i = 1; i <= 2; i++) {
		cuGraphLaunch(instantiate(capture(i)), streams[0]);
		CHECK(cuDevicePrimaryCtxReset(0));
		start();
	}
	launch(0, odd, 3);
}

static void *launch_many(void *unused)
{
	CHECK(cuCtxSetCurrent(context));
	for (int i = 0; i < LAUNCHES; i++)
		CHECK(launch_in(streams[0], triple, 0, 1));
	return unused;
}

static void threads(void)
{
	pthread_t started[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&started[i], NULL, launch_many, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(started[i], NULL);
	launch(0, odd, 2);
}

/* It never asks how its kernel ended. */
static void unaware(void)
{
	launch(0, odd, 1);
	while (access("go", F_OK))
		gpf_sleep(NSEC_PER_MSEC);
	exit(0);
}

int main(int argc, char **argv)
{
#define SCENE(name) { #name, name }
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = { SCENE(two_streams), SCENE(two_at_once),	SCENE(captured),
		       SCENE(diamond),	   SCENE(updated),	SCENE(reused),
		       SCENE(resized),	   SCENE(programmatic), SCENE(programmatic_graph),
		       SCENE(library),	   SCENE(reloaded),	SCENE(reset),
		       SCENE(threads),	   SCENE(unaware),	SCENE(backlog),
		       SCENE(overtakes) };

	if (argc > 2 && strcmp(argv[2], "triple") != 0)
		odd_symbol = strcmp(argv[2], "hang") ? "_ZN5model5faultIfEEvPjj" : "_Z4hangPjj";
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) != 0)
			continue;
		CHECK(cuInit(0));
		start();
		scenes[i].play();
		close(creat("launched", 0600));
		CHECK(cuCtxSynchronize());
		printf("%u %u\n", words[0], words[1]);
		return 0;
	}
	errx(EXIT_FAILURE, "no such scene");
}
