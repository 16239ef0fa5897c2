# SPDX-License-Identifier: MIT
"""A PyOpenCL script that knows nothing of gpu_printf, and makes one mistake."""

import array
import importlib

# By name, because Debian's PyOpenCL has no types for a checker to import.
cl = importlib.import_module("pyopencl")


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    source = "kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }"
    program = cl.Program(context, source).build()
    values = array.array("i", range(4))
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    program.twice(queue, (4,), None, buffer)
    cl.enqueue_copy(queue, values, buffer)
    print(list(values))
    try:
        cl.Buffer(context, cl.mem_flags.READ_WRITE, 0)
    except cl.Error as error:
        print(error)


main()
