"""A variable: discrete, with states, or real, with a dimension."""

from collections import Counter
from dataclasses import dataclass

from pgmstudio.i18n import _, pgettext
from pgmstudio.model.errors import ModelError
from pgmstudio.model.limits import check_dimension, check_state_count

DEFAULT_STATES = ("false", "true")


def spoken_states() -> tuple[str, str]:
    """For a variable made in the window. A script's states never depend on the language."""
    return pgettext("name", "false"), pgettext("name", "true")


@dataclass(frozen=True, init=False)
class Variable:
    """`id` survives renames; `name` identifies it in files and scripts; `label` is for show.

    A real variable has a `dimension` of 1 or more, and no states.
    """

    id: int
    name: str
    states: tuple[str, ...]
    label: str
    comment: str
    dimension: int

    def __init__(
        self,
        id: int,
        name: str,
        states: tuple[str, ...] = DEFAULT_STATES,
        label: str = "",
        comment: str = "",
        dimension: int = 0,
    ) -> None:
        if not name.strip():
            raise ModelError(_("A variable needs a name."))
        if dimension:
            check_dimension(dimension, name)
            if states:
                raise ModelError(_("{name} is real, so it has no states.").format(name=name))
        elif not states:
            raise ModelError(_("{name} needs at least one state.").format(name=name))
        check_state_count(len(states), name)
        if not all(map(str.strip, states)):
            raise ModelError(_("Every state of {name} needs a name.").format(name=name))
        if len(set(states)) < len(states):
            [(state, _count)] = Counter(states).most_common(1)
            message = _("{name} cannot have two states called “{state}”.")
            raise ModelError(message.format(name=name, state=state))
        # As in `Factor`, this is faster than a frozen class's own way.
        fields = {
            "id": id,
            "name": name,
            "states": states,
            "label": label,
            "comment": comment,
            "dimension": dimension,
        }
        object.__setattr__(self, "__dict__", fields)

    @property
    def title(self) -> str:
        return self.label or self.name
