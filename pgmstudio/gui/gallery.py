"""The lessons and examples of one topic at a time, as tiles with a picture and a line of text."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QToolButton, QWidget

from pgmstudio.formats.examples import example_to_show
from pgmstudio.formats.shelves import SHELVES
from pgmstudio.gui.export.picture import thumbnail
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import STRETCH, Label, column
from pgmstudio.gui.widgets.segments import FoldingSegments
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error

_PICTURE = QSize(190, 112)
_TILE_WIDTH = 228
_GAP = 12


class Tile(QToolButton):
    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self.setProperty("role", "tile")
        self.setAccessibleName(document.title)
        count = len(document.scenes)
        kind = ngettext("Lesson · {count} scene", "Lesson · {count} scenes", count)
        kind = kind.format(count=count) if count else ""
        self.setAccessibleDescription(f"{kind}\n{document.description}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        picture.setPixmap(
            thumbnail(document, preferences.theme, _PICTURE, self.devicePixelRatioF())
        )
        words = (
            Label(kind, "badge"),
            Label(document.title, "strong"),
            Label(document.description, "hint"),
        )
        self._column = column(picture, *words, STRETCH, spacing=3)
        self._column.setContentsMargins(12, 8, 12, 10)
        self.setLayout(self._column)

    def sizeHint(self) -> QSize:
        return self._column.sizeHint()


class Gallery(QWidget):
    def __init__(self, open_example: Callable[[str], None], preferences: Preferences) -> None:
        super().__init__()
        self._open_example, self._preferences = open_example, preferences
        self.switch = FoldingSegments(
            _("Topic"), {topic: _(topic) for topic in SHELVES}, lambda _topic: self._refill()
        )
        self.tiles: dict[str, Tile] = {}
        self._job, self._grid = Job(self, ""), QGridLayout()
        self._grid.setSpacing(_GAP)
        self.setLayout(column(self.switch, self._grid, STRETCH, spacing=_GAP))
        preferences.changed.connect(self._refill)

    def minimumSizeHint(self) -> QSize:
        return QSize(_TILE_WIDTH, super().minimumSizeHint().height())

    def showEvent(self, event: QShowEvent) -> None:
        self._refill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _refill(self) -> None:
        if self.isVisible():
            names = SHELVES[self.switch.choice]
            self._job.start(
                lambda watch: {n: example_to_show(n) for n in watch.over(names)}, self._show
            )

    def _show(self, shelf: dict[str, Document] | Error) -> None:
        if isinstance(shelf, Error) or not self.isVisible():
            return
        for tile in self.tiles.values():
            tile.hide()
            tile.deleteLater()
        self.tiles = {name: Tile(each, self._preferences) for name, each in shelf.items()}
        for name, tile in self.tiles.items():
            tile.clicked.connect(lambda _checked, name=name: self._open_example(name))
        self._arrange()

    def _arrange(self) -> None:
        self.switch.fit_into(self.width())
        width = round(_TILE_WIDTH * self._preferences.type_scale) + _GAP
        across = max(1, (self.width() + _GAP) // width)
        for index in range(max(across, self._grid.columnCount())):
            self._grid.setColumnStretch(index, int(index < across))
        for index, tile in enumerate(self.tiles.values()):
            self._grid.addWidget(tile, *divmod(index, across))
