# RUN: %python %s

"""A seed fixes its case, every step takes part, and a case shrinks to what makes it fail."""

from fuzzer import movement
from fuzzer.case import FIRST_STEP, THEMES, Case
from fuzzer.shrink import shrink


def get_steps(case):
    return THEMES[case.choices[FIRST_STEP - 1][0]][1]


cases = [Case.generate(seed) for seed in range(400)]
assert cases[7] == Case.generate(7)
assert all(Case.replay(case.choices) == case for case in cases)

# A step that is never fit would leave every program as it is without it.
unseen = {step for _, steps in THEMES for step in steps}
for case in cases:
    steps = get_steps(case)
    for index, numbers in enumerate(case.choices[FIRST_STEP:], FIRST_STEP):
        if (step := steps[numbers[0]]) in unseen:
            before, after = (Case.replay(case.choices[:end]) for end in (index, index + 1))
            if before.program != after.program:
                unseen.remove(step)
assert not unseen, unseen


def fails(case):
    return "tensor.concat" in case.program and "lanes" in case.target


# A step that is a whole block of a network cannot shrink to one op.
plain = [case for case in cases if movement.concat in get_steps(case)]
large = max(filter(fails, plain), key=lambda case: len(case.choices))
small = shrink(large, fails, attempts=300)
assert fails(small) and len(large.program.splitlines()) > 50
assert len(small.program.splitlines()) <= 8, small.program
assert small.target.keys() == {"lanes", "sram_bytes"} and not small.options
