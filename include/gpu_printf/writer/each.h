/* SPDX-License-Identifier: MIT */
/* GPF_EACH(MACRO, ...) applies a macro to each of up to GPF_MAX_ARGS arguments. */
#ifndef GPU_PRINTF_WRITER_EACH_H
#define GPU_PRINTF_WRITER_EACH_H

/* Each rescan takes four more arguments. */
#define GPF_EACH(macro, ...) __VA_OPT__(GPF_RESCAN64(GPF_EACH1(macro, __VA_ARGS__)))
#define GPF_EACH1(macro, first, ...) macro(first) __VA_OPT__(GPF_EACH2(macro, __VA_ARGS__))
#define GPF_EACH2(macro, first, ...) macro(first) __VA_OPT__(GPF_EACH3(macro, __VA_ARGS__))
#define GPF_EACH3(macro, first, ...) macro(first) __VA_OPT__(GPF_EACH4(macro, __VA_ARGS__))
#define GPF_EACH4(macro, first, ...) \
	macro(first) __VA_OPT__(GPF_EACH_AGAIN GPF_PARENTHESES(macro, __VA_ARGS__))
#define GPF_EACH_AGAIN() GPF_EACH1
#define GPF_PARENTHESES ()

#define GPF_RESCAN64(...) GPF_RESCAN16(GPF_RESCAN16(GPF_RESCAN16(GPF_RESCAN16(__VA_ARGS__))))
#define GPF_RESCAN16(...) GPF_RESCAN4(GPF_RESCAN4(GPF_RESCAN4(GPF_RESCAN1(__VA_ARGS__))))
#define GPF_RESCAN4(...) GPF_RESCAN1(GPF_RESCAN1(GPF_RESCAN1(__VA_ARGS__)))
#define GPF_RESCAN1(...) __VA_ARGS__

#define GPF_PLUS_ONE(value) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */
#define GPF_PACK_ITEM(value) GPF_PACK(value),

#endif
