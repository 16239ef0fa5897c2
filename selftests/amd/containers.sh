#!/bin/bash
# SPDX-License-Identifier: MIT
# The table is found in whatever holds the code, and never taken from the wrong code.
# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=selftests/amd/lower.sh
. "$SELFTESTS/amd/lower.sh"

# say NAME.EXTENSION [KERNEL]: the code and the buffer of a kernel that prints its NAME
say() {
	local name=${1%.*}

	cat >"$1" <<<"kernel void ${2:-k}(int one, int item) { printf(\"$name %d\\n\", one); }"
	echo "$name 1" >"$name.txt"
	lower "$1" "$name"
	replay "$name" -k "${2:-k}"
}

# bundle OUTPUT [OPTION...]: of a.hsaco for gfx90a and b.hsaco for gfx1100
bundle() {
	local gpu=hipv4-amdgcn-amd-amdhsa-

	"${CLANG/clang/clang-offload-bundler}" --type=o --output="$1" "${@:2}" \
		--targets=host-x86_64-unknown-linux-gnu,$gpu-gfx90a,$gpu-gfx1100 \
		--input=/dev/null --input=a.hsaco --input=b.hsaco
}

# expect_refusal REGEX ARGUMENT...: with nothing printed, and one message
expect_refusal() {
	expect_status 1 gpu-printf decode "${@:2}"
	expect_empty out
	expect_match "$1" err
	expect_equal 1 "$(wc -l <err)"
}

test_code_object_versions() {
	for CODE_VERSION in 4 5 6; do
		say a.cl
		expect_text a.txt --code a.hsaco a.bin
	done
	expect_text a.txt --code a.o a.bin
}

test_linked_opencl_objects_need_the_kernel() {
	say a.cl first
	say b.cl second
	"$LLD" -shared -o both.hsaco a.o b.o
	expect_refusal 'a.bin: offset 8: ids collide.*--kernel' --code both.hsaco a.bin
	expect_text a.txt --code both.hsaco --kernel first a.bin
	expect_text b.txt --code both.hsaco --kernel second.kd b.bin
	expect_refusal 'no kernel named third' --code both.hsaco --kernel third a.bin
}

test_linked_hip_objects_share_a_table() {
	say a.hip first
	say b.hip second
	"$LLD" -shared -z muldefs -o both.hsaco a.o b.o
	expect_text a.txt --code both.hsaco a.bin
	expect_text b.txt --code both.hsaco b.bin
}

# repack VERSION METHOD: a compressed bundle with a header that clang 19 does not write
repack() {
	python3 - "$@" >"v$1.bundle" <<-'EOF'
		import struct, sys, zlib
		version, method = map(int, sys.argv[1:])
		plain = open("plain.bundle", "rb").read()
		body = open("v2.bundle", "rb").read()[24:] if method else zlib.compress(plain)
		sizes = struct.pack("<I", len(plain)) if version == 1 else struct.pack("<QQ", 32 + len(body), len(plain))
		sys.stdout.buffer.write(b"CCOB" + struct.pack("<HH", version, method) + sizes + bytes(8) + body)
	EOF
}

test_bundles_of_opencl_need_the_arch() {
	say a.cl
	ARCH=gfx1100 say b.cl
	bundle plain.bundle
	bundle v2.bundle --compress
	repack 1 0
	repack 3 1
	for code in {plain,v1,v2,v3}.bundle; do
		expect_text a.txt --code "$code" --arch gfx90a:xnack- a.bin
		expect_text b.txt --code "$code" --arch gfx1100 b.bin
		expect_refusal 'ids collide.*--arch: gfx90a, gfx1100' --code "$code" a.bin
		expect_refusal 'no code for gfx90, only for gfx90a, gfx1100' --code "$code" --arch gfx90 a.bin
		head -c -100 "$code" >cut.bundle
		expect_refusal 'cut.bundle: .*cut' --code cut.bundle --arch gfx90a a.bin
	done
}

test_host_programs_and_libraries() {
	say a.hip first
	say b.hip second
	host_object a --compress
	host_object b
	"$LLD" -z muldefs -shared -o libapp.so a.host.o b.host.o
	"$LLD" -z muldefs --unresolved-symbols=ignore-all -e first -s -o app a.host.o b.host.o
	for code in libapp.so app; do
		expect_text a.txt --code $code a.bin
		expect_text b.txt --code $code --arch gfx90a b.bin
	done
}

test_the_wrong_code_is_refused() {
	say a.hip
	say b.hip
	say c.cl
	echo 'kernel void k(int one, int item) {}' >quiet.cl
	lower quiet.cl quiet
	expect_refusal 'a.bin: offset 8: unknown format hash [0-9a-f]+' --code b.hsaco a.bin
	expect_refusal 'a.bin: offset 8: unknown format id' --code c.hsaco a.bin
	expect_refusal 'c.bin: offset 8: .*not from this code object' --code a.hsaco c.bin
	expect_refusal 'a.bin: offset 8: .*no printf table' --code quiet.hsaco a.bin
	expect_refusal 'a.bin: not a code object' --code a.bin a.hsaco
	expect_refusal 'a.so: a host program with no .hip_fatbin' --code a.so a.bin
	expect_refusal 'absent: No such file' --code absent a.bin
	expect_refusal 'absent: No such file' --code a.hsaco absent
	expect_refusal 'Is a directory' --code a.hsaco .
	head -c 700 a.hsaco >cut.hsaco
	expect_refusal 'cut.hsaco: .*cut' --code cut.hsaco a.bin
}

test_wrong_usage() {
	expect_status 2 gpu-printf decode buffer
	expect_status 2 gpu-printf decode --code code
	expect_status 2 gpu-printf decode --code code one two
	expect_status 2 gpu-printf decode --code code --slot-size 0 buffer
	expect_status 2 gpu-printf decode --code code --slot-size 30 buffer
}

run_tests "$@"
