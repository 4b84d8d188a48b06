"""The light and dark colours. Blue, orange and green stay apart for colour-blind readers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import Template

from PySide6.QtGui import QColor, QFontDatabase, QPalette

from pgmstudio.bundle import RESOURCES
from pgmstudio.explain.text import Tone

LINE_ROLE = QPalette.ColorRole.Midlight
SURFACE_ROLE = QPalette.ColorRole.Button
"""For lines and surfaces that no style sheet reaches."""


@dataclass(frozen=True, eq=False)
class Theme:
    canvas: QColor
    chrome: QColor
    surface: QColor
    observed: QColor
    track: QColor
    line: QColor
    outline: QColor
    edge: QColor
    accent: QColor
    on_accent: QColor
    note: QColor
    tones: Mapping[Tone, QColor]

    @property
    def ink(self) -> QColor:
        return self.tones[Tone.PLAIN]

    @property
    def muted(self) -> QColor:
        return self.tones[Tone.MUTED]

    def wash(self, colour: QColor, strength: float = 0.16) -> QColor:
        """A pale, opaque version of a colour, to stand behind text."""
        base = self.surface
        pairs = [
            (base.red(), colour.red()),
            (base.green(), colour.green()),
            (base.blue(), colour.blue()),
        ]
        red, green, blue = (round(old + (new - old) * strength) for old, new in pairs)
        return QColor(red, green, blue)


LIGHT = Theme(
    canvas=QColor("#fbfcfe"),
    chrome=QColor("#f2f4f8"),
    surface=QColor("#ffffff"),
    observed=QColor("#dfe4ec"),
    track=QColor("#edf0f5"),
    line=QColor("#d5dbe3"),
    outline=QColor("#a9b3c1"),
    edge=QColor("#6b7785"),
    accent=QColor("#2b6cb0"),
    on_accent=QColor("#ffffff"),
    note=QColor("#fff7d6"),
    tones={
        Tone.PLAIN: QColor("#1f2933"),
        Tone.MUTED: QColor("#626e7c"),
        Tone.RESULT: QColor("#cc6405"),
        Tone.FIRST: QColor("#2b6cb0"),
        Tone.SECOND: QColor("#0b8262"),
        Tone.THIRD: QColor("#9a4aa8"),
        Tone.FOURTH: QColor("#7d6b00"),
        Tone.CHOSEN: QColor("#0b8262"),
        Tone.FAULT: QColor("#c22f3d"),
    },
)
PAPER = replace(LIGHT, canvas=LIGHT.surface)
"""The canvas's faint tint would show as a box on a white page."""

DARK = Theme(
    canvas=QColor("#15191f"),
    chrome=QColor("#1b2028"),
    surface=QColor("#232a34"),
    observed=QColor("#3c4757"),
    track=QColor("#303946"),
    line=QColor("#394351"),
    outline=QColor("#5b6879"),
    edge=QColor("#93a0b1"),
    accent=QColor("#62a6ee"),
    on_accent=QColor("#0e141b"),
    note=QColor("#403a20"),
    tones={
        Tone.PLAIN: QColor("#e6ebf1"),
        Tone.MUTED: QColor("#9eaab9"),
        Tone.RESULT: QColor("#f5a142"),
        Tone.FIRST: QColor("#74b3f5"),
        Tone.SECOND: QColor("#45cba2"),
        Tone.THIRD: QColor("#d69be2"),
        Tone.FOURTH: QColor("#d8cc62"),
        Tone.CHOSEN: QColor("#45cba2"),
        Tone.FAULT: QColor("#ff8089"),
    },
)


def palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(theme.surface, theme.chrome)
    inked = (role.WindowText, role.Text, role.ButtonText)
    for roles, colour in [
        ((*inked, role.ToolTipText), theme.ink),
        # The dark theme draws no outline that would tell a field from its panel.
        ((role.Base,), theme.canvas),
        ((role.ToolTipBase,), theme.surface),
        ((role.AlternateBase,), theme.chrome),
        ((LINE_ROLE,), theme.line),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.PlaceholderText,), theme.muted),
    ]:
        for each in roles:
            result.setColor(each, colour)
    for each in inked:
        result.setColor(QPalette.ColorGroup.Disabled, each, theme.outline)
    return result


def style_sheet(theme: Theme, type_size: int, control_size: int) -> str:
    """The style sheet's `$names` are the theme's colours and the sizes of type."""
    colours = {name: value for name, value in vars(theme).items() if isinstance(value, QColor)}
    colours |= {tone.name.lower(): colour for tone, colour in theme.tones.items()}
    colours |= {f"{tone.name.lower()}_wash": theme.wash(c) for tone, c in theme.tones.items()}
    sizes = {"large": type_size + 4, "huge": type_size * 2}
    sizes |= {"usual": type_size, "control": control_size, "small": control_size - 1}
    values = {name: colour.name() for name, colour in colours.items()}
    values["tick"] = (RESOURCES / "icons" / "tick.svg").as_posix()
    values["fixed"] = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    template = Template((RESOURCES / "window.qss").read_text("utf-8"))
    return template.substitute(values | {name: f"{px}px" for name, px in sizes.items()})
