#!/bin/bash
# SPDX-License-Identifier: MIT
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/cuda/need.sh"

exec timeout 300 "$GPF_BUILD/selftests/writer/on_gpu"
