"""The one translation mechanism. Translate first, then format."""

import ctypes
import gettext
import locale
import os
import sys
from contextlib import suppress
from pathlib import Path

from pgmstudio.bundle import RESOURCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
"""Each under its own name, so that it can be found from any other."""

CATALOGUES = RESOURCES / "translations"
DOMAIN = "pgmstudio"


def _preferred() -> list[str]:
    """The user's languages, best first. Windows and the macOS desktop set no variable."""
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value.split(":")
    if sys.platform == "win32":
        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":
        import plistlib

        with suppress(OSError, ValueError, KeyError):
            stored = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(stored.read_bytes())["AppleLanguages"])
    return []


def system_language() -> str:
    known = (code for wish in _preferred() for code in LANGUAGES if wish[:2] == code[:2])
    return next(known, "en")


def catalogue(code: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, CATALOGUES, [code], fallback=True)


_language = system_language()
_catalogue = catalogue(_language)


def language() -> str:
    return _language


def use_language(code: str) -> None:
    """Text made from now on is in this language, or for any but `LANGUAGES` in the system's."""
    global _language, _catalogue
    _language = code if code in LANGUAGES else system_language()
    _catalogue = catalogue(_language)


def lend_catalogue() -> None:
    """To libraries that call gettext themselves, as click does. They ask the environment."""
    os.environ["LANGUAGE"] = _language
    gettext.bindtextdomain(DOMAIN, CATALOGUES)
    gettext.textdomain(DOMAIN)


def _(message: str) -> str:
    # To gettext, the empty message means the catalogue's header.
    return message and _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """For a word that has another meaning elsewhere."""
    return _catalogue.pgettext(context, message)


def N_(message: str) -> str:
    """Mark text in a constant for extraction; pass it to `_` where it is shown."""
    return message
