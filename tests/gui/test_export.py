import csv
import io
import re
import threading
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import pgmstudio as pgm
from pgmstudio.formats.files import FORMATS
from pgmstudio.gui.export import devices, recording, slides
from pgmstudio.gui.export.picture import page_of, picture
from pgmstudio.gui.export.svg import svg, svg_of
from pgmstudio.gui.export.tex import escaped
from pgmstudio.gui.export.tikz import tikz
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import UNWATCHED, Watch
from tests.gui.driver import CTRL

NAMES = ["<b>x</b>", "$a_$", "50% & up", "=1+1", "吸烟"]
SVG = "{http://www.w3.org/2000/svg}"


def texts(page):
    return [text.text for text in ElementTree.fromstring(svg(page)).iter(f"{SVG}text")]


@pytest.fixture
def odd(user):
    links = [(NAMES[n : n + 2], [0.9, 0.1, 0.2, 0.8]) for n in range(4)]
    states = dict.fromkeys(NAMES, ("@no", "yes"))
    return user.show(pgm.bayesian_network(states, [(NAMES[0], [0.25, 0.75]), *links]))


def export(user, what, *answers):
    return user.answering(user.window.menus.by_id[f"export-{what}"].trigger, *answers)


def exported(user, what, path):
    export(user, what, path)
    assert path.name in user.notice
    return path


def rows(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def pixels(image):
    image = image.convertToFormat(QImage.Format_RGB32)
    return np.array(image.constBits(), int).reshape(image.height(), image.width(), 4)


def step_through(user, algorithm):
    user.window.show_activity("steps")
    user.window.steps.switch.choose(algorithm)
    user.settle()
    return user.window.steps


def test_svg_has_names_and_bars_as_text(odd, tmp_path):
    odd.observe(NAMES[0], "yes")
    root = ElementTree.parse(exported(odd, "picture", tmp_path / "a.svg"))
    texts = {text.text for text in root.iter(f"{SVG}text")}
    assert {*NAMES, "80.0%", "before the evidence"} <= texts


@pytest.mark.parametrize("view", ["graph", "factor", "clique-tree"])
def test_svg_looks_like_the_png(user, view):
    user.example("asia").studio.views.choose(view)
    page = page_of(user.canvas)
    painted = devices.image(page, 1)
    redrawn = QImage(painted)
    redrawn.fill(0)
    with QPainter(redrawn) as painter:
        QSvgRenderer(svg(page)).render(painter)
    inked = (pixels(painted) < 128).any(axis=2).sum()
    assert (abs(pixels(painted) - pixels(redrawn)) > 128).any(axis=2).sum() < 0.25 * inked


@pytest.mark.parametrize("view", ["graph", "moral", "factor", "forney", "clique-tree"])
def test_tikz_has_every_shape_and_text_of_the_svg(user, view):
    user.example("asia").studio.views.choose(view)
    page = page_of(user.canvas)
    tags = [each.tag for shape in svg_of(page).shapes for each in shape.iter() if each.tag != "g"]
    code = tikz(page).decode()
    assert code.count(r"\node[") == tags.count("text") > 7
    assert code.count(r"\path[") == len(tags) - tags.count("text")
    assert code.isascii()


def test_tikz_escapes_names(odd, tmp_path):
    code = exported(odd, "picture", tmp_path / "a.tex").read_text("utf-8")
    for name in (r"\textless{}b\textgreater{}x", r"\$a\_\$", r"50\% \& up", "=1+1", "吸烟}"):
        assert name in code
    assert r"% \usepackage{fontspec}" in code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("[a]--b", "{[}a{]}-{}-{}b"),
        ("^^5c#~", r"\textasciicircum{}\textasciicircum{}5c\#\textasciitilde{}"),
        ("μₓ→é", r"\ensuremath{\mu}\textsubscript{x}\ensuremath{\to}é"),
        ("a\n\nb", "a  b"),
    ],
)
def test_latex_prints_text_as_it_is(text, code):
    assert escaped(text) == code


def test_pdf_has_fonts_and_png_is_the_copied_picture(odd, tmp_path):
    document = exported(odd, "picture", tmp_path / "a.pdf").read_bytes()
    assert b"/ToUnicode" in document and b"/Subtype /Image" not in document
    image = QImage(str(exported(odd, "picture", tmp_path / "a.png")))
    assert np.array_equal(pixels(image), pixels(picture(odd.canvas)))


def test_tables_and_answers_as_csv(odd, tmp_path):
    odd.click(odd.title("吸烟"))
    assert rows(exported(odd, "table", tmp_path / "table.csv")) == [
        ["'=1+1", "'@no", "yes"],
        ["'@no", "0.9", "0.1"],
        ["yes", "0.2", "0.8"],
    ]
    assert ["$a_$", "yes", "0.625"] in rows(exported(odd, "marginals", tmp_path / "all.csv"))
    best = rows(exported(odd, "best", tmp_path / "best.csv"))
    assert len(best) == 4 and best[1][:5] == ["yes"] * 5
    assert float(best[1][5]) == pytest.approx(0.75 * 0.8**4)
    odd.click(odd.title(NAMES[0]))
    odd.click(odd.title(NAMES[1]), CTRL)
    joint = rows(exported(odd, "joint", tmp_path / "joint.csv"))
    assert joint[0] == [*NAMES[:2], "probability"] and joint[3] == ["yes", "'@no", "0.15"]


def test_marginals_as_latex(odd, tmp_path):
    lines = exported(odd, "marginals", tmp_path / "a.tex").read_text("utf-8").splitlines()
    assert r"\begin{tabular}{llr}" in lines and r"50\% \& up & yes & 0.5375 \\" in lines


