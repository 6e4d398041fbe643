"""The `npu` command, and what is said when an extra is missing."""

import os
import pty
import re
import select
import subprocess
import sys
import tomllib

import numpy as np
import onnx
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
        (["convert", "model.onnx", "-o="], "error: -o is empty"),
        (["convert", "model.onnx", "-o=a", "-o=b"], "error: -o is given twice"),
        (["run", "absent.onnx", "--report", "--check"], "error: --report has no value"),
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


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "model.onnx", "--output=weights.bin"],
        ["convert", "model.onnx", "-o=weights.bin"],
        ["sweep", "model.onnx", "lanes=8", "--csv=weights.bin"],
    ],
)
def test_outputs_do_not_replace_external_weights(arguments, tmp_path):
    weights = onnx.numpy_helper.from_array(np.ones(4, np.float32), "w")
    model = onnx.helper.make_model(onnx.helper.make_graph([], "graph", [], [], [weights]))
    options = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}
    onnx.save(model, tmp_path / "model.onnx", **options)
    result = npu_command(*arguments, cwd=tmp_path)
    assert result.returncode == 1
    assert "would replace the input" in result.stderr
    assert (tmp_path / "weights.bin").read_bytes() == np.ones(4, np.float32).tobytes()


def test_saving_replaces_neither_the_model_nor_the_target(tmp_path, monkeypatch):
    layer = (ROOT / "examples" / "reference_layer.mlir").read_text()
    contents = {"layer.mlir": layer, "mine.json": "{}"}
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    model, rows = npu.compile(*contents, timing_only=True), npu.sweep(*contents, lanes=8)
    monkeypatch.chdir(ROOT)
    for name, text in contents.items():
        for save in (model.save_page, model.save_trace, rows.save_csv):
            with pytest.raises(npu.Error, match="would replace the input"):
                save(tmp_path / name)
        assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": ""}, "the target is empty"),
        ({"target": {"name": "micro", "lanes": 8}}, "would be those of 'edge'"),
        ({"tile": {}}, "tile is empty"),
        ({"tile": "h=4,h=8"}, "has 'h' twice"),
    ],
)
def test_keywords_are_checked_as_flags_are(options, message):
    with pytest.raises(npu.Error, match=message):
        npu.compile(ROOT / "examples" / "reference_layer.mlir", timing_only=True, **options)


def test_keywords_that_come_too_late_are_refused():
    planned = """func.func @main(%x: memref<64x8xf32>, %w: memref<8x8xf32>) -> memref<64x8xf32> {
      %y = npu.alloc : memref<64x8xf32>
      npu.layer "product" plan <loops [m = 16], buffers [2 per m, once, 2 per m]> cycles 500 {
        npu.matmul <mk, kn -> mn> %x, %w into %y
            : memref<64x8xf32>, memref<8x8xf32>, memref<64x8xf32>
      }
      return %y : memref<64x8xf32>
    }"""
    assert npu.compile(planned, "edge", buffers=2, timing_only=True).report["macs"] == 64 * 8 * 8
    for options in ({"target": "large"}, {"buffers": 3}):
        with pytest.raises(npu.Error, match="comes too late"):
            npu.compile(planned, timing_only=True, **options)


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
