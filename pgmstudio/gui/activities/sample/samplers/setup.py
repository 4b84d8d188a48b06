"""The choice of sampler and its options."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from pgmstudio.explain.methods import method_heading
from pgmstudio.explain.sampling.methods import method_summary
from pgmstudio.explain.sampling.story import MOST_RANDOMS
from pgmstudio.formats.typed.names import read_states, read_variables
from pgmstudio.formats.typed.numbers import narrowed, read_number_list
from pgmstudio.gui.editors.fields import OptionField
from pgmstudio.gui.editors.number_boxes import MOST_IN_A_BOX, whole_box
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import Label, column, form, show_value
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.inference.sampling.options import (
    MAX_CHAINS,
    Blocking,
    Method,
    Proposal,
    SamplingOptions,
    Scan,
)
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.model import Model

_Read = TypeVar("_Read")

_USUAL = SamplingOptions(seed=1)


def _read_names(model: Model, text: str) -> list[str]:
    return [variable.name for variable in read_variables(model, text)]


class SamplerSetup(QWidget):
    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._changed = session, changed
        self._picked: dict[str, Any] = {}
        self._titles: dict[str, Mapping[Any, str]] = {
            "method": {each: method_heading(each) for each in Method},
            "scan": {Scan.IN_ORDER: _("In order"), Scan.RANDOM: _("At random")},
            "blocks": {
                Blocking.AUTO: _("Together where zeros tie them"),
                Blocking.SINGLE: _("One at a time, even if trapped"),
                None: _("In my own blocks"),
            },
            "proposal": {
                Proposal.UNIFORM: _("Any state"),
                Proposal.FLIP: _("Any other state"),
                Proposal.NEIGHBOUR: _("A neighbouring state"),
                Proposal.PRIOR: _("From the variable's own table"),
            },
        }
        self.method, self.scan = self._picker("method"), self._picker("scan")
        self.blocking, self.proposal = self._picker("blocks"), self._picker("proposal")
        self.blocks = OptionField(session, _("such as A, B; C, D"), changed)
        self.randoms = OptionField(session, _("yours, such as 0.31 0.9 0.05"), changed)
        self.start = OptionField(session, _("random, or such as A=1, B=0"), changed)
        self.order = OptionField(session, _("the model's, or such as C, A"), changed)
        self.seed, self.chains = self._spin(0, MOST_IN_A_BOX), self._spin(1, MAX_CHAINS)
        self.burn_in, self.thin = self._spin(0, MOST_IN_A_BOX), self._spin(1, 10**6)
        self.burn_in.setSuffix(_(" sweeps"))
        self.thin.setPrefix(_("keep 1 sweep in "))
        rows: dict[str, QWidget] = {
            _("Proposal"): self.proposal,
            _("Visit"): self.scan,
            _("Move"): self.blocking,
            _("Blocks"): self.blocks,
            _("Order"): self.order,
            _("Start"): self.start,
            _("Random numbers"): self.randoms,
            _("Seed"): self.seed,
            _("Chains"): self.chains,
            _("Burn-in"): self.burn_in,
            _("Thinning"): self.thin,
        }
        for name, widget in {_("Sampler"): self.method, **rows}.items():
            widget.setAccessibleName(name)
        self._form, self._summary = form(rows), Label(role="muted")
        self.together = Label()
        hint = Label(_("Press → to make one draw at a time, or Run to make them all."), "hint")
        self.setLayout(
            column(self.method, self._summary, self._form, self.together, hint, spacing=7)
        )
        self.start_afresh()

    def remembered(self) -> Remembered:
        kinds = {"method": Method, "scan": Scan, "blocks": Blocking | None, "proposal": Proposal}
        for key, kind in kinds.items():
            yield key, Choice(self._picked[key], kind, partial(self._picked.__setitem__, key))
        yield from {"own-blocks": self.blocks, "randoms": self.randoms}.items()
        yield from {"start": self.start, "order": self.order}.items()
        yield from {"seed": self.seed, "chains": self.chains}.items()
        yield from {"burn-in": self.burn_in, "thin": self.thin}.items()

    def pick(self, key: str, choice: object) -> None:
        self._picked[key] = choice
        self._changed()

    def _picker(self, key: str) -> Picker[Any]:
        return Picker("", lambda choice: self.pick(key, choice))

    def _spin(self, least: int, most: int) -> QSpinBox:
        box = whole_box(least, most, least, self._changed)
        box.editingFinished.connect(box.clearFocus)
        return box

    def start_afresh(self) -> None:
        self._picked = {
            "method": Method.WEIGHTING if self._session.model.directed else Method.GIBBS,
            "scan": _USUAL.scan,
            "blocks": _USUAL.blocks,
            "proposal": _USUAL.proposal,
        }
        for field in (self.blocks, self.randoms, self.start, self.order):
            field.start_afresh()
        for box, usual in (
            (self.seed, _USUAL.seed or 0),
            (self.chains, _USUAL.chains),
            (self.burn_in, _USUAL.burn_in),
            (self.thin, _USUAL.thin),
        ):
            show_value(box, usual)

    @property
    def chosen(self) -> Method:
        return Method(self._picked["method"])

    def refresh(self) -> None:
        """Show the options that the chosen sampler has."""
        pickers = (self.method, self.scan, self.blocking, self.proposal)
        for picker, (key, titles) in zip(pickers, self._titles.items(), strict=True):
            picker.show_pick(titles, self._picked[key])
        method = self.chosen
        self._summary.say(method_summary(method))
        self.together.say("")
        shown: dict[QWidget, bool] = dict.fromkeys(
            (self.blocking, self.start, self.chains, self.burn_in, self.thin), method.is_chain
        )
        flips = method is Method.METROPOLIS and self._picked["proposal"] is Proposal.FLIP
        shown[self.scan] = method.is_chain and not flips
        shown[self.proposal] = method is Method.METROPOLIS
        shown[self.blocks] = method.is_chain and self._picked["blocks"] is None
        for widget, visible in shown.items():
            self._form.setRowVisible(widget, visible)

    def options(self) -> SamplingOptions:
        """Raises an `Error` that names the field at fault."""
        model, is_chain = self._session.model, self.chosen.is_chain

        def read_blocks(text: str) -> list[list[str]]:
            return [_read_names(model, part) for part in narrowed(text).split(";") if part.strip()]

        blocks = self._picked["blocks"] if is_chain else _USUAL.blocks
        return SamplingOptions(
            seed=self.seed.value(),
            chains=self.chains.value(),
            burn_in=self.burn_in.value(),
            thin=self.thin.value(),
            scan=self._picked["scan"],
            blocks=blocks or _read(self.blocks, read_blocks),
            proposal=self._picked["proposal"],
            order=_read(self.order, lambda text: _read_names(model, text)),
            start=_read(self.start, lambda text: read_states(model, text)) if is_chain else {},
            randoms=_read(self.randoms, lambda text: read_number_list(text, MOST_RANDOMS)),
        )


def _read(field: QLineEdit, read: Callable[[str], _Read]) -> _Read:
    try:
        return read(field.text())
    except Error as error:
        raise ModelError(f"{field.accessibleName()}: {error}") from None
