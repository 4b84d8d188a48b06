"""A narrator's run as the `Story` that a walkthrough plays."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.narrator import Narrator
from pgmstudio.explain.worksheet import Notation
from pgmstudio.model.watch import Watch


class Narration:
    """The activity keeps `notation` and the selected `clusters` up to date."""

    def __init__(self, narrator: Narrator[Any], findings: str, watch: Watch) -> None:
        self.narrator, self._findings = narrator, findings
        self.notation = Notation()
        self.clusters: Sequence[int] = ()
        # The page, the marks and practice all ask for this step and the next.
        self._explain = functools.lru_cache(maxsize=2)(narrator.explain)
        # These go through the whole run, so they are done here rather than in the window.
        narrator.trace.finish(watch)
        self.opening = narrator.opening()
        narrator.effort(0)

    def phases(self) -> Sequence[tuple[str, range]]:
        return self.narrator.phases()

    def explain(self, position: int, digits: int) -> Explanation:
        return self._explain(position, replace(self.notation, digits=digits))

    def details(self, position: int, digits: int) -> Sequence[Section]:
        return self.narrator.details(position, replace(self.notation, digits=digits), self.clusters)

    def status(self, position: int) -> Sequence[str]:
        told = self.narrator
        return [told.method(), self._findings, told.progress(position), told.effort(position)]
