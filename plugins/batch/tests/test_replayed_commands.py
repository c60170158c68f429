"""A replay holds the commands that came from outside, and repeats none that the game sends."""

import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from gamefeatures import Component, Controller, WorldAction
from gamefeatures_batch import open_replay, record
from gamefeatures_batch.replays import file


@dataclass(frozen=True)
class Buy:
    item: str


@dataclass
class Till(Component):
    sold: tuple[str, ...] = ()


class Market(WorldAction):
    """It has a bot, and in each way that a feature can, sends for it and for every other player."""

    def add_to_world(self, world, scope):
        from kit import log

        def sell(player, buy):
            log.append((world.game.ticks, player.name, buy.item))
            world.game.game_state[Till].sold += (f"{player.name} {buy.item}",)
            if buy.item == "exit":
                player.destroy()
            elif buy.item == "bow":
                player.send(Buy("arrow"))

        def prompt(player, life):
            player.send(Buy("welcome"))
            world.every(life, 0.05, lambda: player.send(Buy("timer")))
            player.before_input(life, lambda: world.ticks % 4 or player.send(Buy("input")))

        world.on_command(scope, Buy, sell)
        world.each(scope, Controller, prompt)
        world.game.add_player("Bot", bot=True, scope=scope)


MARKET = """
    actions = [
        { type = "AddComponents", to = "GameState", components = ["@:Till"] },
        { type = "@:Market" },
    ]
"""


@pytest.fixture
def played(engine, write, log):
    game = engine.open("", enable=[write("market", MARKET)])
    record(game, "game.replay", hash_every=1)
    for name in ("Ada", "Bo"):
        game.add_player(name)
    for seamless in (True, False):
        ada, bo = (each for each in game.players if not each.bot)
        bo.send(Buy("cap"))
        ada.send(Buy("bow"))
        game.advance(ticks=7)
        ada.send(Buy("lost"))
        game.travel("", seamless=seamless)
    for item in ("axe", "exit", "unsaid"):
        game.local_player.send(Buy(item))
    game.advance(ticks=5)
    game.close()
    played, log[:] = list(log), []
    return played


def test_a_replay_handles_the_same_commands_in_the_same_ticks(engine, played, log):
    again = open_replay(engine, "game.replay")
    again.local_player.send(Buy("a viewer's click"))
    again.advance(ticks=99)
    assert (again.ended, again.reason, log) == (True, "", played)
    assert {item for _, name, item in played if name == "Ada"} == {
        *("welcome", "timer", "input", "bow", "arrow", "axe", "exit")
    }
    assert {item for _, name, item in played if name == "Bot"} == {"welcome", "timer", "input"}


@pytest.mark.parametrize(
    "odd", [(1, "(this):s", b"\x80"), (1, f"({__name__}):Buy", b"\xc1"), (99, "nobody's", b"")]
)
def test_a_command_that_fits_no_handler_is_passed_over(engine, played, log, odd):
    began, rest = file.read(Path("game.replay"))
    records = [began, file.Command(0, *odd), *rest]
    Path("game.replay").write_bytes(file.FIRST_LINE + b"".join(map(file.encoded, records)))
    again = open_replay(engine, "game.replay")
    again.advance(ticks=99)
    assert (again.reason, log, "this" in sys.modules) == ("", played, False)
