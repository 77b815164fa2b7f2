"""PyTorch's product of two square matrices of 16-bit floats.

matrices.py <file of A> <file of B> <side> <budget in ms>
"""

import json
import sys
import time


def run(files: list[str], side: int, budget: float) -> dict:
    try:
        import torch
    except ImportError:
        return {"outcome": "not installed"}
    if not torch.cuda.is_available():
        return {"outcome": "no CUDA"}
    a, b = (torch.from_file(file, size=side * side, dtype=torch.float16).reshape(side, side).cuda() for file in files)
    c = torch.empty_like(a)

    def time_for(milliseconds: float) -> list[float]:
        times = []
        while len(times) < 7 or sum(times) < milliseconds:
            start = time.perf_counter()
            torch.mm(a, b, out=c)
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) * 1000)
        return times

    time_for(budget / 2)
    return {"outcome": time_for(budget), "diagonal": c.diagonal().tolist()}


print(json.dumps(run(sys.argv[1:3], int(sys.argv[3]), float(sys.argv[4]))))
