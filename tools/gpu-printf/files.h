/* SPDX-License-Identifier: MIT */
/* What `show FILE...` reads: captures, images of queues, and core dumps, merged by time. */
#ifndef GPU_PRINTF_FILES_H
#define GPU_PRINTF_FILES_H

#include "choice.h"

/* Read the files into the view. Returns the exit status. */
int show_files(char **paths, const struct choice *choice, bool follow);

#endif
