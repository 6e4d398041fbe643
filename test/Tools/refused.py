"""Run a command that must exit with status 1, and print its diagnostics for FileCheck.

Unlike `not`, this tells a refusal from a crash, a hang and any other status.
"""

import subprocess
import sys

result = subprocess.run(sys.argv[1:], capture_output=True, text=True, timeout=60, check=False)
if result.returncode != 1 or result.stdout:
    sys.exit(f"expected status 1 and no output, but got {result}")
print(result.stderr, end="")
