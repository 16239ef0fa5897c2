// SPDX-License-Identifier: MIT
/* The MessagePack of a metadata note, which holds the table. The code object is made here. */
#include <elf.h>

#include "fuzz/fuzz.h"

struct object {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Nhdr note;
	char owner[8];
	uint8_t metadata[];
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	size_t length = offsetof(struct object, metadata) + roundup(size, 4);
	struct object *object = calloc(1, sizeof(*object) + roundup(size, 4));

	*object = (struct object){
		.header = { .e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB,
					 EV_CURRENT },
			    .e_machine = EM_AMDGPU,
			    .e_phoff = offsetof(struct object, segment),
			    .e_phnum = 1 },
		.segment = { .p_type = PT_NOTE,
			     .p_offset = offsetof(struct object, note),
			     .p_filesz = length - offsetof(struct object, note) },
		.note = { sizeof("AMDGPU"), size, 32 },
		.owner = "AMDGPU",
	};
	memcpy(object->metadata, bytes, size);
	fuzz_code(object, length);
	free(object);
	return 0;
}
