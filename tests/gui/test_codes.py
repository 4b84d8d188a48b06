import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import pgmstudio as pgm
from pgmstudio.explain.text import Tone
from pgmstudio.inference.codes.code import spelled
from tests.formats.test_graphs import ALIST
from tests.gui.driver import CTRL


@pytest.fixture
def code(user):
    user.show(pgm.transmit(pgm.code(), "1011"))
    return user.window.querying.topic


def words(code):
    rows = (code.sending.sent, code.sending.received, code.sending.decoded)
    return [spelled(row.bits) for row in rows if row.isVisible()]


def column(user, grid, index):
    return [row[index] for row in user.cells(grid)]


def test_bits_flip_in_the_panel_on_the_canvas_and_by_key(user, code):
    received = code.sending.received
    user.click(received.cell(2).center(), widget=received)
    assert words(code) == ["1011001", "1001001", "1011001"]
    assert "The message is recovered." in user.panel_text
    user.click(user.title("x1"))
    assert words(code) == ["1011001", "0001001", "0001011"]
    assert "not recovered: 2 wrong" in user.panel_text
    user.click(user.title("x2"), CTRL)
    user.keys("Ctrl+Z")
    assert words(code)[1] == "1001001"
    received.setFocus()
    user.keys("Right", "Return")
    assert words(code)[1] == "1000001"


def test_picking_the_same_channel_again_keeps_the_damage(user, code):
    user.click(user.title("x1"))
    user.pick(code.choices.channel, "Binary symmetric")
    assert words(code)[1] == "0011001"


def test_mackays_example_is_on_screen(user):
    user.example("hamming").press("Posteriors")
    best, bits = (part[2] for part in user.window.querying.topic.posteriors.parts)
    assert user.cells(best)[:2] == [["0110001 ✓", "0.6315", "2"], ["0000000", "0.2456", "1"]]
    assert column(user, bits, 2)[:3] == ["0.0615", "0.6738", "0.746"]
    assert "would pick the nearest, 0000000" in user.panel_text
    user.press("Step through")
    steps = user.window.stepping.topic
    user.press("When settled")
    user.press("Half an iteration")
    user.keys("Right", "Right")
    beliefs = steps.explanation.sections.parts[1][2]
    assert column(user, beliefs, 2)[:3] == ["0.1953", "0.8649", "0.7611"]
    user.keys("Right", "Right")
    assert "Word: 0110000\nSyndrome: 001" in user.panel_text
    assert user.canvas.marks.outlines[user.item("f₃").key] is Tone.FAULT
    user.keys("End")
    assert column(user, beliefs, 2)[:3] == ["0.1379", "0.7716", "0.8856"]
    assert user.studio.status.text.startswith("Approximate")


def test_a_message_is_reached_by_its_edge_and_written_either_way(user):
    user.example("hamming").press("Step through")
    steps = user.window.stepping.topic
    user.press("Half an iteration")
    user.keys("Right", "Right")
    user.click(user.edge("x7", "f₃"))
    table = steps.explanation.sections.parts[0][2]
    assert steps.explanation.shown.title == "Message from f₃ to x₇"
    assert user.cells(table)[-1][:3] == ["Message", "0.244", "0.756"]
    for text in ("Set-up", "Log ratios", "Min-sum", "This step"):
        user.press(text)
    assert user.cells(table)[-1][:2] == ["Message", "−2.197"]
    assert user.session.source.template.decoder == "min-sum"


def test_the_code_the_message_and_the_channel_are_chosen(user, code):
    user.pick(code.choices.family, "Random regular LDPC")
    user.retype(code.choices.settings["ldpc"].fields["bits"], "24")
    assert (len(user.model.variables), len(user.model.factors)) == (24, 18)
    user.retype(code.choices.settings["ldpc"].fields["checks_per_bit"], "5")
    assert "more than checks per bit" in user.notice
    assert code.choices.settings["ldpc"].fields["checks_per_bit"].value() == 3
    user.retype(code.sending.message, "012")
    assert "place 3" in user.notice
    user.retype(code.sending.message, "011")
    user.pick(code.choices.channel, "Erasure")
    user.press("Send with new noise")
    sent, received, decoded = words(code)
    assert "?" in received and "1" in sent and decoded == sent
    user.pick(code.choices.channel, "Gaussian")
    user.retype(code.sending.noise, "-1,5")
    assert user.session.source.template.noise == -1.5
    user.pick(code.choices.family, "Hamming (7,4)")
    user.pick(code.choices.channel, "Typed likelihoods")
    user.retype(code.sending.likelihoods, "(.1, .4, .9, .1, .1, .1, .3)")
    assert words(code) == ["0110001", "0010000", "0110001"]


def test_the_curve_is_simulated_stopped_and_forgotten(user, code):
    user.press("Error rate")
    user.pick(code.curve.effort, "up to 20,000 bits a point")
    user.press("Simulate")
    uncoded, coded = code.curve.sections.plots[0].chart.series
    assert coded.x[-1] == uncoded.x[0] and coded.y[-1] < uncoded.y[0] / 4
    QTest.mouseClick(user.button("Simulate"), Qt.LeftButton)
    user.press("Stop")
    assert "Stopped early." in user.panel_text and len(code.curve.rows) < len(coded.x)
    user.press("Simulate")
    user.pick(code.choices.channel, "Gaussian")
    assert code.curve.sections.plots[0].chart.series[1].x == []


def test_an_alist_file_waits_for_a_message(user, tmp_path):
    (tmp_path / "repeat.alist").write_text(ALIST)
    user.show(pgm.load(tmp_path / "repeat.alist"))
    code = user.window.querying.topic
    assert "Nothing has been received yet." in user.panel_text and words(code) == ["000"]
    user.drag(user.title("x1"), user.title("x1") + user.title("x2") - user.title("f₁"))
    places = user.session.source.positions
    user.press("Send")
    user.click(user.title("x2"))
    assert words(code) == ["000", "010", "000"]
    assert user.session.source.positions == places


def test_evidence_made_by_hand_is_what_is_decoded(user, code):
    for bit, state in ((0, 1), (1, 0), (2, 0), (4, 0)):
        user.studio.commands.observe(bit, state)
    user.settle()
    assert "changed by hand" in user.panel_text and "No codeword agrees" in user.panel_text
    assert words(code) == ["1011001", "1001001"]
    user.press("Send")
    assert words(code) == ["1011001"] * 3


def test_a_graph_edited_by_hand_is_another_code(user, code):
    user.click(user.title("f₃"))
    user.keys("Delete")
    assert code.choices.family.currentText() == "Given parity checks"
    assert "5 bits sent as 7" in user.studio.status.text


def test_a_message_that_is_still_being_typed_is_the_one_sent(user, code):
    code.sending.message.setFocus()
    user.keys("Ctrl+A", "0", "1", "1", "0")
    user.press("Send with new noise")
    assert user.session.source.template.message == "0110"
    user.keys("Ctrl+A", "1")
    user.click(code.sending.received.cell(2).center(), widget=code.sending.received)
    assert user.session.source.template.message == "1"


def test_a_random_message_fills_the_code_whatever_is_being_typed(user, code):
    code.sending.message.setFocus()
    user.keys("End", "1", "1")
    user.press("Random")
    assert not user.notice and len(code.sending.message.text()) == 4


def test_a_random_message_is_never_the_one_before(user):
    user.show(pgm.transmit(pgm.code("convolutional", bits=1), "1"))
    for expected in "01" * 8:
        user.press("Random")
        assert user.session.source.template.message == expected
