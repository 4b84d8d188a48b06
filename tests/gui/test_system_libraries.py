import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.gui import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux needs the check")

X11 = {"DISPLAY": ":0"}
WAYLAND = {"WAYLAND_DISPLAY": "wayland-1"}
EITHER = {"QT_QPA_PLATFORM": "wayland;xcb"}
OFFSCREEN = {"QT_QPA_PLATFORM": "offscreen"}
CURSOR, CLIENT = "libxcb-cursor.so.0", "libwayland-client.so.0"


@pytest.fixture
def machine(monkeypatch):
    def pretend(variables, lacking=(), release=None):
        monkeypatch.setattr(system_libraries.os, "environ", variables)
        monkeypatch.setattr(system_libraries, "_loads", lambda name: name not in lacking)
        monkeypatch.setattr(system_libraries, "_has_font", lambda: "font" not in lacking)
        monkeypatch.setattr(platform, "freedesktop_os_release", lambda: release or {"ID": "debian"})

    return pretend


@pytest.mark.parametrize(
    ("variables", "lacking", "ending"),
    [
        (X11, [CURSOR], "apt install libxcb-cursor0"),
        (X11 | EITHER, [CURSOR], "apt install libxcb-cursor0"),
        (WAYLAND | X11 | {"QT_QPA_PLATFORM": "xcb:nograb"}, [CURSOR], "install libxcb-cursor0"),
        (WAYLAND, [CLIENT, CURSOR], "apt install libwayland-client0"),
        (OFFSCREEN, ["libEGL.so.1", CURSOR, "font"], "apt install libegl1 fonts-dejavu-core"),
        (OFFSCREEN, ["libglib-2.0.so.0", "libgthread-2.0.so.0"], "apt install libglib2.0-0"),
        ({}, [CURSOR], "works without one."),
        (EITHER, [], "works without one."),
    ],
)
def test_the_cure_is_named(machine, variables, lacking, ending):
    machine(variables, lacking)
    with pytest.raises(pgm.Error, match=re.escape(ending) + "$"):
        system_libraries.check()


@pytest.mark.parametrize(
    ("variables", "lacking"),
    [
        (OFFSCREEN, [CURSOR, CLIENT]),
        (WAYLAND | X11, [CURSOR]),
        (WAYLAND | X11, [CLIENT]),
        (WAYLAND | EITHER, [CURSOR]),
    ],
)
def test_one_usable_plugin_is_enough(machine, variables, lacking):
    machine(variables, lacking)
    system_libraries.check()


@pytest.mark.parametrize(
    ("release", "command"),
    [
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora"}, "sudo dnf install xcb-util-cursor"),
        ({"ID": "arch"}, "sudo pacman -S xcb-util-cursor"),
        ({"ID": "ubuntu", "ID_LIKE": "debian"}, "sudo apt install libxcb-cursor0"),
    ],
)
def test_the_command_line_gives_this_distributions_command(machine, capsys, release, command):
    machine(X11, [CURSOR], release)
    assert main(["asia"]) == 1
    assert capsys.readouterr().err == f"pgmstudio: Qt needs {CURSOR}. Install with: {command}\n"


def test_a_machine_without_fonts_is_noticed(tmp_path):
    configuration = tmp_path / "fonts.conf"
    configuration.write_text(f"<fontconfig><cachedir>{tmp_path}</cachedir></fontconfig>")
    result = subprocess.run(
        [sys.executable, "-m", system_libraries.__name__],
        env=os.environ | OFFSCREEN | {"FONTCONFIG_FILE": str(configuration)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert result.stderr.startswith("Qt needs a font. Install with: sudo ")


@pytest.mark.skipif(not shutil.which("readelf"), reason="Needs binutils")
@pytest.mark.parametrize("plugin", ["offscreen", "xcb", "wayland"])
def test_the_list_covers_what_the_wheel_links_to(plugin):
    qt = Path(PySide6.__file__).parent / "Qt"
    pending = list(qt.glob(f"plugins/platforms/libq{plugin}*.so"))
    pending = [path for path in pending if "egl" not in path.name]
    assert pending
    pending += [qt / "lib" / f"libQt6{name}.so.6" for name in ("Widgets", "Svg", "Test")]
    linked = set()
    while pending:
        listing = subprocess.check_output(["readelf", "-d", pending.pop()], text=True)
        for name in set(re.findall(r"\(NEEDED\).*\[(.+)\]", listing)) - linked:
            linked.add(name)
            pending += (qt / "lib").glob(name)
    runtime = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.")
    external = {n for n in linked if not (runtime.match(n) or (qt / "lib" / n).exists())}
    assert external <= set(system_libraries.libraries(plugin))
