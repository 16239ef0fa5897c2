gpu-printf-drain(1)

; SPDX-License-Identifier: MIT

# NAME

gpu-printf-drain - consume queues, until their owners end

# SYNOPSIS

*gpu-printf drain* [_OPTION_...]

# DESCRIPTION

Becomes the consumer of the chosen queues: it goes on where the last consumer
stopped, prints the lines, and gives their room back to the writers. With *--pid*
it waits for queues for as long as that process runs.

A queue has one consumer, and by default that is a thread of the program. Start
the program with *GPU_PRINTF_OUTPUT=none* to leave the place free, and with
*GPU_PRINTF_FULL=wait* to lose nothing once *drain* has begun.

A queue whose owner exited with 0 is removed when all of it has been consumed.

# OPTIONS

*--pid*, *--queue*, *--rank*, *--device*
	Choose queues, as in *gpu-printf-show*(1).

*--launch*, *--block*, *--thread*, *--site*, *--since*, *--until*, *--tail*
	Choose calls, as in *gpu-printf-show*(1). The others are consumed too.

*--prefix*, *--by-thread*, *--fold*, *--last*, *--sites*, *--json*, *--color*
	Show them as *gpu-printf-show*(1) does.

# EXIT STATUS

0 when done. 1 if a queue has a consumer already, the pid has no queue, or the
output cannot be written. 2 for wrong usage.

# EXAMPLES

```
GPU_PRINTF_OUTPUT=none GPU_PRINTF_FULL=wait ./solver &
gpu-printf drain --pid $! | less
```

# SEE ALSO

*gpu-printf*(1), *gpu-printf-show*(1), *gpu-printf-record*(1)
