"""Icons from the Material Design set, in the theme's colours."""

import functools
import importlib.util
from pathlib import Path

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

from pgmstudio.gui.theme import Theme

_SIDE = 96


@functools.cache
def _glyphs() -> tuple[QFont, dict[str, str]]:
    """QtAwesome's font and codes. Importing it would set up every class of Qt, which is slow."""
    package = importlib.util.find_spec("qtawesome")
    assert package and package.origin
    folder = Path(package.origin).parent / "fonts"
    [face], [codes] = (folder.glob(f"materialdesignicons6*.{end}") for end in ("ttf", "json"))
    font = QFont(QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(face))))
    font.setPixelSize(_SIDE * 7 // 8)
    return font, msgspec.json.decode(codes.read_bytes())


@functools.cache
def _drawn(name: str, colour: int) -> QPixmap:
    (font, codes), pixmap = _glyphs(), QPixmap(_SIDE, _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return pixmap


def icon(name: str, theme: Theme, inverts: bool = False) -> QIcon:
    """`inverts` is for a button that turns dark when it is chosen."""
    result = QIcon(_drawn(name, theme.ink.rgb()))
    result.addPixmap(_drawn(name, theme.outline.rgb()), QIcon.Mode.Disabled)
    if inverts:
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Active):
            result.addPixmap(_drawn(name, theme.on_accent.rgb()), mode, QIcon.State.On)
    return result
