// SPDX-License-Identifier: MIT
/* Layout 1 is inlined into users' programs and kept in their files: none of this may change. */
#include <stddef.h>

#include <kselftest_harness.h>

#include <gpu_printf/layout.h>
#include <gpu_printf/writer/call.h>

#define AT(type, field, offset) { #type "." #field, offsetof(struct gpf_##type, field), offset }
#define SIZE(type, size) { #type, sizeof(struct gpf_##type), size }
#define IS(expression, value) { #expression, expression, value }

struct pin {
	const char *name;
	uint64_t value;
	uint64_t pinned;
};

TEST(layout_1)
{
	const struct pin pins[] = {
		SIZE(identity, 512),
		AT(identity, magic, 0),
		AT(identity, version, 8),
		AT(identity, policy, 12),
		AT(identity, key, 16),
		AT(identity, ring_size, 24),
		AT(identity, annex_size, 32),
		AT(identity, id, 40),
		AT(identity, created_ns, 48),
		AT(identity, clock_ticks, 56),
		AT(identity, clock_ns, 64),
		AT(identity, clock_hz, 72),
		AT(identity, flags, 80),
		AT(identity, pid, 84),
		AT(identity, rank, 88),
		AT(identity, program, 96),
		AT(identity, host, 160),
		AT(identity, device, 232),
		AT(identity, label, 328),
		SIZE(count, 16),
		AT(count, exact, 0),
		AT(count, recent, 8),
		SIZE(control, 4096),
		AT(control, identity, 0),
		AT(control, consuming, 512),
		AT(control, end, 520),
		AT(control, writers_gone, 528),
		AT(control, tail, 640),
		AT(control, consumed_lines, 648),
		AT(control, told_dropped, 656),
		AT(control, told_overwritten, 664),
		AT(control, dropped, 768),
		AT(control, finished, 784),
		AT(control, lapped, 800),
		AT(control, marks, 2048),
		SIZE(site_header, 20),
		AT(site_header, line, 0),
		AT(site_header, arg_count, 4),
		AT(site_header, format_length, 8),
		AT(site_header, file_length, 12),
		AT(site_header, function_length, 16),
		SIZE(frame, 64),
		AT(frame, seal, 0),
		AT(frame, size, 8),
		AT(frame, site, 12),
		AT(frame, ticks, 16),
		AT(frame, lanes, 24),
		AT(frame, shared, 32),
		AT(frame, launch, 36),
		AT(frame, first_thread, 40),
		AT(frame, block, 44),
		AT(frame, shape, 56),
		AT(frame, flags, 62),
		SIZE(box, 24),
		AT(box, first, 0),
		AT(box, last, 12),
		SIZE(only, 56),
		AT(only, is_set, 0),
		AT(only, blocks, 8),
		AT(only, threads, 32),
		SIZE(writer, 33408),
		AT(writer, control, 0),
		AT(writer, ring, 8),
		AT(writer, key, 16),
		AT(writer, ring_mask, 24),
		AT(writer, mark_shift, 28),
		AT(writer, max_frame, 32),
		AT(writer, policy, 36),
		AT(writer, only, 40),
		AT(writer, head, 128),
		AT(writer, admitted, 256),
		AT(writer, refreshes, 384),
		AT(writer, limit, 392),
		AT(writer, consuming, 400),
		AT(writer, dropped, 512),
		AT(writer, finished, 520),
		AT(writer, sites_end, 528),
		AT(writer, site_slots, 640),
		SIZE(arg, 24),
		AT(arg, word, 0),
		AT(arg, type, 8),
		AT(arg, sharers, 12),
		AT(arg, sharer, 14),
		AT(arg, text, 16),
		SIZE(call, 32),
		AT(call, format, 0),
		AT(call, file, 8),
		AT(call, function, 16),
		AT(call, line, 24),
		AT(call, arg_count, 28),
		AT(call, flags, 30),
		IS(GPF_MAGIC, 0x515450555047ff7f),
		IS(GPF_SITES_START, 0x1000),
		IS(GPF_SITES_END, 0x80000),
		IS(GPF_MAX_TABLE_SITE, 0x4000),
		IS(GPF_REGION_ALIGN, 0x10000),
		IS(GPF_FRAME_ALIGN, 0x8),
		IS(GPF_POLICY_WAIT, 0x1),
		IS(GPF_POLICY_DROP, 0x2),
		IS(GPF_POLICY_OVERWRITE, 0x3),
		IS(GPF_QUEUE_KEEP, 0x1),
		IS(GPF_FRAME_EVENT, 0x1),
		IS(GPF_FRAME_ERROR, 0x2),
		IS(GPF_FRAME_CUT, 0x4),
		IS(GPF_FRAME_NO_THREAD, 0x8),
		IS(GPF_FRAME_UNCONFIRMED, 0x10),
		IS(GPF_CALL_POINTERS, 0x8000),
		IS(GPF_I8, 0),
		IS(GPF_I16, 0x1),
		IS(GPF_I32, 0x2),
		IS(GPF_I64, 0x3),
		IS(GPF_U8, 0x4),
		IS(GPF_U16, 0x5),
		IS(GPF_U32, 0x6),
		IS(GPF_U64, 0x7),
		IS(GPF_F16, 0x9),
		IS(GPF_F32, 0xa),
		IS(GPF_F64, 0xb),
		IS(GPF_POINTER32, 0xe),
		IS(GPF_POINTER, 0xf),
		IS(GPF_STRING, 0x8f),
		IS(GPF_STRING_NULL, 0x80000000),
		IS(GPF_STRING_CUT, 0x40000000),
		IS(GPF_STRING_LENGTH, 0x3fffffff),
		IS(gpf_checksum_term(8, 0x12345678), 0x324e2eef),
		IS(gpf_seal(0x0123456789abcdef, 0x900000008, 7), 0x369e735001234575),
	};

	for (size_t i = 0; i < ARRAY_SIZE(pins); i++) {
		EXPECT_EQ(pins[i].pinned, pins[i].value)
		TH_LOG("%s has changed", pins[i].name);
	}
}

TEST_HARNESS_MAIN
