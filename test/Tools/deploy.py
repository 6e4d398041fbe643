"""Check that a model gives the same bits and cycles ahead of time as under npu-run.

Flags that are not listed here go to both npu-compile and npu-run.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]

MAIN = """
#include "model.h"
#include <npu/Simulator/CAPI.h>
#include <stdio.h>
#include <stdlib.h>

static void *load(const char *path, size_t size) {
  void *data = malloc(size);
  if (fread(data, 1, size, fopen(path, "rb")) != size)
    abort();
  return data;
}

int main() {
  npu_target other = npu_model_main_table.target;
  other.lanes *= 2;
  npu_simulator *npu = npu_simulator_create(&npu_model_main_table.target);
  const npu_driver *driver = npu_simulator_get_driver(npu_simulator_create(&other));
  void *scratch = malloc(NPU_MODEL_MAIN_SCRATCH_BYTES);
  DECLARATIONS
  if (npu_model_main(driver, PARAMETERS) != NPU_ERROR_TARGET)
    return 2;
  driver = npu_simulator_get_driver(npu);
  for (int i = 0; i < 2; ++i)
    if (npu_model_main(driver, PARAMETERS) != NPU_OK)
      return 3;
  WRITES
  printf("%lld", (long long)npu_simulator_get_totals(npu).cycles);
}
"""


def run(*command):
    print(*command, flush=True)
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_main(parameters):
    size = {name: f"NPU_MODEL_MAIN_{name.upper()}_BYTES" for name in parameters}
    results = [name for name in parameters if name.startswith("result")]
    declarations = [
        f"void *{name} = malloc({size[name]});"
        if name in results
        else f'void *{name} = load("{name}.bin", {size[name]});'
        for name in parameters
    ]
    writes = [f'fwrite({name}, 1, {size[name]}, fopen("{name}.bin", "wb"));' for name in results]
    text = MAIN.replace("DECLARATIONS", "\n".join(declarations))
    text = text.replace("WRITES", "\n".join(writes))
    Path("main.c").write_text(text.replace("PARAMETERS", ", ".join(["scratch", *parameters])))


def make_input(header, name, rng):
    shape, element = re.search(rf"/\* {name}: tensor<((?:\d+x)*)(\w+)> \*/", header).groups()
    values = rng.standard_normal([int(size) for size in shape.split("x")[:-1]])
    if element == "bf16":
        return (values.astype("f4").view("u4") >> 16).astype("u2").view("V2")
    kind, bits = re.fullmatch(r"([a-z]+)(\d+)", element).groups()
    return (values if kind == "f" else values * 40).astype(f"{kind[0]}{int(bits) // 8}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--cc", required=True)
    parser.add_argument("--libraries", required=True, help="the folder of libNpuRuntime.a")
    parser.add_argument("--cc-flag", action="append", default=[])
    parser.add_argument("--compile-flag", action="append", default=[])
    parser.add_argument("--emulator", action="append", default=[])
    parser.add_argument("--input", help="by default, random data")
    args, flags = parser.parse_known_args()

    run("npu-compile", *flags, *args.compile_flag, "-o", "model.o", "--header=model.h")
    header = Path("model.h").read_text()
    parameters = re.findall(r"\*(weights|arg\d+|result\d+)[,)]", header)
    rng, files = np.random.default_rng(0), []
    for name in parameters:
        if name.startswith("arg"):
            array = np.load(args.input) if args.input else make_input(header, name, rng)
            np.save(name, array)
            array.tofile(f"{name}.bin")
        if name != "weights":
            files.append(f"--{'input' if name.startswith('arg') else 'output'}={name}.npy")
    run("npu-run", *flags, *files, "--report=report.json")

    write_main(parameters)
    libraries = ["-lNpuSimulator", "-lNpuMachine", "-lNpuRuntime", "-lhwy", "-lstdc++", "-lm"]
    paths = [f"-I{ROOT / 'include'}", f"-L{args.libraries}"]
    run(args.cc, "-std=c23", *args.cc_flag, *paths, "main.c", "model.o", *libraries, "-o", "main")
    cycles = int(run(*args.emulator, "./main"))
    assert cycles == json.loads(Path("report.json").read_text())["cycles"]
    for name in parameters:
        if name.startswith("result"):
            assert Path(f"{name}.bin").read_bytes() == np.load(f"{name}.npy").tobytes(), name


if __name__ == "__main__":
    main()
