"""Experiments on the DMA engine: ranks, runs, chains and bursts."""

from itertools import product

from .bench import NARROW_DEPTHWISE, REFERENCE_LAYER, Bench, bandwidth_use, compute_cycles
from .tables import Cell, percent, table, times


def ranks(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for rank in (1, 2, 3):
        target = bench.target(dma_max_rank=rank)
        fixed = bench.run(REFERENCE_LAYER, target, "--tile=h=28,w=28,ci=16,co=32")
        planned = bench.run(REFERENCE_LAYER, target)
        rows.append(
            [rank, fixed["descriptors"], fixed["cycles"], planned["descriptors"], planned["cycles"]]
        )
    header = [
        "`dma_max_rank`",
        "Fixed tiles: descriptors",
        "Cycles",
        "Planned: descriptors",
        "Cycles",
    ]
    return table(header, rows, labels=0)


def runs(bench: Bench) -> str:
    def use(length: int, offset: int) -> str:
        model = bench.instantiate(
            "strided_load",
            length=length,
            runs=32768 // length,
            pitch=max(2 * length, 128),
            offset=offset,
        )
        report = bench.run(model)
        return percent(bandwidth_use(report, report["dma_cycles"]))

    rows: list[list[Cell]] = [
        [n, use(n, 0), use(n, 1)] for n in (1, 4, 16, 32, 64, 256, 1024, 4096)
    ]
    return table(["Bytes in a run", "Bandwidth, aligned", "One byte off"], rows, labels=0)


def chains(bench: Bench) -> str:
    schedule = ("--target=large", "--tile=h=2,w=64,co=1", "--buffers=64")
    rows: list[list[Cell]] = []
    for limit in (1, 4, 16, 64):
        report = bench.run(NARROW_DEPTHWISE, *schedule, f"--max-chain={limit}")
        cycles, interrupts = report["cycles"], report["chains"]
        milliseconds = cycles / report["target"]["clock_mhz"] / 1e3
        busy = [percent(report[f"{unit}_cycles"] / cycles) for unit in ("dma", "matrix", "control")]
        length = f"{report['descriptors'] / interrupts:.1f}"
        rows.append([limit, length, cycles, *busy, interrupts, round(interrupts / milliseconds)])
    header = [
        "`--max-chain`",
        "Mean chain",
        "Cycles",
        "DMA busy",
        "Matrix busy",
        "Control busy",
        "Interrupts",
        "Per ms",
    ]
    return table(header, rows, labels=0)


def balance(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for lanes, burst in product((16, 32, 64), (32, 64, 128)):
        target = bench.target(lanes=lanes, dram_burst_bytes=burst)
        fixed = bench.run(REFERENCE_LAYER, target, "--tile=h=14,w=28,ci=16,co=64")
        dma, compute = fixed["dma_cycles"], compute_cycles(fixed)
        planned = bench.run(REFERENCE_LAYER, target)
        rows.append(
            [lanes, burst, dma, compute, times(dma / compute), fixed["cycles"], planned["cycles"]]
        )
    header = [
        "Lanes",
        "Burst bytes",
        "Tdma",
        "Tcompute",
        "Tdma / Tcompute",
        "Cycles",
        "Cycles, planned tiles",
    ]
    return table(header, rows, labels=0)
