"""The building of a clique tree, as a list of moves that can be watched."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from pgmstudio.graphs.clusters import ClusterGraph, clique_tree
from pgmstudio.graphs.moral import marriages
from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.triangulation import Elimination
from pgmstudio.model.model import Model


class Task(Enum):
    MARRY = auto()
    UNDIRECT = auto()
    ELIMINATE = auto()
    FIND_CLIQUES = auto()
    JOIN = auto()
    INDUCE = auto()
    MERGE = auto()


class Move(NamedTuple):
    """`subject` is a child's id, or an elimination's number. `edges` are those that it adds."""

    task: Task
    subject: int = 0
    edges: Sequence[tuple[int, int]] = ()


class Construction:
    """With `induced`, the tree is read off the elimination run; otherwise cliques are joined."""

    def __init__(self, model: Model, eliminations: Sequence[Elimination], induced: bool) -> None:
        self.structure = Structure.of(model)
        self.eliminations = eliminations
        self.tree = clique_tree(self.structure, eliminations)
        self.moves = [Move(Task.MARRY, child, edges) for child, edges in marriages(model).items()]
        self.moves.append(Move(Task.UNDIRECT))
        self.first_elimination = len(self.moves)
        self.moves += [
            Move(Task.ELIMINATE, number, step.fill) for number, step in enumerate(eliminations)
        ]
        self.first_on_tree = len(self.moves)
        if induced:
            self.moves += [Move(Task.INDUCE), Move(Task.MERGE)]
        else:
            links = sorted(self.tree.links, key=lambda link: -len(link.sepset))
            self.moves += [
                Move(Task.FIND_CLIQUES),
                *(Move(Task.JOIN, 0, [(a, b)]) for a, b, _sepset in links),
            ]

    @cached_property
    def unmerged(self) -> ClusterGraph:
        """One cluster for each elimination, in order."""
        return clique_tree(self.structure, self.eliminations, merged=False)

    @cached_property
    def absorber(self) -> list[int]:
        """For each cluster of `unmerged`, a maximal clique that holds it."""
        clique = {scope: number for number, scope in enumerate(self.tree.scopes)}
        found: list[int] = []
        for cluster, scope in enumerate(self.unmerged.scopes):
            covering = (
                other for other, shared in self.unmerged.sepsets[cluster].items() if shared == scope
            )
            found.append(clique[scope] if scope in clique else found[next(covering)])
        return found
