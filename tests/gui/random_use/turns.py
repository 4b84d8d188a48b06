"""A turn of moves on one document, with the checks between them."""

from tests.gui.random_use import checks


def take_turn(player, name, moves):
    user, opened = player.user, []

    def note_start():
        opened[:] = [user.session.source]

    user.session.opened.connect(note_start)
    try:
        while not opened:
            player.open(name)
            while not (player.wait() or opened):
                pass
        for move in range(1, moves + 1):
            player.move()
            if player.rng.random() < 0.4:
                player.wait()
            checks.canvas_matches_model(user)
            checks.live_numbers_are_current(user)
            if move % 10 == 0:
                checks.nothing_shown_is_stale(user, player.wait)
            if move % 50 == 0 or move == moves:
                checks.saving_and_opening_gives_the_same(user)
                checks.undo_restores_the_start_and_redo_the_end(user, *opened)
    finally:
        user.session.opened.disconnect(note_start)
