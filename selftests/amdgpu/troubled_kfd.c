// SPDX-License-Identifier: MIT
/* troubled.c, through libhsakmt. */
#define WITH_KFD
#include "troubled.c" /* NOLINT(bugprone-suspicious-include) */
