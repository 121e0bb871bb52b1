"""usage: everything.py DATA    Runs every benchmark in turn.

It needs the `peers` extra, Pupil's 2D detector and a quiet machine.
"""

import subprocess
import sys
from pathlib import Path

NOT_BENCHMARKS = {"everything", "spoiling"}

failed = []
for script in sorted(Path(__file__).parent.glob("*.py")):
    if script.stem not in NOT_BENCHMARKS:
        print(f"\n== {script.stem}", flush=True)
        if subprocess.call([sys.executable, script, sys.argv[1]]):
            failed.append(script.stem)
sys.exit(f"\nThese did not finish: {', '.join(failed)}" if failed else 0)
