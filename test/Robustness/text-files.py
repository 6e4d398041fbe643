# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

"""Each tool reads models and targets as editors save them, at any path."""

import subprocess
from pathlib import Path

MODEL = """// Größe
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
"""
TARGET = '{\n  "lanes": 7\n}\n'

folder = Path("mes modèles")
folder.mkdir()
model, target, output = (folder / name for name in ("é 1.mlir", "é 2.json", "é 3"))
COMMANDS = [
    ["npu-run", model, f"--target={target}", f"--output={output}"],
    ["npu-compile", model, f"--target={target}", "--name=model", "-o", output],
    ["npu-opt", model, f"--npu-pipeline=target='{target}'", "-o", output],
]


def save(encoding="utf-8", newline="\n"):
    model.write_text(MODEL, encoding, newline=newline)
    target.write_text(TARGET, encoding, newline=newline)


def run(command):
    subprocess.run(command, check=True)
    return output.read_bytes()


for command in COMMANDS:
    save()
    expected = run(command)
    save("utf-8-sig", "\r\n")
    assert run(command) == expected, command

    for path, text, encoding in (model, MODEL, "utf-16-le"), (target, TARGET, "utf-16-be"):
        save()
        path.write_text("\ufeff" + text, encoding)
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 1 and str(path) in result.stderr, result
        assert "byte order mark of UTF-16; save it as UTF-8" in result.stderr, result
        assert output.read_bytes() == expected
