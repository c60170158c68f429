"""Commands in a game that is played alone. They pass the same checks as over a network."""

import enum
import math
from dataclasses import dataclass, field, make_dataclass
from typing import Annotated, Any, Literal

import pytest
from msgspec import Meta

from gamefeatures import (
    Actor,
    Button,
    CommandError,
    FeatureError,
    GameFeaturesError,
    Pawn,
    Widget,
    WorldAction,
)
from gamefeatures.testing import check_feature


@dataclass(frozen=True)
class Buy:
    item: str
    count: Annotated[int, Meta(ge=1)] = 1
    bid: float | None = None


class Size(enum.Enum):
    BIG = "big"


@dataclass
class Order:
    lines: list[Buy]
    size: Size
    notes: dict[str, tuple[int, bytes]]
    pay: Literal["now", "later"] = "now"


@dataclass
class Tree:
    branches: list["Tree"] = field(default_factory=list)


@dataclass
class Chest(Actor):
    coins: int = 0


@dataclass
class Shop(Widget):
    def view(self):
        return Button("Buy", lambda: self.player.send(Buy("axe")))


class Sell(WorldAction):
    def add_to_world(self, world, scope):
        from kit import log

        world.on_command(scope, Buy, lambda _, buy: log.append((scope.feature.name, buy.item)))


SHOP = """
    from dataclasses import dataclass
    from gamefeatures import WorldAction
    from kit import log
    @dataclass
    class Buy:
        %s
    class Open(WorldAction):
        def add_to_world(self, world, scope):
            world.on_command(scope, Buy, lambda _, buy: log.append((type(buy) is Buy, repr(buy))))
"""
SELLS = 'actions = [{ type = "@:Sell" }]'


@pytest.fixture
def heard(world, scope):
    heard = []
    world.on_command(scope, Buy, lambda player, buy: heard.append((player.name, buy.item)))
    return heard


def test_commands_arrive_once_in_the_next_tick_by_player_and_then_in_order(game, player, heard):
    game.add_player("Bo").send(Buy("cap"))
    player.send(Buy("axe"))
    player.send(Buy("bow"))
    assert heard == []
    for _ in range(2):
        game.advance(ticks=1)
        assert heard == [("Ada", "axe"), ("Ada", "bow"), ("Bo", "cap")]


def test_a_menus_button_sends_while_input_is_blocked(game, player, scope, heard):
    player.tags.add(scope, "Input.Blocked")
    player.hud.add(scope, Shop(), "HUD.Layer.Menu")
    player.hud.click("Buy")
    game.advance(ticks=1)
    assert heard == [("Ada", "axe")]


def test_the_handler_gets_a_copy_with_the_annotated_types(game, player, scope):
    heard, order = [], Order([Buy("axe", 2, 1.5)], Size.BIG, {"a": (1, b"x")})
    game.world.on_command(scope, Order, lambda _, order: heard.append(order))
    player.send(order)
    order.lines.clear()
    game.advance(ticks=1)
    assert heard == [Order([Buy("axe", 2, 1.5)], Size.BIG, {"a": (1, b"x")})]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (Buy(3), r"Expected `str`, got `int` - at `\$.item`"),
        (Buy("axe", 0), "Expected `int` >= 1"),
        (Buy("axe", 2**70), "Buy is bad"),
        (Buy("axe", bid=math.nan), "nan is not a finite number"),
        (Buy("\ud800"), "Buy is bad"),
        (Buy(print), "Buy is bad"),
        (Buy("x" * 5000), "over the 4,096 allowed"),
        (Buy, "must be a dataclass"),
        ("axe", "must be a dataclass"),
    ],
)
def test_the_sender_is_told_of_a_bad_command(game, player, heard, command, cause):
    with pytest.raises(CommandError, match=cause):
        player.send(command)
    game.advance(ticks=1)
    assert heard == []


@pytest.mark.parametrize(
    "kind", [Any, object, list, set[int], type, Pawn, Chest | None, Tree, Buy | Order, "Unknown"]
)
def test_a_class_must_say_what_a_stranger_may_put_in_it(world, scope, kind):
    before = world.ledger()
    with pytest.raises(CommandError, match="Odd cannot be a command"):
        world.on_command(scope, make_dataclass("Odd", [("value", kind)]), print)
    assert world.ledger() == before


def test_a_player_may_send_64_at_once_and_20_a_second(game, player, heard):
    for allowed in (64, 20):
        for _ in range(allowed):
            player.send(Buy("axe"))
        with pytest.raises(CommandError, match="one command too many"):
            player.send(Buy("axe"))
        game.advance(seconds=1)
    assert len(heard) == 84


