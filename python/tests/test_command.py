"""The `npu` command, and what is said when an extra is missing."""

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
        (["run", "absent.onnx", "--fast"], "Unknown command line argument '--fast'"),
    ],
)
def test_bad_commands(arguments, message):
    result = npu_command(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("extra", ["tflite", "onnx"])
def test_missing_extra(extra):
    script = f"import sys, npu; sys.modules['{extra}'] = None; npu.compile('model.{extra}')"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert f"npu.Error: this model needs the '{extra}' extra" in result.stderr


def test_tested_converters_are_the_pinned_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = {pin for extra in project["optional-dependencies"].values() for pin in extra}
    for tool in (converter.TOSA_CONVERTER, converter.TORCH_MLIR):
        assert f"{tool.distribution}=={tool.tested_version}" in pins


def write_newer_mlir(output):
    output.write_text("func.func @main() { linalg.elementwise <add> }")


def crash(output):
    import os

    print("about to fail", flush=True)
    os.abort()


def test_version_skew_is_named():
    with pytest.raises(npu.Error, match=r"(?s)newer MLIR.*MLIR 22.*pip install torch-mlir==1$"):
        converter.Converter("torch-mlir", "1").run("model", write_newer_mlir)


def test_crash_of_a_converter_is_an_error(capfd):
    with pytest.raises(npu.Error, match=r"about to fail\nit crashed \(Aborted\)"):
        converter.TORCH_MLIR.run("model", crash)
    assert capfd.readouterr() == ("", "")
