"""The bundled examples and lessons."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pgmstudio.bundle import RESOURCES
from pgmstudio.formats.files import load
from pgmstudio.formats.wording import NAME, PROSE, translated
from pgmstudio.i18n import N_, _
from pgmstudio.inference.codes.examples import (
    convolutional_example,
    hamming_example,
    ldpc_example,
    long_ldpc_example,
    turbo_example,
)
from pgmstudio.model.document import Document
from pgmstudio.model.errors import FileError
from pgmstudio.model.grids import denoising_example, ising_example

_BUILT: dict[str, tuple[str, Callable[[], Document]]] = {
    "hamming": (N_("Hamming code"), hamming_example),
    "ldpc": (N_("LDPC code"), ldpc_example),
    "ldpc-1008": (N_("LDPC code of 1,008 bits"), long_ldpc_example),
    "convolutional": (N_("Convolutional code"), convolutional_example),
    "denoising": (N_("Image denoising"), denoising_example),
    "ising": (N_("Ising grid"), ising_example),
    "turbo": (N_("Turbo code"), turbo_example),
}
"""As files, these would be thousands of lines that say the same."""


@functools.cache
def _files(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((RESOURCES / folder).glob("*.pgms"))}


def bundled_files() -> dict[str, Path]:
    return _files("examples") | _files("lessons")


def example_names() -> list[str]:
    return sorted([*_BUILT, *_files("examples")])


def lesson_names() -> list[str]:
    return list(_files("lessons"))


def _is_bundled(name: str) -> bool:
    return name.lower() in _BUILT or name.lower() in bundled_files()


def _original(name: str) -> Document:
    if not _is_bundled(name):
        reason = _("There is no example called “{name}”; the examples are {names}.")
        raise FileError(reason.format(name=name, names=", ".join(example_names())))
    if name.lower() in _BUILT:
        title, build = _BUILT[name.lower()]
        return replace(build(), title=_(title))
    return load(bundled_files()[name.lower()])


def example(name: str) -> Document:
    """An example or a lesson. Its names and states are the same in every language."""
    return translated(_original(name), [PROSE])


def example_title(name: str) -> str:
    return _(_BUILT[name][0]) if name in _BUILT else example(name).title


def example_to_show(name: str) -> Document:
    """With its names and states in the user's language too."""
    return translated(_original(name), [PROSE, NAME])


def names_example(name: str) -> bool:
    """Whether a command line's MODEL means an example. A file of that name comes first."""
    return _is_bundled(name) and not Path(name).is_file()


def example_or_file(name: str) -> Document:
    return example(name) if names_example(name) else load(name)
