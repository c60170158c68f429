"""Puts a feature into games and takes it out again, in each way that tends to leave a trace."""

from __future__ import annotations

import gc
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from gamefeatures.game.engine import Engine, core_of
from gamefeatures.game.game import Game
from gamefeatures.game.world import World
from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.world.origins import Maker
from gamefeatures.players.hud_slots import LAYERS, SLOTS
from gamefeatures.testing.assignments import lasting_assignments
from gamefeatures.testing.leak_finder import who_holds
from gamefeatures.testing.pressing import Presser
from gamefeatures.testing.saving import lost_by_saving, suspects
from gamefeatures.testing.tracing import InjectedError, Tracer

Finding = tuple[str, str]
"""What was being tried, and what went wrong."""
Scenario = Callable[[], Iterator[str]]

_PLAY_SECONDS, _STEP_SECONDS = 1.5, 0.15


class Scenarios:
    """The games in which the check tries one feature."""

    def __init__(self, engine: Engine, feature: FeatureRecord, seconds: float) -> None:
        self._engine, self._feature, self._name = engine, feature, feature.name
        self._seconds = seconds
        self._tracer = Tracer(feature, self._running_maker)
        core_of(engine).observer = self._tracer.observe
        self._worlds: list[weakref.ref[World]] = []
        self._clients: list[Game] = []
        self._random = Random(0)
        self._losses: list[str] = []
        self._suspects: set[str] = set()

    def problems(self) -> Iterator[Finding]:
        for step, scenario in self._scenarios():
            yield from ((step, message) for message in self._attempt(scenario))
            yield from ((f"saving {step}", message) for message in self._losses)
            self._losses = []
        gc.collect()
        if survivor := next(filter(None, (reference() for reference in self._worlds)), None):
            yield "after its games closed", who_holds(survivor, self._feature)

    def _scenarios(self) -> Iterator[tuple[str, Scenario]]:
        name, engine = self._name, self._engine
        bare = partial(self._open, "", "gamefeatures/empty", self._feature.requires)
        home = self._home()
        at_home = partial(self._open, home, None, [])
        yield "on an empty map", partial(self._in_and_out, bare, exactly=True)
        yield "in two worlds", partial(self._two_worlds, bare)
        if home:
            yield f"on {home}", partial(self._in_and_out, at_home)
        yield "with a failure injected", partial(self._failing, at_home if home else bare)
        # A game's experiences may need the objects of its maps.
        first = self._feature.manifest.first_map
        own_map = f"/{name}/{first}" if first else home
        for each in engine.experiences():
            if each.id.startswith(f"{name}/"):
                yield f"playing {each.id}", partial(self._own, own_map, each.id)
        for each in engine.maps():
            if each.id.startswith(f"/{name}/"):
                yield f"playing {each.id}", partial(self._own, each.id, None)

    def _attempt(self, scenario: Scenario) -> list[str]:
        found: list[str] = []
        try:
            found += scenario()
        except GameFeaturesError as error:
            found.append(str(error))
        games, self._clients = [*self._engine.games, *self._clients], []
        for game in games:
            game.close()
            found += [
                f"{f.message} ({f.where})".removesuffix(" ()")
                for f in game.world.faults
                if InjectedError.__name__ not in f.traceback
            ]
        self._tracer.leaks()
        self._feature.error = None
        return found

    def _running_maker(self) -> Maker | None:
        return next(
            filter(None, (g.world.kernel.origins.current for g in self._engine.games)), None
        )

    def _home(self) -> str:
        """Return an installed map whose game has all that the feature requires, and can lack it."""
        is_a_mod = self._feature.requires and not self._feature.manifest.first_map
        for listing in self._engine.maps() if is_a_mod else ():
            try:
                names = {
                    e.name for e in self._engine.explain(listing.id, disable=[self._name]).features
                }
            except GameFeaturesError:
                continue
            if names.issuperset(self._feature.requires):
                return listing.id
        return ""

    def _open(self, url: str, experience: str | None, enable: list[str], own: bool = False) -> Game:
        disable = [] if own else [self._name]
        game = self._engine.open(url, experience=experience, enable=enable, disable=disable)
        self._worlds.append(weakref.ref(game.world))
        for name in ("Ada", "Bo"):
            game.add_player(name)
        return game

    def _play(self, game: Game, seconds: float = _PLAY_SECONDS) -> None:
        """Press everything that there is to press, and look at everything that there is to see."""
        random, presser = self._random, Presser()
        for _ in range(round(seconds / _STEP_SECONDS)):
            for player in (each for each in game.players if not each.bot):
                player.set_axis("Input.Move", (random.uniform(-1, 1), random.uniform(-1, 1)))
                for key in sorted({each.input for each in player.state.abilities if each.input}):
                    (player.press if random.random() < 0.5 else player.release)(key)
            # Only one is in menus, so that the other's abilities are played all along.
            for player in [each for each in game.players if each.local and not each.bot][1:2]:
                presser.step(player)
            _look(game)
            self._step(game, _STEP_SECONDS)
            if not self._suspects.issuperset(found := suspects(game, self._name)):
                self._suspects.update(found)
                self._save(game)
        before = game.state_hash()
        _look(game)
        if game.state_hash() != before:
            raise GameFeaturesError(
                "A widget's `view` changed the game. It is called at any rate, and in a replay "
                "not at all, so it may only read."
            )

    def _step(self, game: Game, seconds: float) -> None:
        game.advance(seconds=seconds)

    def _save(self, game: Game) -> None:
        self._losses += lost_by_saving(game, self._name, self._tracer)

    def _as_client(self, game: Game) -> None:
        """Run the same actions where there is no authority, as a client does."""
        client = self._engine.open(setup=game.setup.for_clients(), authority=False)
        client.advance(seconds=0.5)
        self._clients.append(client)
        client.close()

    def _gone(self, game: Game) -> Iterator[str]:
        for _ in range(
            int(core_of(self._engine).features.leave_seconds * self._engine.tick_rate) + 2
        ):
            if self._name in game.features:
                game.advance(ticks=1)
        yield from self._tracer.leaks()
        for line in dict.fromkeys(game.world.ledger()):
            if line.feature == self._name:
                yield f'The {line.kind} "{line.what}" is still there.'

    def _in_and_out(self, open_game: Callable[[], Game], exactly: bool = False) -> Iterator[str]:
        game = open_game()
        yield from lasting_assignments(game, self._name)
        yield from self._gone(game)
        for seconds in (_PLAY_SECONDS if exactly else self._seconds, _PLAY_SECONDS):
            before, players = Counter(game.world.ledger()), len(game.players)
            with self._engine.features.activate(self._name, game.world):
                self._play(game, seconds)
                self._save(game)
                self._as_client(game)
                if game.players and game.players[0].pawn:
                    game.respawn(game.players[0])
                game.advance(ticks=2)
            found = list(self._gone(game))
            after = Counter(game.world.ledger())
            # In a living game the others' things come and go too, so only a bare one is compared.
            if (
                exactly
                and not found
                and not self._feature.requires
                and players == len(game.players)
            ):
                found += [
                    f'The {e.kind} "{e.what}" of {e.feature} has gone.' for e in before - after
                ]
                found += [f'The {e.kind} "{e.what}" of {e.feature} is new.' for e in after - before]
            yield from found

    def _two_worlds(self, open_game: Callable[[], Game]) -> Iterator[str]:
        first, second = open_game(), open_game()
        untouched = second.world.ledger(), second.state_hash()
        with self._engine.features.activate(self._name, first.world) as lease:
            self._play(first)
            if (second.world.ledger(), second.state_hash()) != untouched:
                yield "It changed a world that it was not in."
            with self._engine.features.activate(self._name, second.world):
                held = second.world.ledger(), second.state_hash()
                lease.close()
                if (second.world.ledger(), second.state_hash()) != held:
                    yield "Leaving one world changed another."
                self._play(second)
        first.advance(
            seconds=core_of(self._engine).features.leave_seconds * (self._name in first.features)
        )
        yield from self._gone(second)

    def _failing(self, open_game: Callable[[], Game]) -> Iterator[str]:
        game, tracer = open_game(), self._tracer
        tracer.sites = {}
        lease = self._engine.features.activate(self._name, game.world)
        sites = dict(tracer.sites)
        lease.close()
        list(self._gone(game))
        for site in sites:
            tracer.fail_at = site
            try:
                self._engine.features.activate(self._name, game.world).close()
            except GameFeaturesError as error:
                if InjectedError.__name__ not in str(error):
                    raise
            tracer.fail_at = None
            yield from (
                f"When {' at '.join(filter(None, site))} failed: {each}"
                for each in self._gone(game)
            )
        with self._engine.features.activate(self._name, game.world):
            game.advance(ticks=5)

    def _own(self, url: str, experience: str | None) -> Iterator[str]:
        game = self._open(url, experience, [], own=True)
        self._play(game, self._seconds)
        self._save(game)
        self._as_client(game)
        if experience is not None:
            if url.startswith(f"/{self._name}/"):  # A feature cannot leave its own map.
                game.set_experience("gamefeatures/empty")
                game.travel("?experience=gamefeatures/empty")
            game.set_experience("gamefeatures/empty", disable=[self._name])
            yield from self._gone(game)


def _look(game: Game) -> None:
    for player in (each for each in game.players if not each.bot):
        for slot in (*SLOTS, *LAYERS):
            player.hud.text(slot)
