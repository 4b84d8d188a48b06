"""Markov networks on a square grid: the Ising model, and one that cleans a noisy image."""

from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model.build import markov_network
from pgmstudio.model.document import Document, Point
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import hard
from pgmstudio.model.limits import MAX_LOG, check_model_size
from pgmstudio.model.style import Style
from pgmstudio.model.table import Floats

_SPIN_PITCH, _PIXEL_PITCH = (250.0, 210.0), (400.0, 400.0)
"""Across and down, with room for cards."""
_SPINS = np.array([-1.0, 1.0])


def ising(
    rows: int, columns: int | None = None, *, coupling: float = 0.4, field: ArrayLike = 0.0
) -> Document:
    """Spins -1 and +1 with weight exp(coupling · Σ xᵢxⱼ + Σ fieldᵢ · xᵢ), over neighbours i, j.

    `field` is one number or one for each spin. The spin in row 2 and column 3 is `x2_3`.

    >>> ising(2, 3)
    <markov-network: 6 variables, 7 factors>
    """
    shape = (rows, rows if columns is None else columns)
    if not all(isinstance(side, Integral) and side >= 1 for side in shape):
        raise ModelError(_("A grid's rows and columns are whole numbers, at least 1."))
    check_model_size(int(shape[0]) * int(shape[1]), 0)
    fields = np.broadcast_to(_exponents(field, "field", shape), shape)
    names = _names("x", *shape)
    leanings = [(name, np.exp(fields[at] * _SPINS)) for at, name in names.items() if fields[at]]
    document = markov_network(
        dict.fromkeys(names.values(), ("-1", "+1")), [*_couplings(names, coupling), *leanings]
    )
    return _drawn(document, names, _SPIN_PITCH)


def denoising(image: ArrayLike, *, noise: float = 0.1, coupling: float = 1.0) -> Document:
    """Clean pixels `x`, coupled as in `ising`, and their copies `y`, flipped with chance `noise`.

    `image` has rows of 0 for white and 1 for black. It becomes the findings on `y`, in `.evidence`.

    >>> denoising([[0, 1], [1, 1]]).evidence["y1_2"].state
    1
    """
    pixels = _numbers(image)
    if pixels.ndim != 2 or not pixels.size or not np.isin(pixels, (0, 1)).all():
        raise ModelError(_("An image is rows of equal length, each pixel 0 or 1."))
    if _numbers(noise).ndim or not 0 <= (flip := float(_numbers(noise))) <= 1:
        raise ModelError(_("noise is a probability, from 0 to 1."))
    check_model_size(2 * pixels.size, 0)
    clean, seen = _names("x", *pixels.shape), _names("y", *pixels.shape)
    channel = [[1 - flip, flip], [flip, 1 - flip]]
    document = markov_network(
        dict.fromkeys([*clean.values(), *seen.values()], ("white", "black")),
        [*_couplings(clean, coupling), *(([clean[at], seen[at]], channel) for at in clean)],
    )
    observed = {at: document.variables[name] for at, name in seen.items()}
    findings = {variable.id: hard(variable, int(pixels[at])) for at, variable in observed.items()}
    document = _drawn(_drawn(document, clean, _PIXEL_PITCH), seen, _PIXEL_PITCH, shift=0.5)
    return replace(document, findings=findings)


def _numbers(given: ArrayLike) -> Floats:
    """NaN for what is no array of numbers, which every check refuses."""
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        return np.array(np.nan)


def _exponents(given: ArrayLike, name: str, shape: tuple[int, ...] = ()) -> Floats:
    numbers = _numbers(given)
    if not (np.abs(numbers) <= MAX_LOG).all():
        message = _("{name} must be a number from -{most} to {most}.")
        raise ModelError(message.format(name=name, most=MAX_LOG))
    if numbers.shape not in ((), shape):
        message = _("{title} needs an array of shape {wanted}, not {given}.")
        raise ModelError(message.format(title=name, wanted=shape, given=numbers.shape))
    return numbers


def _names(letter: str, rows: int, columns: int) -> dict[tuple[int, int], str]:
    return {(r, c): f"{letter}{r + 1}_{c + 1}" for r in range(rows) for c in range(columns)}


def _couplings(
    names: dict[tuple[int, int], str], coupling: float
) -> list[tuple[list[str], Floats]]:
    table = np.exp(_exponents(coupling, "coupling") * np.outer(_SPINS, _SPINS))
    return [
        ([name, names[next_to]], table)
        for (r, c), name in names.items()
        for next_to in ((r, c + 1), (r + 1, c))
        if next_to in names
    ]


def _drawn(
    document: Document, names: dict[tuple[int, int], str], pitch: Point, shift: float = 0
) -> Document:
    positions = {
        document.variables[name].id: ((c + shift) * pitch[0], (r + shift) * pitch[1])
        for (r, c), name in names.items()
    }
    return replace(document.with_positions(positions), style=Style(circles=True))


def ising_example() -> Document:
    field = np.random.RandomState(8).uniform(-1, 1, (6, 6)).round(1)
    return replace(
        ising(6, coupling=0.35, field=field),
        description=_("36 spins that like to agree with their neighbours, in an uneven field."),
    )


def denoising_example() -> Document:
    """A face, with a tenth of its pixels flipped."""
    down, across = np.mgrid[:28, :28] - 13.5
    radius = np.hypot(down, across)
    eyes = (np.abs(np.abs(across) - 5) < 2) & (np.abs(down + 4) < 3)
    mouth = (np.abs(across) < 7) & (np.abs(down - 5) < 2)
    face = (radius < 12.6) & ~eyes & ~mouth
    flipped = np.random.RandomState(2).random_sample(face.shape) < 0.1
    return replace(
        denoising(face ^ flipped, coupling=0.7),
        description=_("A noisy picture of 28 by 28 pixels: too large for an exact answer."),
    )
