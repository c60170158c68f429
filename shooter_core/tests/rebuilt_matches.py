"""Plays a match twice, makes one of the two again at many moments, and compares them.

A reload imports the shooter afresh, so each case runs in a process of its own.
"""

import sys
from importlib.resources import files
from itertools import cycle
from pathlib import Path

import msgspec
import pytest

from gamefeatures import Engine, FeatureError
from gamefeatures.state import capture

QUICK = "bots=3?protection_seconds=1?respawn_seconds=2?time_limit=2"
QUICK += "?warm_up_seconds=1?post_game_seconds=1"
LOOSE = {
    "heavy": 'requires = ["shooter_core"]\npatches."shooter_core/rifle".damage = 50',
    "slow": 'requires = ["shooter_core"]\n'
    'patches."shooter_core/hero".components."shooter_core:Steering".speed = 50',
    "rival": 'conflicts = ["parry", "shooter_grenades"]\nactions = [{ type = "fragile:Fail" }]\n'
    'requires = ["fragile"]',
    "fragile": 'requires = ["shooter_core"]\nactions = [{ type = "fragile:FailOnRequest" }]',
}
FRAGILE = """
from pathlib import Path
from gamefeatures import WorldAction

class Fail(WorldAction):
    def add_to_world(self, world, scope):
        raise ValueError("on purpose")

class FailOnRequest(WorldAction):
    def add_to_world(self, world, scope):
        if Path("fail").exists():
            Path("fail").unlink()
            raise ValueError("on purpose")
"""


def shooter():
    """Return the package as it is loaded now."""
    return sys.modules["shooter_core"]


def plain(value):
    """Leave out the numbers of live objects, which differ between any two captures."""
    if not isinstance(value, (dict, list, tuple)):
        return value
    match value:
        case ("actor" | "component" | "destroyed", *rest, _) if isinstance(value, tuple):
            return plain(rest)
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items() if not key.startswith("live")}
    return [*map(plain, value)]


def differences(one, other, path=""):
    if one == other:
        return
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        one, other = dict(enumerate(one)), dict(enumerate(other))
    if isinstance(one, dict) and isinstance(other, dict):
        label = one.get("key") or ""
        for key in {**one, **other}:
            yield from differences(one.get(key), other.get(key), f"{path}{label}.{key} ")
    else:
        yield f"{path}: {one!r} became {other!r}"


def snapshot(game):
    world = game.world
    return {
        "state": plain(msgspec.to_builtins(capture(world, whole=True).data)),
        "tags": {each.id: sorted(each.tags) for each in world.actors()},
        "cameras": [each.camera for each in game.players],
        "grants": [sorted(a.name for a in p.pawn.abilities) for p in game.players if p.pawn],
        "levels": list(world.levels),
        "reports": game.reports(),
    }


def cancel_abilities(game):
    for pawn in (each.pawn for each in game.players if each.pawn):
        for ability in list(pawn.abilities):
            pawn.abilities.stop(ability.input or ability.name)


def reload(name):
    return lambda game: game.engine.features.reload(name)


def patch(name):
    return lambda game: game.engine.features.activate(Path(name), game.world).close()


def refused_mode(game):
    with pytest.raises(FeatureError, match="on purpose"):
        game.set_experience(
            "shooter_core/elimination",
            enable=[Path("fragile"), Path("rival")],
            disable=["parry", "shooter_grenades"],
        )


def refused_reload(game):
    with game.engine.features.activate(Path("fragile"), game.world):
        Path("fail").touch()
        with pytest.raises(FeatureError, match="runs on as it was"):
            game.engine.features.reload("shooter_core")


def match(game):
    """Yield at each moment of a match."""
    world, ada, bo = game.world, game.add_player("Ada"), game.add_player("Bo")
    game.advance(seconds=0.5)
    yield "Phase.WarmUp"
    game.advance(seconds=0.6)
    bo.pawn[shooter().Equipment].give(world.scope_of("shooter_core"), "shooter_core/marksman")
    bo.pawn[shooter().Equipment].select(4)
    bo.set_axis("Input.Aim", (1, 0) if bo.pawn.position[0] < 700 else (-1, 0))
    for tag in ("Input.Weapon.Fire", "Input.Grenade"):
        bo.press(tag)
        bo.release(tag)
        game.advance(ticks=2)
    assert {"Projectile", "Grenade"} <= {type(each).__name__ for each in world.actors()}
    yield "Phase.Playing"
    shooter().hurt(world.scope, ada.pawn, 1000)
    game.advance(seconds=1)
    assert (ada.pawn, bool(ada.camera)) == (None, True)
    yield "Phase.Playing"
    game.advance(seconds=1.2)
    assert ada.pawn.tags.has("Status.Protected")
    yield "Phase.Playing.Overtime"
    shooter().Match.of(world).add_score("Red")
    game.advance(seconds=0.5)
    yield "Phase.PostGame"
    game.advance(seconds=0.6)
    assert game.ended


