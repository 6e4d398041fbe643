"""What an installed wheel needs, exports and lives beside."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import npu

PACKAGE = Path(npu.__file__).parent
LAYER = ROOT / "examples" / "reference_layer.mlir"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses ldd and nm")


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_command_runs_anywhere(tmp_path):
    assert "match the reference" in run("npu", "run", LAYER, "--check", cwd=tmp_path)


def test_is_typed():
    assert (PACKAGE / "py.typed").exists()
    assert (PACKAGE / "_core.pyi").exists()


@on_linux
def test_needs_only_the_systems_own_libraries():
    libraries = re.findall(r"(\S+) => (\S+)", run("ldd", npu._core.__file__))
    outside = {name.split(".")[0] for name, path in libraries if PACKAGE not in Path(path).parents}
    assert {"libc"} <= outside <= {"libc", "libdl", "libm", "libgcc_s", "libstdc++", "libz"}


@on_linux
def test_needs_no_symbol_of_the_compilers_libraries():
    """The system that imports it may have an older libstdc++ than the one that built it."""
    symbols = run("nm", "--dynamic", "--undefined-only", npu._core.__file__)
    assert set(re.findall(r"@(GLIBCXX|CXXABI|GCC|GLIBC)_", symbols)) == {"GLIBC"}


@on_linux
def test_exports_one_symbol():
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", npu._core.__file__)
    assert symbols.split() == ["PyInit__core"]


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("step", [1, -1])
def test_lives_beside_other_mlirs(first, step):
    modules = ["npu", "torch_mlir.ir", "tosa_converter_for_tflite"]
    script = f"""
import {", ".join((modules[first:] + modules[:first])[::step])}
import numpy, sys
with torch_mlir.ir.Context():
    text = str(torch_mlir.ir.Module.parse(
        "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {{ return %x : tensor<2xf32> }}"))
print(npu.compile(text)(numpy.float32([1, 2]))[0])
"""
    assert run(sys.executable, "-P", "-c", script) == "[1. 2.]\n"
