"""Every kind of change that a game can make is in its replay."""

import contextlib
from pathlib import Path
from random import Random

import pytest

from gamefeatures import Engine, FeatureError
from gamefeatures_batch import open_replay, record

CODE = """
    from dataclasses import dataclass
    from gamefeatures import Actor, Controller, WorldAction
    @dataclass
    class Die(Actor):
        roll: float = 0.0
        def tick(self, dt):
            self.roll += self.world.random.random()
    class Rider(Controller):
        pass
    class Start(WorldAction):
        def add_to_world(self, world, scope):
            world.spawn(scope, Die, position=(world.random.random(), 0))
            features = world.game.engine.features
            %s
"""
ACTIONS = {
    "dice": "",
    "cards": "",
    "fade": "world.before_leaving(scope, lambda hold: world.after(hold, 0.05, hold.close))",
    "broken": "raise ValueError('a slip')",
    "bouncer": "[p.destroy() for p in world.game.players[:1]]; raise ValueError('a slip')",
    "tout": "world.game.add_player('Guest'); raise ValueError('a slip')",
    "usher": "world.game.add_player('Usher')",
    "blink": "world.after(scope, 0.02, lambda: features.activate('cards', world).close())",
    "peek": "world.after(scope, 0.02, lambda: features.reload('dice'))",
}
FILES = {
    "maps/hall.toml": '[[actors]]\ntype = "dice:Die"',
    "maps/lift.toml": "",
    "pawns/hero.toml": "",
    "experiences/walk.toml": 'pawn = "dice/hero"',
    "experiences/ride.toml": 'pawn = "dice/hero"\ncontroller = "dice:Rider"',
}


def refused(game, name="broken"):
    with pytest.raises(FeatureError, match="a slip"):
        game.set_experience(enable=[name])


def reorder(game):
    Path("gamefeatures.toml").write_text('order = ["dice", "cards"]')
    game.set_experience(enable=["cards"])
    Path("gamefeatures.toml").unlink()


def by_lift(game):
    game.travel("/dice/hall", seamless=True, transition="/dice/lift", transition_seconds=0.05)


STEPS = {
    "in and out": lambda game: game.engine.features.activate("cards", game.world).close(),
    "slow leaving": lambda game: (game.set_experience(enable=["fade"]), game.set_experience()),
    "refused": refused,
    "refused after a player went": lambda game: refused(game, "bouncer"),
    "refused after a player came": lambda game: (refused(game, "tout"), game.add_player("Di")),
    "the player's order": reorder,
    "reload": lambda game: game.engine.features.reload("dice"),
    "map reload": lambda game: game.reload_map(),
    "transition map": by_lift,
    "two travels": lambda game: (game.travel("/dice/lift"), game.travel("/dice/hall")),
    "new roles": lambda game: game.set_experience("dice/ride"),
    "a feature adds a player": lambda game: game.set_experience(enable=["usher"]),
    "a feature's own lease": lambda game: game.set_experience(enable=["blink"]),
    "a feature's own reload": lambda game: game.set_experience(enable=["peek"]),
    "a player comes": lambda game: game.add_player("Cy"),
    "a player goes": lambda game: [each.destroy() for each in game.players[:1]],
}


@pytest.fixture
def check(write):
    """Record a game in which each step is followed by its ticks, and play it again."""
    folders = [
        write(
            name,
            f'actions = [{{ type = "{name}:Start" }}]',
            FILES if name == "dice" else {},
            code=CODE % action,
        )
        for name, action in ACTIONS.items()
    ]

    @contextlib.contextmanager
    def new_engine():
        with Engine(seed=1) as engine:
            for folder in folders:
                engine.features.register(folder)
            yield engine

    def ending(game):
        assert not game.world.faults
        names = [each.name for each in game.players]
        return game.reason, game.ticks, game.state_hash(), game.features, names

    def check(steps):
        with new_engine() as engine:
            game = engine.open("/dice/hall", experience="dice/walk")
            with record(game, "game.replay", hash_every=1):
                game.add_player("Ada"), game.add_player("Bo", local=False)
                game.advance(ticks=2)
                for step, ticks in steps:
                    STEPS[step](game)
                    for player in game.players:
                        player.set_axis("Input.Move", (1, 0))
                    game.advance(ticks=ticks)
            expected = ending(game)
        with new_engine() as engine:
            game = open_replay(engine, "game.replay")
            game.advance(ticks=999)
            assert ending(game) == expected, steps

    return check


@pytest.mark.parametrize("step", STEPS)
def test_a_change_is_played_again(check, step):
    check([(step, 6)])


@pytest.mark.parametrize("seed", range(10))
def test_changes_in_any_order_are_played_again(check, seed):
    random = Random(seed)
    steps = random.choices([*STEPS], k=8)
    # A reload is refused on a transition map, so that is waited out.
    check(
        [(step, 5 if step == "transition map" else random.choice([0, 0, 1, 4])) for step in steps]
    )
