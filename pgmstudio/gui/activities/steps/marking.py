"""A position in a run of messages, as marks on the factor graph."""

from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Worksheet
from pgmstudio.gui.canvas.marks import Marks, Message
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.steps import Action

_BUBBLE_ROWS = 5
_MOST_BUBBLES = 4


def node_keys(trace: MessageTrace) -> list[int]:
    """The canvas's key for each cluster."""
    return [*trace.model.variable_by_id, *trace.model.factor_by_id]


def message_marks(trace: MessageTrace, position: int, sheet: Worksheet | None) -> Marks:
    keys = node_keys(trace)
    messages, outlines = [], {}
    if sheet:
        step = sheet.step
        assert step.target is not None
        deciding = step.action is Action.DECIDE
        working = keys[step.target if deciding or step.source is None else step.source]
        outlines[working] = Tone.CHOSEN if deciding else Tone.RESULT

        def message(source: int, target: int, tone: Tone, term: int | None) -> Message:
            rows = sheet.bars(term, _BUBBLE_ROWS + 1)
            return Message(source, target, tone, rows[:_BUBBLE_ROWS], len(rows) > _BUBBLE_ROWS)

        if not deciding:
            messages.append(message(working, keys[step.target], Tone.RESULT, None))
        for heading in sheet.headings:
            sender = None if heading.term is None else step.terms[heading.term].sender
            if sender is not None and len(messages) <= _MOST_BUBBLES:
                messages.append(message(keys[sender], working, heading.tone, heading.term))
    return Marks(
        trace.beliefs_at(position),
        bars_by_circles=True,
        chosen=trace.decided_at(position),
        outlines=outlines,
        messages=messages,
        sent={(keys[source], keys[target]) for source, target in trace.arcs_sent(position)},
    )