@pytest.mark.parametrize(
    ("what", "reason"), [("table", "Select one"), ("joint", "Select the"), ("run", "no run")]
)
def test_a_missing_subject_is_explained_before_a_name_is_asked(odd, what, reason):
    assert reason in export(odd, what, "OK")[0]


def test_a_rule_too_large_for_a_table_is_not_exported_as_the_last_one_shown(user):
    causes = [f"C{number}" for number in range(40)]
    tables = [*((name, [0.5, 0.5]) for name in causes), ([*causes, "E"], pgm.noisy_or([0.5] * 40))]
    user.show(pgm.bayesian_network(dict.fromkeys([*causes, "E"], 2), tables))
    for name in ("C0", "E"):
        user.session.select(Selection((user.model.variables[name].id,)))
    assert "too large" in export(user, "table", "OK")[0]


def test_an_unwritable_file_is_reported(odd, tmp_path):
    (tmp_path / "a.1.svg").mkdir()
    assert "Cannot write" in export(odd, "picture", tmp_path / "a.1", "Replace", "OK")[-1]


@pytest.mark.parametrize(
    "algorithm", ["belief-propagation", "elimination", "junction-tree", "cluster-graph"]
)
def test_each_slide_is_what_the_window_shows_at_that_step(user, algorithm):
    steps = step_through(user.example("student"), algorithm)
    steps.player.seek(2)
    run = recording.record(
        steps.shown_run(), user.canvas, range(len(steps.narrator) + 1), "", UNWATCHED
    )
    assert steps.player.position == 2

    for position, slide in enumerate(run.slides):
        steps.player.seek(position)
        assert texts(slide.picture) == texts(page_of(user.canvas))
        assert steps.explanation.title.text() in slide.words


def test_a_run_as_slides_gif_and_web_page(odd, tmp_path):
    count = len(step_through(odd, "elimination").narrator) + 1
    document = exported(odd, "run", tmp_path / "a.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", document)) == count
    with Image.open(exported(odd, "run", tmp_path / "a.gif")) as animation:
        assert animation.n_frames == count
    page = exported(odd, "run", tmp_path / "a.html").read_text("utf-8")
    assert page.count("<section") == count
    shapes = ElementTree.fromstring(re.search("<template>(.*)</template>", page, re.DOTALL)[1])
    opening = map(int, re.search('data-shapes="(.*?)"', page)[1].split(","))
    shown = texts(page_of(odd.canvas))
    assert [text.text for number in opening for text in shapes[number].iter("text")] == shown
    assert "eliminate &lt;b&gt;x&lt;/b&gt;" in page and "<b>" not in page
    assert not re.search(r"\b(src|href)=", page)


def test_a_long_run_is_exported_from_the_player_on(odd, tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MOST_STEPS", 2)
    step_through(odd, "belief-propagation").player.seek(3)
    assert "steps 3 to 5" in export(odd, "run", "Export", tmp_path / "a.html")[0]
    assert re.findall(r"Step (\d) of", (tmp_path / "a.html").read_text("utf-8")) == list("345")


def test_cancelling_stops_the_work_and_puts_the_player_back(odd):
    steps = step_through(odd, "belief-propagation")
    watch = Watch(lambda share: share > 0.5 and watch.cancel())
    with pytest.raises(Cancelled):
        recording.record(steps.shown_run(), odd.canvas, range(9), "", watch)
    assert (steps.player.position, steps.page) == (0, "setup")
    with pytest.raises(Cancelled):
        slides.as_pdf(
            recording.record(steps.shown_run(), odd.canvas, range(2), "", UNWATCHED), watch
        )


def test_a_gif_can_be_cancelled_while_it_is_encoded(odd):
    steps = step_through(odd, "elimination")
    run = recording.record(steps.shown_run(), odd.canvas, range(2), "", UNWATCHED)
    watch = Watch(lambda _share: None)

    def save(*_arguments, **_options):
        watch.cancel()
        assert cancelled.wait(20)

    cancelled = threading.Event()
    with patch.object(Image.Image, "save", save), pytest.raises(Cancelled):
        slides.as_gif(run, watch)
    cancelled.set()


def test_losses_are_told_before_a_model_is_written(user, tmp_path):
    user.example("asia")
    path = tmp_path / "asia.uai"
    assert "cannot hold" in export(user, "model", path, "Cancel")[1] and not path.exists()
    export(user, "model", path, "Export")
    assert len(pgm.load(path).variables) == 8 and user.window.files.path is None


def test_save_as_another_format_leaves_the_work_unsaved(user, tmp_path):
    user.example("asia").observe("smoke", "yes")
    user.answering(user.window.files.save_as, tmp_path / "asia.uai", "Export")
    assert (tmp_path / "asia.uai").exists() and user.session.modified


def test_a_dot_in_a_name_is_not_an_ending(odd, tmp_path):
    save_as, path = odd.window.files.save_as, tmp_path / "lecture 1.2.pgms"
    path.write_text("older")
    assert "already exists" in odd.answering(save_as, tmp_path / "lecture 1.2", "Cancel")[1]
    assert path.read_text() == "older"
    odd.answering(save_as, tmp_path / "lecture 1.2", "Replace")
    assert list(pgm.load(path).variables) == NAMES and odd.window.files.path == path


def test_open_lists_every_readable_format(user, monkeypatch):
    filters = []
    monkeypatch.setattr(
        "pgmstudio.gui.files.QFileDialog.getOpenFileName",
        lambda *given: (filters.append(given[-1]), ""),
    )
    user.window.files.choose_and_open()
    assert all(f"*{suffix} " in filters[0] for each in FORMATS for suffix in each.suffixes)
