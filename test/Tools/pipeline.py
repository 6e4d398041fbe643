"""Runs the passes of npu-pipeline one at a time, in the order that npu-opt reports."""

import subprocess


def apply(pipeline, source, destination, *flags):
    command = ["npu-opt", source, f"--pass-pipeline={pipeline}", "-o", destination, *flags]
    subprocess.run(command, check=True)


def get_stages(model, target):
    """Yield the name of each pass and a file with its output, up to the command table."""
    dump = subprocess.run(
        ["npu-opt", f"--npu-pipeline=target={target}", "--dump-pass-pipeline"],
        input="func.func @main() { return }",
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    anchors = []
    for index, line in enumerate(dump[dump.index("builtin.module(") :].splitlines()):
        item = line.strip(" ,")
        if item.endswith("("):
            anchors.append(item)
        elif item == ")":
            anchors.pop()
        elif item != "npu-offload":
            name = item.partition("{")[0]
            apply("".join(anchors) + item + ")" * len(anchors), model, f"{index}-{name}.mlir")
            model = f"{index}-{name}.mlir"
            yield name, model
            if name == "convert-npu-to-runtime":
                return
