"""On Linux, Qt aborts if a system library is missing. This finds out first."""

import ctypes
import os
import platform
import sys
from pathlib import Path
from typing import NamedTuple

from pgmstudio.i18n import _
from pgmstudio.model.errors import Error


class Packages(NamedTuple):
    debian: str
    fedora: str
    arch: str


Needs = dict[str, Packages]

# What the wheel's libraries and plugins link to, beyond the C and C++ runtimes.
_ALWAYS = {
    "libGL.so.1": Packages("libgl1", "mesa-libGL", "libglvnd"),
    "libEGL.so.1": Packages("libegl1", "mesa-libEGL", "libglvnd"),
    "libfontconfig.so.1": Packages("libfontconfig1", "fontconfig", "fontconfig"),
    "libfreetype.so.6": Packages("libfreetype6", "freetype", "freetype2"),
    "libgthread-2.0.so.0": Packages("libglib2.0-0", "glib2", "glib2"),
    "libglib-2.0.so.0": Packages("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": Packages("libdbus-1-3", "dbus-libs", "dbus"),
    "libxkbcommon.so.0": Packages("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libX11.so.6": Packages("libx11-6", "libX11", "libx11"),
    "libz.so.1": Packages("zlib1g", "zlib", "zlib"),
    "libzstd.so.1": Packages("libzstd1", "libzstd", "zstd"),
}
_FOR_WAYLAND = {
    "libwayland-client.so.0": Packages("libwayland-client0", "libwayland-client", "wayland"),
    "libwayland-cursor.so.0": Packages("libwayland-cursor0", "libwayland-cursor", "wayland"),
}
_FOR_X11 = {
    "libxcb.so.1": Packages("libxcb1", "libxcb", "libxcb"),
    "libxcb-util.so.1": Packages("libxcb-util1", "xcb-util", "xcb-util"),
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
_FONT = Packages("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
_INSTALLERS = Packages("sudo apt install", "sudo dnf install", "sudo pacman -S")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    """This fills fontconfig's default configuration, which Qt then reuses."""
    try:
        get_fonts = ctypes.CDLL("libfontconfig.so.1").FcConfigGetFonts
    except OSError:
        return False
    get_fonts.argtypes = [ctypes.c_void_p, ctypes.c_int]
    get_fonts.restype = ctypes.POINTER(ctypes.c_int)  # A font set begins with its size.
    system_fonts = get_fonts(None, 0)
    return bool(system_fonts and system_fonts[0])


def _family() -> str:
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return "debian"
    names = f"{release['ID']} {release.get('ID_LIKE', '')}".split()
    return next((name for name in Packages._fields if name in names), "debian")


def _has_display(plugin: str) -> bool:
    if plugin == "xcb":
        return bool(os.environ.get("DISPLAY"))
    if plugin.startswith("wayland"):
        runtime = os.environ.get("XDG_RUNTIME_DIR")
        named = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("WAYLAND_SOCKET")
        return bool(named or (runtime and os.access(Path(runtime, "wayland-0"), os.F_OK)))
    return True


def _plugins() -> list[str]:
    """The platform plugins that Qt will try in turn, as in `wayland;xcb` or `vnc:port=1`."""
    chosen = os.environ.get("QT_QPA_PLATFORM")
    if not chosen:
        wayland = "WAYLAND_DISPLAY" in os.environ or os.environ.get("XDG_SESSION_TYPE") == "wayland"
        chosen = "wayland;xcb" if wayland else "xcb"
    return [entry.partition(":")[0].lower() for entry in chosen.split(";") if entry]


def libraries(plugin: str) -> Needs:
    if plugin.startswith("wayland"):
        return _ALWAYS | _FOR_WAYLAND
    return _ALWAYS | (_FOR_X11 if plugin == "xcb" else {})


def missing(plugin: str) -> Needs:
    absent = {name: packages for name, packages in libraries(plugin).items() if not _loads(name)}
    return absent if _has_font() else absent | {_("a font"): _FONT}


def package_names(needs: Needs, family: str) -> list[str]:
    return list(dict.fromkeys(getattr(packages, family) for packages in needs.values()))


def check() -> None:
    """Raise an `Error` that gives the cure, if Qt could not open a window here."""
    if sys.platform != "linux":
        return
    plugins = [plugin for plugin in _plugins() if _has_display(plugin)]
    if not plugins:
        raise Error(
            _("There is no display to open a window on. “pgmstudio query” works without one.")
        )
    # One plugin that loads is enough.
    if needs := min(map(missing, plugins), key=len):
        family = _family()
        command = " ".join([getattr(_INSTALLERS, family), *package_names(needs, family)])
        raise Error(
            _("Qt needs {libraries}. Install with: {command}").format(
                libraries=", ".join(needs), command=command
            )
        )


if __name__ == "__main__":
    try:
        check()
    except Error as error:
        sys.exit(str(error))
