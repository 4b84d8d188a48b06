"""A drop-down list of the model's variables."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox

from pgmstudio.explain.text import pretty
from pgmstudio.model.model import Model


class VariablePicker(QComboBox):
    def __init__(
        self, name: str, on_pick: Callable[[int | None], object], nothing: str = ""
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self._nothing = nothing
        self._model: Model | None = None
        self._ids: list[int | None] = []
        self.activated.connect(lambda index: on_pick(self._ids[index]))

    def show_pick(self, model: Model, id: int | None) -> None:
        if model is not self._model:
            self._model, self._ids = model, [*model.variable_by_id]
            titles = [pretty(variable.title) for variable in model.variables.values()]
            if self._nothing:
                self._ids, titles = [None, *self._ids], [self._nothing, *titles]
            self.clear()
            self.addItems(titles)
        self.setCurrentIndex(self._ids.index(id) if id in self._ids else 0)
