"""Experiments on the choices of a schedule: buffers, tiles and layouts."""

from .bench import (
    BALANCED_POINTWISE,
    NARROW_DEPTHWISE,
    REFERENCE_LAYER,
    Bench,
    bandwidth_use,
    compute_cycles,
    dram_bytes,
)
from .tables import Cell, percent, table, times


def buffers(bench: Bench) -> str:
    layers = {
        "Balanced pointwise": BALANCED_POINTWISE,
        "Narrow depthwise": NARROW_DEPTHWISE,
        "Reference layer": REFERENCE_LAYER,
    }
    rows: list[list[Cell]] = []
    for name, model in layers.items():
        single, double = (bench.run(model, f"--buffers={count}") for count in (1, 2))
        dma, compute = single["dma_cycles"], compute_cycles(single)
        gain, ideal = single["cycles"] / double["cycles"], (dma + compute) / max(dma, compute)
        rows.append(
            [name, dma, compute, single["cycles"], double["cycles"], times(gain), times(ideal)]
        )
    header = ["Layer", "Tdma", "Tcompute", "`--buffers=1`", "`--buffers=2`", "Speed-up", "Formula"]
    return table(header, rows)


def tiles(bench: Bench) -> str:
    schedules = {f"{n}x{n}": [f"--tile=h={n},w={n},ci=16,co=32"] for n in (28, 16, 8, 4)}
    rows: list[list[Cell]] = []
    for name, flags in {"Planned": [], **schedules}.items():
        report = bench.run(REFERENCE_LAYER, *flags)
        slots = ",".join(str(count) for count in report["layers"][0]["buffers"] if count)
        overhead = percent(1 - bandwidth_use(report, report["dma_cycles"]))
        rows.append(
            [
                name,
                slots,
                report["sram_peak_bytes"],
                f"{report['reuse_factor']:.1f}",
                dram_bytes(report),
                report["descriptors"],
                overhead,
                report["cycles"],
            ]
        )
    header = [
        "Tile",
        "Slots",
        "SRAM bytes",
        "Reuse",
        "DRAM bytes",
        "Descriptors",
        "Transfer overhead",
        "Cycles",
    ]
    return table(header, rows, labels=2)


def layouts(bench: Bench) -> str:
    models = {
        "MobileNetV2, i8": bench.network("MobileNetV2", "i8").path,
        "Narrow depthwise": NARROW_DEPTHWISE,
    }
    rows: list[list[Cell]] = []
    for name, model in models.items():
        for layout in ("nhwc", "nchw", "auto"):
            report = bench.run(model, f"--layout={layout}")
            rows.append(
                [
                    name,
                    f"`{layout}`",
                    report["cycles"],
                    dram_bytes(report),
                    percent(report["mac_utilization"]),
                ]
            )
    return table(["Model", "`--layout`", "Cycles", "DRAM bytes", "MAC use"], rows, labels=2)


def transposes(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for element in ("i8", "f32"):
        for name, template in (("Tiled", "transpose"), ("Element-wise", "transpose_by_element")):
            report = bench.run(bench.instantiate(template, element=element))
            cycles = report["cycles"]
            rows.append(
                [
                    element,
                    name,
                    cycles,
                    report["descriptors"],
                    percent(bandwidth_use(report, cycles)),
                ]
            )
    return table(["Type", "Method", "Cycles", "Descriptors", "Bandwidth"], rows, labels=2)
