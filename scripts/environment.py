"""The checkout's own virtual environment. Run with the names of extras, this only sets it up.

Only the standard library is used, in syntax that an old Python can read far enough to be told so.
"""

import hashlib
import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_INSTALLED = FOLDER / "pgmstudio-installed.txt"
_OLDEST_PYTHON = (3, 11)


def prepare(*extras: str) -> None:
    """Install the project with these extras, unless that is done already."""
    if sys.version_info < _OLDEST_PYTHON:
        sys.exit(
            "pgmstudio needs Python {}.{} or later, and this is {}.{}.".format(
                *_OLDEST_PYTHON, *sys.version_info[:2]
            )
        )
    try:
        if not _is_usable():
            _create()
        _install(*extras)
    except OSError as error:
        sys.exit(f"pgmstudio could not be set up in {FOLDER}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def run(*arguments: str) -> int:
    """Hand over to the environment's Python."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows has no real exec. The child gets Ctrl+C too, and decides what it means.
    signal.signal(signal.SIGINT, lambda *_ignored: None)
    return subprocess.call(command)


def _is_usable() -> bool:
    """False also when creation was interrupted, or its Python has since been removed."""
    if not PYTHON.exists():
        return False
    if _INSTALLED.exists():
        return True
    probe = f"import pip, sys; sys.exit(sys.version_info < {_OLDEST_PYTHON})"
    return subprocess.call([PYTHON, "-c", probe], stderr=subprocess.DEVNULL) == 0


def _create() -> None:
    for module in ("venv", "ensurepip"):
        if importlib.util.find_spec(module) is None:
            package = "python{}.{}-venv".format(*sys.version_info)
            sys.exit(
                f"This Python lacks its {module} module. "
                f"On Debian or Ubuntu, install it with: sudo apt install {package}"
            )
    if subprocess.call([sys.executable, "-m", "venv", "--clear", FOLDER]):
        sys.exit(f"The virtual environment {FOLDER} could not be made; the reason is above.")


def _install(*extras: str) -> None:
    # An editable install points at this folder, so a moved checkout must install again.
    fingerprint = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    wanted = {fingerprint, *extras}
    installed = set(_INSTALLED.read_text().split()) if _INSTALLED.exists() else set()
    if wanted <= installed:
        return
    print(f"Installing pgmstudio into {FOLDER}; this can take a few minutes.", file=sys.stderr)
    project = ".[{}]".format(",".join(extras)) if extras else "."
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    # An older release with a wheel is better than a newer one that needs a compiler.
    if subprocess.call([*pip, "install", "--prefer-binary", "--editable", project], cwd=ROOT):
        sys.exit("Installing pgmstudio failed; pip's reason is above. Run this again to retry.")
    _INSTALLED.write_text(" ".join(wanted | installed if fingerprint in installed else wanted))


if __name__ == "__main__":
    prepare(*sys.argv[1:])
