"""The words of a bundled document, and the same document in other words."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from pgmstudio.i18n import catalogue, language
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.document import Document
from pgmstudio.model.edits import swapped
from pgmstudio.model.factor import Factor
from pgmstudio.model.following import after_restating
from pgmstudio.model.scenes import Scene, Setting
from pgmstudio.model.sheet import Column
from pgmstudio.model.state_space import Estimation
from pgmstudio.model.template import Template
from pgmstudio.model.variable import Variable

PROSE, NAME = "example", "name"
"""The catalogue's contexts. Scripts use the names, which include those of states."""

Say: TypeAlias = Callable[[str, str], str]
"""From a context and a text to another text."""


def _names_within(text: str, say: Say) -> str:
    """As in `D=easy, I=low` or `Toss[2]`."""
    return re.sub(r"\w+", lambda word: say(NAME, word[0]), text)


def _variable(variable: Variable, say: Say) -> Variable:
    name, title = say(NAME, variable.name), say(PROSE, variable.title)
    if (name, title) == (variable.name, variable.title):
        label = variable.label
    else:
        label = "" if title == name else title
    states = tuple(say(NAME, state) for state in variable.states)
    comment = say(PROSE, variable.comment)
    return replace(variable, name=name, label=label, states=states, comment=comment)


def _template(template: Template | None, say: Say) -> Template | None:
    if isinstance(template, Estimation):
        return replace(template, names=tuple(say(NAME, name) for name in template.names))
    return template


def _setting(setting: Setting, say: Say) -> Setting:
    return replace(setting, template=_template(setting.template, say))


def _scene(scene: Scene, say: Say) -> Scene:
    typed = {key: text for key, text in scene.choices.items() if isinstance(text, str)}
    stated = {key: _names_within(text, say) for key, text in typed.items() if "=" in text}
    return replace(
        scene,
        caption=say(PROSE, scene.caption),
        setting=_setting(scene.setting, say),
        choices={**scene.choices, **stated},
        names={id: say(NAME, name) for id, name in scene.names.items()},
    )


def _bundled_data(data: Dataset | None, say: Say) -> Dataset | None:
    """None for the user's own data, whose cells stay and are read as the new states."""
    if data is None or (name := say(PROSE, data.name)) == data.name or data.readings:
        return None
    columns = tuple(
        Column.of(_names_within(c.name, say), map(partial(say, NAME), c.texts), c.cells, c.declared)
        for c in data.sheet.columns
    )
    sheet = replace(data.sheet, columns=columns)
    return replace(data, name=name, sheet=sheet, truth=data.truth and reworded(data.truth, say))


def reworded(document: Document, say: Say) -> Document:
    old, visit, followed = document.model.variable_by_id, document.visit, document
    new = {id: said for id, v in old.items() if (said := _variable(v, say)) != v}
    for id, variable in new.items():
        data = after_restating(followed, [id], variable.states, range(len(variable.states)))
        followed = replace(followed, data=data)
    if new:
        model = swapped(document.model, new, Factor.over)
        followed = followed.with_model(model)
    return replace(
        followed,
        title=say(PROSE, document.title),
        description=say(PROSE, document.description),
        template=_template(document.template, say),
        data=_bundled_data(document.data, say) or followed.data,
        frames={id: replace(f, name=say(NAME, f.name)) for id, f in document.frames.items()},
        notes={id: n._replace(text=say(PROSE, n.text)) for id, n in document.notes.items()},
        scenes=tuple(_scene(scene, say) for scene in document.scenes),
        visit=visit
        and visit._replace(aside=_setting(visit.aside, say), before=reworded(visit.before, say)),
    )


def words(document: Document) -> list[tuple[str, str]]:
    """Each with its context, in the same order whatever the language."""
    found: list[tuple[str, str]] = []

    def keep(context: str, text: str) -> str:
        found.append((context, text))
        return text

    reworded(document, keep)
    return found


def translated(document: Document, contexts: Collection[str]) -> Document:
    known = catalogue(language())

    def say(context: str, text: str) -> str:
        return known.pgettext(context, text) if text and context in contexts else text

    return reworded(document, say)
