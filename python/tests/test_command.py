"""The `npu` command, and what is said when an extra is missing."""

import os
import pty
import re
import select
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, npu_command

import npu
from npu._frontends import converter


def test_run_prints_the_table():
    result = npu_command("run", ROOT / "examples" / "reference_layer.mlir", "--timing-only")
    assert (result.returncode, result.stderr) == (0, "")
    assert "DRAM bytes" in result.stdout


def test_run_lists_the_flags():
    assert "--input-shape" in npu_command("run", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: npu"),
        (["walk"], "error: there is no command 'walk'"),
        (["run", "absent.mlir"], "error: cannot open input file 'absent.mlir'"),
        (["run", "absent.tflite"], "error: cannot read 'absent.tflite'"),
        (["convert", "model.mlir", "-o", "out"], "is neither a .tflite nor an .onnx file"),
        (["run", "absent.onnx", "--fast"], "Unknown command line argument '--fast'"),
    ],
)
def test_bad_commands(arguments, message):
    result = npu_command(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["convert", "model.onnx", "-o", "./model.onnx"],
        ["sweep", "model.onnx", "lanes=8", "--csv=model.onnx"],
        ["sweep", "model.onnx", "lanes=8", "--target=mine.json", "--csv=mine.json"],
        ["sweep", "model.onnx", "lanes=8", "--csv=rows.svg", "--plot=rows.svg"],
    ],
)
def test_outputs_replace_neither_a_source_nor_each_other(arguments, tmp_path):
    for name in ("model.onnx", "mine.json"):
        (tmp_path / name).write_text("{}")
    result = npu_command(*arguments, cwd=tmp_path)
    assert result.returncode == 1
    assert re.match("error: .*(would replace the input|named for two outputs)", result.stderr)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}", "{}"]


@pytest.mark.parametrize(("extra", "module"), [("tflite", "ai_edge_litert"), ("onnx", "onnx")])
def test_missing_extra(extra, module):
    script = f"import sys, npu; sys.modules['{module}'] = None; npu.compile('model.{extra}')"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert f"npu.Error: this model needs the '{extra}' extra" in result.stderr


def test_slow_compilation_shows_progress_on_a_terminal():
    script = "import npu; npu.compile('/dev/stdin', timing_only=True)"
    reader, writer = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stderr=writer
    ) as process:
        is_shown = select.select([reader], [], [], 60)[0]
        process.communicate((ROOT / "examples" / "reference_layer.mlir").read_bytes())
    assert process.returncode == 0
    assert is_shown
    assert b"compiling... 2 s" in os.read(reader, 4096)


def test_tested_converters_are_the_pinned_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = {pin for extra in project["optional-dependencies"].values() for pin in extra}
    for tool in (converter.TOSA_CONVERTER, converter.TORCH_MLIR):
        assert f"{tool.distribution}=={tool.tested_version}" in pins


def write_newer_mlir(output):
    output.write_text("func.func @main() { linalg.elementwise <add> }")


def crash(output):
    print("about to fail", flush=True)
    os.abort()


def test_version_skew_is_named():
    with pytest.raises(npu.Error, match=r"(?s)newer MLIR.*MLIR 22.*pip install torch-mlir==1$"):
        converter.Converter("torch-mlir", "1").run("model", write_newer_mlir)


def test_crash_of_a_converter_is_an_error(capfd):
    with pytest.raises(npu.Error, match=r"about to fail\nit crashed \(Aborted\)"):
        converter.TORCH_MLIR.run("model", crash)
    assert capfd.readouterr() == ("", "")
