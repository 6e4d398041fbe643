"""Check random programs on random targets, and save each failure as a small lit test."""

import argparse
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from .case import Case
from .results import get_uncertain
from .saved import write_test
from .shrink import shrink
from .trial import Failure, Refusal, try_case


def parse_seeds(text):
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise argparse.ArgumentTypeError(f"{text} ends before it starts")
    return seeds


def save_failure(args, seed, case, failure):
    """Shrink and save a case, and return what to say about it."""
    # Stages are slow, and matter only if one of them failed.
    stages = failure.needs_stages

    def fails(candidate):
        nonlocal failure
        try:
            try_case(candidate, seed, stages)
        except Refusal:
            pass
        except Failure as other:
            if other.kind == failure.kind:
                failure = other
                return True
        return False

    case = shrink(case, fails, args.shrink)
    path = args.output / f"seed-{seed}.mlir"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_test(case, seed, failure, path)
    return f"{path}: {failure.check}: {failure.message.rstrip()}"


def try_seed(args, seed):
    """Return what the seed adds to each count, and a message if it failed."""
    case = Case.generate(seed)
    stages = args.stages > 0 and seed % args.stages == 0
    try:
        counts = Counter(try_case(case, seed, stages))
    except Refusal:
        return Counter(refused=1), None
    except Failure as failure:
        return Counter(failed=1), save_failure(args, seed, case, failure)
    for data in case.expected:
        counts.update(elements=data.value.size, uncertain=int(get_uncertain(data).sum()))
    return counts, None


def main():
    parser = argparse.ArgumentParser("./dev fuzz", description=__doc__)
    add = parser.add_argument
    add("seeds", type=parse_seeds, metavar="FIRST[-LAST]")
    add("--jobs", type=int, default=1, metavar="N", help="seeds to run at once")
    add("--stages", type=int, default=1, metavar="N", help="run each stage of every Nth seed")
    add("--shrink", type=int, default=300, metavar="N", help="runs to spend on each failure")
    add("--output", type=Path, default=Path(), metavar="DIR", help="where to save failures")
    args = parser.parse_args()

    counts = Counter()
    with Pool(args.jobs) as pool:
        for more, message in pool.imap(partial(try_seed, args), args.seeds):
            counts.update(more)
            if message:
                print(message, flush=True)
    print(
        f"{len(args.seeds)} programs: {counts['passed']} passed ({counts['staged']} at every "
        f"stage), {counts['refused']} refused for lack of SRAM, {counts['failed']} failed"
    )
    print(
        f"Rounding left {counts['uncertain']} of {counts['elements']} elements of their results "
        f"uncertain, and explains why --check failed on {counts['overruled']} of them"
    )
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
