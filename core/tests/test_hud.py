import itertools
from dataclasses import dataclass

import pytest

from gamefeatures import (
    Ability,
    Bar,
    Button,
    Column,
    GameFeaturesError,
    Image,
    Row,
    Slot,
    Text,
    Widget,
)

TOP = "HUD.Slot.Top"


@dataclass
class Label(Widget):
    text: str

    def view(self):
        return self.text


@dataclass
class Menu(Widget):
    name: str
    log: list

    def view(self):
        return Button("OK", lambda: self.log.append(f"{self.name} clicked"))

    def on_input(self, tag):
        self.log.append(f"{self.name} heard {tag}")


def test_widgets_stack_by_priority_then_feature_order(engine, add, world, player):
    leases = {}
    for name, priority in [("c", 0), ("z", 5), ("a", 0), ("b", 0)]:
        widget = f'{{ type = "@:Label", text = "{name}", slot = "{TOP}", priority = {priority} }}'
        add(name, actions=[f'{{ type = "AddWidgets", widgets = [{widget}] }}'])
        leases[name] = engine.features.activate(name, world)
    assert player.hud.text(TOP) == "z\na\nb\nc"
    leases["b"].close()
    assert player.hud.text(TOP) == "z\na\nc"
    assert world.game.add_player("Bot", bot=True).hud.widgets(TOP) == []


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_a_widget_may_arrive_before_its_slot_or_after(player, scope, order):
    parts = [(Slot("Panel"), TOP), (Slot("Inner"), "Panel"), (Label("hello"), "Inner")]
    for index in order:
        assert player.hud.text("Inner") == ""
        player.hud.add(scope, *parts[index])
    assert player.hud.text("Inner") == player.hud.text(TOP) == "hello"


@pytest.mark.parametrize(("children", "text"), [(False, "exact"), (True, "exact\nchild")])
def test_a_slot_takes_child_tags_only_if_it_says_so(player, scope, children, text):
    player.hud.add(scope, Slot("Panel", children), TOP)
    for label, slot in [("exact", "Panel"), ("child", "Panel.Icon"), ("other", "Panels")]:
        player.hud.add(scope, Label(label), slot)
    assert player.hud.text("Panel") == text


def test_slots_that_hold_each_other_do_not_loop(player, scope):
    for tag, slot in [("A", TOP), ("B", "A"), ("A", "B"), (TOP, "B")]:
        player.hud.add(scope, Slot(tag), slot)
    player.hud.add(scope, Label("once"), "B")
    assert (player.hud.text(TOP), player.world.faults) == ("once", [])


def test_elements_read_as_text(player, scope):
    class Rich(Widget):
        def view(self):
            return Column(Row(Text("a"), Image("x/y.png", "icon"), ""), Bar(3, 10, "Air"))

    player.hud.add(scope, Rich(), TOP)
    assert player.hud.text(TOP) == "a  icon\nAir 3 / 10"


def test_only_the_top_of_the_highest_layer_takes_input(game, player, scope, log):
    class Jump(Ability):
        def run(self, scope):
            log.append("jumped")

    player.pawn.abilities.grant(scope, Jump(), input="Input.Go")
    layers = [("modal", "Modal"), ("pause", "GameMenu"), ("options", "GameMenu")]
    menus = {n: player.hud.add(scope, Menu(n, log), f"HUD.Layer.{layer}") for n, layer in layers}
    for name in ("modal", "options", "pause"):
        player.press("Input.Go")
        game.advance(ticks=1)
        player.hud.click("OK")
        assert log == [f"{name} heard input.go", f"{name} clicked"]
        player.hud.remove(menus[name])
        log.clear()
    player.press("Input.Go")
    game.advance(ticks=1)
    assert log == ["jumped"]
    with pytest.raises(GameFeaturesError, match="No button"):
        player.hud.click("OK")
