/* SPDX-License-Identifier: MIT */
/* gpu_printf() in C: the preprocessor turns the arguments into an array of typed values. */
#ifndef GPU_PRINTF_WRITER_PACK_C_H
#define GPU_PRINTF_WRITER_PACK_C_H

#include <gpu_printf/writer/host.h>

static inline struct gpf_arg gpf_pack_bits(gpf_u32 type, gpf_u64 bits)
{
	return (struct gpf_arg){ .word = { (gpf_u32)bits, (gpf_u32)(bits >> 32) }, .type = type };
}

#define GPF_DEFINE_PACK(name, c_type, code)                     \
	static inline struct gpf_arg name(c_type value)         \
	{                                                       \
		gpf_u64 bits = 0;                               \
                                                                \
		__builtin_memcpy(&bits, &value, sizeof(value)); \
		return gpf_pack_bits(code, bits);               \
	}

GPF_DEFINE_PACK(gpf_pack_i32, int, GPF_I32)
GPF_DEFINE_PACK(gpf_pack_u32, unsigned int, GPF_U32)
GPF_DEFINE_PACK(gpf_pack_i64, long long, GPF_I64)
GPF_DEFINE_PACK(gpf_pack_u64, gpf_u64, GPF_U64)
GPF_DEFINE_PACK(gpf_pack_f32, float, GPF_F32)
GPF_DEFINE_PACK(gpf_pack_f64, double, GPF_F64)

static inline struct gpf_arg gpf_pack_pointer(const volatile void *pointer)
{
	struct gpf_arg arg = gpf_pack_bits(GPF_STRING, (gpf_u64)pointer);

	arg.text = (const char *)pointer;
	return arg;
}

#define GPF_IS_LIKE(value, example) \
	(__builtin_classify_type(value) == __builtin_classify_type(example))

/* The conditional promotes small integers and bit-fields, and turns arrays into pointers. */
#define GPF_PACK(value)                                                                       \
	_Generic(1 ? (value) : 0,                                                             \
		int: gpf_pack_i32,                                                            \
		unsigned int: gpf_pack_u32,                                                   \
		long: gpf_pack_i64,                                                           \
		long long: gpf_pack_i64,                                                      \
		float: gpf_pack_f32,                                                          \
		default: __builtin_choose_expr(GPF_IS_LIKE(value, ""), gpf_pack_pointer,      \
					       __builtin_choose_expr(GPF_IS_LIKE(value, 0.0), \
								     gpf_pack_f64,            \
								     gpf_pack_u64)))(value)

#include <gpu_printf/writer/each.h>

#define GPF_PRINT(writer, format, ...)                                                 \
	gpf_host_print(writer,                                                         \
		       &(struct gpf_call){ format, __FILE__, __func__, __LINE__,       \
					   0 GPF_EACH(GPF_PLUS_ONE, __VA_ARGS__), 0 }, \
		       (struct gpf_arg[]){ GPF_EACH(GPF_PACK_ITEM, __VA_ARGS__){ .type = 0 } })

#endif
