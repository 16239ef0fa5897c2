# SPDX-License-Identifier: MIT

TESTS += selftests/opencl/check.sh selftests/opencl/run.sh
