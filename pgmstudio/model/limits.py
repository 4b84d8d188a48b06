"""The stated limits of size. Each is checked before anything is allocated."""

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, Context, Decimal

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError, TooLarge

MAX_VARIABLES = 200_000
MAX_NESTING = 8
MAX_STATES = 10_000
MAX_DIMENSION = 500
MAX_TABLE_ENTRIES = 2**24
MAX_MODEL_ENTRIES = 2**26
MAX_BOX_ENTRIES = 2**20
MAX_LOG = 700
MAX_INFERENCE_BYTES = 3 * 2**30
ENTRY_BYTES = 8


def format_bytes(count: int) -> str:
    """Rounded up, so that a size just past a limit does not read the same as the limit.

    >>> format_bytes(2**44), format_bytes(2**27 + 8)
    ('16 TiB', '129 MiB')
    """
    for power, unit in enumerate(["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]):
        if count < 1000 * 1024**power:
            size = Context(3, ROUND_CEILING).divide(int(count), 1024**power)
            return f"{float(size):g} {unit}"
    return f"{Decimal(count):.1e} bytes"


def table_size(shape: Iterable[int], title: str) -> int:
    """The number of entries in a table of this shape, or `TooLarge`."""
    size = math.prod(shape)
    if size > MAX_TABLE_ENTRIES:
        raise TooLarge(
            _("The table of {title} would need {size}; the limit for one table is {limit}.").format(
                title=title,
                size=format_bytes(size * ENTRY_BYTES),
                limit=format_bytes(MAX_TABLE_ENTRIES * ENTRY_BYTES),
            )
        )
    return size


def check_state_count(count: int, name: str) -> None:
    if count > MAX_STATES:
        raise TooLarge(
            _("{name} has {count:,} states; the limit is {limit:,}.").format(
                name=name, count=count, limit=MAX_STATES
            )
        )


def check_dimension(dimension: int, name: str) -> None:
    if dimension < 1:
        raise ModelError(_("The dimension of {name} must be at least 1.").format(name=name))
    if dimension > MAX_DIMENSION:
        raise TooLarge(
            _("{name} has dimension {count:,}; the limit is {limit:,}.").format(
                name=name, count=dimension, limit=MAX_DIMENSION
            )
        )


def check_model_size(variables: int, entries: int) -> None:
    if variables > MAX_VARIABLES:
        raise TooLarge(
            _("The model has {count:,} variables; the limit is {limit:,}.").format(
                count=variables, limit=MAX_VARIABLES
            )
        )
    if entries > MAX_MODEL_ENTRIES:
        raise TooLarge(
            _("The model's tables would need {size}; the limit is {limit}.").format(
                size=format_bytes(entries * ENTRY_BYTES),
                limit=format_bytes(MAX_MODEL_ENTRIES * ENTRY_BYTES),
            )
        )
