"""Lets running games follow mods that were installed, updated or removed."""

from collections.abc import Collection

from gamefeatures import Engine, FeatureState, Game
from gamefeatures.modding import indispensable_features, mod_places, parking_state, source_of
from gamefeatures_mods.finding import all_candidates, find_mods, newest
from gamefeatures_mods.needs import Needs

_MIGRATOR = "saves"
"""The plugin that applies a feature's renames and migrations."""


def apply_mods(engine: Engine) -> list[str]:
    """Bring an engine and its games up to date, and return the mods that wait for a restart.

    Call it between ticks: see `game.after_tick`. An updated mod goes on as it would from a save.
    One that a game cannot do without, such as its map's or its server's, stays as it is.
    """
    games = {game: game.switches for game in engine.games if game.experience and not game.ended}
    engine.features.refresh()
    if outdated := _outdated(engine):
        if _MIGRATOR in engine.features:
            engine.features.load(_MIGRATOR)
        for game, switches in games.items():
            leaving = _with_dependents(game, outdated)
            if leaving and indispensable_features(game).isdisjoint(leaving):
                returning = [e for e in leaving if outdated.get(e, True) and game.world.authority]
                with parking_state(game, returning):
                    _switch(game, switches | dict.fromkeys(leaving, False))
        engine.features.refresh()
    for game, switches in games.items():
        _switch(game, switches)
    chosen = newest(all_candidates(mod_places(engine)))
    needs, skipped = Needs(chosen.values()), {e.feature for game in games for e in game.skipped}
    stuck = (name for name in skipped & chosen.keys() if needs.needs_restart(chosen[name]))
    return sorted({*_outdated(engine), *stuck})


def _outdated(engine: Engine) -> dict[str, bool]:
    """Return the active mods that were replaced or removed, and whether each is still there."""
    found = {each.name: each.mod.stamp for each in find_mods(mod_places(engine)) if each.mod}
    mods = {e.name: source_of(e).mod for e in engine.features if e.state is FeatureState.ACTIVE}
    return {n: n in found for n, mod in mods.items() if mod and mod.stamp != found.get(n)}


def _with_dependents(game: Game, names: Collection[str]) -> list[str]:
    found = list[str]()
    for name in game.features:
        if name in names or any(each in found for each in game.engine.features[name].requires):
            found.append(name)
    return found


def _switch(game: Game, switches: dict[str, bool]) -> None:
    known = {name: on for name, on in switches.items() if name in game.engine.features}
    game.set_experience(
        enable=[name for name, on in known.items() if on],
        disable=[name for name, on in known.items() if not on],
    )
