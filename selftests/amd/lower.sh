# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by tests that need what clang's printf lowering really writes. They compile a kernel for
# AMD, and run that same code on the CPU. Kernels are k(int one, int item), so values can be hidden
# from the optimizer.

CLANG=${GPF_AMD_CLANG:-clang-19}
LLD=${CLANG/clang/ld.lld}
ARCH=gfx90a
CODE_VERSION=4

for tool in "$CLANG" "$LLD"; do
	command -v "$tool" >/dev/null || skip_all "$tool is not installed"
done

for_amd() {
	"$CLANG" -w -O2 -nogpulib -mcode-object-version="$CODE_VERSION" "$@"
}

for_amdgcn() {
	for_amd -target amdgcn-amd-amdhsa -mcpu="$ARCH" "$@"
}

# with_hip ARGUMENT...
with_hip() {
	for_amd -x hip -nogpuinc -mprintf-kind=buffered -include "$SELFTESTS/amd/cases/hip.h" "$@"
}

# lower SOURCE NAME: makes NAME.o and NAME.hsaco for the GPU, and NAME.so for replay
lower() {
	if [[ $1 = *.cl ]]; then
		for_amdgcn -cl-std=CL1.2 -S -emit-llvm -o "$2.ll" "$1"
	else
		with_hip --cuda-device-only --offload-arch="$ARCH" -S -emit-llvm -o "$2.ll" "$1"
	fi
	for_amdgcn -O0 -c -o "$2.o" "$2.ll"
	"$LLD" -shared -o "$2.hsaco" "$2.o"

	# Take away what only a GPU has. The stores claim more alignment than records give them.
	sed -E '/^(target|attributes|@llvm\.(compiler\.)?used)/d
		/^!| c"/!s/ #[0-9]+//g
		s/ amdgpu_kernel / /
		s/,? addrspace\([0-9]+\)//g
		s/addrspacecast/bitcast/g
		/^ +(store|%[^ ]+ = load) /s/align [0-9]+/align 1/' "$2.ll" >"$2.cpu.ll"
	"$CLANG" -w -shared -fPIC -o "$2.so" "$2.cpu.ll"
}

# host_object NAME [OPTION...]: NAME.hip as a host object, with a bundle of NAME.hsaco inside
host_object() {
	"${CLANG/clang/clang-offload-bundler}" --type=o --output="$1.fat" --bundle-align=4096 "${@:2}" \
		--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a \
		--input=/dev/null --input="$1.hsaco"
	with_hip --cuda-host-only -fhip-new-launch-api -fPIC -Xclang -fcuda-include-gpubinary \
		-Xclang "$1.fat" -c -o "$1.host.o" "$1.hip"
}

# replay NAME [OPTION...]: makes NAME.bin, with the options of replay.c
replay() {
	"$GPF_BUILD/selftests/amd/replay" "${@:2}" "./$1.so" >"$1.bin"
}

# expect_text EXPECTED ARGUMENT...: decode succeeds, and prints exactly that file
expect_text() {
	expect_status 0 gpu-printf decode "${@:2}"
	diff -a "$1" out || fail "decode ${*:2}: not the text of $1"
}
