import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.model.selection import Selection


def rows(user):
    return user.table.table.factor.rows.tolist()


@pytest.fixture
def grade(user):
    user.example("student").click(user.title("G"))
    user.click_cell(user.table, 0, 2)
    return user


def test_untyped_cells_absorb_the_remainder_and_typed_ones_stay(grade):
    grade.type("0.65", then="Tab")
    assert rows(grade)[0] == pytest.approx([0.65, 0.2, 0.15])
    grade.type("0.05", then="Tab")
    assert rows(grade)[0] == [0.65, 0.05, 0.3]


def test_a_row_that_cannot_sum_to_one_holds_the_answers_and_is_linked(grade):
    for text in ("0.5", "0.3", "0.4"):
        grade.type(text, then="Tab")
    assert grade.cells(grade.table)[0][-1] == "1.2 ≠ 1" and grade.shown("G") is None
    assert "I = low, D = easy sums to 1.2" in grade.panel_text
    grade.click(grade.title("L"))
    grade.press("Go to the row")
    assert grade.table.hasFocus() and grade.table.table.factor.child.name == "G"
    grade.press("Normalise")
    assert rows(grade)[:2] == [pytest.approx([5 / 12, 3 / 12, 4 / 12]), [0.05, 0.25, 0.7]]
    assert grade.shown("G")


@pytest.mark.parametrize(
    "text, reason", [("-1", "not negative"), ("nan", "not a number"), ("two", "not a number")]
)
def test_a_bad_entry_changes_nothing(grade, text, reason):
    grade.type(text)
    assert reason in grade.notice and not grade.session.modified
    assert grade.table.currentIndex().row() == 0


def test_blocks_go_to_and_from_a_spreadsheet(grade):
    grade.keys("Shift+Right", "Shift+Right", "Ctrl+C")
    assert QApplication.clipboard().text() == "0.3\t0.4\t0.3\n"
    QApplication.clipboard().setText("0,1\t0,2\t70%\r\n1/2\t1/4\t1/4\r\n")
    grade.click_cell(grade.table, 2, 2)
    grade.keys("Ctrl+V")
    assert rows(grade)[2:] == [[0.1, 0.2, 0.7], [0.5, 0.25, 0.25]]
    grade.keys("Del")
    assert "G" in grade.model.variables


def test_uniform_and_random_apply_to_the_selected_rows(grade):
    before = rows(grade)
    grade.keys("Shift+Down")
    grade.press("Uniform")
    assert rows(grade) == [[1 / 3] * 3] * 2 + before[2:]
    grade.press("Random")
    assert rows(grade)[0] != [1 / 3] * 3 and rows(grade)[2:] == before[2:] and grade.shown("L")


def test_dragging_a_bar_moves_the_marginals_and_is_one_undo_step(user):
    user.example("sprinkler").click(user.title("Cloudy"))
    cell = user.table.visualRect(user.table.model().index(0, 0))
    user.drag(
        cell.center(),
        QPoint(cell.left() + round(cell.width() * 0.9), cell.center().y()),
        widget=user.table.viewport(),
    )
    assert user.shown("Cloudy") == ["90.0%", "10.0%"] and user.shown("Rain") == ["74.0%", "26.0%"]
    assert user.session.history.count() == 1


def test_states_are_added_renamed_reordered_and_removed(user):
    user.example("student").observe("I", "high")
    letter = user.shown("L")
    user.click(user.title("I"))
    user.press("+ State")
    user.type("genius")
    assert rows(user) == [[0.7, 0.3, 0]]
    user.window.query.inspector.states.reorder(1, 0)
    user.settle()
    assert user.model.variables["I"].states == ("high", "low", "genius")
    assert user.shown("I")[0] == "100%" and user.shown("L") == letter
    user.keys("End", "Del")
    assert rows(user) == [[0.3, 0.7]]


def test_potentials_are_read_and_typed_as_logarithms_or_energies(user):
    user.example("max-sum-chain").click(user.title("f₁"))
    user.press("Log-potentials")
    assert [row[-1] for row in user.cells(user.table)] == ["3", "0", "-1", "1"]
    user.press("Energies")
    user.type_column("f₁", 0, ["2", "inf"])
    assert rows(user)[:2] == [[math.exp(-2)], [0]]


