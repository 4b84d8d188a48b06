import pytest
from PySide6.QtCore import QPointF

from pgmstudio.explain.text import Tone
from pgmstudio.explain.trellis import Branch, Role, Stage, Trellis
from pgmstudio.gui.export import recording
from pgmstudio.gui.widgets.trellis import TrellisView, node_words
from pgmstudio.model.watch import UNWATCHED


def stepping(user, example):
    user.example(example).press("Step through")
    return user.window.stepping.topics["trellis"]


@pytest.fixture
def view(user):
    view = TrellisView(user.studio.preferences)
    view.resize(378, 300)
    yield view
    view.close()


def endless(asked, current):
    def stage(index):
        asked.add(index)
        branches = [Branch(0, 1, "0.3", Role.PATH), Branch(1, 1, "0.7", Role.DISCARDED)]
        return Stage(str(index), "walk", ["0.25", "0.75"], branches, chosen=1)

    return Trellis(["rain", "sun"], 10**8, stage, current)


@pytest.mark.parametrize("type_size", [14, 24])
def test_a_long_trellis_follows_scrolls_and_asks_only_for_stages_near_the_view(
    user, view, type_size
):
    user.studio.preferences.choose(type_size=type_size)
    asked = set()
    view.show_trellis(endless(asked, 5_000_000))
    picture, image = view.area.picture, view.area.viewport().grab().toImage()
    assert {4_999_999, 5_000_000} <= set(picture.shown) and len(asked) < 10
    assert picture.node_at(QPointF(picture.width, picture.centre(5_000_000, 0).y())) is None
    colours = {image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}
    assert user.studio.preferences.theme.tones[Tone.CHOSEN].rgb() in colours
    bar = view.area.horizontalScrollBar()
    bar.triggerAction(bar.SliderAction.SliderToMaximum)
    assert view.area.picture.shown[-1] == 10**8 - 1
    view.show_trellis(endless(asked, 7))
    assert 7 in view.area.picture.shown and bar.value() == view.area.picture.shown[0]


def test_a_node_tells_of_its_branches_and_too_many_states_are_not_drawn(view):
    assert node_words(endless(set(), 0), 3, 1).splitlines() == [
        "3 · sun · 0.75",
        "from rain · 0.3 · best path",
        "from sun · 0.7 · discarded",
    ]
    view.show_trellis(Trellis(["s"] * 65, 5, None))
    assert view.area.isHidden() and "65 states" in view.key.text()


def test_the_worked_example_by_viterbi_and_by_bcjr(user):
    topic = stepping(user, "convolutional")
    user.press("Step")
    user.keys("Right", "Right")
    assert user.listing(topic.explanation.sections, 1)[:2] == [
        ["00→00", "0/00", "2", "0", "2 ◂"],
        ["01→00", "0/11", "1", "2", "3"],
    ]
    user.keys("End")
    assert "Decoded 1011, the message that was sent" in user.panel_text
    assert "0.8863" in user.panel_text
    user.press("Progress")
    metrics = ["".join(row[1:]) for row in user.listing(topic.details)[1:]]
    assert metrics == ["2∞0∞", "2141", "2212", "2222", "32∞∞", "2∞∞∞"]
    user.press("Set-up")
    user.pick(topic.decoder, "BCJR, sum-product")
    user.press("Probabilities")
    user.press("Step")
    assert user.listing(topic.explanation.sections) == [
        ["00", "1×0.01", "0.01", "0.0122"],
        ["10", "1×0.81", "0.81", "0.9878"],
    ]
    user.keys("End")
    user.press("Progress")
    chances = [row[1] for row in user.listing(topic.details)]
    assert chances == ["0.9973", "0.1097", "0.9875", "0.9973"]
    user.keys("Ctrl+Z")
    assert "Viterbi" in user.studio.status.text


def test_a_click_flips_a_bit_and_the_run_is_exported_with_its_trellis(user):
    topic = stepping(user, "convolutional")
    user.click(user.point(user.item("x3").rect.center()))
    user.settle()
    run = recording.record(topic.shown_run(), user.canvas, range(2, 4), "", UNWATCHED)
    assert "Stage 2: received 10" in run.slides[0].words
    assert all('alt="Trellis"' in slide.words for slide in run.slides)


def test_turbo_decoders_hand_over_their_extrinsic_values(user):
    topic = stepping(user, "turbo")
    assert "3 bits are not as sent" in user.studio.status.text
    user.press("Step")
    first = user.listing(topic.explanation.sections)
    user.keys("Right")
    second = user.listing(topic.explanation.sections)
    assert [row[2] for row in second] == [row[3] for row in first]
    user.click_cell(topic.explanation.sections.parts[0][2], 4, 3)
    assert topic.arithmetic.title.text() == f"Decoder 2 on u₅: extrinsic {second[4][3]}"
    factor = topic.story.code.chains[1].factors[1]
    user.click(user.point(user.canvas.figure.nodes[factor].rect.center()))
    assert topic.bit.value() == 4
    user.press("This step")
    user.keys("End")
    assert "Decoded 101100, the message that was sent" in user.panel_text
    assert "Approximate" in user.studio.status.text
    user.press("One bit")
    user.example("convolutional").press("Step through")
    assert topic.page == "setup" and topic.tabs.buttons["bit"].isHidden()
