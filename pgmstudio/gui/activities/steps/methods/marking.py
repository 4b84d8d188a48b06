"""Runs of messages on the canvas: their marks, and pictures of clusters."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Worksheet
from pgmstudio.gui.canvas.marks import Key, Marks, Message
from pgmstudio.i18n import _
from pgmstudio.inference.messages import Arc
from pgmstudio.inference.traces.steps import Action, Origin
from pgmstudio.model.selection import Selection

_BUBBLE_ROWS = 6
_MOST_BUBBLES = 4


def bubble(sheet: Worksheet, source: int, target: int, tone: Tone, term: int | None) -> Message:
    """An input of the step or, with None, its result."""
    rows = sheet.bars(term, _BUBBLE_ROWS + 1)
    return Message(source, target, tone, rows[:_BUBBLE_ROWS], len(rows) > _BUBBLE_ROWS)


def message_marks(
    narrator: MessageNarrator[Any], keys: Sequence[int], position: int, sheet: Worksheet | None
) -> Marks:
    """`keys` has the canvas's key for each cluster."""
    trace, position = narrator.trace, max(position - narrator.lead, 0)
    messages, outlines = [], {}
    step = sheet.step if sheet else None
    cluster = (step.target if step.action is Action.DECIDE else step.source) if step else None
    if sheet and step and cluster is not None:
        working = keys[cluster]
        outlines[working] = Tone.CHOSEN if step.action is Action.DECIDE else Tone.RESULT
        if step.action is not Action.DECIDE and step.target is not None:
            messages.append(bubble(sheet, working, keys[step.target], Tone.RESULT, None))
        for heading in sheet.headings:
            term = None if heading.term is None else step.terms[heading.term]
            arrived = term is not None and term.origin in (Origin.MESSAGE, Origin.RESULT)
            if term and arrived and term.sender is not None and len(messages) <= _MOST_BUBBLES:
                sender = keys[term.sender]
                messages.append(bubble(sheet, sender, working, heading.tone, heading.term))
    sent = {
        (keys[source], keys[target]): Tone.MUTED for source, target in trace.arcs_sent(position)
    }
    return Marks(chosen=trace.decided_at(position), outlines=outlines, messages=messages, sent=sent)


def with_ready(marks: Marks, keys: Sequence[int], ready: Sequence[Arc]) -> Marks:
    arrows = {(keys[a], keys[b]): Tone.CHOSEN for a, b in ready}
    legend = [Key("line", Tone.CHOSEN, _("ready to send"))] * bool(ready)
    return replace(marks, sent={**marks.sent, **arrows}, legend=legend)


def selected_clusters(selection: Selection, keys: Sequence[int]) -> list[int]:
    chosen: Collection[int] = selection.edges[0] if selection.edges else selection.nodes
    return (
        [keys.index(key) for key in chosen]
        if selection.size == 1 and all(k in keys for k in chosen)
        else []
    )
