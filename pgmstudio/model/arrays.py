"""Real vectors, matrices and covariances, checked as they come from a user."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import give_way

Vector: TypeAlias = tuple[float, ...]
Matrix: TypeAlias = tuple[Vector, ...]

LARGEST = 1e100
"""Squares and products of such numbers are still finite."""
_ROUNDING = 1e-10


def numbers(values: ArrayLike, name: str, gaps: bool = False) -> Floats:
    """A new array. With `gaps`, None and NaN stand for what is missing."""
    give_way()
    try:
        given = np.asarray(values)
        array = None if given.dtype.kind == "c" else given.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        array = None
    if array is None:
        message = _("{name} must hold only real numbers, in rows of equal length.")
        raise ModelError(message.format(name=name))
    if (wrong := np.abs(array) > LARGEST if gaps else ~(np.abs(array) <= LARGEST)).any():
        message = _(
            "{name} holds {value:g}; its numbers must be finite, and at most 1e100 in size."
        )
        raise ModelError(message.format(name=name, value=array[wrong][0]))
    return array


def as_vector(values: ArrayLike, name: str) -> Vector:
    array = numbers(values, name)
    if not array.size or array.size != max(array.shape, default=1):
        raise ModelError(_("{name} must be a number or a list of numbers.").format(name=name))
    return tuple(array.ravel().tolist())


def as_matrix(values: ArrayLike, name: str) -> Matrix:
    """A number is a 1 × 1 matrix, and a list of numbers is one row."""
    array = np.atleast_2d(numbers(values, name))
    if not array.size or array.ndim > 2:
        raise ModelError(_("{name} must be a number or a matrix.").format(name=name))
    give_way()
    return tuple(map(tuple, array.tolist()))


def as_covariance(values: ArrayLike, name: str) -> Matrix:
    """Symmetric and positive semi-definite, to rounding and whatever the components' units."""
    matrix = as_matrix(values, name)
    array = numbers(matrix, name)
    if len(array) != array.shape[1]:
        message = _("{name} must be square, not {size}.")
        raise ModelError(message.format(name=name, size=size_of(matrix)))
    variances = array.diagonal()
    if variances.min() < 0:
        message = _("{name} is not positive semi-definite: it has a negative variance, {value:g}.")
        raise ModelError(message.format(name=name, value=variances.min()))
    if len(array) == 1:
        return matrix
    scale = np.outer(np.sqrt(variances), np.sqrt(variances))
    if (uneven := np.argwhere(np.abs(array - array.T) > _ROUNDING * scale)).size:
        message = _("{name} is not symmetric: entries ({i}, {j}) and ({j}, {i}) differ.")
        raise ModelError(message.format(name=name, i=uneven[0, 0] + 1, j=uneven[0, 1] + 1))
    if (np.abs(array) > 2 * scale).any() or _is_indefinite(array / np.where(scale > 0, scale, 1)):
        message = _(
            "{name} is not positive semi-definite: its covariances are too large for its variances."
        )
        raise ModelError(message.format(name=name))
    return matrix


def _is_indefinite(correlations: Floats) -> bool:
    give_way()
    try:
        np.linalg.cholesky(correlations + _ROUNDING * np.eye(len(correlations)))
    except np.linalg.LinAlgError:
        return True
    return False


def size_of(matrix: Matrix) -> str:
    return f"{len(matrix)} × {len(matrix[0])}"


def resized_vector(vector: Vector, length: int) -> Vector:
    return (vector + (0.0,) * length)[:length]


def resized(matrix: Matrix, rows: int, columns: int, diagonal: float = 1.0) -> Matrix:
    """Cut short, or continued with `diagonal` times the identity."""

    def row(i: int) -> Vector:
        kept = matrix[i] if i < len(matrix) else ()
        rest = resized_vector((0.0,) * i + (diagonal,), columns)
        return kept[:columns] + rest[len(kept) :]

    return tuple(map(row, range(rows)))


def identity(rows: int, columns: int | None = None) -> Matrix:
    return resized((), rows, columns or rows)
