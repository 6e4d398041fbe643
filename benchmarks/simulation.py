"""How long an inference takes on the host, beside runtimes that time nothing."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from .bench import IMAGE, REPEATS, Bench, Generated
from .host import describe_host
from .interfaces import Run, ahead_of_time, from_onnx, from_python, from_torch, race
from .networks import NETWORKS, Network, Shape, Value, inverted_residuals, mobilenet_v1, resnet
from .peers import litert, onnx_runtime
from .tables import Cell, milliseconds, table, times

_TIMES = ("ort", "litert", "python")
_INTERFACES = ("python", "tool", "object", "onnx")

# With sizes that fill neither the machine's lanes nor the host's.
_ODD_STAGES: list[Shape] = [(1, 20, 1, 1, 3), (4, 28, 2, 2, 5), (3, 44, 3, 2, 5), (5, 76, 3, 2, 3)]
_OTHERS: dict[str, tuple[Callable[[Network], Value], Shape]] = {
    "Reference layer": (lambda net: net.conv(net.input, 128, 3), (1, 112, 112, 64)),
    "Odd ResNet": (partial(resnet, depths=(2, 3, 2), bottleneck=True, width=40), (2, 150, 203, 3)),
    "Odd MobileNet": (partial(inverted_residuals, stem=28, stages=_ODD_STAGES), (1, 197, 131, 3)),
}


def _generate(bench: Bench, element: str) -> Iterator[tuple[str, Generated]]:
    cases = {name: (build, IMAGE) for name, build in NETWORKS.items()} | _OTHERS
    for name, (build, shape) in cases.items():
        yield name, bench.network(name, element, build, shape)


def _run_tool(bench: Bench, generated: Generated, seconds: float) -> float:
    """The mean of about a second of runs, the first of which also checks and times."""
    return float(bench.run_afresh(generated.path, f"--repeat={round(1 / seconds)}")["run_seconds"])


def inference(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for element in ("f32", "i8"):
        for name, generated in _generate(bench, element):
            onnx = onnx_runtime.save(generated.network, bench.folder / "peer.onnx")
            runs = {
                "python": from_python(generated),
                "object": ahead_of_time(bench, generated),
                "onnx": from_onnx(generated, onnx),
                "ort": onnx_runtime.load(onnx),
            }
            if generated.network.quantized:
                tflite = generated.path.with_suffix(".tflite")
                runs["litert"] = litert.load(litert.save(generated.network, tflite))
            best = race(runs)
            best["tool"] = _run_tool(bench, generated, best["python"])
            peers = [best[peer] for peer in ("ort", "litert") if peer in best]
            cells = [milliseconds(best[key]) if key in best else "" for key in _TIMES]
            ratios = [times(best[key] / min(peers)) for key in _INTERFACES]
            rows.append([name, element, *cells, *ratios])
    header = ["Network", "Type", onnx_runtime.NAME, litert.NAME, "npu"]
    header += ["Python", "`npu-run`", "Ahead of time", "From `.onnx`"]
    return f"{table(header, rows, labels=2)}\n\n{describe_host()}"


def pytorch(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for name, generated in _generate(bench, "f32"):
        onnx = onnx_runtime.save(generated.network, bench.folder / "peer.onnx")
        peer, own = race({"ort": onnx_runtime.load(onnx), "torch": from_torch(generated)}).values()
        rows.append([name, milliseconds(peer), milliseconds(own), times(own / peer)])
    header = ["Network", onnx_runtime.NAME, "`torch.compile`", "Ratio"]
    return f"{table(header, rows)}\n\n{describe_host()}"


def halves(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for name in NETWORKS:
        runs = {kind: from_python(bench.network(name, kind)) for kind in ("f32", "f16", "bf16")}
        single, *others = race(runs).values()
        rows.append([name, milliseconds(single), *(times(other / single) for other in others)])
    return f"{table(['Network', 'f32', 'f16', 'bf16'], rows)}\n\n{describe_host()}"


def _calls_a_second(run: Run, threads: int) -> float:
    def count(end: float) -> int:
        calls = 0
        while time.perf_counter() < end:
            run()
            calls += 1
        return calls

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(count, [time.perf_counter() + 0.5] * threads)) / 0.5


def _spot_keywords(net: Network) -> Value:
    x = net.conv(net.input, 64, 5, 2)
    for _ in range(4):
        x = net.conv(net.depthwise(x, 3), 64, 1)
    return net.classifier(x, 12)


def threads(bench: Bench) -> str:
    cases: dict[str, tuple[Callable[[Network], Value], Shape]] = {
        "Keyword spotter": (_spot_keywords, (1, 49, 10, 1)),
        "Person detector": (partial(mobilenet_v1, divisor=4, classes=2), (1, 96, 96, 3)),
        "MobileNetV2": (NETWORKS["MobileNetV2"], IMAGE),
    }
    rows: list[list[Cell]] = []
    for name, (build, shape) in cases.items():
        run = from_python(bench.network(name, "i8", build, shape))
        one, two = (max(_calls_a_second(run, count) for _ in range(REPEATS)) for count in (1, 2))
        rows.append([name, milliseconds(1 / one), times(two / one)])
    return f"{table(['Network', 'A call', 'Calls on two threads'], rows)}\n\n{describe_host()}"
