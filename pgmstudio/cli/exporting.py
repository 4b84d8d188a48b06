"""The commands `pgmstudio convert` and `pgmstudio render`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import pgmstudio as pgm
from pgmstudio.cli.findings import asked_of, evidence_option, saved_evidence_option
from pgmstudio.cli.writing import write_model
from pgmstudio.formats import files
from pgmstudio.formats.examples import example_or_file
from pgmstudio.i18n import _


@click.command
@click.argument("model")
@click.argument("target", type=click.Path(path_type=Path))
def convert(model: str, target: Path) -> None:
    document = example_or_file(model)
    if target.exists() and Path(model).exists() and target.samefile(model):
        raise pgm.FileError(_("This is the file being converted; choose another name."), model)
    write_model(document, target)
    if document.data and files.format_by_name(target) is files.NATIVE:
        click.echo(_("“{name}” holds every row of the data.").format(name=target.name), err=True)


@click.command
@click.argument("model")
@click.argument("target", type=click.Path(path_type=Path))
@evidence_option
@saved_evidence_option
@click.option("--content", help=_("picture, run, table, marginals, joint or best."))
@click.option("--select", multiple=True, metavar="NAME", help=_("A node, for table and joint."))
@click.option("--view", default="graph", help=_("graph, moral, factor, forney or clique-tree."))
@click.option("--nodes", type=click.Choice(["cards", "circles"]))
@click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
@click.option(
    "--algorithm",
    "--steps",
    metavar="METHOD",
    help=_(
        "Any run that the window can play on this model, such as elimination, forward-backward, "
        "kalman, viterbi, gibbs, chains or annealing. An unknown name lists the model's own."
    ),
)
@click.option(
    "--arithmetic", default="sum-product", help=_("sum-product, max-product, max-sum or min-sum.")
)
@click.option("--step", type=click.IntRange(0), help=_("Draw this step of the run."))
@click.option("--first", type=click.IntRange(0), default=0, help=_("Start the run at this step."))
@click.option("--last", type=click.IntRange(0), help=_("End the run at this step."))
def render(model: str, evidence: Sequence[str], saved_evidence: bool, **choices: Any) -> None:
    from pgmstudio.gui.export.request import Request
    from pgmstudio.gui.launch import render_offscreen

    document = example_or_file(model)
    # What a code received is part of its template, as a filter's measurements are.
    document = asked_of(document, evidence, saved_evidence or bool(document.template))
    title = document.title or files.plain_name(Path(model)).stem
    render_offscreen(replace(document, title=title), Request(**choices))
