"""Times the suite's kernels beside their peers, on the first visible GPU.

usage: python bench/kernels.py GPUBUILD [TIMINGS.json]

The Python must have PyTorch and torchvision. The peers in bench/kernels/ run inside the suite's harness, and
PyTorch is timed in the harness's way: device events around a batch of calls, and the median of seven batches.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as functional
import torchvision

CRITERION_SIZES = (1021, 1000003, 50000017, 1 << 28)
Timing = dict[str, Any]


def smoke(program: str, *flags: str) -> dict[str, Any]:
    run = subprocess.run([program, "smoke", "-q", "--json", *flags], stdout=subprocess.PIPE)
    document: dict[str, Any] = json.loads(run.stdout)
    if not document["ok"]:
        sys.exit(json.dumps(document["findings"], indent=2))
    return document


def wall_seconds(program: str, runs: int, *flags: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        smoke(program, *flags)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(runs))


def torch_seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    def batch(calls: int) -> float:
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        call(*arguments, **options)
        start.record()
        for _ in range(calls):
            call(*arguments, **options)
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) / 1e3 / calls

    calls = int(min(200, 1 + 2e-3 / batch(1)))
    return statistics.median(batch(calls) for _ in range(7))


def uniform(low: float, high: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape, device="cuda").uniform_(low, high)


def torch_criteria(n: int) -> dict[str, float]:
    x, t, p, q = uniform(-2, 2, n), uniform(-2, 2, n), uniform(0.02, 0.98, n), uniform(0.02, 0.98, n)
    signs = t.sign()
    return {
        "abs": torch_seconds(functional.l1_loss, x, t),
        "bce": torch_seconds(functional.binary_cross_entropy, p, q),
        "dist_kl_div": torch_seconds(functional.kl_div, x, q, reduction="sum"),
        "mse": torch_seconds(functional.mse_loss, x, t),
        "margin": torch_seconds(lambda: (1 - x * signs).clamp_min_(0).mean()),  # PyTorch has no such loss
        "smooth_l1": torch_seconds(functional.smooth_l1_loss, x, t),
        "soft_margin": torch_seconds(functional.soft_margin_loss, x, signs),
        "l1_cost": torch_seconds(torch.linalg.vector_norm, x, 1),
    }


def compare(name: str, ours: Timing, peer_seconds: float) -> float:
    ratio: float = peer_seconds / ours["seconds"]
    print(
        f"  {name:28} {ours['seconds'] * 1e6:9.1f} us, peer {peer_seconds * 1e6:9.1f} us {ratio:6.2f}x  {ours['size']}"
    )
    return ratio


def compare_criteria(timings: dict[str, list[Timing]]) -> None:
    print("Criteria, forward, against PyTorch")
    scores, classes = uniform(-4, 0, 16, 16, 1024, 1024), torch.randint(16, (16, 1024, 1024), device="cuda")
    spatial = torch_seconds(functional.nll_loss, scores, classes, uniform(0.5, 2, 16))
    for index, n in enumerate(CRITERION_SIZES):
        peers = torch_criteria(n).items()
        ratios = [compare(name, timings[f"criteria.{name}_forward"][index], peer) for name, peer in peers]
        if n == CRITERION_SIZES[-1]:
            ratios.append(
                compare("spatial_class_nll", timings["layers.spatial_class_nll_forward"][-1], spatial)
            )
        print(f"  geometric mean {statistics.geometric_mean(ratios):.2f}x")


def compare_regions(timings: dict[str, list[Timing]]) -> None:
    print("Regions, forward, against torchvision, on boxes from the suite's distribution")
    shapes = [(1, 61, 37, 51, 101), (2, 256, 200, 304, 1000)]
    for index, (images, channels, height, width, count) in enumerate(shapes):
        features = uniform(-1, 1, images, channels, height, width)
        extent = torch.tensor([width * 4, height * 4], device="cuda")
        corners = uniform(-0.1, 0.9, count, 2) * extent
        image = torch.randint(images, (count, 1), device="cuda")
        boxes = torch.cat([image, corners, corners + uniform(0, 0.3, count, 2) * extent], dim=1)
        align = torch_seconds(torchvision.ops.roi_align, features, boxes, 7, 0.25, 2)
        compare("align", timings["roi.align_forward"][index], align)
        compare(
            "pool",
            timings["roi.pool_forward"][index],
            torch_seconds(torchvision.ops.roi_pool, features, boxes, 7, 0.25),
        )


def show_rates(timings: dict[str, list[Timing]]) -> None:
    print("GB/s at each size, or TFLOP/s; the last of four sizes is 2^28 elements")
    for name, sizes in timings.items():
        rates = [t["bytes_per_second"] or (t["flops_per_second"] or 0) / 1e3 for t in sizes]
        cells = [
            f"{rate / 1e9:9.1f}" if rate else f"{t['seconds'] * 1e6:7.0f}us"
            for rate, t in zip(rates, sizes, strict=True)
        ]
        print(f"  {name:36}{''.join(cells):>36}")


def main(program: str, output: str | None = None) -> None:
    torch.manual_seed(0)
    smoke(program)
    print(f"smoke, uncached: {wall_seconds(program, 1, '--no-cache'):.2f} s")
    print(f"smoke, already built: {wall_seconds(program, 5):.2f} s")
    document = smoke(program, "--bench", "--full", "--suite", str(Path(__file__).parent / "kernels"))
    if output:
        Path(output).write_text(json.dumps(document))
    device = document["devices"][0]
    print(f"{device['name']}; {document['built_with']}; PyTorch {torch.__version__}")
    timings: dict[str, list[Timing]] = {}
    for timing in document["timings"]:
        if timing["device"] == device["index"]:
            timings.setdefault(timing["name"], []).append(timing)
    show_rates(timings)
    compare_criteria(timings)
    compare_regions(timings)


if __name__ == "__main__":
    main(*sys.argv[1:3])
