# PyInstaller's description of the application. scripts/standalone.py builds and tries it.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

ROOT = Path(SPECPATH).parent
RESOURCES = ROOT / "resources"

modules = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text("utf-8")
    for path in (ROOT / "pgmstudio").rglob("[!_]*.py")
}
# numba files its cache under a module's path, so modules with kernels must stay files.
kernels = [name for name, source in modules.items() if "pgmstudio.inference.jit" in source]
resources = [
    (path, "pgmstudio_resources" / path.parent.relative_to(RESOURCES))
    for path in RESOURCES.rglob("*.*")
    if path.suffix not in (".pyc", ".po", ".pot")
]
analysis = Analysis(
    [ROOT / "pgmstudio" / "__main__.py"],
    pathex=[ROOT],
    # Public names, commands and topics are imported by name, and the icons' font is found by name.
    hiddenimports=[*modules, "qtawesome"],
    datas=[
        (ROOT / "pgmstudio" / "__init__.pyi", "pgmstudio"),
        *resources,
        (ROOT / "LICENSE", "."),
        *copy_metadata("pgmstudio", recursive=True),  # With each library's licence.
        *collect_data_files("qtawesome"),
    ],
    # What the libraries would use if it were installed, and pgmstudio never asks of them.
    excludes=["IPython", "PySide6.QtNetwork", "hypothesis", "mypy", "pandas", "pytest", "tkinter"],
    hooksconfig={"matplotlib": {"backends": "Agg"}},
    module_collection_mode=dict.fromkeys(kernels, "py"),
)

icon = str(Path(workpath, "icon.png"))
reader = QImageReader(str(RESOURCES / "icons" / "pgmstudio.svg"))
reader.setScaledSize(QSize(256, 256))
reader.read().save(icon)

# One program serves both uses: on Windows, it hides a console that was opened just for it.
windows = {"icon": icon, "hide_console": "hide-early"} if sys.platform == "win32" else {}
program = EXE(
    PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="pgmstudio", **windows
)
COLLECT(program, analysis.binaries, analysis.datas, name="pgmstudio")
