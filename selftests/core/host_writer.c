// SPDX-License-Identifier: MIT
/* gpu_printf() in C, whose arguments the preprocessor packs. selftests/writer has the C++ side. */
#include <limits.h>
#include <sys/mman.h>

#include "core/fixture.h"

FIXTURE_RIG(host);

#define PRINT(...) gpu_printf_to(self->rig.writer, __VA_ARGS__)

#define EXPECT_AS_GLIBC(...)                                                \
	do {                                                                \
		char wanted[4096];                                          \
		int length = snprintf(wanted, sizeof(wanted), __VA_ARGS__); \
		int returned = PRINT(__VA_ARGS__);                          \
		const char *got = rig_drain(&self->rig);                    \
                                                                            \
		EXPECT_STREQ(wanted, got);                                  \
		EXPECT_EQ(length, returned);                                \
	} while (0)

#define TIMES4(x) x, x, x, x
#define TIMES64(x) TIMES4(TIMES4(TIMES4(x)))
#define TEXT4(x) x x x x
#define TEXT64(x) TEXT4(TEXT4(TEXT4(x)))

TEST_F(host, every_type_of_argument)
{
	struct {
		int negative : 3;
		unsigned int positive : 5;
	} fields = { -2, 17 };
	char array[] = "array";

	EXPECT_AS_GLIBC("no arguments, 100%%\n");
	EXPECT_AS_GLIBC("%d %hhd %hu %c %d\n", true, (signed char)-3, (unsigned short)65535, 'x',
			GPF_FULL_DROP);
	EXPECT_AS_GLIBC("%d %u %ld %lu %lld %llx %zu\n", INT_MIN, UINT_MAX, LONG_MIN, ULONG_MAX,
			LLONG_MAX, ULLONG_MAX, sizeof(array));
	EXPECT_AS_GLIBC("%d %d\n", fields.negative, fields.positive);
	EXPECT_AS_GLIBC("%f %.3e\n", 1.1f, -1e300);
	EXPECT_AS_GLIBC("%s %p %p [%*.*s]\n", array, (void *)array, NULL, -6, 2, "literal");
	EXPECT_AS_GLIBC(TEXT64("%s,") TEXT64("%d,") "\n", TIMES64(array), TIMES64(1));
}

TEST_F(host, arguments_are_evaluated_once_and_errno_is_kept)
{
	int calls = 0;

	errno = EDOM;
	PRINT("%d\n", ++calls);
	EXPECT_EQ(EDOM, errno);
	EXPECT_EQ(1, calls);
}

TEST_F(host, a_precision_ends_the_read_of_a_string)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(0, mprotect(pages + page, page, PROT_NONE));
	memset(pages, 'x', page);
	EXPECT_EQ(7, PRINT("%.3s %.*s\n", pages + page - 3, 2, pages + page - 2));
	EXPECT_STREQ("xxx xx\n", rig_drain(&self->rig));
}

TEST_F(host, a_wrong_type_cannot_shift_its_neighbours)
{
	const char *volatile format = "%d %d %s %s\n";

	PRINT(format, 0x700000001, 2, "three", NULL);
	EXPECT_STREQ("1 2 three (null)\n", rig_drain(&self->rig));
}

TEST_F(host, a_bad_format_warns_once_with_its_place)
{
	const char *volatile format = "%d %d\n";
	const int line = __LINE__ + 4;
	char place[64];

	for (int i = 0; i < 2; i++)
		PRINT(format, i);
	PRINT("fine\n");
	EXPECT_STREQ("0 [%d: no argument]\n1 [%d: no argument]\nfine\n", rig_drain(&self->rig));
	EXPECT_EQ(1u, self->rig.heard.notes);
	snprintf(place, sizeof(place), "host_writer.c:%d: ", line);
	EXPECT_NE(NULL, strstr(self->rig.heard.note, place));
}

TEST_F(host, a_format_beyond_a_frame_is_counted_as_lost)
{
	static char format[GPF_MAX_FRAME(GPF_MIN_RING) + 1];

	memset(format, 'x', sizeof(format) - 1);
	EXPECT_GT(0, PRINT(format, 0));
	EXPECT_STREQ("", rig_drain(&self->rig));
	EXPECT_EQ(1u, self->rig.heard.lost);
}

TEST_HARNESS_MAIN
