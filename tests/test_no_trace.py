"""Random activations, failures, spawns, deaths, travels and new experiences leave no trace."""

import re
import sys
from dataclasses import dataclass

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from gamefeatures import (
    Ability,
    Actor,
    Component,
    Engine,
    GameFeaturesError,
    GameMode,
    Pawn,
    Widget,
    WorldAction,
)
from gamefeatures_columns import ColumnComponent, columns_of


def kit():
    return sys.modules["kit"]


def counted(scope):
    """Count a live registration outside the engine, so the test need not trust the ledger."""
    kit().live += 1
    scope.defer(lambda: setattr(kit(), "live", kit().live - 1))


@dataclass
class Armour(Component):
    weight: int = 1

    def begin_play(self, scope):
        counted(scope)
        self.actor.tags.add(scope, "Armoured")
        if kit().failing == "component":
            raise RuntimeError("cracked")

    def tick(self, dt):
        kit().calls += 1


@dataclass
class Polish(Component):
    waits_for = (Armour,)

    def begin_play(self, scope):
        counted(scope)


@dataclass
class Badge(Component):
    """With no hooks, adding it captures no state, unless `Ribbon` has ever waited for it."""

    rank: int = 0


@dataclass
class Age(Component):
    ticks: int = 0

    def tick(self, dt):
        self.ticks += 1
        kit().calls += 1


class Ribbon(Component):
    waits_for = (Badge,)

    def begin_play(self, scope):
        counted(scope)


@dataclass
class Heat(ColumnComponent):
    degrees: float = 0.0

    @classmethod
    def tick_columns(cls, columns, dt):
        columns.degrees += 1
        kit().calls += 1


class Rage(Ability):
    policy = "on_spawn"
    grants = ("Raging",)

    async def run(self, scope):
        counted(scope)
        while True:
            await self.wait(0.02)
            kit().calls += 1
            self.world.spawn(scope.feature.scope, Actor)


class Meter(Widget):
    def view(self):
        return "meter"


class Arcade(GameMode):
    def begin_play(self, scope):
        counted(scope)


class Busy(WorldAction):
    def on_activate(self, feature, scope):
        counted(scope)

    def add_to_world(self, world, scope):
        def call(*event):
            kit().calls += 1

        counted(scope)
        world.provide(scope, Busy, self)
        world.every(scope, 0.01, call)
        world.on(scope, int, call)
        world.game.when_loaded(scope, lambda: world.game.add_player("Bot", bot=True, scope=scope))
        if kit().failing == "action":
            raise RuntimeError("jammed")


class Linger(WorldAction):
    def add_to_world(self, world, scope):
        world.before_leaving(scope, lambda hold: world.after(hold, 0.04, hold.close))


def adding(component, to="Pawn"):
    return f'{{ type = "AddComponents", to = "{to}", components = [{component}] }}'


RAGE = '{ type = "AddAbilities", to = "%s", abilities = ["@:Rage"] }'
METER = '{ type = "AddWidgets", widgets = [{ type = "@:Meter", slot = "HUD.Slot.Top" }] }'
ANNEX = '{ type = "AddLevels", levels = [{ map = "/modes/room" }] }'
VIGOUR = '{ type = "AddAbilities", to = "Pawn", effects = [{ duration = 0.05, grants = ["HUD"] }] }'
FEATURES = {
    "armour": ("settings.weight = 1", [adding('"@:Armour"')]),
    "twin": ('patches."armour/settings".weight = 2', [adding('"@:Armour"'), METER]),
    "heavy": ("", [adding('{ type = "@:Armour", weight = 9 }')]),
    "polish": (
        'requires = ["armour"]',
        [adding('"@:Polish"', "@:Armour"), '{ type = "@:Linger" }'],
    ),
    "rage": ('optional = ["polish"]', [RAGE % "Pawn", RAGE % "PlayerState"]),
    "calm": ('conflicts = ["rage"]\npatches."modes/knight".tags = ["HUD"]', [METER]),
    "busy": ("", ['{ type = "SpawnActors", actors = [{ type = "Pawn" }] }', '{ type = "@:Busy" }']),
    "annex": ("", [ANNEX, VIGOUR]),
    "badge": ("", [adding('"@:Badge", "@:Age"')]),
    "medal": ("", [adding('"@:Age"'), adding('{ type = "@:Badge", rank = 2 }')]),
    "ribbon": ("", [adding('"@:Ribbon"', "@:Age")]),
    "heat": ("", [adding('"@:Heat"')]),
    "tweak": ('patches."modes/knight".components.add = ["@:Age"]', []),
    "misfit": ('requires = ["tweak", "badge"]\npatches."modes/knight".rank = 1', []),
    "rival": ('requires = ["twin"]', ['{ type = "@:Busy" }']),
}
MODES = {
    "maps/room.toml": 'actors = [{ type = "Pawn" }]',
    "pawns/knight.toml": 'components = ["@:Polish"]',
    "action_sets/hud.toml": f"actions = [{METER}]",
    "experiences/joust.toml": 'enable = ["polish", "rage", "busy"]\npawn = "modes/knight"',
    "experiences/siege.toml": 'enable = ["heavy", "calm"]\naction_sets = ["modes/hud"]',
    "experiences/parade.toml": 'enable = ["badge", "tweak", "heat"]\npawn = "modes/knight"',
    "experiences/melee.toml": 'extends = "modes/joust"\nenable = ["rival"]\ndisable = ["busy"]\n'
    'game_mode = "@:Arcade"\nsettings.armour.weight = 3',
}
EXPERIENCES = ["gamefeatures/empty", "modes/joust", "modes/siege", "modes/melee", "modes/parade"]

games = st.integers(0, 2)