def test_a_table_of_a_hundred_thousand_rows_is_edited_at_its_end(user):
    parents = dict.fromkeys("ABCDE", 10)
    tables = [*((name, [0.1] * 10) for name in parents), (list("ABCDEF"), np.full(200_000, 0.5))]
    user.show(pgm.bayesian_network(parents | {"F": 2}, tables)).keys("Ctrl+[", "Ctrl+[", "Ctrl+T")
    user.keys("Ctrl+End", "Left")
    user.type("0.25")
    assert user.table.table.factor.values[9, 9, 9, 9, 9].tolist() == [0.75, 0.25]


def test_an_arrow_ends_typing_but_after_f2_moves_the_caret(grade):
    grade.type("0.6", then="Right")
    grade.type("0.3", then="Left")
    assert rows(grade)[0] == pytest.approx([0.6, 0.3, 0.1])
    grade.keys("F2", "End", "Left")
    grade.type("0")
    assert rows(grade)[0][0] == 0.06


def test_columns_hold_still_while_a_table_is_typed_in(grade):
    def widths():
        return [grade.table.columnWidth(column) for column in range(6)]

    before = widths()
    for text in ("0.125", "0.3", "0.7"):
        grade.type(text, then="Tab")
        assert widths() == before


def test_a_pasted_copy_covers_nothing(user):
    user.example("student").keys("Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+V")
    figure = user.canvas.figure
    assert len(figure.items) == 15
    assert all(figure.nodes_in(item.rect) == [item] for item in figure.items)


def test_very_large_type_still_shows_the_whole_of_a_small_table(grade):
    grade.studio.preferences.choose(type_size=20)
    for _turn in range(3):
        grade.settle()
    last = grade.table.visualRect(grade.table.table.index(3, 2))
    assert grade.table.viewport().rect().contains(last.adjusted(0, 0, 0, -1))


def test_a_label_that_is_still_being_typed_outlasts_a_click_on_a_button(user):
    user.example("asia").click(user.title("smoke"))
    user.window.query.inspector.heading.setFocus()
    user.keys("Ctrl+A", "q")
    user.press("Random")
    assert "q" in (variable.title for variable in user.model.variables.values())


@pytest.fixture
def half_typed(user):
    user.example("asia").click(user.title("smoke"))
    user.click_cell(user.table, 0, 1)
    user.keys("0", ".", "2", "5")
    return user


def first_numbers(user):
    return {f.child.name: f.values.flat[0] for f in user.model.factors if len(f.ids) == 1}


@pytest.mark.parametrize("command", ["select-all", "select-next", "select-previous", "duplicate"])
def test_a_number_still_being_typed_goes_into_its_table_before_a_command(half_typed, command):
    half_typed.command(command)
    copy = {"smoke1": 0.75} if command == "duplicate" else {}
    assert first_numbers(half_typed) == {"asia": 0.01, "smoke": 0.75, **copy}


@pytest.mark.parametrize("names", [(), ("asia",)])
def test_a_number_still_being_typed_stays_with_its_table_as_the_selection_moves(half_typed, names):
    half_typed.session.select(Selection(tuple(half_typed.model.variables[n].id for n in names)))
    half_typed.settle()
    assert first_numbers(half_typed) == {"asia": 0.01, "smoke": 0.75}


def test_a_number_still_being_typed_is_taken_as_a_menu_opens(half_typed):
    half_typed.keys("Alt+E")
    menu = QApplication.activePopupWidget()
    assert menu.actions()[0].text() == "&Undo Edit table" and menu.actions()[0].isEnabled()
    menu.close()


def test_a_label_still_being_typed_outlasts_a_shortcut(user):
    user.example("asia").click(user.title("smoke"))
    user.window.query.inspector.heading.setFocus()
    user.keys("Ctrl+A", "q", "Ctrl+]")
    assert "q" in (variable.title for variable in user.model.variables.values())
