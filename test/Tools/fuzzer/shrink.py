"""Makes a failing case as small as it can be while it fails in the same way."""

from .case import FIRST_STEP, Case


def get_size(case):
    return len(case.choices), sum(map(len, case.choices)), case.choices


def drop_steps(choices):
    for index in reversed(range(FIRST_STEP, len(choices))):
        yield choices[:index] + choices[index + 1 :]


def clear_lists(choices):
    """Go back to the default target and options, and to each step's simplest form."""
    for index, numbers in enumerate(choices):
        yield [*choices[:index], numbers[: int(index >= FIRST_STEP)], *choices[index + 1 :]]


def lower_numbers(choices):
    for index, numbers in enumerate(choices):
        for place, number in enumerate(numbers):
            before, after = numbers[:place], numbers[place + 1 :]
            edits = [[*before, lower, *after] for lower in {0, number // 2} if lower < number]
            # A chance that is not taken leaves the choice that followed it unused.
            if number == 1:
                edits.append([*before, 0, *after[1:]])
            for edit in edits:
                yield [*choices[:index], edit, *choices[index + 1 :]]


def shrink(case, fails, attempts):
    """Return a case that is no larger, having called `fails` at most `attempts` times."""
    tried, last = set(), None
    while last is not case:
        last = case
        for simplify in (drop_steps, clear_lists, lower_numbers):
            position = 0
            while position < len(edits := list(simplify(case.choices))):
                candidate = Case.replay(edits[position])
                key = str((candidate.program, candidate.target, candidate.options))
                if key not in tried and get_size(candidate) < get_size(case):
                    if len(tried) == attempts:
                        return case
                    tried.add(key)
                    if fails(candidate):
                        case = candidate
                        continue
                position += 1
    return case
