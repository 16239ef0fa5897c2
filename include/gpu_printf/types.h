/* SPDX-License-Identifier: MIT */
/* The types of printf arguments, as sites store them. Also compiled as OpenCL C. */
#ifndef GPU_PRINTF_TYPES_H
#define GPU_PRINTF_TYPES_H

#ifdef __OPENCL_C_VERSION__
typedef uchar gpf_u8;
typedef ushort gpf_u16;
typedef uint gpf_u32;
typedef ulong gpf_u64;
#else
typedef unsigned char gpf_u8;
typedef unsigned short gpf_u16;
typedef unsigned int gpf_u32;
typedef __UINT64_TYPE__ gpf_u64;
#endif

#define GPF_MAX_ARGS 255

/*
 * A type is one byte: the element in the low half, the shape in the high half. The element's two
 * low bits are the logarithm of its size. A vector's elements are packed, and three take the room
 * of four.
 */
enum gpf_element {
	GPF_I8 = 0x0,
	GPF_I16 = 0x1,
	GPF_I32 = 0x2,
	GPF_I64 = 0x3,
	GPF_U8 = 0x4,
	GPF_U16 = 0x5,
	GPF_U32 = 0x6,
	GPF_U64 = 0x7,
	GPF_F16 = 0x9,
	GPF_F32 = 0xa,
	GPF_F64 = 0xb,
	GPF_POINTER32 = 0xe,
	GPF_POINTER = 0xf,
};

enum gpf_shape {
	GPF_SCALAR = 0x00,
	GPF_VECTOR2 = 0x10,
	GPF_VECTOR4 = 0x20,
	GPF_VECTOR8 = 0x30,
	GPF_VECTOR16 = 0x40,
	GPF_VECTOR3 = 0xa0,
};

/* A pointer that %s follows. It is stored as a struct gpf_string. */
#define GPF_STRING 0x8f

#define GPF_TYPE_ELEMENT(type) ((type) & 0x0f)
#define GPF_TYPE_SHAPE(type) ((type) & 0xf0)
#define GPF_TYPE_LENGTH(type) (GPF_TYPE_SHAPE(type) == GPF_VECTOR3 ? 3u : 1u << ((type) >> 4 & 7))
#define GPF_TYPE_BYTES(type) (1u << (((type) & 3) + ((type) >> 4 & 7)))

struct gpf_string {
	gpf_u32 offset; /* into the strings that come with the values */
	gpf_u32 length; /* without a terminator, and with GPF_STRING_* above it */
};

#define GPF_STRING_NULL 0x80000000u /* the pointer was null */
#define GPF_STRING_CUT 0x40000000u  /* only the start of the text fitted */
#define GPF_STRING_LENGTH 0x3fffffffu

#endif
