#!/bin/bash
# SPDX-License-Identifier: MIT
# Reading captures: old, many, damaged, or none at all.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"
need_private_queues

# Every later release must read this file so. Never make it anew.
test_format_1_is_still_read() {
	local kept=$GPF_SOURCE/selftests/tool/format-1

	expect_status 0 gpu-printf show "$kept/capture.gpc"
	cmp "$kept/stdout" out
	diff "$kept/stderr" err
	expect_records "$kept/records.jsonl" "$kept/capture.gpc"
}

test_a_later_format_is_refused_by_name() {
	printf '\x89GPUPTC\n\x02\0\0\0\xfd\xff\xff\xff' >later.gpc
	expect_status 1 gpu-printf show later.gpc
	expect_match 'later.gpc: it has format 2, and needs a later gpu_printf' err
}

test_a_bad_file_is_named_and_hides_no_other() {
	recorded good.gpc say hello
	: >empty
	gzip -k good.gpc
	expect_status 1 gpu-printf show missing empty good.gpc.gz . /bin/sh good.gpc
	expect_equal hello "$(cat out)"
	expect_match 'missing: No such file' err
	expect_match 'empty: it is empty' err
	expect_match 'good.gpc.gz: it is not a capture.*unpack it first' err
	expect_match ' \.: Is a directory' err
	expect_match '/bin/sh: .*not a 64-bit core dump' err
}

test_damage_costs_one_segment() {
	recorded one.gpc say one
	recorded two.gpc say two
	printf X | dd of=two.gpc bs=1 seek=60 conv=notrunc status=none
	recorded three.gpc say three
	expect_status 1 bash -c 'cat one.gpc two.gpc three.gpc | gpu-printf show -'
	expect_equal "one three" "$(xargs <out)"
	expect_match "standard input: damaged near byte $(($(stat -c %s one.gpc) + 16))" err
}

test_more_captures_than_the_usual_descriptors() {
	recorded one.gpc say hello
	ulimit -S -n 64
	# shellcheck disable=SC2046 # a word each
	expect_equal 200 "$(gpu-printf show $(printf 'one.gpc %.0s' $(seq 200)) | wc -l)"
}

# peak_kib COPIES: of a merge of four captures, each so many copies of one
peak_kib() {
	for _ in $(seq "$1"); do echo one.gpc; done | xargs cat >long.gpc
	ASAN_OPTIONS=quarantine_size_mb=0 command time -f %M -o peak \
		gpu-printf show --block 0 --thread 0 long.gpc long.gpc long.gpc long.gpc >out
	expect_equal $((4 * $1)) "$(wc -l <out)"
	cat peak
}

test_a_merge_needs_no_more_memory_for_longer_captures() {
	local short long

	recorded one.gpc mixed 8 256
	short=$(peak_kib 10)
	long=$(peak_kib 1000)
	[ "$(stat -c %s long.gpc)" -gt $((16 << 20)) ]
	[ $((long - short)) -lt 8192 ] || fail "$short KiB, and then $long KiB"
}

run_tests "$@"
