#!/bin/bash
# SPDX-License-Identifier: MIT
# gpu_size.sh GPU_PRINTF: the registers and code that calls add on sm_90. It needs no GPU.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# measure CALLS FLAG...: registers, and bytes of code
measure() {
	nvcc -arch=sm_90 -cubin --resource-usage -DCALLS="$1" "${@:2}" -o "$scratch/cubin" \
		"$(dirname "$0")/gpu_size.cu" 2>&1 |
		sed -n "/function 'kernel'/,\$s/.*Used \([0-9]*\) registers.*/\1/p" | head -n 1
	echo $((0x$(readelf -SW "$scratch/cubin" 2>/dev/null |
		sed -n 's/.* \.text\.kernel *PROGBITS *[^ ]* [^ ]* \([^ ]*\) .*/\1/p')))
}

# From two calls and three, since the compiler tailors the writer to a lone one.
row() {
	for calls in 0 2 3 4; do
		measure $calls "${@:2}"
	done | xargs | awk -v name="$1" '{ call = $6 - $4
		printf "%-12s%7d ->%3d%16d%16d%16d\n", name, $1, $3, call, $4 - $2 - 2 * call,
			$8 - $6 - call }'
}

read -ra flags <<<"$("$1" flags --nvcc --drop-in --cflags)"
printf '%-12s%12s%16s%16s%16s\n' sm_90 registers "bytes a call" "bytes a kernel" "other widths"
row gpu_printf "${flags[@]}"
row CUDA
