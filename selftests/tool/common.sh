# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by the tool's tests. printer.c has the steps that `printer` takes.

# shellcheck source=selftests/tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"
PATH=$GPF_BUILD/selftests/tool:$PATH

# counted BLOCKS THREADS LINES: what `printer count` prints, sorted, for lists of the three
counted() {
	local block thread line

	for block in $1; do
		for thread in $2; do
			for line in $3; do
				echo "block $block thread $thread line $line"
			done
		done
	done | sort
}

# orphan STEP...: leaves the queue of a program that took the steps and was killed, and sets $pid
orphan() {
	GPU_PRINTF_OUTPUT=none printer "$@" signal 9 &
	pid=$!
	wait $pid 2>/dev/null || expect_equal 137 $?
}

# running STEP...: starts a program that takes the steps and waits for the file go; sets $pid
running() {
	rm -f ready
	printer "$@" touch ready await go &
	pid=$!
	wait_until test -e ready
}

queue_of() {
	gpu-printf list --pid "$1" | awk 'NR > 1 { print $1 }'
}
