"""Build an application that needs no Python, in dist/: python3 scripts/standalone.py"""

import platform
import shutil
import subprocess
import sys
import tempfile

import environment

DIST = environment.ROOT / "dist"
PROGRAM = DIST / "pgmstudio" / "pgmstudio"

# Between them, these need examples, lessons, compiled kernels and libraries that are loaded late.
TRIALS = [
    "query asia -e xray=yes",
    "query week-1",
    "render burglary run.gif --last 1",
    "render kalman-velocity chart.pdf --algorithm kalman --last 1",
    "worksheet burglary sheet.pdf",
    "--read-apart sheet.pdf en",
]


def main() -> None:
    environment.prepare("standalone")
    build = [environment.PYTHON, "-m", "PyInstaller", "--noconfirm", "scripts/standalone.spec"]
    if subprocess.call(build, cwd=environment.ROOT):
        sys.exit("The build failed; PyInstaller's reason is above.")
    with tempfile.TemporaryDirectory() as folder:
        for trial in TRIALS:
            if subprocess.call([PROGRAM, *trial.split()], cwd=folder, stdout=subprocess.DEVNULL):
                sys.exit(f"The application was built, but “pgmstudio {trial}” fails.")
    name = f"pgmstudio-{platform.system()}-{platform.machine()}".lower()
    # A zip file would lose the links and the permission to run.
    kind = "zip" if sys.platform == "win32" else "gztar"
    print(shutil.make_archive(str(DIST / name), kind, DIST, "pgmstudio"))


if __name__ == "__main__":
    main()
