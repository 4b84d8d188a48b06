"""Bring each catalogue up to date with the code, examples and lessons, and compile it.

    python scripts/translate.py

It lists what is left to translate. Fill that in, in the .po file, and run it again.
"""

import ast
import io
import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from pgmstudio import i18n
from pgmstudio.formats import wording
from pgmstudio.formats.examples import bundled_files
from pgmstudio.formats.files import load

ROOT = Path(__file__).resolve().parents[1]
TRANSLATED = [code for code in i18n.LANGUAGES if code != "en"]
TEXT_ARGUMENTS = {"_": 1, "N_": 1, "ngettext": 2, "pgettext": 2}
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3}|^no$")
"""Tells a label from a symbol such as x_{1} or \\theta."""
CLICK = [
    "Usage:",
    "Options",
    "Commands",
    "required",
    "default: {default}",
    "Show this message and exit.",
    "Show the version and exit.",
    "Missing argument",
    "Missing option",
    "No such option {name!r}.",
    "Invalid value for {param_hint}: {message}",
    "{value!r} is not a valid {number_type}.",
    "{value} is not in the range {range}.",
    ("{value!r} is not {choice}.", "{value!r} is not one of {choices}."),
    ("Got unexpected extra argument ({args})", "Got unexpected extra arguments ({args})"),
    ("Option {name!r} requires an argument.", "Option {name!r} requires {nargs} arguments."),
    ("Did you mean {possibility}?", "(Did you mean one of: {possibilities}?)"),
]
"""The words that click itself adds to help and to errors."""


@cache
def sources() -> dict[str, ast.Module]:
    paths = sorted((ROOT / "pgmstudio").rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


@cache
def calls(tree: ast.Module) -> list[tuple[str, list[ast.expr]]]:
    """Each marking function's name, with the arguments that should be text."""
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in TEXT_ARGUMENTS
    ]
    found.sort(key=lambda node: (node.lineno, node.col_offset))
    return [(node.func.id, node.args[: TEXT_ARGUMENTS[node.func.id]]) for node in found]


def is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def wanted(code: str) -> Catalog:
    """Every message, untranslated. Places have no line, or each edit would change the catalogue."""
    catalogue = Catalog(code, i18n.DOMAIN, fuzzy=False)
    for path, tree in sources().items():
        for function, arguments in calls(tree):
            if all(map(is_literal, arguments)):
                texts = [argument.value for argument in arguments]
                context = texts.pop(0) if function == "pgettext" else None
                id = tuple(texts) if function == "ngettext" else texts[0]
                catalogue.add(id, locations=[(path, None)], context=context)
    for id in CLICK:
        catalogue.add(id, locations=[("click", None)])
    for path in bundled_files().values():
        for context, text in wording.words(load(path)):
            if _WORD.search(text):
                place = f"resources/{path.parent.name}/{path.name}"
                catalogue.add(text, locations=[(place, None)], context=context)
    return catalogue


def po_path(code: str) -> Path:
    return ROOT / "resources/translations" / code / "LC_MESSAGES" / f"{i18n.DOMAIN}.po"


def read(code: str) -> Catalog:
    with po_path(code).open("rb") as file:
        return read_po(file)


def compiled(catalogue: Catalog) -> bytes:
    write_mo(data := io.BytesIO(), catalogue)
    return data.getvalue()


def forms(text: str | Sequence[str] | None) -> list[str]:
    return [text] if isinstance(text, str) else list(text or [""])


def unfinished(catalogue: Catalog) -> list[Message]:
    return [each for each in catalogue if each.id and (each.fuzzy or not all(forms(each.string)))]


def update(code: str) -> list[Message]:
    catalogue = read(code)
    catalogue.update(wanted(code), no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        # Babel guesses at % and {} formats; the tests compare the placeholders themselves.
        message.flags &= {"fuzzy"}
    with po_path(code).open("wb") as file:
        write_po(file, catalogue, width=None, ignore_obsolete=True)
    po_path(code).with_suffix(".mo").write_bytes(compiled(read(code)))
    return unfinished(catalogue)


if __name__ == "__main__":
    left = [(code, message) for code in TRANSLATED for message in update(code)]
    for code, message in left:
        print(f"{code}: {message.locations[0][0]}: {message.id!r}")
    print(f"{len(left)} left to translate")
    sys.exit(bool(left))
