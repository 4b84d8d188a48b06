"""Numbers as people type or paste them."""

import math
import re
import unicodedata

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError

_DECIMAL = r"[+-]?(?:\d++[.,]?\d*+|[.,]\d+)(?:e[+-]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL}|[+-]?inf)(?:\s*/\s*({_DECIMAL}))?\s*(%?)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# Normalising would run these together, making 102 of 10² and 11/2 of 1½.
_RAISED = re.compile(r"[²³¹⁰-₉]|\d[¼-¾⅐-⅞]")
_LOOKALIKES = str.maketrans({"−": "-", "⁄": "/", "∞": "inf", "。": "."})
_WIDE_MARKS = str.maketrans("，、；＝？（）【】", ",,;=?()[]")


def narrowed(text: str) -> str:
    """With plain marks in place of those that a Chinese input method types."""
    return text.translate(_WIDE_MARKS)


def _number_match(text: str) -> re.Match[str] | None:
    plain = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return None if _RAISED.search(text) else _NUMBER.fullmatch(plain.strip().lower())


def is_number(text: str) -> bool:
    return _number_match(text) is not None


def read_number(text: str) -> float:
    """
    >>> [read_number(text) for text in ("0.25", "0,25", "1/4", "25%")]
    [0.25, 0.25, 0.25, 0.25]
    """
    match = _number_match(text)
    if match is None:
        raise ModelError(_("“{text}” is not a number.").format(text=text.strip()[:40]))
    for part in (match[1], match[2] or ""):
        if _THOUSANDS.fullmatch(part) and not match[3]:
            raise ModelError(
                _("“{text}” could mean {small} or {large}; type the one that you mean.").format(
                    text=part, small=part.replace(",", "."), large=part.replace(",", "")
                )
            )
    above, below = (float(part.replace(",", ".")) for part in (match[1], match[2] or "1"))
    if below == 0 or math.isinf(below):
        raise ModelError(_("“{text}” is not a number.").format(text=text.strip()[:40]))
    # Fifteen digits make 0.7% the same float as 0.007.
    return float(f"{above / below / 100:.15g}") if match[3] else above / below


def read_number_list(text: str, most: int) -> list[float]:
    """A comma is a decimal comma only between digits, and where there are no decimal points."""
    text = narrowed(text).replace("。", ".")
    between = r"[\s;,]+" if re.search("[./]", text) else r",?[\s;]+|,$"
    words = [word for word in re.split(between, text) if word]
    if len(words) > most:
        raise ModelError(_("Type at most {count:,} numbers.").format(count=most))
    return [read_number(word) for word in words]
