#!/bin/bash
# SPDX-License-Identifier: MIT
# gpu_track.sh FOLDER: `run --track` beside blocking launches and a CUDA core dump. FOLDER is gpu.sh's.
set -euo pipefail
shopt -s inherit_errexit

programs=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/../../selftests/track")
tool=$programs/../bin/gpu-printf
scenes=$programs/../selftests/track/scenes
scratch=$(mktemp -d -p /dev/shm gpf-bench.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export GPU_PRINTF_DIR=$scratch/queues

WAYS="plain track blocking dump"

# under WAY COMMAND...: it replaces the shell, so that $! is a process that passes signals on
under() {
	case $1 in
	plain) exec timeout 100 "${@:2}" ;;
	track) exec timeout 100 "$tool" run --track -- "${@:2}" ;;
	blocking) CUDA_LAUNCH_BLOCKING=1 exec timeout 100 "${@:2}" ;;
	dump)
		CUDA_ENABLE_COREDUMP_ON_EXCEPTION=1 CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 \
			CUDA_COREDUMP_FILE=$scratch/dump CUDA_COREDUMP_PIPE=$scratch/pipe exec timeout 100 "${@:2}"
		;;
	esac
}

# With a batch of 32 the GPU sets a step's time, and with a batch of 1 the host does. The first two
# ways are close, so each gets the better of two turns.
costs() {
	local way

	printf '\n%-16s%40s%44s\n' "" "microseconds a launch" "milliseconds a training step"
	printf '%-16s%10s%10s%10s%10s%22s%22s\n' "while running" empty busy graph "and fills" "batch of 32" "batch of 1"
	for way in $WAYS plain track; do
		echo "$way" "$( (under "$way" "$programs/gpu_track") 2>&1)" \
			"$( (under "$way" python3 "$tests/pytorch.py" step) 2>/dev/null || true)"
	done | awk -v ways="$WAYS" '
		{ for (i = 2; i <= NF; i++) if (!best[$1, i] || $i < best[$1, i]) best[$1, i] = $i }
		function step(way, i) {
			if (!best["plain", i] || !best[way, i])
				return "  no PyTorch ran"
			return sprintf("%14.2f%+7.1f%%", best[way, i], 100 * best[way, i] / best["plain", i] - 100)
		}
		END {
			for (n = 1; n <= split(ways, names); n++) {
				printf "%-16s", names[n]
				for (i = 2; i <= 5; i++)
					printf "%10.2f", best[names[n], i]
				print step(names[n], 6) step(names[n], 7)
			}
		}'
}

read_dump() {
	if command -v cuda-gdb >/dev/null && [ -s dump ]; then
		cuda-gdb -batch -ex 'target cudacore dump' -ex 'info cuda kernels' 2>&1 || true
	fi
}

# row NAME START PATTERN: the file answer has what the user can read by now
row() {
	local took named=no bytes

	took=$(echo "$2 $EPOCHREALTIME" | awk '{ print $2 - $1 }')
	! grep -q "$3" answer || named=yes
	bytes=$(find . -type f \( -name dump -o -name '*.queue' \) -printf '%s\n' | awk '{ sum += $1 } END { print sum + 0 }')
	printf '%-28s%12.2f%12d%20s\n' "$1" "$took" "$bytes" $named
	rm -rf ./*
}

# From the program's start.
fault() {
	local start=$EPOCHREALTIME

	under "$1" "$scenes" two_streams fault >answer 2>&1 &
	wait $! 2>/dev/null || true
	read_dump >>answer
	row "fault, $1" "$start" 'model::fault'
}

# From the moment at which the user asks.
hang() {
	local start

	CUDA_MODULE_LOADING=EAGER under "$1" "$scenes" two_streams hang >/dev/null 2>&1 &
	timeout 30 sh -c 'until [ -e launched ]; do sleep 0.1; done'
	sleep 1
	start=$EPOCHREALTIME
	if [ "$1" = track ]; then
		"$tool" show --running >answer
		row "hang, $1" "$start" ': hang$'
		kill $!
		wait $! 2>/dev/null || true
	else
		timeout 10 sh -c '[ -p pipe ] && echo dump >pipe' || kill $!
		wait $! 2>/dev/null || true
		read_dump >answer
		row "hang, $1" "$start" 'hang'
	fi
	rm -rf ./*
}

costs
printf '\n%-28s%12s%12s%20s\n' "to the answer" seconds bytes "names the kernel"
for way in $WAYS; do
	fault "$way"
done
hang track
hang dump
echo "A blocking launch names no kernel, but returns the fault to the call that launched it."
command -v cuda-gdb >/dev/null || echo "Without cuda-gdb, the dumps were written and not read."
