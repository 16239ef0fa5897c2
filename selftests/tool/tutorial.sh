#!/bin/bash
# SPDX-License-Identifier: MIT
# The commands of docs/tutorial.md give the output that it shows: on the stand-in for waves, or
# with ON_GPU=1 on a GPU. TRANSCRIPT names a file to receive the commands and their real output.

# shellcheck source=selftests/tool/common.sh
. "$(dirname "$0")/common.sh"
need_private_queues

[ -z "${SANITIZE:-}" ] || [ -n "${GPF_PLAIN_BUILD:-}" ] || skip_all "there is only a sanitized build"
use_plain_build

if [ -n "${ON_GPU:-}" ]; then
	# shellcheck source=selftests/cuda/need.sh
	. "$SELFTESTS/cuda/need.sh"
else
	nvcc() {
		cc -O2 -pthread -D_GNU_SOURCE -I. -I"$GPF_SOURCE"/{include,lib,selftests} \
			-fmacro-prefix-map=./= -o rod "$SELFTESTS"/{tool/rod.cpp,wave/lanes.c,wave/writer.c} \
			"$GPF_BUILD/lib/libgpuprintf.a" -lstdc++
	}
fi

# Not under /dev/shm, which may be noexec.
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# A million lines take the stand-in long on a busy machine, so this has no deadline of its own.
wait_for_the_hang() {
	until [ "$(gpu-printf show --tail 2047 2>/dev/null | grep -c '^step 558: ')" = 2047 ]; do
		kill -0 $!
		sleep 1
	done
}

one_stream_is_left() {
	[ "$(gpu-printf show --running --pid $! | grep -c '^  stream')" = 1 ]
}

# A capture gets a launch once it has run for a second.
wait_for_the_kernel() {
	wait_until one_stream_is_left
	sleep 3
}

# What differs from run to run, or from machine to machine, becomes _.
blur() {
	sed -E 's/^[0-9]+ +[0-9]+ +- rod +live +4M 100% +[0-9]+ .*/_ rod live/
		s/ on .*, launch [0-9]+:$/ on _:/
		s/(pid|queue|stream) [0-9]+/\1 _/g
		s/^[0-9:.]{15} /_ /
		s/^[0-9]+ earlier lines /_ earlier lines /
		s/^(batches) \(pid _ on [^,]*, [^,]*(, ended, last seen)?.*/\1 _\2/
		s/^gpu-printf: [0-9a-f:.]{12} [^:]*:/gpu-printf: _:/
		s/begun [0-9.]+ m?s/begun _/
		/^gpu-printf: .* lines overwritten by later ones/d'
}

# follow SECTION WAIT: runs that section's commands, and WAIT after each that goes to the background
follow() {
	local command

	cd "$(mktemp -d -p "$folder")"
	ln -s "$GPF_SOURCE/examples" .
	# shellcheck disable=SC2016 # Markdown's fences
	sed -n "/^## $1/,/^## /p" "$GPF_SOURCE/docs/tutorial.md" | sed -n '/^```console$/,/^```$/{/^```/!p}' >wanted
	[ -s wanted ] || fail "the tutorial has no commands under '$1'"
	while IFS= read -r -u 3 command; do
		echo "\$ $command"
		if [[ $command = *fault.gpc* ]]; then
			expect_status 1 eval "$command"
			cat out err
		else
			eval "$command" 2>&1
		fi
		[[ $command != *'&' ]] || "$2"
		[[ $command != ?(p)kill\ * ]] || expect_exit 137 $!
	done 3< <(sed -n 's/^\$ //p' wanted) >got
	[ -z "${TRANSCRIPT:-}" ] || cat got >>"$TRANSCRIPT"
	diff <(blur <wanted) <(blur <got)
	expect_no_queues
}

test_the_commands_find_the_thread() {
	follow 'Which thread' wait_for_the_hang
}

test_the_commands_name_the_kernel() {
	[ -n "${ON_GPU:-}" ] || skip "the stand-in for waves has no streams"
	has_hook || skip "built without the CUDA hook"
	follow 'Which kernel' wait_for_the_kernel
}

run_tests "$@"
