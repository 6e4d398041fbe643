"""Configures the lit tests. `./dev test --filter=REGEX` runs some of them."""

import os
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
root = tests.parent

config.name = "npu"
config.test_format = lit.formats.ShTest()
config.test_source_root = str(tests)
config.suffixes = [".mlir", ".test", ".py", ".c"]
config.excludes = ["Inputs", "Tools", "lit.cfg.py"]

config.environment["PATH"] = os.pathsep.join(
    [
        config.npu_tools_dir,
        str(Path(config.filecheck).parent),
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)
config.environment["PYTHONPATH"] = str(tests / "Tools")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["FILECHECK_OPTS"] = "--enable-var-scope"

# Trained models are too large to commit. `--param models=DIR` says where they are.
models = Path(lit_config.params.get("models", root.parent / "shared" / "models")).resolve()
if models.is_dir():
    config.available_features.add("models")

# A sanitizer reserves more addresses than any cap on memory allows.
if "-fsanitize" in config.cxx_flags:
    config.available_features.add("sanitizer")

if config.cxx_id == "GNU" and config.mlir_is_from_clang:
    config.available_features.add("gcc-with-clangs-mlir")

if all(Path("/usr", path).exists() for path in ("bin/g++-12", "share/cmake-3.25")):
    config.available_features.add("debian-12-tools")

# The runtime, the simulator and Highway for Arm.
aarch64 = lit_config.params.get("aarch64", "")
if aarch64:
    config.available_features.add("aarch64")

# QEMU, Clang and the C libraries for 32-bit Arm and for RISC-V.
if lit_config.params.get("emulators"):
    config.available_features.add("emulators")

python = f'"{config.python}"'
config.substitutions += [
    # lit's own paths are not quoted, and the tree may be in a folder with spaces.
    *((f"%{letter}\\b", f'"%{letter}"') for letter in "sSt"),
    ("%python", python),
    ("%examples", f'"{root / "examples"}"'),
    ("%models", f'"{models}"'),
    ("%tblgen", f'"{Path(config.llvm_tools_dir) / "mlir-tblgen"}"'),
    ("%aarch64", f'"{aarch64}"'),
    ("%build", f'"{config.npu_build_dir}"'),
    ("%llvm_libs", f'"{config.llvm_library_dir}"'),
    ("%cmake", f'"{config.cmake}"'),
    ("%cc", f'"{config.cc}"'),
    ("%cxx", f'"{config.cxx}"'),
    ("%root", f'"{root}"'),
    # Each script in Tools says what it does: %check_run is Tools/check_run.py.
    *((f"%{tool.stem}\\b", f'{python} "{tool}"') for tool in (tests / "Tools").glob("*.py")),
]
