import openpyxl
import pytest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from tests.data import model_of, rows_of

RAIN = model_of(Rain=["yes", "no"], Wet=["yes", "no"])


def paste(user, text):
    user.keys("Ctrl+5")
    QApplication.clipboard().setText(text)
    user.keys("Ctrl+V")
    user.settle()
    return user.window.learn.topic


def rows(user):
    return rows_of(user.window.studio.data.require())


def test_a_dropped_file_becomes_variables_in_one_click(user, tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("Name;Age;Tall\n" + "".join(f"p{n};{n},5;{n > 9}\n" for n in range(30)))
    topic = user.drop(path)
    assert user.cells(topic.table)[0] == ["2", "p0", "0,5", "False"]
    offered = rows(user)
    user.press("Make variables from 2 columns")
    assert rows(user) == offered
    assert {name: len(v.states) for name, v in user.model.variables.items()} == {
        "Age": 3,
        "Tall": 2,
    }
    user.click_cell(topic.preview.columns, 1, 0)
    user.retype(topic.preview.editor.cuts, "1,25")
    assert rows(user)[:2] == [("below 1.25", "False"), ("1.25 or more", "False")]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert not user.model.variables and user.session.source.data


def test_unknown_values_are_shown_and_mended(user):
    user.show(RAIN)
    topic = paste(user, "wet\tRain\nyes\tno\nno\tmaybe\n-9\tyes\n")
    assert "Row 3, column “Rain”: “maybe” is not a state" in user.panel_text
    assert user.cells(topic.table)[1] == ["3", "no", "✗ maybe"]
    topic.preview.editor.meaning.activated.emit(
        topic.preview.editor.meaning.findText("a new state")
    )
    assert "Row 4, column “wet”: “-9”" in user.panel_text
    user.retype(topic.preview.missing, "-9")
    assert rows(user) == [("no", "yes"), ("maybe", "no"), ("yes", None)]
    assert "1 value is missing" in user.panel_text


def test_numbered_states_are_read_in_order_only_when_asked(user):
    user.show(RAIN)
    paste(user, "Rain,Wet\n1,2\n1,1\n")
    assert "“1” is not a state" in user.panel_text
    user.press("Read 1, 2, … as the states in order")
    assert rows(user) == [("yes", "no"), ("yes", "yes")]


def test_a_column_is_given_to_another_variable(user):
    user.show(RAIN)
    topic = paste(user, "Shower\nyes\nno\nno\n")
    assert "No column is named after a variable" in user.panel_text
    picker = topic.preview.editor.variable
    picker.activated.emit(picker.findText("Wet"))
    assert "no column for “Rain”" in user.panel_text
    assert user.canvas.marks.badge(user.model.variables["Rain"].id) == "?"


def test_a_sample_is_kept_saved_and_never_lost_unasked(user, tmp_path):
    user.example("sprinkler")
    user.keys("Ctrl+5")
    user.press("Draw the sample")
    drawn = rows(user)
    assert len(drawn) == 1000 and user.session.modified
    assert user.window.studio.data.truth.model.same_as(user.model)
    user.answering(lambda: user.press("Save as CSV…"), tmp_path / "drawn.csv")
    user.settle()
    user.press("Remove")
    user.drop(tmp_path / "drawn.csv")
    assert rows(user) == drawn
    user.keys("Ctrl+Z", "Ctrl+Z")
    pgm.save(user.session.source, tmp_path / "kept.pgms")
    user.show(pgm.load(tmp_path / "kept.pgms"))
    assert rows(user) == drawn and user.window.studio.data.truth


def test_a_text_file_is_data_unless_it_is_a_model(user, tmp_path):
    pgm.save(RAIN, tmp_path / "rain.bif")
    user.drop((tmp_path / "rain.bif").rename(tmp_path / "rain.txt"))
    (tmp_path / "cases.txt").write_text("Rain\tWet\nyes\tno\n", "utf-16")
    user.drop(tmp_path / "cases.txt")
    assert list(user.model.variables) == ["Rain", "Wet"] and rows(user) == [("yes", "no")]


def test_another_sheet_of_a_workbook(user, tmp_path):
    book = openpyxl.Workbook()
    for sheet, state in ((book.active, "yes"), (book.create_sheet("June"), "no")):
        sheet["A1"], sheet["A2"] = "Rain", state
    book.save(tmp_path / "rain.xlsx")
    user.show(RAIN)
    topic = user.drop(tmp_path / "rain.xlsx")
    assert rows(user) == [("yes",)]
    user.pick(topic.page, "June")
    user.settle()
    assert rows(user) == [("no",)] and topic.page.isVisible()


def test_a_bad_file_leaves_the_data_as_they_were(user, tmp_path):
    user.show(RAIN)
    paste(user, "Rain\nyes\n")
    (tmp_path / "bad.csv").write_text("Rain,Wet\nyes,no\nno\n")
    user.drop(tmp_path / "bad.csv")
    assert "line 3" in user.panel_text
    assert rows(user) == [("yes",)]


def test_only_new_variables_or_data_count_as_a_change(user):
    user.show(RAIN)
    paste(user, "Rain\nyes\n")
    before = user.window.studio.data.require()
    user.drag(user.handle("Rain"), user.title("Wet"))
    assert user.model.arrows and user.window.studio.data.require() is before


@pytest.mark.parametrize("name", ["heights", "markov-chain", "hamming"])
def test_models_that_take_no_data_say_so(user, name):
    user.example(name)
    paste(user, "Rain\nyes\n")
    assert "Nothing to learn" in user.panel_text and not user.session.source.data


def test_a_mark_for_missing_that_is_still_being_typed_outlasts_a_click(user):
    user.show(RAIN)
    topic = paste(user, "Rain,Wet\nyes,9\nno,no\n")
    topic.preview.missing.setFocus()
    user.keys("Ctrl+A", "9")
    user.press("Match case")
    assert rows(user) == [("yes", None), ("no", "no")]


def test_very_many_columns_are_read_while_the_last_matching_stays_greyed(user):
    names = [f"x{n}" for n in range(600)]
    user.show(model_of(**{name: ["yes", "no"] for name in names}))
    topic = paste(user, "\n".join(map(",".join, [names, ["YES"] * 600])))
    assert "No value is missing" in user.panel_text
    topic.preview.match_case.click()
    assert not topic.preview.isEnabled()
    user.settle()
    assert topic.preview.isEnabled() and "“YES” is not a state" in user.panel_text
