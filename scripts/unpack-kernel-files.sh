#!/bin/bash
# SPDX-License-Identifier: MIT
# Take the kselftest harness and checkpatch out of the kernel's source tarball.
set -euo pipefail

folder=${1:?usage: unpack-kernel-files.sh FOLDER}
tarball=${KERNEL_TARBALL:-/usr/src/linux-source-6.12.tar.xz}

if [ ! -f "$tarball" ]; then
	echo "$tarball is missing: install linux-source-6.12, or set KERNEL_TARBALL" >&2
	exit 1
fi

mkdir -p "$folder"
xz -dc -T0 "$tarball" | tar -x -C "$folder" --transform 's,.*/,,' --wildcards \
	'*/tools/testing/selftests/kselftest.h' '*/tools/testing/selftests/kselftest_harness.h' \
	'*/scripts/checkpatch.pl' '*/scripts/spelling.txt' '*/scripts/const_structs.checkpatch'
