"""Runs every benchmark in turn, prints its tables, and sets the ratios beside their targets.

python benchmarks/all.py [--plot FILE] [SCRIPT...]

This fails if any benchmark does. Those of exact marginals, counting, sequences, the Kalman filter
and codes fail if their answers differ from the peer's.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from targets import TARGETS, plot, summary

SCRIPTS = [
    *dict.fromkeys(target.script for target in TARGETS),
    *("em", "pc", "mean_field", "search", "codes", "trellises"),
    *("startup", "window", "commands", "scrolling", "kalman_window", "wide", "editing"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="*", default=SCRIPTS, help=", ".join(SCRIPTS))
    parser.add_argument("--plot", type=Path, help="where to save the picture of the ratios")
    options = parser.parse_args()
    printed, failed = {}, []
    for name in options.scripts:
        script = Path(__file__).with_name(f"{name}.py")
        ended = subprocess.run([sys.executable, script], stdout=subprocess.PIPE, text=True)
        print(f"## {name}\n\n{ended.stdout}", flush=True)
        if ended.returncode:
            failed.append(name)
        else:
            printed[name] = ended.stdout
    ratios = {t: t.ratios(printed[t.script]) for t in TARGETS if t.script in printed}
    ratios = {target: found for target, found in ratios.items() if found}
    print(f"## Targets\n\n{summary(ratios)}")
    if options.plot:
        plot(ratios, options.plot)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
