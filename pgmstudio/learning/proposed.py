"""What a query would answer if proposed tables were applied."""

from pgmstudio.inference import queries
from pgmstudio.inference.derived import derived
from pgmstudio.inference.results import Beliefs
from pgmstudio.model.document import Document
from pgmstudio.model.slice_edits import shown_from
from pgmstudio.model.watch import Watch


def shown_beliefs(proposed: Document, first_slice: int, watch: Watch) -> Beliefs:
    shown = derived(shown_from(proposed, first_slice) if proposed.slices else proposed)
    return queries.marginals(shown.model, shown.findings, watch=watch)
