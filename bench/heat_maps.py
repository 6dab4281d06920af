"""Times `top_peaks` beside PyTorch's own ways to decode heat maps, and on awkward data."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from from_python import median_ms, print_row

import voxpeak.torch

Work = Callable[[], Any]


def finished(work: Work, on_gpu: bool) -> float:
    """From the call until its result is complete."""
    wait = torch.cuda.synchronize if on_gpu else lambda: None
    return median_ms(lambda: (work(), wait()), 31 if on_gpu else 3)


def looped(work: Work) -> float:
    """For one of many calls, with no wait between them."""
    return finished(lambda: [work() for _ in range(10)], on_gpu=True) / 10


def replayed(work: Work) -> float:
    """From the replay of a CUDA graph until its result is complete."""
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    stream = torch.cuda.current_stream()
    return median_ms(lambda: (graph.replay(), stream.synchronize()), 201)


def by_pooling(maps: Any, k: int) -> Any:
    """As CenterNet decodes, short of turning the indices into positions."""
    return (maps * (torch.nn.functional.max_pool2d(maps, 3, 1, 1) == maps)).flatten(1).topk(k)


def compare(title: str, peer: Work, own: Work, on_gpu: bool) -> None:
    if not torch.equal(peer().values.flatten(), own()[0].flatten()):
        raise SystemExit(f"{title}: the values differ from PyTorch's")
    timers: dict[str, Callable[[Work], float]] = {"called": partial(finished, on_gpu=on_gpu)}
    if on_gpu:
        timers |= {"in a loop": looped, "replayed": replayed}
    for how, timer in timers.items():
        theirs, ours = timer(peer), timer(own)
        print_row(f"{title}, {how}: PyTorch", theirs)
        print_row(f"{title}, {how}: voxpeak", ours, theirs / ours, "x as fast")


def report_cliffs(noise: Any, on_gpu: bool) -> None:
    timer = replayed if on_gpu else partial(finished, on_gpu=False)
    search = partial(voxpeak.top_peaks, k=100, across=1)
    ramp = torch.arange(noise[0].numel(), device=noise.device).reshape(noise.shape[1:])
    ramps = ramp.float().expand_as(noise).contiguous()
    smooth = torch.nn.functional.interpolate(noise[..., :16, :16], scale_factor=8, mode="bicubic")
    cases: dict[str, tuple[Any, dict[str, Any]]] = {
        "smooth": (smooth, {}),
        "flat": (torch.zeros_like(noise), {}),
        "flat, radius 0": (torch.zeros_like(noise), {"radius": 0}),
        "ramps": (ramps, {}),
        "ramps, radius 0": (ramps, {"radius": 0}),
        "radius 4": (noise, {"radius": 4}),
        "radius 32": (noise, {"radius": 32}),
        "parabola": (noise, {"refine": "parabola"}),
        "channels last": (noise.to(memory_format=torch.channels_last), {}),
        "float64": (noise.double(), {}),
        "the best of each map": (noise, {"k": 1, "across": 0}),
        "the top 2,048": (noise, {"k": 2048}),
        "the top 16,384": (noise, {"k": 16384}),
    }
    plain = timer(partial(search, noise))
    for name, (maps, options) in cases.items():
        ms = timer(partial(search, maps, **options))
        print_row(name, ms, ms / plain, "x the top 100 of noise")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--items", type=int, default=32, help="stacks of 80 maps of 128 x 128")
    arguments = parser.parse_args()
    on_gpu, top_peaks = arguments.backend == "cuda", voxpeak.torch.top_peaks
    torch.manual_seed(1)
    joints = torch.rand((1, 17, 64, 48), device=arguments.backend)
    best = partial(torch.max, joints.flatten(2), -1)
    compare("best of 17 maps", best, partial(top_peaks, joints, 1), on_gpu)
    noise = torch.randn((arguments.items, 80, 128, 128), device=arguments.backend)
    for dtype in ("float32", "float16"):
        maps = noise.to(getattr(torch, dtype))
        own = partial(top_peaks, maps, 100, across=1)
        compare(f"top 100, {dtype}", partial(by_pooling, maps, 100), own, on_gpu)
    report_cliffs(noise, on_gpu)


if __name__ == "__main__":
    main()
