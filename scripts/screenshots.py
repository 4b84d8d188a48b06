"""Makes the pictures in docs/images from the real window. It needs no display."""

import os
import tempfile
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PIL import Image
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio import cli
from pgmstudio.graphs.layout import placed
from pgmstudio.gui.activities.codes.topic import CodeTopic
from pgmstudio.gui.activities.learn.tables.topic import TablesTopic
from pgmstudio.gui.activities.sample.samplers.activity import Samplers
from pgmstudio.gui.application import make_application
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.window import Window
from pgmstudio.model.selection import Selection

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def settle(window: Window) -> None:
    for _pass in range(4):
        QApplication.processEvents()
        while any(job.busy for job in window.findChildren(Job)):
            QApplication.processEvents()


def open_example(window: Window, name: str, **observed: str) -> None:
    window.studio.session.history.setClean()
    window.files.open_example(name)
    settle(window)
    for variable_name, state in observed.items():
        variable = window.studio.session.model.variables[variable_name]
        window.studio.commands.observe(variable.id, variable.states.index(state))


def step_to(window: Window, method: str, position: int) -> None:
    window.show_activity("steps")
    window.steps.switch.choose(method)
    settle(window)
    window.steps.player.seek(position)


def capture(window: Window, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def render(model: str, name: str, options: str) -> None:
    assert cli.main(["render", model, str(IMAGES / name), *options.split()]) == 0


def first_model(window: Window) -> None:
    model = pgm.bayesian_network(
        dict.fromkeys(["Rain", "Wet"], ("false", "true")),
        [("Rain", [0.8, 0.2]), (["Rain", "Wet"], [[0.9, 0.1], [0.1, 0.9]])],
    )
    window.studio.session.open(placed(model))
    settle(window)
    wet = model.variables["Wet"].id
    window.studio.commands.observe(wet, 1)
    window.studio.session.select(Selection((wet,)))
    capture(window, "first-model")


def main() -> None:
    make_application()
    IMAGES.mkdir(exist_ok=True)
    render("burglary", "messages.gif", "-e J=true -e M=true --first 2 --last 9")
    render("asia", "moral.png", "--view moral -e xray=yes")
    with tempfile.TemporaryDirectory() as folder:
        preferences = Preferences(Settings())
        preferences.choose(theme="light", motion=False)
        window = Window(preferences, Path(folder))
        window.resize(1366, 768)
        window.show()

        first_model(window)
        open_example(window, "denoising")
        capture(window, "too-large")

        open_example(window, "asia", dysp="yes")
        window.show_activity("independence")
        variables = window.studio.session.model.variables
        window.independence.pick(xs=(variables["tub"].id,), ys=(variables["smoke"].id,))
        capture(window, "independence")

        open_example(window, "asia", xray="yes", dysp="yes")
        session = window.studio.session
        session.select(Selection((session.model.variables["dysp"].id,)))
        capture(window, "query")

        open_example(window, "burglary", J="true", M="true")
        step_to(window, "belief-propagation", 8)
        capture(window, "messages")
        practice = window.steps.practice
        window.steps.player.seek(7)
        practice.start()
        practice.form.show_button.click()
        for field, text in zip(practice.form.fields, ("0.716", "0.284"), strict=True):
            field.setProperty("text", text)
        practice.form.check()
        capture(window, "practice")
        window.steps.player.seek(8)
        lesson = window.teaching.lesson
        window.studio.veil.set_on(True)
        lesson.add()
        lesson.amend("", caption="Both neighbours call. What does the factor tell Burglary?")
        window.teaching.present.start()
        # Without a display, the screen is not a projector's.
        window.showNormal()
        window.resize(1366, 768)
        window.splitter.setSizes([806, 560])
        capture(window, "present")
        window.teaching.present.stop()

        open_example(window, "misconception")
        samplers = window.sample.topics["samplers"]
        assert isinstance(samplers, Samplers)
        samplers.setup.start.setText("B=1, D=0")
        samplers.setup.randoms.setText("0.62")
        window.show_activity("sample")
        settle(window)
        samplers.player.seek(1)
        capture(window, "gibbs")

        open_example(window, "ldpc")
        window.show_activity("query")
        code = window.querying.topic
        assert isinstance(code, CodeTopic)
        code.tabs.choose("curve")
        code.curve.run.click()
        capture(window, "codes")

        open_example(window, "thumbtack")
        window.show_activity("learn")
        window.learn.switch.choose("tables")
        tables = window.learn.topic
        assert isinstance(tables, TablesTopic)
        tables.prior.kind.setCurrentIndex(1)
        tables.prior.weight.setValue(2)
        tables.tabs.choose("step")
        capture(window, "learn-tables")

        open_example(window, "two-coins")
        window.show_activity("learn")
        window.learn.switch.choose("em")
        settle(window)
        if player := window.learn.shown_player():
            player.seek(2)
        capture(window, "em")

        open_example(window, "weather")
        step_to(window, "forward-backward", 2)
        capture(window, "sequence")
        open_example(window, "convolutional")
        window.show_activity("steps")
        settle(window)
        player = window.stepping.shown_player()
        assert player is not None
        player.seek(9)
        capture(window, "trellis")

        open_example(window, "kalman-velocity")
        window.show_activity("steps")
        settle(window)
        kalman = window.stepping.topic.shown_player()
        assert kalman
        kalman.seek(8)
        capture(window, "kalman")

        open_example(window, "plane-fix")
        window.show_activity("steps")
        settle(window)
        window.shown_run().player.seek(5)
        capture(window, "gaussians")

        open_example(window, "asia")
        sampler = window.shown_data().sampler
        sampler.share.setValue(5)
        sampler.unseen = {session.model.variables["either"].id}
        sampler.draw.click()
        capture(window, "data")
        session.history.setClean()

        preferences.choose(theme="dark")
        open_example(window, "extended-student")
        step_to(window, "junction-tree", 24)
        capture(window, "clique-tree")
        session.history.setClean()
        window.close()
    with Image.open(IMAGES / "messages.gif") as slides:
        slides.seek(3)
        slides.save(IMAGES / "slide.png")


if __name__ == "__main__":
    main()
