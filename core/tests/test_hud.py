import itertools
from dataclasses import dataclass

import pytest

from gamefeatures import (
    Ability,
    AddWidgets,
    Bar,
    Button,
    Column,
    GameFeaturesError,
    Grid,
    Image,
    Row,
    Scroll,
    Slider,
    Slot,
    Text,
    TextField,
    Tooltip,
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


def test_controls_are_worked_and_read_with_no_window(player, scope, log):
    class Form(Widget):
        def view(self):
            name = TextField("Name", "Ada", log.append, lambda: log.append("entered"))
            cells = Grid(Tooltip("a", "a tip"), "b", Button("c", print, face="C"), columns=2)
            return Scroll(Column(name, Slider("Age", 7, log.append, 0, 10, 2), cells))

    player.hud.add(scope, Form(), TOP)
    assert player.hud.text(TOP) == "[Name: Ada]\n[Age: 7]\na  b\n[c]"
    for label, value in (("Name", "Bo"), ("Age", 4.9), ("Age", 99)):
        player.hud.enter(label, value)
    player.hud.click("Name")
    assert log == ["Bo", 4, 10, "entered"]
    with pytest.raises(GameFeaturesError, match='No slider "Name"'):
        player.hud.enter("Name", 1)


def test_a_control_refuses_a_value_that_no_window_could_edit():
    for bad in ({"step": None}, {"maximum": float("inf")}, {"minimum": "0"}):
        with pytest.raises(ValueError, match="finite numbers"):
            Slider("Age", 7, print, **bad)
    with pytest.raises(TypeError, match="not NoneType"):
        TextField("Name", None, print)


def test_input_names_the_menu_that_takes_it_and_fed_input_goes_where_it_says(game, player, scope):
    heard, log = [], []
    player.on_input(scope, heard.append)
    player.on_press(scope, "Input.Buy", lambda: log.append("outside"))
    player.set_axis("Input.Move", 1)
    player.hud.add(scope, Menu("shop", log), "HUD.Layer.GameMenu")
    player.press("Input.Buy")
    game.advance(ticks=1)
    (buy,) = heard
    assert (buy.pressed, buy.axes, buy.menu) == (("input.buy",), (), "Menu")
    for menu in ("Pause", "", "Menu"):
        player.feed(buy._replace(menu=menu))
        game.advance(ticks=1)
    assert log == ["shop heard input.buy", "outside", "shop heard input.buy"]
    player.feed(buy._replace(menu=""))  # A click has closed it there.
    game.advance(ticks=1)
    assert player.hud.focus is None


def test_going_back_closes_a_menu_unless_it_refuses_and_a_declared_one_can_return(player, scope):
    hud, log = player.hud, []
    shop = Menu("shop", log)
    shop.slot = "HUD.Layer.GameMenu"
    with scope.child() as feature:
        AddWidgets(widgets=(shop,)).add_to_world(player.world, feature)
        hud.focus.closable = False
        assert (hud.back(), hud.can_reopen) == (False, False)
        hud.focus.closable, log = True, hud.focus.log
        player.press("Input.Close")
        assert hud.back()
        player.world.game.advance(ticks=1)
        assert (hud.focus, hud.can_reopen) == (None, True)
        assert (log, player.holds("Input.Close")) == (["shop heard input.close"], False)
        hud.reopen()
        assert hud.back()
    hud.reopen()
    assert (hud.can_reopen, hud.focus) == (False, None)
