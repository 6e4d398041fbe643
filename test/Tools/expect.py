"""Check Python expressions over reports.

    %expect fast=%t.1.json slow=%t.2.json 'slow.cycles >= 1.8 * fast.cycles'

The keys of the first report are names too, and its own name may be left out.
"""

import json
import sys
from pathlib import Path
from types import SimpleNamespace


def load_report(path):
    return json.loads(Path(path).read_text(), object_hook=lambda keys: SimpleNamespace(**keys))


def check(expressions, reports):
    names = {**vars(next(iter(reports.values()))), **reports}
    for expression in expressions:
        if eval(expression, names) is not True:
            for name, report in reports.items():
                figures = {key: value for key, value in vars(report).items() if type(value) is int}
                print(f"{name}: {figures}", file=sys.stderr)
            sys.exit(f"this does not hold: {expression}")


def main():
    reports, expressions = {}, []
    for argument in sys.argv[1:]:
        name, _, path = argument.partition("=")
        if not argument.endswith(".json"):
            expressions.append(argument)
        elif name.isidentifier():
            reports[name] = load_report(path)
        else:
            reports["report"] = load_report(argument)
    if not reports or not expressions:
        sys.exit(__doc__)
    check(expressions, reports)


if __name__ == "__main__":
    main()
