"""The work of a step, for a worker or, if it is quick, for the window's own thread."""

from typing import NamedTuple

from pgmstudio.explain.parameters.moment import Moment
from pgmstudio.inference.results import Beliefs
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.pooling import Pool
from pgmstudio.learning.proposed import shown_beliefs
from pgmstudio.learning.tables import Fit
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.watch import Watch

_QUICK_ENTRIES = 1000
_QUICK_VALUES = 2_000_000


def is_quick(pool: Pool) -> bool:
    """Whether a step can be counted and answered between two frames."""
    entries = sum(table.size for table in pool.document.all_tables.factors)
    copies = len(pool.document.unrolled.factors) if pool.document.plates else 1
    return entries * copies <= _QUICK_ENTRIES and pool.data.codes.size <= _QUICK_VALUES


class Counted(NamedTuple):
    """A moment, with the words for it that take a pass over every table."""

    moment: Moment
    summary: str
    status: list[str]


def counted(pool: Pool, prior: Prior, taken: int, watch: Watch) -> Counted:
    moment = Moment(pool, prior, taken, watch)
    return Counted(moment, moment.summary(), moment.status())


def proposed_marginals(
    fit: Fit, source: Document, first_slice: int, watch: Watch
) -> Beliefs | None:
    """What Query would say with the proposed tables, if it can say anything."""
    try:
        return shown_beliefs(fit.applied_to(source), first_slice, watch)
    except Cancelled:
        raise
    except Error:
        return None
