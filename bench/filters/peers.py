"""Times OpenCV on work in memory and PyTorch on work that stays on the GPU: peers.py JOBS.json MILLISECONDS."""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict


class Job(TypedDict):
    file: str
    shape: list[int]
    operation: dict[str, Any]
    resident: bool
    probes: list[list[int]]


class Result(TypedDict):
    times: list[float]
    reds: list[float]


def measure(run: Callable[[], object], budget: float) -> list[float]:
    def time_for(milliseconds: float, least: int) -> list[float]:
        times: list[float] = []
        while len(times) < least or sum(times) < milliseconds:
            start = time.perf_counter()
            run()
            times.append((time.perf_counter() - start) * 1000)
        return times

    time_for(budget / 2, 1)
    return time_for(budget, 3)


def time_opencv(job: Job, budget: float) -> Result:
    import cv2
    import numpy as np

    source = np.fromfile(job["file"], np.uint8).reshape(job["shape"])
    operation = job["operation"]

    def run(into: Any) -> Any:
        if operation["name"] == "blur":
            taps = 2 * math.ceil(3 * operation["sigma"]) + 1
            return cv2.GaussianBlur(source, (taps, taps), operation["sigma"], dst=into)
        if operation["name"] == "convolve":
            kernel = np.array(operation["weights"], np.float32).reshape(operation["side"], -1)
            return cv2.filter2D(source, -1, kernel, dst=into)
        method = cv2.INTER_AREA if operation["width"] < source.shape[1] else cv2.INTER_LANCZOS4
        return cv2.resize(source, (operation["width"], operation["height"]), dst=into, interpolation=method)

    result = run(None)
    return {"reds": [float(result[y, x, 0]) for x, y in job["probes"]], "times": measure(lambda: run(result), budget)}


def time_pytorch(job: Job, budget: float) -> Result:
    import torch
    from torch.nn import functional

    if not torch.cuda.is_available():
        raise ImportError(name="CUDA")
    torch.backends.cudnn.benchmark = True
    pixels = torch.frombuffer(bytearray(Path(job["file"]).read_bytes()), dtype=torch.uint8).reshape(job["shape"])
    planes = pixels.cuda().permute(2, 0, 1)[None].half()
    operation = job["operation"]
    kernels = []
    if operation["name"] == "blur":
        reach = math.ceil(3 * operation["sigma"])
        bell = torch.exp(-0.5 * (torch.arange(-reach, reach + 1) / operation["sigma"]) ** 2)
        kernels = [(bell / bell.sum()).reshape(shape) for shape in [(1, -1), (-1, 1)]]
    elif operation["name"] == "convolve":
        kernels = [torch.tensor(operation["weights"]).reshape(operation["side"], -1)]
    channels = planes.shape[1]
    kernels = [kernel.cuda().half().repeat(channels, 1, 1, 1) for kernel in kernels]

    def run(picture: Any) -> Any:
        if operation["name"] == "resize":
            size = (operation["height"], operation["width"])
            picture = functional.interpolate(picture, size, mode="bicubic", antialias=True)
        for kernel in kernels:
            picture = functional.conv2d(picture, kernel, padding="same", groups=channels)
        torch.cuda.synchronize()
        return picture

    def time_layout(layout: Any) -> Result:
        source = planes.contiguous(memory_format=layout)
        result = run(source)[0, 0].clamp(0, 255).cpu()
        return {"reds": [float(result[y, x]) for x, y in job["probes"]], "times": measure(lambda: run(source), budget)}

    with torch.inference_mode():
        results = map(time_layout, [torch.contiguous_format, torch.channels_last])
        return min(results, key=lambda result: statistics.median(result["times"]))


def main() -> None:
    jobs: list[Job] = json.loads(Path(sys.argv[1]).read_text())
    for index, job in enumerate(jobs):
        peer, time_peer = ("PyTorch", time_pytorch) if job["resident"] else ("OpenCV", time_opencv)
        try:
            result: dict[str, object] = {**time_peer(job, float(sys.argv[2]))}
        except ImportError as error:
            result = {"missing": f"no {error.name}"}
        print(json.dumps({"index": index, "peer": peer, **result}), flush=True)


if __name__ == "__main__":
    main()
