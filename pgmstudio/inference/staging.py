"""Showing a scene: its setting stands in for the user's own, which comes back afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pgmstudio.i18n import _
from pgmstudio.inference.templates import same_graph, with_template
from pgmstudio.model.document import Document, groups_where
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Finding
from pgmstudio.model.ids import template_of
from pgmstudio.model.scenes import MAX_SCENES, Scene, Setting, Visit
from pgmstudio.model.spelling import some
from pgmstudio.model.tracks import Track
from pgmstudio.model.variable import Variable


def setting_of(document: Document) -> Setting:
    setting = Setting(document.findings, document.style, document.groups, document.template)
    if slices := document.slices:
        return replace(setting, length=slices.length, observed=slices.observed, truth=slices.truth)
    return setting


def _suits(finding: Finding, variable: Variable) -> bool:
    return (len(finding.weights), len(finding.value)) == (len(variable.states), variable.dimension)


def _follows(document: Document, setting: Setting) -> bool:
    return type(document.template) is type(setting.template)


def with_setting(document: Document, setting: Setting) -> Document:
    """Whatever the model no longer has is left out."""
    if setting.template and setting.template != document.template and _follows(document, setting):
        document = with_template(document, setting.template)
    slices = document.slices
    variables = (document.model if slices else document.unrolled).variable_by_id

    def variable(id: int) -> Variable | None:
        return variables.get(template_of(id) if slices else id)

    def tracks(given: Mapping[int, Track], repeated: Sequence[int]) -> dict[int, Track]:
        return {
            id: track
            for id, track in given.items()
            if id in repeated and track and track.states.max() < len(variables[id].states)
        }

    if slices:
        repeated = slices.repeated(document.model)
        slices = replace(
            slices,
            length=setting.length or slices.length,
            observed=tracks(setting.observed, repeated),
            truth=tracks(setting.truth, repeated),
        )
    findings = {
        id: finding
        for id, finding in setting.findings.items()
        if (found := variable(id)) and _suits(finding, found)
    }
    return replace(
        document,
        findings=findings,
        style=setting.style,
        groups=groups_where(setting.groups, lambda id: variable(id) is not None),
        slices=document.slices if slices == document.slices else slices,
    )


def own(document: Document) -> Document:
    """The document with the user's own setting, as files hold it."""
    if (visit := document.visit) is None:
        return document
    before = visit.before
    if document.template and not same_graph(document.model, before.model):
        return replace(
            before,
            title=document.title,
            description=document.description,
            notes=document.notes,
            scenes=document.scenes,
            data=document.data,
        )
    return replace(with_setting(document, visit.aside), visit=None)


def visiting(document: Document, number: int) -> Document:
    """Count the document as showing this scene, without changing what it shows."""
    visit = document.visit or Visit(number, setting_of(document), document)
    return replace(document, visit=visit._replace(number=number))


def staged(document: Document, number: int) -> Document:
    return with_setting(visiting(own(document), number), document.scenes[number].setting)


def is_trial(before: Document, after: Document) -> bool:
    """Whether an edit only tries something out in a scene, and leaves the file as it was."""
    if not (before.visit and after.visit and before.scenes == after.scenes):
        return False
    if before.template and after.template and before.template != after.template:
        return True
    setting = replace(setting_of(before), template=None)
    return with_setting(after, setting) == before


def strays(document: Document) -> bool:
    """Whether the evidence or the template's choices differ from those of the scene shown."""
    if document.visit is None:
        return False
    captured = setting_of(staged(document, document.visit.number))
    return replace(setting_of(document), style=captured.style) != captured


def with_scenes(document: Document, scenes: Sequence[Scene], shown: int) -> Document:
    if len(scenes) > MAX_SCENES:
        raise TooLarge(_("A file holds at most {count:,} scenes.").format(count=MAX_SCENES))
    document = replace(document, scenes=tuple(scenes))
    return visiting(document, shown) if scenes else own(document)


def lapses(document: Document, scene: Scene) -> list[str]:
    """What the scene refers to that the document no longer has."""
    if scene.setting.template:
        sentence = _("This graph no longer follows the template that the scene was made with.")
        return [] if _follows(document, scene.setting) else [sentence]
    document = with_setting(document, scene.setting)
    variables, sentences = document.model.variable_by_id, []
    if gone := [name for id, name in scene.names.items() if id not in variables]:
        sentence = _("Deleted since this scene was made: {names}. It is shown without them.")
        sentences.append(sentence.format(names=some(gone)))
    shown = {*document.findings, *(document.slices.observed if document.slices else ())}
    lost = {*scene.setting.findings, *scene.setting.observed} - shown
    if names := [v.name for id in sorted(set(map(template_of, lost))) if (v := variables.get(id))]:
        sentence = _("This scene's evidence on {names} no longer fits the model, and is left out.")
        sentences.append(sentence.format(names=some(names)))
    return sentences
