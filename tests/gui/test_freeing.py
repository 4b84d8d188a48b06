import gc
import weakref
from dataclasses import replace

from pgmstudio.gui.freeing import free_gradually
from pgmstudio.gui.session import Session


class Part:
    def __init__(self, *within):
        self.within = list(within)


def test_what_only_the_list_holds_is_freed_and_what_is_shared_stays_whole():
    shared, many = Part(Part()), [Part() for _each in range(1000)]
    gone = [weakref.ref(each) for each in many]
    held = [Part(Part(shared, many))]
    del many
    free_gradually(held)
    assert not held and not any(each() for each in gone)
    assert len(shared.within) == 1


def test_a_gesture_leaves_one_step_in_memory_or_none_if_it_comes_back(qapp):
    session = Session(None, None)
    start = session.source
    for title in "abc":
        session.edit("Rename", lambda document, to=title: replace(document, title=to), "typing")
    assert session.history.count() == 1
    session.undo()
    assert session.source is start
    session.redo()
    assert session.source.title == "c"
    kind = type(session.history.command(0))
    steps = [each for each in gc.get_objects() if type(each) is kind]
    assert sum(step._session is session for step in steps) == 1
    session.edit("Rename", lambda _document: start, "typing")
    assert session.history.count() == 0 and session.source is start and not session.modified
