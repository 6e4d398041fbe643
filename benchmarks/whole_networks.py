"""The cycles and bytes of whole networks."""

from .bench import REFERENCE_LAYER, Bench, Report, dram_bytes
from .networks import NETWORKS, Bounds, Network
from .tables import Cell, percent, table


def _prediction_error(report: Report) -> str:
    return f"{report['predicted_cycles'] / report['cycles'] - 1:+.1%}"


def _reference_layer_bounds(report: Report) -> Bounds:
    layer = Network("f16", (1, 112, 112, 64))
    return layer.bounds(layer.conv(layer.input, 128, 3), report["target"])


def networks(bench: Bench) -> str:
    cases = []
    for element in ("i8", "f16", "f32"):
        for name in NETWORKS:
            network = bench.network(name, element)
            cases.append((name, element, network.path, network.bounds(bench.run(network.path))))
    bounds = _reference_layer_bounds(bench.run(REFERENCE_LAYER))
    cases.append(("Reference layer", "f16", REFERENCE_LAYER, bounds))

    cycles: list[list[Cell]] = []
    traffic: list[list[Cell]] = []
    for name, element, path, bounds in cases:
        fused, unfused = bench.run(path), bench.run(path, "--fuse=false")
        cycles.append(
            [
                name,
                element,
                fused["cycles"],
                fused["predicted_cycles"],
                _prediction_error(fused),
                unfused["cycles"],
                bounds.layerwise_cycles,
                bounds.roofline_cycles,
            ]
        )
        traffic.append(
            [
                name,
                element,
                dram_bytes(fused),
                dram_bytes(unfused),
                bounds.layerwise_bytes,
                bounds.roofline_bytes,
            ]
        )
    baselines = ["`--fuse=false`", "Layer-at-a-time bound", "Roofline"]
    return "\n\n".join(
        [
            table(
                ["Network", "Type", "Cycles", "Predicted", "Error", *baselines], cycles, labels=2
            ),
            table(["Network", "Type", "DRAM bytes", *baselines], traffic, labels=2),
        ]
    )


def targets(bench: Bench) -> str:
    rows: list[list[Cell]] = []
    for target in ("micro", "strict", "large"):
        for name in NETWORKS:
            network = bench.network(name, "i8")
            report = bench.run(network.path, f"--target={target}")
            bounds = network.bounds(report)
            rows.append(
                [
                    f"`{target}`",
                    name,
                    report["cycles"],
                    _prediction_error(report),
                    bounds.layerwise_cycles,
                    bounds.roofline_cycles,
                    dram_bytes(report),
                    percent(report["mac_utilization"]),
                ]
            )
    header = [
        "Target",
        "Network",
        "Cycles",
        "Prediction error",
        "Layer-at-a-time bound",
        "Roofline",
        "DRAM bytes",
        "MAC use",
    ]
    return table(header, rows, labels=2)
