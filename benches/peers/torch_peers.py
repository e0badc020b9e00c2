#!/usr/bin/env python3
"""Times PyTorch on the work that CUB has no call for. Prints case,n,peer,median_us.

    torch_peers.py [REGEX]

The items are f32, uniform in 0..1. A matrix is row-major, and the number in its case's name is its width.
Outputs are allocated beforehand wherever PyTorch takes one. "memcpy" moves the bytes that the case must move.
"""
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import torch  # type: ignore[import-not-found, unused-ignore]

N = 1 << 26
ONLY = sys.argv[1] if len(sys.argv) > 1 else ""


def report(case: str, work: Callable[[], object], peer: str = "torch") -> None:
    if not re.search(ONLY, case):
        return
    times: list[float] = []
    while len(times) < 3 or (len(times) < 17 and sum(times) < 0.5):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(f"{case},{N},{peer},{statistics.median(times[1:]) * 1e6:.1f}", flush=True)


def report_with_copy(case: str, work: Callable[[], object], items_moved: int) -> None:
    """`items_moved` counts both reads and writes."""
    report(case, work)
    source = torch.rand(items_moved // 2, device="cuda")
    report(case, partial(torch.empty_like(source).copy_, source), "memcpy")


def report_matrix(width: int) -> None:
    x = torch.rand(N // width, width, device="cuda")
    out, places = torch.empty_like(x), torch.empty_like(x, dtype=torch.int64)
    for name, axis in (("row", 1), ("column", 0)):
        sums = x.sum(axis)
        report_with_copy(f"{name}_sum_{width}", partial(torch.sum, x, axis, out=sums), N + sums.numel())
        report_with_copy(f"{name}_scan_{width}", partial(torch.cumsum, x, axis, out=out), 2 * N)
    report_with_copy(f"transpose_{width}", partial(out.view(width, -1).copy_, x.t()), 2 * N)
    report(f"row_softmax_{width}", partial(torch.softmax, x, 1, out=out))
    report(f"row_argsort_{width}", partial(torch.sort, x, dim=1, stable=True, out=(out, places)))
    if width >= 64:
        k = 8 if width <= 1024 else 50
        report(f"row_top_{k}_of_{width}", partial(torch.topk, x, k, 1, out=torch.topk(x, k, 1)))


def main() -> None:
    for width in (4, 64, 1024, 1 << 17):
        report_matrix(width)
    x = torch.rand(N, device="cuda")
    report_with_copy("median_f32", partial(torch.median, x), N)
    report("argmin_f32", partial(torch.argmin, x))
    out = torch.empty_like(x)
    for name, function in (("exp", torch.exp), ("ln", torch.log), ("sin", torch.sin), ("tanh", torch.tanh)):
        report_with_copy(f"{name}_f32", partial(function, x, out=out), 2 * N)


if __name__ == "__main__":
    main()
