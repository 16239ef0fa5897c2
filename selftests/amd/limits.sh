#!/bin/bash
# SPDX-License-Identifier: MIT
# What is past a stated limit is refused, within 1 GiB of memory and a few seconds of CPU.
# shellcheck source=selftests/tap.sh
. "$(dirname "$0")/../tap.sh"

# AddressSanitizer reserves terabytes of addresses, so there it must keep to the cap itself.
capped() (
	ulimit -t 10
	if ldd "$GPF_BUILD/bin/gpu-printf" | grep libasan >/dev/null; then
		export ASAN_OPTIONS=hard_rss_limit_mb=1024:max_allocation_size_mb=1024:allocator_may_return_null=1:quarantine_size_mb=16
	else
		ulimit -v $((1 << 20))
	fi
	exec gpu-printf decode "$@"
)

# write FILE EXPRESSION
write() {
	python3 - "$@" <<-'EOF'
		import sys, zlib
		from struct import pack

		def note(metadata):
		    body = pack("<III8s", 7, len(metadata), 32, b"AMDGPU") + metadata + bytes(-len(metadata) % 4)
		    header = pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 3, 224, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
		    return header + pack("<II6Q", 4, 0, 120, 0, 0, len(body), 0, 4) + body

		def code(*entries):
		    texts = b"".join(pack(">BI", 0xDB, len(entry)) + entry for entry in entries)
		    return note(b"\x81\xadamdhsa.printf" + pack(">BI", 0xDD, len(entries)) + texts)

		def compressed(size, plain):
		    return b"CCOB" + pack("<HHQQQ", 3, 0, 0, size, 0) + zlib.compress(plain, 1)

		def buffer(*words):
		    return pack(f"<{len(words) + 2}I", 4 * len(words), 1 << 30, *words)

		open(sys.argv[1], "wb").write(eval(sys.argv[2]))
	EOF
}

# expect_refusal REGEX CODE [BUFFER]
expect_refusal() {
	write code "$2"
	write buffer "${3:-buffer()}"
	expect_status 1 capped --code code buffer
	expect_match "$1" err
}

test_the_decompressed_size() {
	expect_refusal 'unpacks to 1099511627776 bytes, and the limit is 2 GiB' 'compressed(1 << 40, b"")'
	expect_refusal 'no memory to unpack a bundle of 2147483648 bytes' 'compressed(2 << 30, b"")'
	expect_refusal 'cut or damaged' 'compressed(4096, bytes(32 << 20))'
}

test_the_size_of_an_entry() {
	write code 'code(b"1:0:".ljust(256 << 10, b"x"))'
	write buffer 'buffer(1)'
	expect_status 0 capped --code code buffer
	expect_equal $(((256 << 10) - 4)) "$(wc -c <out)"
	expect_refusal 'has 262145 bytes, and the limit is 262144' 'code(b"1:0:x" + bytes((256 << 10) - 4))'
}

test_the_size_of_a_table() {
	write code 'code(*(b"%d:1:4:site %d %%d" % (i, i) for i in range(1, 100001)))'
	write buffer 'buffer(100000, 7)'
	expect_status 0 capped --code code buffer
	expect_equal 'site 100000 7' "$(<out)"
	expect_refusal 'above the limit of 256 MiB' 'code(*(b"0:0:%x," % i + b"%*.*d" * 85 for i in range(45000)))'
}

test_metadata_that_claims_billions_of_entries() {
	expect_refusal 'no MessagePack map' 'note(b"\x81\xadamdhsa.printf\xdd\xff\xff\xff\xff")'
	expect_refusal 'no MessagePack map' 'note(b"\x91" * 100000)'
}

test_the_size_of_a_record() {
	expect_refusal 'malformed entry' 'code(b"1:1:1073741824:%s")'
	expect_refusal 'length 1073741824 runs past' 'code(b"1:1:1073741820:%s")' 'buffer(1, 0)'
	expect_refusal 'length 1073741820 runs past' 'code(b"0:0:1,%s")' 'buffer(0xfffffff2, 1, 0)'
}

test_the_width_of_a_field() {
	write code 'code(b"1:255:" + b"128:" * 255 + b"%2000000000v16ld" * 255)'
	write buffer 'buffer(1, *[0] * 32 * 255)'
	expect_status 0 capped --code code buffer
	expect_match 'above the limit of 1048576' err
	expect_equal "$((16 << 20)) [cut]" "$(wc -c <out) $(tail -c 6 out)"
}

run_tests "$@"
