from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm

ROWS = [[0.25, 0, 0.75], [0, 0.7, 0.3], [0.5, 0.5, 0]]


def topic(user):
    return user.window.sample.topics["chains"]


def state(user, index):
    return user.canvas.figure.nodes[-1 - index]


def handle(user, index):
    return user.point(state(user, index).handles()[2])


def centre(user, index):
    return user.point(state(user, index).rect.center())


def arrow(user, a, b):
    return user.point(user.canvas.figure.edges[-1 - a, -1 - b].label_rect().center())


def labels(user):
    return {(-1 - a, -1 - b): item.edge.label for (a, b), item in user.canvas.figure.edges.items()}


def matrix(user):
    return user.session.source.chain.matrix.tolist()


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.press("Paste matrix")


def test_a_chain_is_drawn_undone_and_saved(user, tmp_path):
    user.command("new-chain")
    assert topic(user).active and "add a state" in user.canvas.empty_hint()
    for name, x, y in (("sun", 200, 180), ("rain", 650, 180), ("fog", 420, 420)):
        user.double_click(QPoint(x, y))
        user.type(name)
    for a, b, text in ((0, 2, "3/4"), (1, 2, "30%"), (2, 0, "0.5"), (2, 1, "0.5")):
        user.drag(handle(user, a), centre(user, b))
        user.type(text)
    assert matrix(user) == ROWS and user.session.history.count() == 7
    assert labels(user) == {
        (a, b): f"{p}" for a, row in enumerate(ROWS) for b, p in enumerate(row) if p
    }
    assert (arrow(user, 0, 2) - arrow(user, 2, 0)).manhattanLength() > 40
    user.drag(centre(user, 2), centre(user, 2) + QPoint(40, 30))
    pgm.save(user.session.source, tmp_path / "weather.pgms")
    assert pgm.load(tmp_path / "weather.pgms") == user.session.source
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert labels(user)[2, 2] == "0.5" and (2, 1) not in labels(user)


def test_loops_probabilities_names_and_deleting(user):
    user.example("markov-chain")
    user.hold(handle(user, 2), handle(user, 2) + QPoint(90, 30))
    QTest.mouseRelease(user.canvas, Qt.LeftButton, pos=centre(user, 2))
    user.type("0.2")
    assert matrix(user)[2] == pytest.approx([0.4, 0.4, 0.2])
    user.double_click(arrow(user, 0, 2))
    user.type("7")
    assert "between 0 and 1" in user.notice and matrix(user)[0] == ROWS[0]
    user.keys("Ctrl+A")
    user.type("0.6")
    assert matrix(user)[0] == [0.4, 0, 0.6]
    user.double_click(centre(user, 1))
    user.type("home")
    user.click(arrow(user, 1, 2))
    user.keys("Del")
    assert matrix(user)[1] == [0, 1, 0]
    user.click(centre(user, 0))
    user.keys("Del")
    assert user.session.source.chain.states == ("home", "2")
    assert matrix(user)[1] == pytest.approx([0.4, 0.6])


def test_the_example_evolves_settles_and_balances(user):
    user.example("markov-chain").keys("Right", "Right")
    step = topic(user).explanation.sections
    assert user.listing(step) == [
        ["0", "0.25×0.25 + 0.75×0.5", "0.4375"],
        ["1", "0.75×0.5", "0.375"],
        ["2", "0.25×0.75", "0.1875"],
    ]
    assert user.canvas.marks.beliefs["0"] == [0.4375]
    user.press("Long run")
    assert user.listing(topic(user).details) == [["0", "0.2"], ["1", "0.5"], ["2", "0.3"]]
    assert [row[1:] for row in user.listing(topic(user).details, 2)] == [["0.15", "=", "0.15"]] * 2
    user.press("Set-up")
    user.press("Balance")
    user.keys("Right")
    assert labels(user)[0, 2] == labels(user)[2, 0] == "0.15"
    assert user.listing(step) == [
        ["0 → 2", "0.2", "0.75", "0.15"],
        ["2 → 0", "0.3", "0.5", "0.15"],
    ]


def test_the_walker_is_the_one_that_scripts_get(user):
    user.example("markov-chain").press("Walker")
    for name in pgm.walk(user.session.source, 8, seed=1)[1:]:
        user.keys("Right")
        assert list(user.canvas.marks.outlines) == [-1 - int(name)]
    assert "Estimate" in user.studio.status.text


def test_the_example_as_a_metropolis_hastings_proposal(user):
    user.example("markov-chain").press("Metropolis–Hastings")
    rows = user.listing(topic(user).setup.made)
    assert rows[0] == ["0 → 2", "(0.2×0.5) / (0.5×0.75)", "4/15", "4/15"]
    assert [row[3] for row in rows[1:]] == ["1", "1", "0.9"]
    assert labels(user)[2, 1] == "0.45" and matrix(user) == ROWS
    user.click_cell(topic(user).setup.tables["target"], 2, 1)
    user.type("0.75")
    assert labels(user)[0, 2] == "0.75"
    user.keys("Ctrl+Z")
    topic(user).setup.adopt.click()
    assert matrix(user)[2] == pytest.approx([0.5, 0.45, 0.05])


def test_typed_and_pasted_matrices(user):
    user.example("markov-chain")
    user.click_cell(topic(user).setup.tables["transitions"], 1, 2)
    user.type("0.9")
    assert labels(user)[1, 2] == "0.1"
    topic(user).setup.count.setFocus()
    user.keys("Up")
    assert matrix(user)[3] == [0, 0, 0, 1] and matrix(user)[0] == [*ROWS[0], 0]
    paste(user, "0 1\n1 0")
    assert "periodic" in user.studio.status.text
    paste(user, "1 0\n0 1")
    assert "Many stationary" in user.studio.status.text
    paste(user, "a b\n1 0\n0.5 0.7")
    assert "leaving b sum to 1.2" in user.panel_text and user.canvas.marks.beliefs is None
    paste(user, "1 0 0\n0 1 0")
    assert "square" in user.notice and matrix(user) == [[1, 0], [0.5, 0.7]]


def test_a_models_gibbs_chain_and_its_kernels(user):
    user.example("sprinkler")
    user.observe("Sprinkler", "true")
    user.observe("Wet", "true")
    user.press("Sample")
    user.window.sample.switch.choose("chains")
    user.settle()
    setup = topic(user).setup
    assert len(labels(user)) == 16
    _names, posteriors, limits = zip(*user.listing(setup.made, 1), strict=True)
    assert posteriors == limits
    user.pick(setup.kernels, "only Cloudy")
    assert len(labels(user)) == 8 and labels(user)[1, 3] == "0.444"
    user.press("Query")
    assert not user.canvas.figure.diagram.of_states and user.session.source.chain is None
    user.show(replace(pgm.example("asia"), findings={})).press("Sample")
    user.window.sample.switch.choose("chains")
    user.settle()
    assert "This sampler is trapped" in user.panel_text


def test_a_chain_opened_after_a_gibbs_chain_is_shown_as_itself(user):
    user.example("sprinkler").window.show_topic("sample", "chains")
    user.example("markov-chain")
    assert topic(user).story.chain.matrix.tolist() == ROWS
