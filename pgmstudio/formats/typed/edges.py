"""Lists of edges as people type them."""

import re
from collections.abc import Iterable

from pgmstudio.formats.typed.names import read_variables
from pgmstudio.i18n import _
from pgmstudio.model.constraints import Arrow, names_of
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model

_SIGN = re.compile(r"(?P<both><->|↔|--(?!>)|—)|(?P<on>-+>|→)|(?P<back><-+|←)|(?P<end>[,;，；\n])")


def read_arrows(model: Model, text: str) -> tuple[Arrow, ...]:
    """From `A -> B -> C, D <- E`. `A -- B` stands for both directions.

    >>> import pgmstudio as pgm
    >>> model = pgm.example("asia").model
    >>> written_arrows(model, read_arrows(model, "tub <- asia; Smoker -- lung"))
    'asia → tub, smoke → lung, lung → smoke'
    """
    # A name may hold a sign itself.
    awkward = sorted(filter(_SIGN.search, model.variables), key=len, reverse=True)
    pattern = "|".join([*map(re.escape, awkward), _SIGN.pattern])
    arrows: list[Arrow] = []
    before, sign, at = list[int](), "end", 0
    for match in re.finditer(pattern, text + "\n"):
        if match.lastgroup is None:
            continue
        part, at = text[at : match.start()].strip(), match.end()
        ids = [variable.id for variable in read_variables(model, part)] if part else []
        if (sign == match.lastgroup == "end") == bool(ids):
            message = _("Write each edge as A -> B, with commas between edges, not “{text}”.")
            raise ModelError(message.format(text=text.strip()[:60]))
        if sign in ("on", "both"):
            arrows += [(a, b) for a in before for b in ids]
        if sign in ("back", "both"):
            arrows += [(b, a) for a in before for b in ids]
        before, sign = ids, match.lastgroup
    return tuple(arrows)


def written_arrows(model: Model, arrows: Iterable[Arrow]) -> str:
    return ", ".join(f"{a} → {b}" for a, b in names_of(model, arrows))
