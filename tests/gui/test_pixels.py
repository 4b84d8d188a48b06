import pytest
from PySide6.QtCore import QPointF

import pgmstudio as pgm
from pgmstudio.gui.export.picture import page_of
from pgmstudio.gui.export.svg import svg
from tests.gui.driver import CTRL, SHIFT


def titles(user):
    return [picture.title for picture in user.studio.pixels.pictures]


def pixel(user, picture, row, column):
    pixels = user.studio.pixels
    place = pixels.places()[picture]
    size = place.width() / pixels.pictures[picture].layer.columns
    return (place.topLeft() + QPointF(column - 0.5, row - 0.5) * size).toPoint()


def darkness(user, *where):
    return 1 - user.studio.pixels.grab().toImage().pixelColor(pixel(user, *where)).lightnessF()


def test_a_click_on_a_spin_goes_round_its_findings_and_the_greys_follow(user):
    user.show(pgm.ising(3, 4))
    assert titles(user) == ["Beliefs x"]
    even, seen = darkness(user, 0, 2, 4), []
    for _click in range(3):
        user.click(pixel(user, 0, 2, 3), widget=user.studio.pixels)
        finding = user.session.document.evidence.get("x2_3")
        seen.append((finding and finding.state, round(darkness(user, 0, 2, 4) - even, 2)))
    assert [state for state, _change in seen] == [1, 0, None]
    assert seen[0][1] > 0.1 and seen[1][1] < -0.1 and seen[2][1] == 0
    user.click(pixel(user, 0, 3, 1), CTRL, user.studio.pixels)
    assert [v.name for v in user.session.selection.variables(user.model)] == ["x3_1"]


def test_the_switch_and_the_exported_picture_agree_and_other_models_have_neither(user):
    user.show(pgm.ising(3))
    for choice, graph, pixels in [("Graph", 1, 0), ("Both", 1, 1), ("Pixels", 0, 1)]:
        user.press(choice)
        drawn = svg(page_of(user.canvas))
        assert (b"x1_1" in drawn, b"Beliefs x" in drawn) == (graph, pixels)
        assert user.studio.pixels.isVisible() == pixels
    user.example("asia")
    assert not user.studio.pixels.isVisible() and not user.studio.pixels.switch.isVisible()


def test_the_noisy_image_is_cleaned_in_one_click_and_follows_its_pixels(user):
    user.example("denoising")
    assert "Too large" in user.studio.status.text and "annealing" in user.panel_text
    user.press("Estimate the MAP")
    assert titles(user) == ["Observed y", "Assignment x"]
    assert "a better one may exist" in user.panel_text
    before, (noisy, clean) = user.session.document, user.studio.pixels.pictures
    assert noisy.shades[:3, :4].any() or noisy.shades[-3:, :4].any()
    assert not clean.shades[:3, :4].any() and not clean.shades[-3:, :4].any()
    was = darkness(user, 0, 14, 14)
    user.click(pixel(user, 0, 14, 14), widget=user.studio.pixels)
    assert darkness(user, 0, 14, 14) + was == pytest.approx(0.9, abs=0.1)
    assert titles(user) == ["Observed y", "Assignment x"]
    user.click(pixel(user, 0, 14, 14), SHIFT, user.studio.pixels)
    assert "y14_14" not in user.session.document.evidence
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.session.document is before
    user.press("Estimate the marginals")
    user.pick(user.window.query.estimates.choice, "Mean field")
    assert "Approximate (mean field)" in user.studio.status.text and "Beliefs x" in titles(user)
    user.pick(user.window.query.estimates.choice, "An exact method again")
    assert "Too large" in user.studio.status.text and "Beliefs x" not in titles(user)
