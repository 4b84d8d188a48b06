"""What the inspector needs of a rule's editor."""

from PySide6.QtWidgets import QWidget

from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.model.factor import Factor


class RuleEditor(QWidget):
    """The inspector shows one above the factor's full table, which is then read-only."""

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__()
        self.session = session

    def show_factor(self, factor: Factor) -> None:
        raise NotImplementedError
