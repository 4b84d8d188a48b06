import weakref

from pgmstudio.gui.freeing import free_gradually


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
