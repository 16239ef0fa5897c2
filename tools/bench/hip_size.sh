#!/bin/bash
# SPDX-License-Identifier: MIT
# hip_size.sh GPU_PRINTF HIPCC: the registers and code that calls add on gfx90a. It needs no GPU.
set -euo pipefail

hipcc=$2
listing=$(mktemp)
trap 'rm -f "$listing"' EXIT

# measure CALLS FLAG...: the kernel's VGPRs, SGPRs and scratch, and the bytes of all functions
measure() {
	"$hipcc" -x hip --offload-arch=gfx90a --cuda-device-only -S -O3 -w -DCALLS="$1" "${@:2}" \
		-include hip/hip_runtime.h -o "$listing" "$(dirname "$0")/gpu_size.cu"
	awk '/^; codeLenInByte/ { code += $NF } { value[$1] = $2 } END {
		print value[".vgpr_count:"], value[".sgpr_count:"],
			value[".private_segment_fixed_size:"], code }' "$listing"
}

# row NAME FLAG...: from two calls and three, as for CUDA
row() {
	local none two three

	read -ra none < <(measure 0 "${@:2}")
	read -ra two < <(measure 2 "${@:2}")
	read -ra three < <(measure 3 "${@:2}")
	local call=$((three[3] - two[3]))
	printf '%-12s%7d ->%3d%7d ->%3d%16d%16d%16d\n' "$1" "${none[0]}" "${two[0]}" "${none[1]}" \
		"${two[1]}" "${two[2]}" $call $((two[3] - none[3] - 2 * call))
}

read -ra flags <<<"$("$1" flags --hipcc --drop-in --cflags)"
printf '%-12s%13s%13s%16s%16s%16s\n' gfx90a VGPRs SGPRs "bytes of stack" "bytes a call" "bytes a file"
row gpu_printf "${flags[@]}"
row HIP
