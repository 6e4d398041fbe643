"""Run clang-tidy over the sources of a finished build.

A source that has passed is skipped until its object file, which the build renews whenever a
header changes, or the configuration of clang-tidy is newer.
"""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def find_objects(commands: list[dict[str, str]], build: Path) -> dict[Path, Path]:
    """Return the object file of each source that is neither generated nor a package's."""
    objects = {}
    for entry in commands:
        source = Path(entry["file"]).resolve()
        if not source.is_relative_to(build) and "site-packages" not in source.parts:
            objects[source] = Path(entry["output"])
    return objects


def precompile_headers(clang: str, commands: list[dict[str, str]]) -> None:
    """Put Clang's form of each header that GCC has precompiled beside it.

    clang-tidy cannot read GCC's, and finds its own by the suffix.
    """
    for entry in commands:
        by_gcc = Path(entry["output"])
        by_clang = by_gcc.with_suffix(".pch")
        if by_gcc.suffix != ".gch" or is_newer(by_clang, by_gcc):
            continue
        words = shlex.split(entry["command"])
        # CMake's header calls itself a system header, which Clang ignores in a main file.
        flags = [*words[1 : words.index("-include")], "-Wno-pragma-system-header-outside-header"]
        subprocess.run([clang, *flags, by_gcc.with_suffix(""), "-o", by_clang], check=True)


def is_newer(path: Path, *others: Path) -> bool:
    return path.exists() and all(path.stat().st_mtime > other.stat().st_mtime for other in others)


def check(clang_tidy: str, build: Path, source: Path, compiled: Path) -> bool:
    stamp = compiled.with_suffix(".tidy")
    if is_newer(stamp, compiled, ROOT / ".clang-tidy"):
        return True
    result = subprocess.run(
        [clang_tidy, "--quiet", "-p", build, source], capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", required=True, help="the clang++ of the same release")
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("sources", type=Path, nargs="*", help="by default, all")
    args = parser.parse_args()

    build = args.build.resolve()
    commands = json.loads((build / "compile_commands.json").read_text())
    objects = find_objects(commands, build)
    sources = [source.resolve() for source in args.sources] or list(objects)
    for source in sources:
        if source not in objects:
            parser.error(f"the build does not compile {source}")
    precompile_headers(args.clang, commands)
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda s: check(args.clang_tidy, build, s, objects[s]), sources))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
