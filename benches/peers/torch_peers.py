#!/usr/bin/env python3
"""Times PyTorch on the work that CUB has no call for. Prints case,n,peer,median_us.

    torch_peers.py [REGEX]

The items are f32, uniform in 0..1.
"""
import re
import statistics
import sys
import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]

N = 1 << 26
ONLY = sys.argv[1] if len(sys.argv) > 1 else ""


def report(case: str, work: Callable[[], object]) -> None:
    if not re.search(ONLY, case):
        return
    times: list[float] = []
    while len(times) < 3 or (len(times) < 17 and sum(times) < 0.5):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(f"{case},{N},torch,{statistics.median(times[1:]) * 1e6:.1f}", flush=True)


def main() -> None:
    x = torch.rand(N, device="cuda")
    report("argmin_f32", lambda: torch.argmin(x))


if __name__ == "__main__":
    main()
