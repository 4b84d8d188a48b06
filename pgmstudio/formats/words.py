"""Formats that are only numbers parted by white space, with `#` comments."""

import itertools
import re
from collections.abc import Iterable, Sequence

from pgmstudio.formats.scanner import Scanner
from pgmstudio.i18n import N_, _
from pgmstudio.model.edits import potential_names
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import check_model_size, check_state_count
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import FactorKind
from pgmstudio.model.variable import Variable

_COMMENTS = re.compile(r"#[^\n]*")
_WORD = re.compile(r"\S+")
_LARGEST = 10**18


class Words(Scanner):
    """Splitting is far faster than scanning, so places are worked out only for errors."""

    def __init__(self, text: str) -> None:
        super().__init__(_COMMENTS.sub("", text) if "#" in text else text)
        self.words = self.text.split()
        self.read = 0

    def place(self, word: int) -> int:
        """Where the word with this number starts."""
        match = next(itertools.islice(_WORD.finditer(self.text), word, None), None)
        return match.start() if match else len(self.text)

    def integer(self, wanted: str, least: int = 0, below: int = _LARGEST, **facts: object) -> int:
        return self.integers(1, wanted, least, below, **facts)[0]

    def integers(
        self, count: int, wanted: str, least: int = 0, below: int = _LARGEST, **facts: object
    ) -> list[int]:
        """`wanted` is translated, and filled in with `facts`, only on a fault."""
        numbers = []
        for word in self.words[self.read : self.read + count]:
            if not (word.isdecimal() and len(word) < 19 and least <= (number := int(word)) < below):
                break
            numbers.append(number)
        self.read += len(numbers)
        if len(numbers) < count:
            raise self.expected(_(wanted).format(**facts), self.place(self.read))
        return numbers

    def scope(self, wanted: str, below: int = _LARGEST, **facts: object) -> list[int]:
        """A size, and then that many distinct numbers of variables."""
        size = self.integer(N_("the size of a scope"), 0, below + 1)
        scope = self.integers(size, wanted, 0, below, **facts)
        self.check_distinct(scope)
        return scope

    def several(self, count: int) -> list[str]:
        words = self.words[self.read : self.read + count]
        if len(words) < count:
            raise self.expected(_("more table entries"), len(self.text))
        self.read += count
        return words

    def check_distinct(self, scope: Sequence[int]) -> None:
        if len(set(scope)) < len(scope):
            raise self.error(_("This scope names a variable twice."), self.place(self.read - 1))

    def finish(self) -> None:
        if self.read < len(self.words):
            raise self.expected(_("the end of the file"), self.place(self.read))


def numbered_variables(sizes: dict[int, int]) -> dict[int, Variable]:
    """x0, x1, … by their numbers in the file, from how many states each has."""
    for number, size in sizes.items():
        check_state_count(size, f"x{number}")
    check_model_size(len(sizes), sum(sizes.values()))
    states = tuple(map(str, range(max(sizes.values(), default=0))))
    return {n: Variable(id, f"x{n}", states[: sizes[n]]) for id, n in enumerate(sorted(sizes))}


def numbered_model(
    kind: Kind,
    variables: dict[int, Variable],
    scopes: Iterable[Iterable[int]],
    kinds: Iterable[FactorKind],
) -> Model:
    directed = kind is Kind.BAYESIAN_NETWORK
    names = itertools.repeat("") if directed else potential_names(kind)
    factors = [
        Factor(id, tuple(map(variables.__getitem__, scope)), numbers, directed, name)
        for id, scope, numbers, name in zip(itertools.count(len(variables)), scopes, kinds, names)
    ]
    return Model(kind, variables.values(), factors)
