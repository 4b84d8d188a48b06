"""Set up if need be, then test without a display: python3 scripts/test.py [pytest arguments]"""

import os
import subprocess
import sys
from pathlib import Path

import environment

if __name__ == "__main__":
    environment.prepare("test")
    os.chdir(environment.ROOT)
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if os.name == "nt":
        # Offscreen, Qt does not ask Windows for its fonts.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))
    # pytest-qt imports Qt before any test or conftest could say what is missing.
    lacking = subprocess.call([environment.PYTHON, "-m", "pgmstudio.gui.system_libraries"])
    sharing = ("-n", "auto", "--maxprocesses=4", "--dist=worksteal")
    sys.exit(lacking or environment.run("-m", "pytest", *sharing, *sys.argv[1:]))
