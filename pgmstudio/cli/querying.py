"""The commands `pgmstudio query` and `pgmstudio sample`."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

import pgmstudio as pgm
from pgmstudio.api.asking import question
from pgmstudio.cli.findings import asked_of, evidence_option, saved_evidence_option
from pgmstudio.explain import gaussian_reports, reports, sequence_reports
from pgmstudio.formats.examples import example_or_file
from pgmstudio.formats.typed.names import read_variables
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.query import GaussianBeliefs
from pgmstudio.inference.queries import DEFAULT_METHOD, METHODS, SEARCHES
from pgmstudio.inference.sampling.options import Blocking, Method, Proposal, Scan
from pgmstudio.model.document import Document
from pgmstudio.model.unrolling import stretch


def _with_variables(model: str) -> Document:
    document = example_or_file(model)
    if document.only_chain:
        raise pgm.ModelError(_("This is a Markov chain, with no variables; open it in the window."))
    return document


def _sampling(function: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--samples", type=int, help=_("How many samples to draw.")),
        click.option("--seed", type=int, help=_("The same seed gives the same answer.")),
        click.option("--chains", type=int, help=_("How many Markov chains to run.")),
        click.option("--burn-in", type=int, help=_("Sweeps that each chain discards first.")),
        click.option("--thin", type=int, help=_("Keep one sweep in this many.")),
        click.option("--scan", type=click.Choice([*map(str, Scan)])),
        click.option("--blocks", type=click.Choice([*map(str, Blocking)])),
        click.option("--proposal", type=click.Choice([*map(str, Proposal)])),
        click.option("--budget", type=int, help=_("The most tries of rejection sampling.")),
    ]
    for option in reversed(options):
        function = option(function)
    return function


@click.command
@click.argument("model")
@evidence_option
@saved_evidence_option
@click.option("--length", type=int, help=_("How many time slices, as in -e VAR=a,b,?,a."))
@click.option("--map", "best", is_flag=True, help=_("Print the most probable assignment."))
@click.option(
    "--method", type=click.Choice([*METHODS, *SEARCHES]), default=DEFAULT_METHOD, show_default=True
)
@_sampling
@click.option("--group", multiple=True, metavar="A,B", help=_("A group, for mean field."))
@click.option("--starts", type=int, help=_("How many starts mean field tries."))
@click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))
def query(
    model: str,
    evidence: Sequence[str],
    saved_evidence: bool,
    length: int | None,
    best: bool,
    method: str,
    as_json: bool,
    group: Sequence[str],
    **options: Any,
) -> None:
    document = _with_variables(model)
    has_findings = document.findings or (document.slices and document.slices.observed)
    document = asked_of(document, evidence, saved_evidence, length)
    slices = document.slices
    if slices and method == DEFAULT_METHOD and len(stretch(document.model, slices)) < slices.length:
        for text in sequence_reports.report(document, best, as_json):
            click.echo(text, nl=False)
    else:
        click.echo(_answer(document, best, method, as_json, group, options))
    if has_findings and not (saved_evidence or as_json):
        click.echo(_("The file's own findings were not applied; --saved-evidence applies them."))


def _answer(
    document: Document,
    best: bool,
    method: str,
    as_json: bool,
    group: Sequence[str],
    options: dict[str, Any],
) -> str:
    findings = document.evidence
    groups = [[v.name for v in read_variables(document.unrolled, names)] for names in group]
    ask = pgm.most_probable if best else pgm.marginals
    answer = ask(document, findings, method=method, groups=groups or None, **options)
    asked, _findings_by_id = question(document, findings)
    if isinstance(answer, GaussianBeliefs):
        data = partial(gaussian_reports.as_data, answer)
        text = partial(gaussian_reports.as_text, answer)
    else:
        data = partial(reports.as_data, asked, answer)
        text = partial(reports.as_text, asked, answer)
    return json.dumps(data()) if as_json else text(method, len(findings))


@click.command
@click.argument("model")
@click.argument("target", type=click.Path(path_type=Path))
@evidence_option
@saved_evidence_option
@click.option("--method", type=click.Choice([*map(str, Method)]))
@_sampling
def sample(
    model: str, target: Path, evidence: Sequence[str], saved_evidence: bool, **options: Any
) -> None:
    if target.suffix.lower() != ".csv":
        raise pgm.FileError(_("Samples are written to a file that ends in .csv."), str(target))
    document = asked_of(_with_variables(model), evidence, saved_evidence)
    samples = pgm.sample(document, document.evidence, **options)
    samples.save(target)
    click.echo(reports.ending(samples.diagnostics))
