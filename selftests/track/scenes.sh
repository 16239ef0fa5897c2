# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The tests of `run --track` on CUDA, which on_standin.sh and on_gpu.sh share. scenes.c has the programs.
PATH=$GPF_BUILD/selftests/track:$PATH

# Loading a kernel at its first launch would wait for one that hangs.
export CUDA_MODULE_LOADING=EAGER

FAULT='model::fault<float>'

# faults SCENE: leaves what is said of the kernels in the file said, without the streams' ids
faults() {
	expect_status 1 timeout 100 gpu-printf run --track -- scenes "$1" fault
	expect_equal 1 "$(grep -c ': an illegal memory access was encountered$' err)"
	sed -n 's/^gpu-printf: \(the only\|candidate\|no tracked\)/\1/p' err | sed -E 's/ of stream [0-9]+//' >said
}

# expect_fault SCENE TEXT
expect_fault() {
	faults "$1"
	expect_equal "the only kernel running: $2" "$(cat said)"
}

# heads ARGUMENT...
heads() {
	gpu-printf show --running --json "$@" |
		jq -r '"\(.kernel) \(.number) \(.grid[0]) \(.running) \(.behind)"'
}

has_heads() {
	[ "$(heads --pid "$pid")" = "$1" ]
}

# expect_hang SCENE HEADS: during the hang, after a kill, and in the capture
expect_hang() {
	gpu-printf run --track -o job.gpc -- scenes "$1" hang >/dev/null &
	pid=$!
	wait_until test -e launched
	wait_until has_heads "$2"
	kill -9 "$(gpu-printf show --running --json --pid $pid | jq -s '.[0].pid')"
	expect_exit 137 $pid
	expect_equal "$2" "$(heads --pid $pid)"
	expect_equal "$2" "$(heads job.gpc)"
}

test_the_launch_that_faults_is_named() {
	expect_fault two_streams "$FAULT in launch 157, grid 157,1,1, block 32,1,1"
	expect_match "^$FAULT 157 157 true " <(heads)
}

test_the_launch_that_hangs_is_listed_and_none_that_has_finished() {
	expect_hang two_streams $'hang 157 157 true 71\ntriple 158 158 false 71'
}

test_a_host_that_is_far_ahead_of_one_stream() {
	expect_fault backlog "$FAULT in launch 157, grid 157,1,1, block 32,1,1"
	gpu-printf rm --all
	expect_hang backlog 'hang 157 157 true 143'
}

test_a_blocking_launch_that_faults_is_named() {
	CUDA_LAUNCH_BLOCKING=1 expect_fault two_streams "$FAULT in launch 157, grid 157,1,1, block 32,1,1"
}

test_two_running_kernels_are_candidates() {
	faults two_at_once
	diff - said <<-END
		candidate 1 of 2: hang in launch 1, grid 1,1,1, block 32,1,1
		candidate 2 of 2: $FAULT in launch 2, grid 2,1,1, block 32,1,1
	END
}

test_the_kernel_that_faults_in_a_graph_is_named() {
	expect_fault captured "$FAULT in the graph of launch 1, grid 157,1,1, block 32,1,1"
	expect_fault diamond "$FAULT in the graph of launch 1, grid 5,1,1, block 32,1,1"
}

test_the_kernel_that_hangs_in_a_graph_is_listed() {
	expect_hang captured 'hang 1 157 true 2'
}

test_what_an_update_has_changed_is_not_claimed() {
	expect_fault resized "$FAULT in the graph of launch 1"
	expect_fault updated 'a graph, in which no kernel can be named, in launch 5'
}

test_a_destroyed_graph_keeps_its_room_while_it_runs() {
	gpu-printf run --track -- scenes reused hang >/dev/null &
	pid=$!
	wait_until has_heads $'null 1 null true 0\nhang 2 5 true 0'
	touch go
	wait_until test -e launched
	has_heads 'hang 2 5 true 0'
	kill -9 "$(gpu-printf show --running --json --pid $pid | jq .pid)"
	expect_exit 137 $pid
}

test_a_programmatic_launch_is_never_ruled_out() {
	expect_hang programmatic $'hang 1 1 true 0\nquintuple 2 2 true 0'
	expect_fault programmatic_graph 'a graph, in which no kernel can be named, in launch 1'
}

test_a_kernel_of_a_library_is_named_after_a_refused_launch() {
	expect_fault library "$FAULT in launch 2, grid 1,1,1, block 32,1,1"
}

test_a_handle_that_is_used_again_gets_its_new_name() {
	expect_fault reloaded "$FAULT in launch 2, grid 2,1,1, block 32,1,1"
}

test_threads_that_share_a_stream_keep_its_order() {
	expect_fault threads "$FAULT in launch 1201, grid 2,1,1, block 32,1,1"
}

test_a_fault_that_the_program_never_sees_is_named() {
	gpu-printf run --track -- scenes unaware fault 2>err &
	wait_until grep -q "the only kernel running: $FAULT" err
	touch go
	expect_exit 0 $!
}

test_programs_compute_what_they_did_and_leave_nothing() {
	local scene

	for scene in two_streams captured diamond updated resized programmatic programmatic_graph \
		library reloaded reset threads backlog overtakes; do
		timeout 100 scenes $scene >plain
		expect_status 0 timeout 100 gpu-printf run --track -- scenes $scene
		diff plain out
		expect_empty err
		expect_no_queues
	done
}

test_without_the_option_nothing_is_tracked() {
	expect_status 1 timeout 100 gpu-printf run -- scenes captured fault
	expect_no_match gpu-printf err
	expect_no_queues
}
