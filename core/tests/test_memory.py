"""A game that keeps changing holds on to nothing of what it was."""

import gc

from gamefeatures.experiences.plan import Plan


def test_changes_of_experience_keep_no_earlier_plan(engine):
    game = engine.open()

    def plans_after(changes):
        for _ in range(changes):
            game.set_experience()
            game.advance(ticks=1)
        gc.collect()
        return sum(type(each) is Plan for each in gc.get_objects())

    assert plans_after(2) >= plans_after(10)
