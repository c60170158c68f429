from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import pytest
from lan import QUIET

from gamefeatures import Actor, Component, GameFeaturesError, Pawn, replicated
from gamefeatures_keycards import Door
from gamefeatures_topdown import Collider, LookShown, Sprite
from shooter_core import Equipment, Health, Match, hurt
from shooter_grenades import Grenade

FIRE = "Input.Weapon.Fire"


@dataclass
class Purse(Component):
    shown: tuple[int, int] = replicated((0, 0))
    friend: Actor | None = replicated(None)
    coins: dict[str, int] = replicated({}, to="owner")
    secret: int = 0

    def tick(self, dt):
        self.secret += 1


@dataclass(eq=False)
class Crate(Actor):
    label: str = replicated("")

    replicated = True


@dataclass(frozen=True)
class Gong:
    replicated: ClassVar[bool] = True

    by: Actor | None
    notes: tuple[float, ...]


def test_marked_fields_reach_all_or_the_owner_and_no_others_do(lan, write):
    mod = write(
        "purses", 'actions = [{ type = "AddComponents", to = "Pawn", components = ["@:Purse"] }]'
    )
    lan.serve(enable=[mod])
    (_, ada, ada_there), (other, _, bo_there) = (
        lan.join(name, enable=[mod]) for name in ("Ada", "Bo")
    )
    purse = ada_there.pawn[Purse]
    purse.shown, purse.friend, purse.coins["gold"] = (1, 2), bo_there.pawn, 3
    lan.step(6)
    seen = other.world.actor(ada.pawn.id)[Purse]
    assert ada.pawn[Purse] == Purse((1, 2), ada.world.actor(bo_there.pawn.id), {"gold": 3}, 0)
    assert (seen.shown, seen.friend.name, seen.coins, purse.secret > 0) == ((1, 2), "Bo", {}, True)


def test_actors_components_and_chosen_events_come_and_go(lan, log):
    world = lan.serve().world
    client, ada, ada_there = lan.join()
    client.world.on(client.world.scope, Gong, log.append)
    crate = world.spawn(world.scope, Crate, Sprite("a/b.png", size=(3, 4)), position=(90, 90))
    crate.label = "fragile"
    with world.scope.child() as briefly:
        crate.add(briefly, Collider(radius=5))
        world.emit(Gong(ada_there.pawn, (1.0, 2.0)))
        lan.step(6)
        copy = client.world.actor(crate.id)
        assert (copy.label, copy.position, copy.components) == (
            "fragile",
            (90, 90),
            crate.components,
        )
    lan.step(6)
    assert (Collider in copy, log) == (False, [Gong(ada.pawn, (1.0, 2.0))])
    with pytest.raises(GameFeaturesError, match="only the server can keep it"):
        copy.keep(client.world.scope)
    crate.destroy()
    lan.step(6)
    assert not copy.alive


def test_a_value_that_cannot_be_sent_is_logged_and_the_game_goes_on(lan, log, caplog):
    world = lan.serve().world
    client, *_ = lan.join()
    client.world.on(client.world.scope, Gong, log.append)
    crate = world.spawn(world.scope, Crate)
    for _ in range(101):
        crate.label = [crate.label]
    world.emit(Gong(None, (2**70,)))
    world.emit(Gong(None, (1.0,)))
    lan.step(6)
    assert (log, client.world.actor(crate.id).label) == ([Gong(None, (1.0,))], "")
    assert ("Gong cannot be sent" in caplog.text, "over 100 deep" in caplog.text) == (True, True)


