"""Independence: pick X and Y, see whether the condition separates them, and see why."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Literal, TypeAlias

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from pgmstudio.explain import markov, reasons
from pgmstudio.explain.independence import Question, Verdict, separator_text, verdict
from pgmstudio.explain.listing import Section
from pgmstudio.explain.reasons import BallWave, Page
from pgmstudio.explain.text import Span
from pgmstudio.formats.typed.names import read_variables
from pgmstudio.graphs.diagrams import edge_diagram, moral_diagram
from pgmstudio.graphs.equivalence import graph_only
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.independence.marking import ball_marks, verdict_marks
from pgmstudio.gui.activities.independence.panel import IndependencePanel
from pgmstudio.gui.activities.independence.rival import RivalDrawing, rival_edges
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.notation import FOR_ANSWERS
from pgmstudio.gui.remembering import Choice, Index, Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.player import Player
from pgmstudio.i18n import N_, _
from pgmstudio.inference.sequences.stretch import is_stretch, require_whole
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

_Explained: TypeAlias = tuple[Page, list[BallWave]]

_ROWS_AT_A_TIME = 30
_MOST_FINDINGS_LISTED = 8
_WITHOUT_QUESTION = ("i-map", "equivalence")
_WITHOUT_VERDICT = ("cut", *_WITHOUT_QUESTION)
_TOPICS = {
    "trails": N_("Trails"),
    "ball": N_("Bayes-ball"),
    "moral": N_("The moral ancestral graph"),
    "numbers": N_("The numbers"),
    "statements": N_("Markov statements"),
    "blankets": N_("Markov blankets"),
    "cut": N_("Cutting the graph"),
    "i-map": N_("Testing another graph as an I-map"),
    "equivalence": N_("The equivalence class"),
}
_SCENES = {
    "ball": Scene(),
    "i-map": Scene(lambda document: edge_diagram(document.model, rival_edges(document))),
    "equivalence": Scene(
        lambda d: edge_diagram(d.model, markov.essential_edges(d.model) if d.model.directed else ())
    ),
}


class IndependenceActivity(Activity):
    panel: IndependencePanel
    footer: Player

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.sets: dict[str, tuple[int, ...]] = dict.fromkeys(("xs", "ys", "given"), ())
        self.topic, self._most = "trails", _ROWS_AT_A_TIME
        self._row: int | None = None
        self._worked: object = None
        self._asked: tuple[object, ...] | None = None
        self._verdict: Verdict | None = None
        self._page = Page(())
        self._waves: list[BallWave] = []
        self._separator: set[int] = set()
        self._job, self._rival = Job(self, _("Computing…")), RivalDrawing(studio.canvas)
        self.panel = panel = IndependencePanel(studio, self.turn_to, self.refresh)
        self.footer = Player(studio.preferences)
        self.footer.moved.connect(self._show_page)
        panel.use_separator.clicked.connect(lambda: self.pick(given=tuple(self._separator)))
        panel.more.clicked.connect(self._show_more)
        panel.rival_starts["own"].clicked.connect(
            lambda: self._rival.change(_("Reset the other graph"), lambda _edges: None)
        )
        panel.rival_starts["none"].clicked.connect(
            lambda: self._rival.change(_("Reset the other graph"), lambda _edges: ())
        )
        panel.sections.parts[0][2].clicked.connect(self._choose_row)
        studio.answers.changed.connect(self.refresh)
        studio.notation.changed.connect(self.refresh)
        self.session.changed.connect(self._follow)

    def covered(self) -> list[QWidget]:
        return [self.panel.verdict, self.panel.sections]

    def remembered(self) -> Remembered:
        for name, ids in self.sets.items():
            yield name, Choice(ids, tuple[int, ...], partial(self._pick_one, name), nodes=True)
        yield "explain-by", Choice(self.topic, Literal[tuple(_TOPICS)], self.turn_to)
        yield "level", self.panel.level
        yield from self.studio.notation.remembered(*FOR_ANSWERS)
        yield "trail", held(self, "_row", Index | None)

    def shown_player(self) -> Player | None:
        return self.footer if self.topic == "ball" else None

    def enter(self) -> None:
        chosen = [variable.id for variable in self.session.selection.variables(self.session.model)]
        if len(chosen) == 2:
            self.sets |= {"xs": (chosen[0],), "ys": (chosen[1],)}
        self.session.select(Selection())
        self.studio.canvas.on_click = self._click
        super().enter()

    def leave(self) -> None:
        super().leave()
        self._job.drop()
        self._asked = self._worked = None
        self.footer.pause()
        self.studio.views.pin(None)

    def start_afresh(self) -> None:
        self.topic = "trails"
        self.pick(xs=(), ys=(), given=())

    def _follow(self, before: Document) -> None:
        if before.rival != self.session.document.rival:
            self.refresh()

    def _click(self, pointer: Pointer) -> bool:
        if (
            pointer.node is None
            or pointer.node.key not in self.session.model.variable_by_id
            or self.topic in _WITHOUT_QUESTION
        ):
            return False
        id = pointer.node.key
        name = "given" if self.topic == "cut" else "ys" if pointer.control else "xs"
        others = self.sets[name] if pointer.shift or name == "given" else ()
        toggled = tuple(other for other in others if other != id) if id in others else (*others, id)
        self.pick(**{name: toggled})
        self.session.select(Selection())
        return True

    def pick(self, **sets: tuple[int, ...]) -> None:
        """A variable leaves the set that it was in."""
        taken = {id for ids in sets.values() for id in ids}
        self.sets = {
            name: tuple(id for id in ids if id not in taken) for name, ids in self.sets.items()
        } | sets
        self.turn_to(self.topic)

    def _pick_one(self, name: str, ids: tuple[int, ...]) -> None:
        self.pick(**{name: ids})

    def _type(self, name: str, text: str) -> bool:
        try:
            variables = read_variables(self.session.model, text)
        except Error as error:
            self.session.refused.emit(str(error))
            return False
        self.pick(**{name: tuple(dict.fromkeys(variable.id for variable in variables))})
        return True

    def turn_to(self, topic: str) -> None:
        self._most = self._most if topic == self.topic else _ROWS_AT_A_TIME
        self.topic, self._row = topic, None
        self.refresh()

    def _show_more(self) -> None:
        self._most *= 3
        self.refresh()

    def _choose_row(self, index: QModelIndex) -> None:
        if self.topic == "trails":
            self._row = index.row()
            self.refresh()
        elif index.row() < len(self._page.statements):
            self.pick(**self._page.statements[index.row()]._asdict())

    def refresh(self) -> None:
        if not self.active:
            return
        document, panel = self.session.document, self.panel
        model = document.model
        self.sets = {
            name: tuple(id for id in ids if id in model.variable_by_id)
            for name, ids in self.sets.items()
        }
        self.topic = "trails" if self.topic == "equivalence" and not model.directed else self.topic
        sets = dict.fromkeys(self.sets, ()) if self.topic in _WITHOUT_QUESTION else self.sets
        self._question = Question(model, document.findings, **sets)
        subject = (
            self._question
            if self.topic not in ("statements", "blankets", *_WITHOUT_QUESTION)
            else model
        )
        asked = (
            self._question,
            self.topic,
            self._row,
            self._most,
            panel.level.choice,
            document.rival,
            self.studio.notation.chosen,
        )
        if asked != self._asked:
            if not self.sets["xs"] or self.topic in _WITHOUT_VERDICT or is_stretch(model):
                self._verdict = None
            elif not (self._verdict and self._asked and self._asked[0] == self._question):
                self._verdict = verdict(self._question)
            self._show_question(self._question)
            self._asked = asked
            if (subject, *asked[1:]) != self._worked:
                self._worked, self._page = (subject, *asked[1:]), Page(())
                self._load_waves([])
                panel.sections.setEnabled(False)
                self._job.start(self._work(self._question), self._take)
        self._show_page(False)
        self.show_live_status()

    def restyle(self) -> None:
        self._show_statement()
        self.refresh()

    def _show_statement(self) -> None:
        text = self._verdict.statement if self._verdict else ""
        self.panel.statement.write([Span(text)] if text else [], self.studio.preferences.theme)

    def _show_question(self, question: Question) -> None:
        panel, model, found = self.panel, question.model, self._verdict
        for name, ids in self.sets.items():
            panel.sets[name].show_text(
                ", ".join(model.variable_by_id[id].name for id in ids), partial(self._type, name)
            )
        listed = islice(question.evidence.items(), _MOST_FINDINGS_LISTED)
        given = [finding.describe(model.variable_by_id[id]) for id, finding in listed]
        given += ["…"] * (len(question.evidence) > len(given))
        text = _("Findings: {findings}.").format(findings="; ".join(given))
        hinted = _("A soft or negative one blocks nothing: it acts as an observed child.") * bool(
            question.condition.hinted
        )
        panel.findings.say(f"{text} {hinted}".strip() if given else "")
        panel.headline.say(found.headline if found else "")
        self._show_statement()
        advice, self._separator = (
            separator_text(question) if found and question.complete else ("", set())
        )
        panel.advice.say(advice)
        panel.use_separator.setVisible(
            bool(self._separator) and self._separator != set(question.given)
        )
        topics = {
            key: _(title)
            for key, title in _TOPICS.items()
            if key != "equivalence" or model.directed
        }
        panel.topic.show_pick(topics, self.topic)
        panel.question.setVisible(self.topic not in _WITHOUT_QUESTION)
        panel.level.setVisible(self.topic == "statements")
        panel.notation.setVisible(
            self.topic in ("numbers", "i-map") and not self.session.source.is_gaussian
        )
        panel.rival_row.setVisible(self.topic == "i-map")
        self.footer.setVisible(self.topic == "ball")
        self.studio.commands.draw_on(
            self._rival if self.topic == "i-map" else None, edge_choice=self.topic == "i-map"
        )
        scene = _SCENES.get(self.topic)
        if self.topic == "moral" and question.complete:
            named = {*question.xs, *question.ys, *question.given, *question.evidence}
            scene = Scene(
                lambda d: moral_diagram(d.model, of=named & d.model.variable_by_id.keys())
            )
        self.studio.views.pin(scene)

    def _work(self, question: Question) -> Callable[[Watch], _Explained]:
        model, topic, level = question.model, self.topic, self.panel.level.choice
        row, most, notation = self._row, self._most, self.studio.notation.chosen
        separated = not (self._verdict and self._verdict.trail)
        edges = rival_edges(self.session.document) if topic == "i-map" else ()
        works: dict[str, Callable[[Watch], Page]] = {
            "statements": lambda watch: markov.statements_page(model, level, most, watch),
            "blankets": lambda _watch: markov.blankets_page(model, most),
            "cut": lambda _watch: markov.cut_page(question),
            "i-map": lambda watch: markov.i_map_page(
                model, graph_only(model, edges), notation, watch
            ),
            "equivalence": lambda _watch: markov.equivalence_page(model),
        }
        if question.xs:
            rules = _(
                "A ball leaves X in every direction. Whatever it reaches, X can influence. Press "
                "Play."
            )
            works["ball"] = lambda _watch: Page([Section(text=rules)], fills={})
        if question.complete:
            works["trails"] = lambda watch: reasons.trails_page(question, row, most, watch)
            works["moral"] = lambda _watch: reasons.moral_page(question)
            works["numbers"] = lambda watch: reasons.numbers_page(
                question, separated, notation, watch
            )
        hint = (
            _("Ctrl-click another node to pick Y.")
            if question.xs
            else _("Click a node's title to pick X, and see all that it can influence.")
        )

        def work(watch: Watch) -> _Explained:
            require_whole(model)
            page = works[topic](watch) if topic in works else Page([Section(text=hint)])
            return page, reasons.ball_waves(question) if topic == "ball" else []

        return work

    def _load_waves(self, waves: list[BallWave]) -> None:
        self._waves = waves
        self.footer.load([(_("the ball's moves"), range(len(waves)))] * bool(waves), 0)

    def _take(self, outcome: _Explained | Error) -> None:
        self._page, waves = (Page(()), []) if isinstance(outcome, Error) else outcome
        self._load_waves(waves)
        self.panel.fault.say(str(outcome) if isinstance(outcome, Error) else "")
        self.panel.sections.setEnabled(True)
        self.panel.more.setVisible(self._page.more)
        self._show_page(False)

    def _show_page(self, rolling: bool) -> None:
        page, position = self._page, self.footer.position
        marks = verdict_marks(
            self.live_marks(), self._question, self._verdict, page, self.topic == "cut"
        )
        if self._waves and self._verdict:
            marks = ball_marks(marks, self._waves, position, self._verdict.influenced)
            if position:
                page = page._replace(sections=[Section(listing=self._waves[position - 1].listing)])
        if not self._job.busy:  # The last sections stay, greyed, until the next are ready.
            self.panel.sections.show_sections(page.sections)
        self.studio.canvas.show_marks(marks, self.footer.interval * 0.55 * rolling)
