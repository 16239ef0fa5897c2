#!/bin/bash
# SPDX-License-Identifier: MIT
# `run --track` on the stand-in for CUDA's driver. No GPU code runs.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/track/scenes.sh"
[ ! -e /dev/gpu_printf ] || skip_all "the module is loaded, so a test has no queues to itself"
export LD_LIBRARY_PATH=$GPF_BUILD/selftests/track/standin

# The programs free nothing.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0

test_a_driver_that_cannot_store_costs_one_note() {
	scenes captured >plain
	STANDIN_CANNOT_STORE=1 expect_status 0 gpu-printf run --track -- scenes captured
	diff plain out
	expect_equal 'gpu-printf: some launches are not tracked: CUDA cannot have a stream store a word: operation not supported' "$(cat err)"
}

test_a_driver_that_cannot_load_the_marker_still_tracks() {
	export STANDIN_HAS_NO_COMPILER=1
	expect_fault backlog "$FAULT in launch 157, grid 157,1,1, block 32,1,1"
	expect_fault captured "$FAULT in the graph of launch 1, grid 157,1,1, block 32,1,1"
	expect_fault diamond 'a graph, in which no kernel can be named, in launch 1'
}

test_a_graph_never_runs_without_an_edge_that_the_driver_refused() {
	STANDIN_REFUSES_EDGES=1 expect_status 0 timeout 60 gpu-printf run --track -- scenes diamond
	expect_equal "$(scenes diamond)" "$(cat out err)"
	STANDIN_REFUSES_EDGES=2 expect_status 1 timeout 60 gpu-printf run --track -- scenes diamond
	expect_match 'a graph has lost dependencies' err
	expect_match 'cuGraphInstantiate.*: error 2$' err
}

test_a_fault_in_the_middle_of_a_print_hangs_nothing() {
	local ending

	for ending in exit reset synchronize; do
		expect_status 0 timeout 60 gpu-printf run --track -- cut_short $ending
		expect_equal after "$(cat out)"
		expect_match 'the only kernel running: fault in launch 1 ' err
	done
}

test_the_kernels_assemble() {
	need ptxas strings
	strings -n 3 "$GPF_BUILD/selftests/track/scenes" | sed -n '/^\.version/,/bra again/p' >kernels.ptx
	echo 'ret; }' >>kernels.ptx
	ptxas -arch sm_90 -v kernels.ptx -o kernels.cubin 2>said
	expect_equal 4 "$(grep -c 'Compiling entry' said)"
}

run_tests "$@"
