"""Names the computer on which times are measured."""

import os
import platform
import re
from pathlib import Path


def describe_host() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.+)$", text, re.M))
    name = fields.get("model name") or platform.processor() or platform.machine()
    # A virtual machine may give only the brand as the name.
    if "cpu family" in fields and "model" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return f"Host: {name}, {os.cpu_count()} logical CPUs."