def heist(game):
    world, ada = game.world, game.add_player("Ada")
    for kind in ("Card", "Chest", "Door"):
        for actor in [each for each in world.actors() if type(each).__name__ == kind]:
            ada.pawn.position = actor.position
            game.advance(seconds=0.2)
        yield None
    assert ada.pawn.tags.has("Key")
    assert len(ada.pawn[shooter().Equipment].carried) > 4
    game.advance(seconds=1)


def roam(game):
    ada = game.add_player("Ada")
    game.advance(seconds=3)
    yield None
    shooter().hurt(game.world.scope, ada.pawn, 1000)
    game.advance(seconds=0.5)
    yield None
    game.advance(seconds=2)


def recount(game):
    for bots in ("1", "4", "2"):
        game.set_experience(options={"bots": bots})
        game.advance(seconds=0.5)
        yield None
    game.advance(seconds=0.5)


def play(script, url, change):
    """Return the state at each moment and at the end, having checked that `change` kept it."""
    states = []
    with Engine(seed=3, strict=True) as engine:
        game = engine.open(url, enable=["parry"])
        for moment, phase in enumerate(script(game)):
            assert phase is None or phase == max(game.game_state.tags)
            cancel_abilities(game)
            states.append(snapshot(game))
            change(game)
            changed = list(differences(states[-1], snapshot(game)))
            assert not changed, "\n".join([f"At moment {moment}:", *changed[:10]])
        return [*states, snapshot(game)]


def compare(script, url, *changes):
    undisturbed = play(script, url, lambda game: None)
    for change in changes:
        changed = list(differences(undisturbed, play(script, url, change)))
        assert not changed, "\n".join(["It played on differently:", *changed[:10]])


def pass_trials():
    for name in ("auto_run", "fire_weapon", "pads"):
        with Engine(strict=True) as engine:
            game = engine.open(f"/shooter_tests/{name}?experience=shooter_tests/automated")
            game.add_player("Ada")
            for change in cycle([reload("shooter_tests"), patch("heavy"), reload("topdown")]):
                game.advance(seconds=0.4)
                if game.ended:
                    break
                change(game)
            assert game.reports()["shooter_tests"]["passed"], game.reports()


ELIMINATION = f"/shooter_maps/warehouse?{QUICK}?experience=shooter_core/elimination"
CONTROL = f"/shooter_maps/courtyard?{QUICK}?experience=shooter_core/control_points"
LOOSE_MAP = files("gamefeatures_shooter_maps") / "maps/courtyard.tmx"
CASES = {
    "elimination": (match, ELIMINATION, reload("shooter_core")),
    "control points": (match, CONTROL, reload("shooter_core")),
    "topdown": (
        match,
        CONTROL.replace("/shooter_maps/courtyard", str(LOOSE_MAP)),
        reload("topdown"),
    ),
    "input": (match, ELIMINATION, reload("input")),
    "add-ons": (match, ELIMINATION, *map(reload, ["parry", "shooter_dash", "shooter_grenades"])),
    "maps": (match, CONTROL, reload("shooter_maps"), reload("tiled")),
    "patches": (match, ELIMINATION, patch("heavy"), patch("slow")),
    "refusals": (match, CONTROL, refused_mode, refused_reload),
    "bots": (recount, ELIMINATION, reload("shooter_core")),
    "keycards": (heist, "/keycards/vault?bots=0", reload("keycards"), reload("shooter_core")),
    "streaming": (
        roam,
        "/shooter_maps/outskirts?bots=0?warm_up_seconds=0?protection_seconds=0",
        *map(reload, ["streaming", "shooter_core"]),
    ),
}

if __name__ == "__main__":
    for name, manifest in LOOSE.items():
        Path(name).mkdir(exist_ok=True)
        Path(name, "feature.toml").write_text(manifest)
    Path("fragile/__init__.py").write_text(FRAGILE)
    if sys.argv[1] == "trials":
        pass_trials()
    else:
        compare(*CASES[sys.argv[1]])
