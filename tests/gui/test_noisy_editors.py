import pytest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui.editors.noisy import NoisyEditor
from pgmstudio.gui.node_menus import context_menu
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.selection import Selection
from tests.formats.test_networks import WRONG_NOISY
from tests.gui.driver import SHIFT
from tests.shapes import noisy


def causes(user):
    return user.window.findChild(NoisyEditor).grid


def cpt(user, name):
    return user.model.cpt_of[user.model.variables[name].id]


def define(user, example, name, kind):
    user.example(example).click(user.title(name))
    user.press(kind)


def test_a_table_becomes_a_noisy_or_in_one_step_and_is_edited_by_its_causes(user):
    define(user, "asia", "dysp", "Noisy-OR")
    assert user.cells(causes(user)) == [
        ["bronc = yes", "0.777778", "0.222222"],
        ["either = yes", "0.666667", "0.333333"],
        ["Leak (other causes)", "0.1", "0.9"],
    ]
    assert user.session.history.count() == 1
    user.click_cell(causes(user), 0, 1)
    for text in ("1/2", "80%", "0"):
        user.type(text)
    assert [row[2] for row in user.cells(user.table)] == ["0.9", "0.5", "0.8", "0"]
    user.type("1.5")
    assert "from 0 to 1" in user.notice and user.session.history.count() == 4
    user.press("Table")
    assert user.table.table.is_editable and not causes(user).isVisible()
    assert cpt(user, "dysp").rows[:, 0] == pytest.approx([0.9, 0.5, 0.8, 0])
    user.keys("Ctrl+Z")
    assert causes(user).isVisible() and user.button("Noisy-OR").isChecked()


def test_the_absent_states_can_be_changed(user):
    define(user, "asia", "dysp", "Noisy-OR")
    for state in ("bronc = yes", "dysp = yes"):
        user.press("Absent states…")
        user.choose(QApplication.activePopupWidget(), f"Let {state} mean absent")
    assert user.cells(causes(user))[0] == ["bronc = no", "0.777778", "0.222222"]
    assert cpt(user, "dysp").values[0, 1] == pytest.approx([0.9, 0.1])


def test_a_noisy_max_row_cannot_exceed_one(user):
    define(user, "student", "G", "Noisy-MAX")
    user.click_cell(causes(user), 2, 1)
    user.type("1")
    assert "lower one of its other numbers" in user.notice


def test_outcomes_are_chosen_by_gate_click_or_key(user):
    define(user, "asia", "either", "Deterministic")
    assert cpt(user, "either").kind.outcomes == (0, 0, 0, 1)
    for gate, outcomes in {"AND": (0, 1, 1, 1), "XOR": (1, 0, 0, 1), "OR": (0, 0, 0, 1)}.items():
        user.press(gate)
        assert cpt(user, "either").kind.outcomes == outcomes
    user.click_cell(user.table, 0, 3)
    user.keys("Down", "Space")
    corner = user.table.visualRect(user.table.model().index(3, 2)).center()
    user.click(corner, SHIFT, user.table.viewport())
    assert cpt(user, "either").kind.outcomes == (1, 1, 0, 1)


def test_answers_wait_for_an_outcome_that_ties(user):
    define(user, "asia", "smoke", "Deterministic")
    assert user.cells(user.table)[0][0] == "?" and "not filled in" in user.panel_text
    user.click_cell(user.table, 0, 1)
    assert user.shown("smoke") == ["0%", "100%"]


def test_the_fortieth_parent_is_added_by_mouse_and_no_table_is_built(user, monkeypatch):
    names, tabulate = [f"C{number}" for number in range(40)], NoisyMax._tabulate
    sizes = set()
    monkeypatch.setattr(
        NoisyMax, "_tabulate", lambda rule, size: sizes.add(size) or tabulate(rule, size)
    )
    document = pgm.bayesian_network(
        dict.fromkeys([*names, "E"], 2),
        [(name, [0.9, 0.1]) for name in names] + [([*names[:39], "E"], pgm.noisy_or([0.5] * 39))],
    )
    places = {id: (id % 7 * 230, id // 7 * 130) for id in range(41)}
    user.show(document.with_positions(places)).click(user.title("C39"))
    user.drag(user.handle("C39"), user.title("E"))
    user.click(user.title("E"))
    user.click_cell(causes(user), 39, 1)
    user.type("0.5")
    assert user.shown("E")[1] == f"{1 - 0.95**40:.1%}"
    assert "The full table is not shown" in user.panel_text and not user.table.isVisible()
    user.press("Table")
    assert "would need 16 TiB" in user.notice and user.button("Noisy-OR").isChecked()
    user.click(user.title("E"))
    user.keys("Ctrl+A", "Ctrl+C", "Ctrl+V")
    assert sum(isinstance(factor.kind, NoisyMax) for factor in user.model.factors) == 2
    assert max(sizes) == 8


def test_a_large_noisy_or_is_stepped_through_by_sums_only(user):
    user.show(noisy(15))
    user.press("Step through")
    steps = user.window.steps
    for method in ("elimination", "junction-tree"):
        steps.switch.choose(method)
        user.settle()
        user.keys("Right")
        assert "h1" in steps.method.order.field.text()
    user.press("Max-product")
    assert steps.narrator is None and "would give a wrong answer" in user.panel_text


def test_a_large_noisy_or_is_still_edited_as_a_factor(user):
    user.show(pgm.convert(noisy(15), "factor"))
    user.click(user.title(user.model.factors[-1].name))
    assert user.cells(causes(user))[0] == ["v0 = 1", "0.5", "0.5"]


def test_a_wrong_row_from_a_file_is_marked_until_it_is_typed_again(user, tmp_path):
    (tmp_path / "m.xdsl").write_text(WRONG_NOISY)
    user.show(pgm.load(tmp_path / "m.xdsl"))
    user.press("Go to the row")
    assert user.cells(causes(user))[1] == ["B = b0", "0.2", "0.6 (sum ≠ 1)"]
    user.click_cell(causes(user), 1, 1)
    user.type("0.2")
    assert user.cells(causes(user))[1] == ["B = b0", "0.2", "0.8"]
    user.model.require_finished()


def test_a_cause_s_menu_names_the_piece_of_a_large_rule_that_it_is_joined_to(user):
    user.show(noisy(15))
    user.press("Step through")
    cause = next(iter(user.model.variable_by_id))
    user.session.select(Selection((cause,)))
    menu = context_menu(user.studio.commands, user.window.menus.by_id, None)
    [edges] = [each.menu() for each in menu.actions() if each.text() == "Select an edge"]
    assert len(edges.actions()) == 2