def test_a_handler_that_raises_is_a_fault_and_stays(game, player, scope):
    prices, paid = {"axe": 3}, []
    game.world.on_command(scope, Buy, lambda _, buy: paid.append(prices[buy.item]))
    for item in ["moon"] * 30 + ["axe"]:
        player.send(Buy(item))
    game.add_player("Bo").send(Buy("sun"))
    game.advance(ticks=1)
    causes = [each.message.rpartition(": ")[2] for each in game.world.faults]
    assert (paid, causes) == ([3], ["'moon'"] * 20 + ["'sun'"])


def test_what_a_handler_sends_waits_and_a_player_whom_it_removes_says_no_more(game, player, scope):
    other, heard = game.add_player("Bo"), []

    def handle(who, buy):
        heard.append((game.ticks, buy.item))
        if who is player:
            other.send(Buy("echo"))
            who.destroy()

    game.world.on_command(scope, Buy, handle)
    player.send(Buy("axe"))
    player.send(Buy("bow"))
    game.advance(ticks=3)
    assert (heard, game.world.faults) == ([(1, "axe"), (2, "echo")], [])


def test_a_handler_leaves_with_its_scope(game, player, scope, caplog):
    before = game.world.ledger()
    game.world.on_command(scope, Buy, print)
    assert set(game.world.ledger()) - set(before) == {("(host)", "listener", "print (command Buy)")}
    player.send(Buy("axe"))
    scope.close()
    game.advance(ticks=1)
    assert (game.world.ledger(), "Nothing handles it" in caplog.text) == (before, True)


def test_a_class_has_one_handler_and_a_command_never_reaches_its_heir(game, player, write, log):
    first, second = write("first", SELLS), write("second", SELLS)
    game.set_experience(enable=[first])
    player.send(Buy("axe"))
    with pytest.raises(FeatureError, match="second handles Buy, which first already handles"):
        game.set_experience(enable=[first, second])
    game.advance(ticks=1)
    player.send(Buy("bow"))
    game.set_experience(enable=[second])
    player.send(Buy("cap"))
    game.advance(ticks=1)
    assert log == [("first", "axe"), ("second", "cap")]


def test_a_command_outlasts_a_refused_change_that_took_its_handler_out(game, player, write, log):
    game.set_experience(enable=[write("first", SELLS)])
    player.send(Buy("axe"))
    broken = write("broken", 'actions = [{ type = "@:Sell" }, { type = "kit:Boom" }]')
    with pytest.raises(FeatureError, match="out of fuel"):
        game.set_experience(enable=[broken])
    game.advance(ticks=2)
    assert log == [("first", "axe")]


@pytest.mark.parametrize("seamless", [False, True])
def test_travel_drops_what_is_waiting(game, player, write, log, seamless):
    game.set_experience(enable=[write("first", SELLS)])
    player.send(Buy("axe"))
    game.travel("", seamless=seamless)
    game.players[0].send(Buy("bow"))
    game.advance(ticks=2)
    assert log == [("first", "bow")]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [("item: str; count: int = 1", [(True, "Buy(item='axe', count=1)")]), ("item: int", [])],
)
def test_after_a_reload_a_command_is_of_the_new_class_or_is_dropped(
    game, player, write, log, fields, expected
):
    manifest = 'actions = [{ type = "shop:Open" }]'
    game.set_experience(enable=[write("shop", manifest, code=SHOP % "item: str")])
    player.send(__import__("shop").Buy("axe"))
    write("shop", manifest, code=SHOP % fields)
    game.engine.features.reload("shop")
    game.advance(ticks=2)
    assert (log, game.world.faults) == (expected, [])


def test_what_a_server_lacks_cannot_handle_a_command(game, write, log):
    with pytest.raises(GameFeaturesError, match="cannot handle Buy"):
        game.set_experience(enable=[write("look", f'side = "client"\n{SELLS}')])


def test_the_check_names_a_handler_that_a_save_would_lose(write, log):
    code, manifest = SHOP % "item: str", 'actions = [{ type = "%s:Open" }]'
    assert check_feature(write("sound", manifest % "sound", code=code)) == []
    late = code.replace("world.on_command(", "world.after(scope, 0.1, lambda: world.on_command(")
    problems = check_feature(write("late", manifest % "late", code=late.rstrip() + ")\n"))
    assert ['(command Buy)" is gone after saving' in str(each) for each in problems] == [True]
