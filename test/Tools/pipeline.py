"""Runs the passes of npu-pipeline one at a time, in the order that npu-opt reports."""

import subprocess


class PassError(Exception):
    """npu-opt failed. This holds what it said."""


def apply(pipeline, source, destination, *flags):
    command = ["npu-opt", source, f"--pass-pipeline={pipeline}", "-o", destination, *flags]
    process = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    if process.returncode:
        raise PassError(f"{pipeline} exited with {process.returncode}\n{process.stderr}")


def get_stages(model, options):
    """Yield the name of each pass and a file with its output, up to the command table.

    `options` are those of npu-pipeline, as in `target=micro buffers=2`.
    """
    dump = subprocess.run(
        ["npu-opt", f"--npu-pipeline={options}", "--dump-pass-pipeline"],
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
