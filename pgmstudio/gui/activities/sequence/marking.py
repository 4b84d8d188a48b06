"""A reading on the canvas. Only the slices that are drawn are ever looked up."""

from pgmstudio.explain.sequences.timeline import meaning
from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.inference.sequences.readings import Reading
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.tracks import GAP


def reading_marks(reading: Reading, figure: Figure, stale: bool) -> Marks:
    """A stale reading may lack some of the figure's variables and slices."""
    beliefs, chosen = {}, {}
    paths = reading.path.states if reading.path and not stale else {}
    variables = figure.document.model.variable_by_id
    for key in filter(variables.__contains__, figure.nodes):
        id, time = template_of(key), copy_number(key)
        if time < len(reading.beliefs.get(id, ())):
            beliefs[variables[key].name] = reading.beliefs[id][time]
            if id in paths and paths[id][time] != GAP and key not in figure.document.findings:
                chosen[key] = int(paths[id][time])
    sample, tone = ("fill", Tone.CHOSEN) if reading.path else ("line", Tone.FIRST)
    legend = [Key(sample, tone, meaning(reading.asked))]
    return Marks(beliefs, stale=stale, chosen=chosen, legend=legend, of_sequence=True)
