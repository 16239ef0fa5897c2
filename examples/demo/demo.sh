#!/bin/bash
# SPDX-License-Identifier: MIT
# demo.sh BUILD: follow a running kernel, kill its program, and read its last words.
set -euo pipefail

build=$(realpath "${1:?usage: demo.sh BUILD}")
source=$(dirname "$0")
PATH=$build/bin:$PATH
scratch=$(mktemp -d -p "$build" demo.XXXXXX)
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$scratch"' EXIT
unset "${!GPU_PRINTF_O@}" "${!GPU_PRINTF_FULL@}"

say() {
	printf '\n# %s\n' "$*"
}

run() {
	echo "\$ $*"
	"$@"
}

compile() {
	# shellcheck disable=SC2046 # the flags are several words
	"${@:2}" -o "$scratch/stuck" $(gpu-printf flags "$1")
}

# wait_for COUNT PATTERN COMMAND...: until so many lines of its output match
wait_for() {
	until [ "$("${@:3}" 2>/dev/null | grep -c "$2")" -ge "$1" ]; do
		kill -0 "$pid" 2>/dev/null || { echo "The program ended too early." >&2 && exit 1; }
		sleep 0.05
	done
}

if nvidia-smi -L 2>/dev/null | grep -q ^GPU && command -v nvcc >/dev/null; then
	say "This runs on an NVIDIA GPU."
	compile --nvcc nvcc -arch=native "$source/stuck.cu"
elif [ -w /dev/kfd ] && command -v hipcc >/dev/null; then
	say "This runs on an AMD GPU."
	compile --hipcc hipcc -x hip "$source/stuck.cu"
else
	say "There is no GPU with its compiler here, so this runs on CPU threads."
	compile --cxx "${CC:-cc}" -pthread "$source/stuck.c"
fi

say "The program writes nothing itself. Another process follows its kernel while that runs."
echo "\$ GPU_PRINTF_OUTPUT=none ./stuck &"
GPU_PRINTF_OUTPUT=none "$scratch/stuck" &
pid=$!
wait_for 1 stuck gpu-printf list --pid $pid
run gpu-printf show -f --pid $pid > >(tee "$scratch/followed") &
follower=$!
wait_for 4 waiting cat "$scratch/followed"

say "It hangs, so kill it."
{
	run kill -KILL $pid
	wait $pid || true
} 2>/dev/null
wait $follower

say "The program is gone, and its last words are still there."
run gpu-printf list --pid $pid
run gpu-printf show --pid $pid --tail 4 --prefix
run gpu-printf rm --pid $pid
