"""Edits of a document with time slices. Those of its first slice are the usual ones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.model import Model
from pgmstudio.model.slices import Link, Role, Slices, Transition, check_length, fitted
from pgmstudio.model.tracks import States, Track


def slices_of(document: Document) -> Slices:
    if document.slices is None:
        raise ModelError(_("This model has no time slices."))
    return document.slices


def with_slices(
    document: Document, slices: Slices, links: Collection[Link] | None = None
) -> Document:
    if document.frames:
        raise ModelError(_("A model cannot have both plates and time slices."))
    model, slices = fitted(slices, document.model, links)
    return replace(document, model=model, slices=slices)


def with_length(document: Document, length: int) -> Document:
    """This also gives a plain Bayesian network time slices. Later observations are kept."""
    check_length(length)
    length = int(length)
    if document.slices:
        return replace(document, slices=replace(document.slices, length=length))
    findings = document.findings.items()
    seen = {id: Track([f.state]) for id, f in findings if f.state is not None and not f.forced}
    others = {id: finding for id, finding in findings if id not in seen}
    bare = replace(document, sketch=None, rival=None, findings=others)
    return with_slices(bare, Slices(length, observed=seen))


def shown_from(document: Document, time: int) -> Document:
    """Move the derived stretch of a long sequence."""
    return replace(document, slices=replace(slices_of(document), shown_from=max(0, time)))


def with_link(document: Document, link: Link) -> Document:
    slices = slices_of(document)
    if link in slices.links:
        raise ModelError(_("These two are already joined."))
    return with_slices(document, slices, [*slices.links, link])


def without_links(document: Document, links: Collection[Link]) -> Document:
    slices = slices_of(document)
    return with_slices(document, slices, [link for link in slices.links if link not in links])


def with_role(document: Document, id: int, role: Role) -> Document:
    """The variable's findings go, since they were about other copies of it."""
    slices = slices_of(document)
    if role is slices.role(id):
        return document
    outside = {v: r for v, r in {**slices.outside, id: role}.items() if r is not Role.REPEATED}
    observed = {v: track for v, track in slices.observed.items() if v != id}
    findings = {key: f for key, f in document.findings.items() if template_of(key) != id}
    return with_slices(
        replace(document, findings=findings),
        replace(slices, outside=outside, observed=observed, truth={}),
    )


def edit_tables(document: Document, edit: Callable[[Model], Model]) -> Document:
    """Apply an edit of numbers, or of the order of parents, to `document.all_tables`."""
    if document.slices is None:
        return document.with_model(edit(document.model))
    factors = edit(document.all_tables).factor_by_id
    transitions = tuple(Transition(at, factors[f.id]) for at, f in document.slices.transitions)
    model = document.model.changed(factors=[factors[f.id] for f in document.factors])
    slices = replace(document.slices, transitions=transitions)
    return replace(document, slices=slices).with_model(model)


def with_observed(
    document: Document, tracks: Mapping[int, Track], truth: Mapping[int, Track] | None = None
) -> Document:
    """Replace these variables' observations, and lengthen the sequence to hold them.

    A simulated truth that they contradict is dropped.
    """
    slices = slices_of(document)
    slices.check_repeated(document.model, tracks)
    length = max([slices.length, *map(len, tracks.values())])
    check_length(length)
    findings = {
        key: finding
        for key, finding in document.findings.items()
        if not tracks.get(template_of(key), Track()).knows(copy_number(key))
    }
    slices = replace(slices, length=length, truth=slices.truth if truth is None else truth)
    return replace(document, findings=findings, slices=slices.seeing(tracks))


def with_symbols(source: Document, id: int, symbols: States) -> Document:
    """A sequence that ended with this variable's observations goes on ending with them."""
    before, after = slices_of(source), with_observed(source, {id: Track(symbols)})
    ended = before.observed.get(id, Track()).knows(before.length - 1)
    slices = slices_of(after)
    least = map(len, slices.observed.values()) if ended and len(symbols) else [slices.length]
    return with_length(after, max([len(symbols), *least]))
