# SPDX-License-Identifier: MIT
"""pytorch.py fault|hang [stream|graph], libraries, worker or step: for `run --track` on a GPU."""
import pathlib
import statistics
import sys
import time

import torch

SPIN_CYCLES = 100 * 10**9  # about a minute


def work(odd):
    values = torch.ones(64, device="cuda")
    for step in range(100):
        values = values * 1.01
        if step == 50:
            odd(values)


def play(odd, harmless, way="stream"):
    work(harmless)
    torch.cuda.synchronize()
    if way == "graph":
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work(odd)
        graph.replay()
    else:
        work(odd)
    pathlib.Path("launched").touch()
    torch.cuda.synchronize()


def fault(*way):
    bad, good = torch.tensor([[1000], [0]], device="cuda")
    play(lambda values: values[bad], lambda values: values[good], *way)


def hang(*way):
    play(lambda _: torch.cuda._sleep(SPIN_CYCLES), lambda _: torch.cuda._sleep(1), *way)


def libraries():
    square = torch.ones(512, 512, device="cuda", dtype=torch.half)
    image = torch.ones(8, 64, 32, 32, device="cuda", dtype=torch.half)
    square @ square
    torch.nn.functional.conv2d(image, image[:, :, :3, :3].contiguous())
    group = torch.distributed
    group.init_process_group("nccl", store=group.HashStore(), rank=0, world_size=1)
    group.all_to_all([torch.empty_like(square)], [square])  # one rank's collectives only copy
    torch.cuda.synchronize()
    group.destroy_process_group()


def worker():
    work(lambda _: None)
    torch.cuda.synchronize()


def step():
    """Print the median milliseconds of a small transformer's training step, for two batch sizes."""
    layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 6).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    for sequences in 32, 1:
        batch = torch.randn(sequences, 256, 512, device="cuda")
        times = []
        for _ in range(60):
            start = time.perf_counter()
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
            torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        print(1000 * statistics.median(times[10:]), end=" ")


globals()[sys.argv[1]](*sys.argv[2:])
