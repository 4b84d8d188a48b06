"""Any text as LaTeX that prints that text."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

from PySide6.QtGui import QTextLayout

from pgmstudio.gui.canvas.brush import font

_MATHS = dict(
    zip(
        "αβγδεζηθικλμνξπρσςτυφχψωϕϵΓΔΘΛΞΠΣΥΦΨΩ∑∏→←↔⇒×·±≈≠≤≥∞∝∈∅∩∪⊥⊕⊗¬∧∨√⋮⋯◂▸",
        re.findall(
            r"\w+",
            """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho
            sigma varsigma tau upsilon varphi chi psi omega phi epsilon Gamma Delta Theta Lambda Xi
            Pi Sigma Upsilon Phi Psi Omega Sigma Pi to gets leftrightarrow Rightarrow times cdot pm
            approx neq leq geq infty propto in emptyset cap cup perp oplus otimes neg wedge vee
            surd vdots cdots triangleleft triangleright""",
        ),
        strict=True,
    )
)
_SPELLINGS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # Braces stop ligatures, and stop a row's first sign being read as part of the `\\` before it.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    **{sign: f"{sign}{{}}" for sign in "-,!?"},
    **{sign: rf"\ensuremath{{\{name}}}" for sign, name in _MATHS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": r"\ensuremath{-}",
    "′": r"\ensuremath{'}",
    "″": r"\ensuremath{''}",
    "‴": r"\ensuremath{'''}",
    "…": r"\dots{}",
    "–": "--{}",
    "—": "---{}",
    "“": "``",
    "”": "''",
    "‘": "`{}",
    "’": "'{}",
}
_SCRIPTS = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}
_LAST_LATIN = "ž"
_SYSTEM_FONT = r"\fontspec"


def _family(character: str) -> str:
    """The font in which this computer shows a character."""
    layout = QTextLayout(character, font(12))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    names = [run.rawFont().familyName() for run in layout.glyphRuns()]
    return re.sub(r"[^\w .-]", "", names[0] if names else font(12).family())


def _command(character: str) -> str:
    """What must enclose a character, if anything."""
    if character in _SPELLINGS or character <= _LAST_LATIN or character.isspace():
        return ""
    script = unicodedata.decomposition(character).partition(" ")[0]
    return _SCRIPTS.get(script) or f"{_SYSTEM_FONT}{{{_family(character)}}}"


def escaped(text: str) -> str:
    r"""
    >>> print(escaped("50% & θₜ₁"))
    50\% \& \ensuremath{\theta}\textsubscript{t1}
    """
    parts = []
    for command, characters in itertools.groupby(unicodedata.normalize("NFC", text), _command):
        run = "".join(characters)
        if command in _SCRIPTS.values():
            parts.append(f"{command}{{{escaped(unicodedata.normalize('NFKC', run))}}}")
        elif command:
            parts.append(f"{{{command}{run}}}")
        else:
            parts += [_SPELLINGS.get(c, c) if c.isprintable() else " " for c in run]
    return "".join(parts)


def fragment(lines: Iterable[str], *packages: str) -> bytes:
    """A file to `\\input`, which starts by naming what the preamble needs."""
    body = "\n".join(lines)
    needs = [rf"% \usepackage{{{package}}}" for package in packages]
    if _SYSTEM_FONT in body:
        needs.append(r"% \usepackage{fontspec} % XeLaTeX, LuaLaTeX")
    return "\n".join([*needs, body, ""]).encode()
