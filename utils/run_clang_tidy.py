"""Run clang-tidy over the sources of a finished build.

A source that has passed is skipped until its object file, which the build renews whenever a
header changes, or the configuration of clang-tidy is newer.

Some checks walk all of MLIR's headers, which takes twice as long as the rest of a source. So
sources that are compiled alike are first checked as one text, and one by one only if that fails.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIGURATION = ROOT / ".clang-tidy"
# Larger batches save little more, and cost more when one fails.
MAX_BATCH = 10
# The name that a line at the outermost level defines, unless it is qualified.
DEFINITION = re.compile(
    r"^(?:struct|class|enum class) (\w+)|^(?:\w[^(=\n]*[ *&])?(\w+)(?:\(| =)", re.MULTILINE
)


@dataclass(frozen=True)
class Source:
    path: Path
    compiled: Path
    flags: tuple[str, ...]

    @property
    def stamp(self) -> Path:
        return self.compiled.with_suffix(".tidy")

    @cached_property
    def names(self) -> set[str]:
        found = DEFINITION.findall(self.path.read_text())
        return {name for pair in found for name in pair if name and not name.isupper()}

    @cached_property
    def opens_llvm(self) -> bool:
        """LLVM and MLIR have names in common."""
        return "using namespace llvm;" in self.path.read_text()

    def can_join(self, other: "Source") -> bool:
        return (
            "-include" in self.flags
            and (self.flags, self.path.parent) == (other.flags, other.path.parent)
            and self.opens_llvm == other.opens_llvm
            and self.names.isdisjoint(other.names)
        )


def find_sources(commands: list[dict[str, str]], build: Path) -> dict[Path, Source]:
    """Return each source that is neither generated nor a package's."""
    sources = {}
    for entry in commands:
        path = Path(entry["file"]).resolve()
        if not path.is_relative_to(build) and "site-packages" not in path.parts:
            words = shlex.split(entry["command"])
            sources[path] = Source(path, Path(entry["output"]), tuple(words[1 : words.index("-o")]))
    return sources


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


def make_batches(sources: list[Source]) -> list[list[Source]]:
    """Return the largest batches first, so that no long one is left to run alone."""
    batches: list[list[Source]] = []
    for source in sources:
        for batch in batches:
            if len(batch) < MAX_BATCH and all(map(source.can_join, batch)):
                batch.append(source)
                break
        else:
            batches.append([source])
    return sorted(batches, key=len, reverse=True)


@dataclass(frozen=True)
class Checker:
    clang_tidy: str
    build: Path

    def check(self, batch: list[Source]) -> bool:
        if len(batch) > 1 and self._passes_as_one(batch):
            passed = batch
        else:
            passed = list(filter(self._passes, batch))
        for source in passed:
            source.stamp.touch()
        return passed == batch

    def _passes_as_one(self, batch: list[Source]) -> bool:
        first = batch[0]
        with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=self.build) as joined:
            joined.writelines(source.path.read_text() for source in batch)
            joined.flush()
            flags = [*first.flags, "-iquote", str(first.path.parent)]
            result = self._run(f"--config-file={CONFIGURATION}", joined.name, "--", *flags)
        if result.returncode != 0:
            cause = (result.stdout or result.stderr).partition("\n")[0]
            print(f"checking {len(batch)} sources one by one, after: {cause}", flush=True)
        return result.returncode == 0

    def _passes(self, source: Source) -> bool:
        result = self._run("-p", self.build, source.path)
        if result.returncode != 0:
            print(result.stdout or result.stderr, end="", flush=True)
        return result.returncode == 0

    def _run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.clang_tidy, "--quiet", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)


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
    known = find_sources(commands, build)
    paths = [path.resolve() for path in args.sources] or list(known)
    for path in paths:
        if path not in known:
            parser.error(f"the build does not compile {path}")
    sources = [known[path] for path in paths]
    stale = [s for s in sources if not is_newer(s.stamp, s.compiled, CONFIGURATION)]
    precompile_headers(args.clang, commands)
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(Checker(args.clang_tidy, build).check, make_batches(stale)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
