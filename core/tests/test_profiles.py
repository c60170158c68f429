from dataclasses import dataclass

import pytest

from gamefeatures import Actor, Component, Widget
from gamefeatures.kernel.base import profiler


@dataclass(frozen=True)
class Buy:
    pass


def test_time_is_charged_once_to_the_feature_that_spends_it(add, engine, game, player, monkeypatch):
    now, world = [0.0], game.world
    monkeypatch.setattr(profiler, "perf_counter", lambda: now[0])

    def spend(*arguments):
        now[0] += 1

    def scope(name):
        engine.features.activate(add(name), world)
        return world.scope_of(name)

    class Slow(Component):
        begin_play = answer = spend

    class Panel(Widget):
        begin_play = spend

    actor, panel = world.spawn(world.scope, Actor), scope("widget")
    asked, added = actor.add(scope("asked"), Slow()), scope("added")
    world.on(scope("listener"), str, spend)
    actor.tags.on_change(scope("tag"), "Lit", spend)
    world.on_command(scope("command"), Buy, spend)
    world.each(scope("each"), Actor, spend)
    guarded = world.guard(scope("guard"), spend)

    def send():
        spend()
        world.emit("news")
        actor.tags.add(world.scope, "Lit")
        world.spawn(world.scope, Actor).add(added, Slow())
        world.ask(asked, asked.answer)
        player.hud.add(panel, Panel(), "HUD.Slot.TopLeft")
        guarded()

    world.after(scope("timer"), 0, send)
    player.send(Buy())
    before, began = len(profiler.profiling), now[0]
    totals = world.profile(game.scope)
    game.advance(ticks=2)
    assert {name: each for name, each in totals.items() if each} == dict.fromkeys(game.features, 1)
    assert sum(totals.values()) == now[0] - began
    game.travel("")
    assert len(profiler.profiling) == before


def test_run_shows_the_profile(cli, write):
    code = """
        from gamefeatures import WorldAction
        class Do(WorldAction):
            def add_to_world(self, world, scope):
                world.after(scope, 0, lambda: world.game.travel(""))
                world.every(scope, 0.01, list)
    """
    busy = write("busy", 'actions = [{ type = "busy:Do" }]', code=code)
    done = cli("run", "", "--enable", busy, "--seconds", 0.1, "--profile", "--json")
    assert list(done.json["profile"].values()) == pytest.approx(
        sorted(done.json["profile"].values(), reverse=True)
    )
    assert done.json["profile"]["busy"] > 0
