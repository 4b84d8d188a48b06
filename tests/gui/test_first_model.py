from PySide6.QtCore import QPoint

from tests.gui.driver import CTRL


def test_draw_burglary_query_it_step_save_and_reopen(open_window, tmp_path):
    user = open_window()
    user.press("Bayesian network")
    user.add("Burglary", 220, 120)
    user.add("Earthquake", 660, 120)
    user.drag(user.handle("Burglary"), QPoint(440, 320))
    user.type("Alarm")
    user.drag(user.handle("Earthquake"), user.title("Alarm"))
    for name, x in (("John", 220), ("Mary", 660)):
        user.drag(user.handle("Alarm"), QPoint(x, 530))
        user.type(name)
    user.type_column("Burglary", 1, ["0.001"])
    user.type_column("Earthquake", 1, ["0,002"])
    user.type_column("Alarm", 1, [".001", "29%", "0.94", "19/20"])
    user.type_column("John", 1, ["0.05", "0.9"])
    user.type_column("Mary", 1, ["0.01", "0.7"])

    user.press("Independence")
    user.click(user.title("Burglary"))
    user.click(user.title("Earthquake"), CTRL)
    assert user.canvas.marks.banner.text == "Burglary and Earthquake are d-separated"
    user.observe("Alarm", "true")
    assert user.canvas.marks.banner.text == "Burglary and Earthquake are d-connected"
    assert user.explained()[0][0] == "Burglary → Alarm ← Earthquake"
    user.observe("Alarm", "true")

    user.press("Query")
    user.observe("John", "true")
    user.observe("Mary", "true")
    assert user.shown("Burglary") == ["71.6%", "28.4%"]
    assert "Exact" in user.studio.status.text and "0.00208" in user.studio.status.text

    user.press("Step through")
    user.keys(*["Right"] * 8)
    assert [row[1] for row in user.cells(user.window.steps.explanation.results)] == [
        "0.001493",
        "0.5922",
    ]
    assert [text for _share, text in user.canvas.marks.messages[0].rows] == ["0.001493", "0.5922"]

    drawn = user.session.document
    user.answering(lambda: user.keys("Ctrl+S"), tmp_path / "burglary")
    user.keys("Ctrl+Q")
    assert not user.window.isVisible()

    again = open_window()
    again.press("burglary.pgms")
    assert again.session.document == drawn
    assert again.shown("Burglary") == ["71.6%", "28.4%"]
    assert "pgmstudio" in again.window.windowTitle()