def test_a_late_joiner_gets_tags_attributes_scores_and_lasting_cues(lan):
    game = lan.serve()
    _, _, ada = lan.join()
    hurt(game.world.scope, ada.pawn, 30)
    ada.pawn.abilities.apply(game.world.scope, "shooter_core/protection", amounts={"seconds": 999})
    ada.pawn[Equipment].select(3)
    Match.of(game.world).add_score("Red", 4)
    lan.step(6)
    late, bo, _ = lan.join("Bo")
    copy, shown = late.world.actor(ada.pawn.id), []
    assert (list(copy.tags), copy[Health].fraction) == (["Status.Protected", "Weapon.Shotgun"], 0.7)
    assert (copy[Sprite], "Red\n4" in bo.hud.text("HUD.Slot.Top")) == (ada.pawn[Sprite], True)
    assert late.world.time == pytest.approx(game.world.time, abs=0.1)
    late.world.on(late.world.scope, LookShown, lambda event: shown.append(event.cue.phase))
    ada.pawn.abilities.remove_effects("Status.Protected")
    lan.step(6)
    assert shown == ["ended"]


def test_only_what_is_near_is_sent_and_each_client_streams_its_own_levels(lan):
    lan.serve("/shooter_maps/outskirts?bots=0")
    (near, ada, _), (far, _, bo_there) = lan.join(), lan.join("Bo")
    bo_there.pawn.position = (3400, 3470)
    lan.until(lambda: "district_6_6" in far.world.levels and "district_3_3" not in far.world.levels)
    assert ([each.pawn for each in near.players], "district_6_6" in near.world.levels) == (
        [ada.pawn, None],
        False,
    )
    bo_there.pawn.position = (500, 500)
    lan.step(6)
    assert [each.name for each in near.world.actors(Pawn)] == ["Ada", "Bo"]


def test_the_own_pawn_moves_at_once_and_the_server_agrees(lan):
    lan.serve()
    _, ada, there = lan.join()
    lan.step(20)
    start, trail = ada.pawn.position, []
    ada.set_axis("Input.Move", (1, 0.5))
    for tick in range(90):
        if tick == 10:
            ada.press("Input.Dash")
        lan.step()
        trail.append(ada.pawn.position)
        if tick == 0:
            assert (ada.pawn.position != start, there.pawn.position) == (True, start)
    ada.set_axis("Input.Move", (0, 0))
    lan.step(20)
    assert there.pawn.position == ada.pawn.position == trail[-1]
    assert all(later[0] >= earlier[0] for earlier, later in pairwise(trail))


@dataclass
class Wings(Component):
    waits_for = (Purse,)
    on_clients = "owner"

    def initialize(self):
        self.step = None

    def last_step(self):
        return self.step


def test_a_component_that_still_waits_is_not_asked_for_its_step(lan):
    lan.serve()
    client, ada, _ = lan.join()
    ada.pawn.add(client.world.scope, Wings())
    lan.step(3)
    assert (ada.pawn[Wings].ready, client.reason) == (False, "")


def test_others_glide_between_snapshots(lan):
    lan.serve()
    (client, *_), (_, bo, _) = lan.join(), lan.join("Bo")
    copy, trail = client.world.actor(bo.pawn.id), []
    bo.set_axis("Input.Move", (-1, 0))
    for _ in range(30):
        lan.step()
        trail.append(copy.position[0])
    steps = [a - b for a, b in pairwise(trail[-10:])]
    assert steps == pytest.approx([220 / 60] * 9, rel=0.15)


def test_a_shot_shows_at_once_and_only_once(lan, log):
    lan.serve()
    client, ada, there = lan.join()
    client.world.on(client.world.scope, LookShown, lambda event: log.append(event.cue.tag))
    ada.press(FIRE)
    ada.release(FIRE)
    lan.step()
    assert (ada.pawn[Equipment].loaded, there.pawn[Equipment].loaded) == (29, 30)
    for _ in range(30):
        lan.step()
        assert ada.pawn[Equipment].loaded == 29
    assert (there.pawn[Equipment].loaded, log.count("Cue.Shot")) == (29, 1)


