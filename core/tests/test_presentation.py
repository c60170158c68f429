"""Widgets, cues and client actions may use chance, and the game is the same without them."""

from dataclasses import dataclass

import pytest

from gamefeatures import (
    Ability,
    Actor,
    Button,
    Component,
    Controller,
    Engine,
    Pawn,
    Widget,
    WorldAction,
)


@dataclass
class Flicker(Component):
    level: float = 0.0

    def tick(self, *_):
        self.level = self.world.random.random()

    initialize = end_play = tick

    def begin_play(self, scope):
        self.tick()
        self.world.every(scope, 0.1, self.tick)


@dataclass
class Quiet(Component):
    def tick(self, dt):
        self.world.random.random()


@dataclass
class Swarm(Component):
    @classmethod
    def tick_all(cls, components, dt):
        components[0].world.random.random()


class Moth(Actor):
    def tick(self, *_):
        self.world.random.random()

    begin_play = end_play = pre_initialize = tick


class Emote(Ability):
    policy = "on_spawn"

    async def run(self, scope):
        await self.wait(0.1)
        self.world.random.random()


@dataclass
class Tips(Widget):
    def view(self):
        return Button(f"Tip {self.world.random.random()}"[:3], self.on_input)

    def on_input(self, *_):
        self.world.random.random()

    def begin_play(self, scope):
        self.on_input()
        self.world.every(scope, 0.1, self.on_input)


class Decorate(WorldAction):
    def add_to_world(self, world, scope):
        def roll(*_):
            world.random.random()

        roll()
        scope.defer(roll)
        world.after(scope.child(), 0, roll)
        world.on(scope, str, roll)
        world.each(scope, Controller, roll)
        world.each(scope, Controller, lambda player, life: player.on_input(life, roll))
        world.each(scope, Pawn, lambda pawn, life: pawn.abilities.grant(life, Emote()))
        world.each(scope, Pawn, lambda pawn, life: pawn.add(life, Flicker()))
        world.game.when_loaded(scope, roll)
        world.spawn(scope, Moth, Swarm())
        for _ in range(2):
            world.spawn(scope, Actor, Quiet())


class Present(WorldAction):
    def add_to_world(self, world, scope):
        world.on_cue(scope, "Cue", lambda cue: world.random.random())
        world.each(scope, Controller, lambda p, life: p.hud.add(life, Tips(), "HUD.Layer.Menu"))


def play(feature, views):
    """Return the state after a second of play, and the game's next random number."""
    with Engine(seed=3, strict=True) as engine:
        game = engine.open("", enable=[feature] if feature else [])
        player = game.add_player("Ada")
        for _ in range(60):
            player.press("Input.Go")
            game.world.emit("news")
            game.world.cue("Cue.Bang", player.pawn)
            for _ in range(views if player.hud.focus else 0):
                player.hud.click("Tip")
            game.advance(ticks=1)
        state = game.state_hash()
        game.set_experience(None)
        return state, game.world.random.random()


@pytest.mark.parametrize(
    "manifest",
    [
        'actions = [{ type = "@:Present" }]',
        'actions = [{ type = "@:Decorate", side = "client" }, { type = "@:Present" }]',
        'side = "client"\nactions = [{ type = "@:Decorate" }]',
        'actions = [{ type = "AddComponents", to = "Actor", side = "client", '
        'components = ["@:Quiet"] }]',
    ],
)
def test_presentation_leaves_the_games_chance_alone_and_is_repeatable(write, manifest):
    feature = write("glitter", manifest)
    watched = play(feature, views=3)
    assert watched == play(feature, views=0)
    assert watched[1] == play(None, views=0)[1]


def test_the_same_code_in_an_ordinary_action_uses_the_games_chance(write):
    feature = write("glitter", 'actions = [{ type = "@:Decorate" }]')
    assert play(feature, views=0)[1] != play(None, views=0)[1]


def test_a_change_that_a_button_asks_for_is_the_same_as_the_hosts(write):
    feature = write("glitter", 'actions = [{ type = "@:Decorate" }]')

    def change(game):
        game.set_experience(None, enable=[feature])
        game.add_player("Bo")

    class Menu(Widget):
        def view(self):
            return Button("Go", lambda: change(self.world.game))

    with Engine(seed=3, strict=True) as engine:
        clicked, told = engine.open("", seed=3), engine.open("", seed=3)
        hud = clicked.add_player("Ada").hud
        hud.add(clicked.world.scope, Menu(), "HUD.Layer.Menu")
        hud.click("Go")
        told.add_player("Ada")
        change(told)
        assert clicked.state_hash() == told.state_hash()


def test_a_client_component_that_raises_is_stopped_alone(add, engine, game):
    class Broken(Component):
        def tick(self, dt):
            raise ValueError("no light")

    add("glitter", 'side = "client"')
    with engine.features.activate("glitter", game.world):
        actor = game.world.spawn(game.world.scope_of("glitter"), Actor, Broken(), Flicker())
        with game.world.scope.child() as timing:
            totals = game.world.profile(timing)
            game.advance(ticks=2)
        assert (actor[Broken].ready, actor[Flicker].ready) == (False, True)
        assert "glitter" in totals
    assert [str(fault)[:23] for fault in game.world.faults] == ["glitter 0: Broken.tick:"]
