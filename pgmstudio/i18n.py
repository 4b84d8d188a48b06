"""The one translation mechanism. Translate first, then format."""

import gettext

from pgmstudio.bundle import RESOURCES

_catalogue = gettext.translation("pgmstudio", RESOURCES / "translations", fallback=True)


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text in a constant for extraction; pass it to `_` where it is shown."""
    return message
