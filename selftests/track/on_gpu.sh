#!/bin/bash
# SPDX-License-Identifier: MIT
# `run --track` on an NVIDIA GPU: the stand-in's tests, and PyTorch.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/cuda/need.sh"
. "$SELFTESTS/track/scenes.sh"
need_hook
use_plain_build

script=$SELFTESTS/track/pytorch.py

need_pytorch() {
	python3 -c 'import importlib.util as i, sys; sys.exit(not i.find_spec("torch"))' ||
		skip "PyTorch is not installed"
	unset CUDA_MODULE_LOADING
}

test_programmatic_and_nested_launches_keep_their_order() {
	expect_status 0 timeout 100 gpu-printf run --track -- dependents
	expect_equal "in order" "$(cat out err)"
}

test_pytorch_faults() {
	need_pytorch
	expect_status 1 timeout 200 gpu-printf run --track -- python3 "$script" fault
	expect_match 'the only kernel running: .*index_elementwise_kernel.* in launch ' err
	expect_status 1 timeout 200 gpu-printf run --track -- python3 "$script" fault graph
	expect_match 'the only kernel running: .*index_elementwise_kernel.* in the graph of launch ' err
}

is_in_the_spin() {
	[[ $(heads --pid "$pid") =~ ^[^$'\n']*spin_kernel[^$'\n']*' true '[0-9]+$ ]]
}

test_pytorch_hangs() {
	local way

	need_pytorch
	for way in stream graph; do
		rm -f launched
		gpu-printf run --track -- python3 "$script" hang $way &
		pid=$!
		wait_until test -e launched
		wait_until is_in_the_spin
		kill -9 "$(gpu-printf show --running --json --pid $pid | jq .pid)"
		expect_exit 137 $pid
		is_in_the_spin
	done
}

test_kernels_of_cublas_cudnn_and_nccl_are_seen() {
	need_pytorch
	expect_status 0 timeout 200 gpu-printf run --track -o job.gpc -- python3 "$script" libraries
	gpu-printf show --perfetto job.gpc >trace
	grep -aEq 'gemm|nvjet' trace
	grep -aEq 'cudnn|fprop|conv' trace
	grep -aq ncclDevKernel trace
}

test_torchrun_gives_each_worker_its_rank() {
	need_pytorch
	expect_status 0 timeout 200 gpu-printf run --track -o job.gpc -- \
		python3 -m torch.distributed.run --nproc-per-node 2 "$script" worker
	expect_equal "rank 0,rank 1" "$(gpu-printf show --perfetto job.gpc | grep -ao 'rank [0-9]' | sort -u | paste -sd ,)"
}

run_tests "$@"
