#!/bin/bash
# SPDX-License-Identifier: MIT
ON_GPU=1 exec "$(dirname "$0")/tutorial.sh" "$@"
