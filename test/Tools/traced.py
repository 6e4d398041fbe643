"""Run MLIR text under npu-run, audit its trace, and return the commands of one engine."""

import json
import subprocess
import tempfile
from pathlib import Path

from audit_trace import audit


def run_traced(source, engine, *flags):
    """Return the arguments of each command of the engine, and the report."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.mlir").write_text(source)
        command = ["npu-run", "model.mlir", "--trace=trace.json", "--report=report.json", *flags]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        trace = json.loads(Path(folder, "trace.json").read_text())
        report = json.loads(Path(folder, "report.json").read_text())
    audit(trace, report)
    return [event["args"] for event in trace["traceEvents"] if event.get("cat") == engine], report
