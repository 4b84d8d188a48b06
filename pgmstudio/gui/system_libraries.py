"""On Linux, Qt aborts if a system library is missing. This finds out first."""

import ctypes
import os
import platform
import sys
from typing import NamedTuple

from pgmstudio.i18n import _
from pgmstudio.model.errors import Error


class Packages(NamedTuple):
    debian: str
    fedora: str
    arch: str


_ALWAYS = {
    "libGL.so.1": Packages("libgl1", "mesa-libGL", "libglvnd"),
    "libEGL.so.1": Packages("libegl1", "mesa-libEGL", "libglvnd"),
    "libfontconfig.so.1": Packages("libfontconfig1", "fontconfig", "fontconfig"),
    "libglib-2.0.so.0": Packages("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": Packages("libdbus-1-3", "dbus-libs", "dbus"),
    "libxkbcommon.so.0": Packages("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": Packages("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxkbcommon-x11.so.0": Packages("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": Packages("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": Packages("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": Packages("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": Packages("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util.so.0": Packages(
        "libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"
    ),
    **{
        f"libxcb-{name}.so.{number}": Packages(f"libxcb-{name}{number}", "libxcb", "libxcb")
        for name, number in [
            ("randr", 0),
            ("render", 0),
            ("shape", 0),
            ("shm", 0),
            ("sync", 1),
            ("xfixes", 0),
            ("xkb", 1),
        ]
    },
}
_INSTALLERS = Packages("sudo apt install", "sudo dnf install", "sudo pacman -S")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _family() -> int:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return 0
    names = f"{release['ID']} {release.get('ID_LIKE', '')}".split()
    return next((index for index, name in enumerate(Packages._fields) if name in names), 0)


def check() -> None:
    """Raise an `Error` that gives the cure, if Qt could not open a window here."""
    if sys.platform != "linux":
        return
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    wayland = bool(os.environ.get("WAYLAND_DISPLAY"))
    x11 = chosen == "xcb" or not (chosen or wayland)
    needed = _ALWAYS | (_FOR_X11 if x11 else {})
    if missing := [library for library in needed if not _loads(library)]:
        family = _family()
        packages = " ".join(dict.fromkeys(needed[library][family] for library in missing))
        raise Error(
            _("Qt needs {libraries}. Install with: {command}").format(
                libraries=", ".join(missing), command=f"{_INSTALLERS[family]} {packages}"
            )
        )
    if x11 and not os.environ.get("DISPLAY"):
        raise Error(
            _("There is no display to open a window on. “pgmstudio query” works without one.")
        )
