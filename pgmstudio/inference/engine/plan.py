"""A plan: steps that each multiply some tables and summarise some variables away."""

from collections.abc import Iterable
from typing import NamedTuple

from pgmstudio.graphs.structure import Scope, Structure


class Step(NamedTuple):
    """`output` becomes the product of `inputs`, summarised to its own scope, over `divisor`.

    Tables are named by slot number. A `summed` step sums even when the run maximises.
    """

    inputs: tuple[int, ...]
    output: int
    divisor: int | None = None
    normalised: bool = False
    summed: bool = False


class Update(NamedTuple):
    """Move a loopy message towards its newly computed `proposal`, as far as damping lets it."""

    proposal: int
    output: int


class Send(NamedTuple):
    """A step of two inputs whose terms are listed, so that their product is never stored."""

    inputs: tuple[int, int]
    output: int


class Answer(NamedTuple):
    """The message back to one input of the `Send` whose output is `sent`, over the same terms.

    Its inputs are the answer to `sent` itself, and the input on the other `side`.
    """

    inputs: tuple[int, int]
    output: int
    sent: int
    side: int


class Plan:
    """The first slots hold the model's tables, and the next each variable's likelihoods.

    Every other slot starts as ones. A planner names the slots that hold its answers.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.scopes: list[Scope] = list(structure.scopes)
        self.likelihood = {id: self.new_slot((id,)) for id in structure.sizes}
        self.given = len(self.scopes)
        self.steps: list[Step | Update | Send | Answer] = []

    def new_slot(self, scope: Scope) -> int:
        self.scopes.append(scope)
        return len(self.scopes) - 1

    def add(
        self,
        inputs: Iterable[int],
        scope: Scope,
        *,
        into: int | None = None,
        divisor: int | None = None,
        normalised: bool = False,
        summed: bool = False,
    ) -> int:
        """Append a step, and return the slot of its result."""
        output = self.new_slot(scope) if into is None else into
        self.steps.append(Step(tuple(inputs), output, divisor, normalised, summed))
        return output
