"""Where the bundled examples, icons and translations are."""

from importlib.resources import files
from pathlib import Path

RESOURCES = Path(str(files("pgmstudio_resources")))