def portrait(game):
    """What can be seen of a game from outside, but for ids."""
    actors = [
        (type(actor).__name__, list(actor.tags), sorted(type(c).__name__ for c in actor.components))
        for actor in game.world.actors()
    ]
    players = [
        (player.name, player.hud.text("HUD.Slot.Top"), len(list(player.state.abilities)))
        for player in game.players
    ]
    weight = game.world.settings["armour"]["weight"]
    return game.experience, game.features, sorted(actors), players, weight, game.world.ledger()


def summary(game):
    return game.experience, game.features, game.state_hash()


class Machine(RuleBasedStateMachine):
    def __init__(self, urls):
        super().__init__()
        vars(kit()).update(live=0, calls=0, failing=None)
        self.engine = Engine(seed=0, project=None)
        for url in urls:
            self.engine.features.register(url)
        self.games = [self.engine.open() for _ in range(3)]
        self.players = [game.add_player("Ada") for game in self.games]
        self.portraits = [portrait(game) for game in self.games]
        self.extras = [game.world.scope.child() for game in self.games]
        self.leases = []

    def attempt(self, index, in_tick, failing, change):
        """Make a change, between ticks or inside one. If it is refused, nothing has changed."""
        game = self.games[index]
        kit().failing = failing
        if in_tick:
            game.world.after(self.extras[index], 0, change)
            game.advance(ticks=1)
        else:
            # An injected failure may also hit an old feature on its way back in.
            before = None if failing else [*map(summary, self.games)]
            try:
                change()
            except GameFeaturesError:
                assert failing or [*map(summary, self.games)] == before
        kit().failing = None

    @rule(
        index=games,
        name=st.sampled_from(sorted(FEATURES)),
        everywhere=st.booleans(),
        in_tick=st.booleans(),
        failing=st.sampled_from([None, None, "action", "component"]),
    )
    def activate(self, index, name, everywhere, in_tick, failing):
        world = None if everywhere else self.games[index].world
        activate = self.engine.features.activate
        self.attempt(index, in_tick, failing, lambda: self.leases.append(activate(name, world)))

    @rule(index=games, which=st.integers(0, 9), in_tick=st.booleans())
    def release(self, index, which, in_tick):
        if self.leases:
            self.attempt(index, in_tick, None, self.leases.pop(which % len(self.leases)).close)

    @rule(
        index=games,
        experience=st.sampled_from(EXPERIENCES),
        in_tick=st.booleans(),
        failing=st.sampled_from([None, None, "action", "component"]),
    )
    def change_experience(self, index, experience, in_tick, failing):
        self.attempt(index, in_tick, failing, lambda: self.games[index].set_experience(experience))

    @rule(
        index=games,
        experience=st.sampled_from(EXPERIENCES),
        seamless=st.booleans(),
        in_tick=st.booleans(),
        failing=st.sampled_from([None, None, "action", "component"]),
    )
    def travel(self, index, experience, seamless, in_tick, failing):
        game, url = self.games[index], f"?experience={experience}"
        self.attempt(index, in_tick, failing, lambda: game.travel(url, seamless=seamless))
        if self.extras[index].closed:
            self.extras[index] = game.world.scope.child()
            (self.players[index],) = (each for each in game.players if not each.bot)

    @rule(index=games)
    def spawn(self, index):
        self.games[index].world.spawn(self.extras[index], Pawn)

    @rule(index=games, which=st.integers(0, 9), in_tick=st.booleans())
    def kill(self, index, which, in_tick):
        if pawns := self.games[index].world.actors(Pawn):
            self.attempt(index, in_tick, None, pawns[which % len(pawns)].destroy)

    @rule(index=games)
    def respawn(self, index):
        self.games[index].respawn(self.players[index])

    @rule(index=games, ticks=st.integers(1, 4))
    def advance(self, index, ticks):
        self.games[index].advance(ticks=ticks)

    @invariant()
    def only_active_features_own_anything(self):
        for game in self.games:
            owners = {line.feature for line in game.world.ledger()}
            assert owners <= {*game.features, "(game)", "(host)"}
            assert "armour" in game.features or "polish" not in game.features
            assert not {"calm", "rage"} <= set(game.features)

    @invariant()
    def rows_and_waits_follow_the_components(self):
        for world in (game.world for game in self.games):
            with columns_of(world, Heat) as rows:
                assert sorted(e.actor.id for e in rows) == [e.id for e in world.actors(Heat)]
            assert all(each[Ribbon].ready == (Badge in each) for each in world.actors(Ribbon))

    @invariant()
    def the_only_faults_are_those_injected(self):
        for game in self.games:
            for fault in game.world.faults:
                assert re.search("cracked|jammed|did not come back", fault.message), fault.traceback

    def teardown(self):
        with self.engine:
            for scope in (*self.leases, *self.extras):
                scope.close()
            for game, player in zip(self.games, self.players, strict=True):
                game.set_experience("gamefeatures/empty")
                game.advance(ticks=5)
                if player.pawn is None:
                    game.respawn(player)
            assert [portrait(game) for game in self.games] == self.portraits
            kit().calls = 0
            for game in self.games:
                game.advance(ticks=3)
                game.world.emit(1)
            assert (kit().live, kit().calls) == (0, 0)
            assert "active" not in {feature.state for feature in self.engine.features}


def test_every_world_ends_as_it_began(write, log):
    urls = [
        write(name, f"actions = [{', '.join(actions)}]\n{head}")
        for name, (head, actions) in FEATURES.items()
    ]
    urls.append(write("modes", files=MODES))
    # No shrinking: it takes minutes, and the steps that are printed are enough to go by.
    options = settings(max_examples=75, phases=[Phase.generate], stateful_step_count=40)
    run_state_machine_as_test(lambda: Machine(urls), settings=options)
