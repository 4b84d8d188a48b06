"""The command `pgmstudio learn`."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

import pgmstudio as pgm
from pgmstudio.api.fitting import ESTIMATES, METHODS
from pgmstudio.cli.progress import progress
from pgmstudio.cli.writing import write_model
from pgmstudio.explain.em.reports import PotentialReport
from pgmstudio.explain.parameters.report import FitReport
from pgmstudio.explain.structure.report import StructureReport
from pgmstudio.formats import files
from pgmstudio.formats.examples import example_or_file
from pgmstudio.i18n import _
from pgmstudio.learning.structure.independence import FREEDOMS, TESTS
from pgmstudio.learning.structure.methods import DEFAULT_METHOD
from pgmstudio.learning.structure.methods import METHODS as SEARCHES
from pgmstudio.learning.structure.problem import Missing
from pgmstudio.learning.structure.scores import Score

_FOR_SOME_SEARCHES = ("tabu", "alpha", "max_given", "test", "freedom", "resamples", "best")
_FOR_GRAPHS = ("score", "required", "forbidden", "max_parents", "missing", *_FOR_SOME_SEARCHES)
_FOR_ITERATIONS = ("start", "iterations", "tolerance", "variance", "optimiser")
_FOR_TABLES = ("table_weight", "estimate", "method", *_FOR_ITERATIONS)


def _check_purpose(given: Collection[str], for_graph: bool) -> None:
    message = (
        _("{option} is for fitting the tables of a --model, not for learning a graph.")
        if for_graph
        else _("{option} is for learning a graph: leave out --model, or add --search.")
    )
    for name in _FOR_TABLES if for_graph else _FOR_GRAPHS:
        if name in given:
            raise click.UsageError(message.format(option="--" + name.replace("_", "-")))


@click.command
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--model", help=_("Fit this model's tables. Without it, the graph is learned too."))
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help=_("The file to write.")
)
@click.option("--pseudo-count", type=float, help=_("A prior: this count in every cell."))
@click.option("--sample-size", type=float, help=_("A prior: this count spread over each table."))
@click.option("--table-weight", type=float, help=_("A prior: the current rows, at this weight."))
@click.option("--estimate", type=click.Choice(ESTIMATES), help=_("Of the posterior."))
@click.option("--method", type=click.Choice(METHODS), help=_("What to do about missing values."))
@click.option(
    "--start",
    help=_("For EM: auto, current, counts, random or uniform. For potentials: ones or current."),
)
@click.option("--iterations", type=int, help=_("The most iterations of EM or of the gradient."))
@click.option("--tolerance", type=float, help=_("The gain or gradient, per row, that ends them."))
@click.option("--variance", type=float, help=_("A Gaussian prior on the logarithms of potentials."))
@click.option("--optimiser", help=_("For potentials: l-bfgs or gradient."))
@click.option(
    "--search",
    type=click.Choice([*SEARCHES]),
    help=_("How to learn the graph. With --model, this replaces that model's edges."),
)
@click.option(
    "--score", type=click.Choice([*map(str, Score)]), help=_("Of graphs; bic by default.")
)
@click.option(
    "--required", multiple=True, metavar="'A->B'", help=_("Edges that the graph must have.")
)
@click.option(
    "--forbidden", multiple=True, metavar="'A->B'", help=_("Edges that it must not have.")
)
@click.option("--max-parents", type=int, help=_("The most parents of any variable."))
@click.option("--tabu", type=int, help=_("How many moves a changed edge is left alone for."))
@click.option("--alpha", type=float, help=_("For pc: the level of each test; 0.05 by default."))
@click.option(
    "--max-given", type=int, help=_("For pc: the largest conditioning set; 3 by default.")
)
@click.option("--test", type=click.Choice(TESTS), help=_("For pc: the test of independence."))
@click.option(
    "--freedom", type=click.Choice(FREEDOMS), help=_("For pc: which states have degrees.")
)
@click.option("--resamples", type=int, help=_("For bootstrap: how many; 100 by default."))
@click.option("--best", type=int, help=_("For averaging and bootstrap: how many graphs to list."))
@click.option("--truth", help=_("Compare the graph with this model's, up to equivalence."))
@click.option("--held-out", type=float, help=_("Also learn without this share, and test on it."))
@click.option("--predict", help=_("The variable to predict in the held-out rows."))
@click.option("--restarts", type=int, help=_("How many times to start again."))
@click.option("--seed", type=int, help=_("The same seed gives the same answer."))
@click.option(
    "--missing", type=click.Choice([*map(str, Missing)]), help=_("Gaps, when learning a graph.")
)
def learn(data: Path, model: str | None, output: Path, search: str | None, **options: Any) -> None:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    holding: dict[str, Any] = {
        name: given.pop(name) for name in ("held_out", "predict") if name in given
    }
    truth = example_or_file(given.pop("truth")) if "truth" in given else None
    _check_purpose(given, for_graph=bool(search) or model is None)
    if output.exists() and data.exists() and output.samefile(data):
        raise pgm.FileError(_("This is the data file; choose another name."), str(output))
    files.check_ending(output)
    document = None if model is None else example_or_file(model)
    report: FitReport | PotentialReport | StructureReport
    with progress(_("Learning")) as watch:
        if document and not search:
            report = pgm.fit_report(document, data, watch=watch, **given)
        else:
            method = search or DEFAULT_METHOD
            report = pgm.structure_report(data, method=method, model=document, watch=watch, **given)
        verdicts: list[object] = [pgm.compare_graphs(report.model, truth)] if truth else []
        if holding:
            if document and not search:
                given = {name: given[name] for name in ("pseudo_count", "seed") if name in given}
            chosen: dict[str, Any] = {"method": search, "truth": truth, **holding, **given}
            verdicts.append(pgm.evaluate(data, document, watch=watch, **chosen))
    write_model(report.model, output)
    for each in (report, *verdicts):
        click.echo(each)
