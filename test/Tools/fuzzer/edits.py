"""Changes that a user might make by hand to the IR between two passes."""

import re

PLAN = re.compile(r"(?<=npu\.group steps )\[.*?\]|(?<=\" plan <).*?>")
OP = re.compile(r"^ *(%|npu\.|func\.func).*", re.M)
NUMBER = re.compile(r"(?<![\w%#@.-])\d+(?![\d.])|(?<=\dx)\d+")
EXTREMES = (4095, 2**16, 2**31 - 1, 2**31, 2**32, 2**63 - 1)


def replace_one(random, pattern, text, get_replacement):
    if not (matches := list(re.finditer(pattern, text))):
        return text
    match = random.choice(matches)
    return text[: match.start()] + str(get_replacement(match[0])) + text[match.end() :]


def nudge(random, number):
    return random.choice([0, 1, number - 1, number + 1, number + 1, number // 2, number * 2])


def edit_plan(random, text):
    """Change a tile size, a count of slots or steps, a loop, or the keeping of a halo."""

    def edit(plan):
        letters = re.findall(r"\b(\w) = ", plan) or ["h"]
        edits = [
            *[(r"\d+", lambda number: nudge(random, int(number)))] * 3,
            (r"(?<=per )\w|\b\w(?= = )", lambda _: random.choice(letters)),
            (r"once|none", lambda _: f"{random.randint(1, 3)} per {random.choice(letters)}"),
            (r"\d+ per \w( rolling)?", lambda _: random.choice(["once", "none"])),
            (r"per \w( rolling)?", lambda per: per[:5] if "rolling" in per else f"{per} rolling"),
            (r"\w = [^],]*, \w = [^],]*", lambda pair: ", ".join(reversed(pair.split(", ")))),
            (
                r"loops \[",
                lambda _: f"loops [{random.choice('abcfhmnw')} = {random.randint(1, 5)}, ",
            ),
        ]
        pattern, change = random.choice([edit for edit in edits if re.search(edit[0], plan)])
        return replace_one(random, pattern, plan, change).replace(", ]", "]")

    return replace_one(random, PLAN, text, edit)


def edit_amount(random, text):
    """Change any number of an op."""

    def change(number):
        return random.choice(EXTREMES) if random.random() < 0.3 else nudge(random, int(number))

    return replace_one(random, OP, text, lambda op: replace_one(random, NUMBER, op, change))