def test_a_start_that_the_server_refuses_is_rolled_back(lan):
    game = lan.serve()
    _, ada, there = lan.join()
    lan.step(20)
    start = ada.pawn.position
    there.tags.add(game.world.scope, "Input.Blocked")
    for tag in (FIRE, "Input.Dash", "Input.Grenade"):
        ada.press(tag)
        ada.release(tag)
    lan.held.append(game)  # Or the client could hear of the block first, and predict nothing.
    lan.step(2)
    lan.held.clear()
    assert (ada.pawn[Equipment].loaded, bool(ada.pawn.abilities.can_start("Dash"))) == (29, False)
    lan.step(20)
    assert (ada.pawn[Equipment].loaded, ada.pawn.position) == (30, start)
    assert (list(ada.pawn.tags), ada.pawn.abilities.effects) == (["Weapon.Rifle"], [])


def test_a_cooldown_that_the_server_starts_reaches_its_owner(lan):
    lan.serve()
    client, ada, there = lan.join()
    there.pawn.abilities.start("ThrowGrenade")
    lan.step(6)
    assert ada.pawn.abilities.can_start("ThrowGrenade").seconds == pytest.approx(5.9, abs=0.15)
    assert len(client.world.actors(Grenade)) == 1
    lan.step(370)
    assert (bool(ada.pawn.abilities.can_start("ThrowGrenade")), client.world.actors(Grenade)) == (
        True,
        [],
    )


@pytest.mark.parametrize(("rewind", "left"), [(0.3, 0.88), (0, 1)])
def test_the_server_judges_a_shot_where_its_player_saw_the_target(lan, rewind, left):
    lan.serve(f"{QUIET}?net.max_rewind={rewind}")
    client, ada, ada_there = lan.join(options="?net.interpolation=0.18")
    _, bo, bo_there = lan.join("Bo")
    ada_there.pawn.position, bo_there.pawn.position = (640, 330), (560, 230)
    lan.step(30)
    bo.set_axis("Input.Move", (1, 0))
    lan.step(35)
    seen = client.world.actor(bo.pawn.id).position
    assert math.dist(seen, bo_there.pawn.position) > 20
    ada.set_axis("Input.AimAt", (seen[0] - 640, seen[1] - 330))
    lan.step()
    ada.press(FIRE)
    ada.release(FIRE)
    lan.step(12)
    assert bo_there.pawn[Health].fraction == left


def test_the_dead_watch_and_come_back_and_the_feed_tells(lan):
    game = lan.serve()
    (_, ada, ada_there), (_, _, bo_there) = lan.join(), lan.join("Bo")
    hurt(game.world.scope, ada_there.pawn, 500, bo_there.pawn)
    lan.step(90)
    assert (ada.pawn, ada.viewpoint.name) == (None, "Bo")
    assert (ada.hud.text("HUD.Slot.Feed"), "Back in 2" in ada.hud.text("HUD.Slot.Top")) == (
        "Bo  eliminated  Ada",
        True,
    )
    lan.step(120)
    assert (ada.viewpoint, ada.pawn.position) == (ada.pawn, ada_there.pawn.position)


def test_a_door_stops_the_predicted_pawn_until_the_server_opens_it(lan):
    game = lan.serve("/keycards/vault")
    client, ada, there = lan.join()
    ada.set_axis("Input.Move", (1, 0))
    for _ in range(100):
        lan.step()
        assert ada.pawn.position[0] < 307
    there.pawn.tags.add(game.world.scope, "Key.Green")
    lan.step(60)
    assert ada.pawn.position[0] > 400
    assert [each[Sprite].opacity for each in client.world.actors(Door)] == [0.15, 1]


def test_a_weapon_that_the_server_gives_is_fired_and_taken_back(lan):
    game = lan.serve(enable=["parry"])
    _, ada, there = lan.join()
    ada.press("Input.Weapon.Slot4")
    lan.step(10)
    ada.press(FIRE)
    lan.step(12)
    assert (there.pawn[Equipment].loaded, ada.hud.text("HUD.Slot.Equipment")[-6:]) == (3, "3 / 12")
    game.set_experience()
    lan.until(
        lambda: (
            list(ada.pawn.tags) == ["Weapon.Rifle"]
            and "Launcher" not in ada.hud.text("HUD.Slot.Equipment")
        )
    )
