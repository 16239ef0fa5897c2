#!/bin/bash
# SPDX-License-Identifier: MIT
# The writer's tests on an AMD GPU.
. "$(dirname "$0")/../tap.sh"
. "$SELFTESTS/hip/need.sh"

exec "$GPF_BUILD/selftests/hip/writer"
