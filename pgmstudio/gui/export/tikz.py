"""A picture as TikZ, translated from Qt's SVG so that nothing is drawn twice."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from PySide6.QtGui import QTransform

from pgmstudio.gui.export.devices import Page
from pgmstudio.gui.export.svg import svg_of
from pgmstudio.gui.export.tex import escaped, fragment

_NUMBER = re.compile(r"-?[\d.]+(?:e[-+]?\d+)?")
_CAPS = {"square": "rect"}
_TYPE_SIZE = 10
# TeX's font is not the window's, so text is centred, and shrunk if it would take more room.
_FIT = r"\def\fit#1#2{\sbox0{#2}\ifdim\wd0>#1pt\resizebox{#1pt}{!}{#2}\else#2\fi}"


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _short(number: float) -> str:
    return f"{round(number, 2) + 0.0:g}"


def _leaves(element: Element, inherited: Mapping[str, str]) -> Iterator["_Shape"]:
    attributes = {**inherited, **element.attrib}
    if not len(element):
        yield _Shape(element, attributes)
    for child in element:
        yield from _leaves(child, attributes)


class _Shape:
    """Qt gives each group its whole transform, so only the innermost counts."""

    def __init__(self, element: Element, attributes: Mapping[str, str]) -> None:
        self.tag, self.text, self.attributes = element.tag, element.text or "", attributes
        self.transform = QTransform(*_numbers(attributes.get("transform", "1 0 0 1 0 0")))

    def __getitem__(self, name: str) -> float:
        return float(self.attributes[name])

    @property
    def zoom(self) -> float:
        return float(abs(self.transform.determinant()) ** 0.5)

    def colour(self, role: str) -> str | None:
        value = self.attributes.get(role, "none")
        return None if value == "none" else value.removeprefix("#")

    def points(self, *numbers: float) -> list[str]:
        matrix = self.transform
        return [
            f"({_short(matrix.m11() * x + matrix.m21() * y + matrix.dx())},"
            f"{_short(matrix.m12() * x + matrix.m22() * y + matrix.dy())})"
            for x, y in zip(numbers[::2], numbers[1::2], strict=True)
        ]

    def _opacity(self, role: str, option: str) -> list[str]:
        share = float(self.attributes.get("opacity", 1))
        share *= float(self.attributes.get(f"{role}-opacity", 1))
        return [f"{option} opacity={_short(share)}"] * (share < 1)

    def _outline(self) -> str:
        if self.tag == "rect":
            x, y = self["x"], self["y"]
            return " rectangle ".join(self.points(x, y, x + self["width"], y + self["height"]))
        if self.tag in ("circle", "ellipse"):
            radii = ("r", "r") if self.tag == "circle" else ("rx", "ry")
            across, down = (_short(self[name] * self.zoom) for name in radii)
            return f"{self.points(self['cx'], self['cy'])[0]} ellipse ({across} and {down})"
        if self.tag in ("polyline", "polygon"):
            corners = self.points(*_numbers(self.attributes["points"]))
            return " -- ".join(corners + ["cycle"] * (self.tag == "polygon"))
        parts = []
        for contour in self.attributes.get("d", "").split("M")[1:]:
            (start,), *moves = (self.points(*_numbers(each)) for each in re.split("[LC]", contour))
            parts.append(start)
            for *controls, end in moves:
                parts.append(f".. controls {' and '.join(controls)} .." if controls else "--")
                parts.append(end)
            if moves and parts[-1] == start:
                parts.append("-- cycle")
        return " ".join(parts)

    def path(self) -> str:
        options, attributes = [], self.attributes
        if fill := self.colour("fill"):
            options += [f"fill=c{fill}", *self._opacity("fill", "fill")]
        if stroke := self.colour("stroke"):
            hairline = attributes.get("vector-effect") == "non-scaling-stroke"
            zoom, cap = 1 if hairline else self.zoom, attributes["stroke-linecap"]
            options += [
                f"draw=c{stroke}",
                f"line width={_short(self['stroke-width'] * zoom)}pt",
                f"line cap={_CAPS.get(cap, cap)}",
                *self._opacity("stroke", "draw"),
            ]
            if dashes := _numbers(attributes.get("stroke-dasharray", "")):
                on, off = (_short(length * zoom) for length in dashes[:2])
                options.append(f"dash pattern=on {on}pt off {off}pt")
        outline = self._outline()
        return rf"\path[{', '.join(options)}] {outline};" if options and outline else ""

    def node(self) -> str:
        if not self.text.strip():
            return ""
        width, size = self["textLength"], self["font-size"] / _TYPE_SIZE
        (centre,) = self.points(self["x"] + width / 2, self["y"])
        options = [f"text=c{self.colour('fill')}", f"scale={_short(size * self.zoom)}"]
        options += self._opacity("fill", "text")
        text = r"\bfseries " * (self.attributes.get("font-weight") == "700") + escaped(self.text)
        room = _short(max(width / size, 1))
        return rf"\node[{', '.join(options)}] at {centre} {{\fit{{{room}}}{{{text}}}}};"


def tikz(page: Page) -> bytes:
    root, groups = svg_of(page)
    inherited, scale = root.attrib | root[0].attrib, QTransform.fromScale(*[page.print_scale] * 2)
    colours, commands = set[str | None](), []
    for shape in page.watch.over(leaf for group in groups for leaf in _leaves(group, inherited)):
        shape.transform *= scale
        colours |= {shape.colour("fill"), shape.colour("stroke")}
        commands.append(shape.node() if shape.tag == "text" else shape.path())
    lines = [
        r"\begin{tikzpicture}[x=1pt, y=-1pt, line join=round, inner sep=0pt, anchor=base,",
        rf"  font=\sffamily\fontsize{{{_TYPE_SIZE}}}{{{_TYPE_SIZE}}}\selectfont]",
        _FIT,
        *(rf"\definecolor{{c{c}}}{{HTML}}{{{c.upper()}}}" for c in sorted(filter(None, colours))),
        *filter(None, commands),
        r"\end{tikzpicture}",
    ]
    return fragment(lines, "tikz")
