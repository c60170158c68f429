"""Saves a game, loads it, and says what one feature would lose by that."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from gamefeatures.abilities.handle import has_system, system_of
from gamefeatures.game.game import Game
from gamefeatures.game.resuming import resume_game
from gamefeatures.game.saved_game import capture_game
from gamefeatures.kernel.base.requests import LoadState
from gamefeatures.kernel.base.scope import LedgerLine, Scope
from gamefeatures.kernel.data.introspection import state_fields
from gamefeatures.kernel.data.prototypes import field_names
from gamefeatures.kernel.state.capture import Capture
from gamefeatures.kernel.state.records import feature_of_class
from gamefeatures.kernel.state.values import ATOMS
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import Component
from gamefeatures.maps.levels import LevelStreamer
from gamefeatures.memory.losses import losses, place_of
from gamefeatures.testing.tracing import Tracer

_DERIVED = ("timer", "listener", "tag", "ability", "attributes", "override", "each", "service")
"""The lines of a ledger that a save may not hold, so that set-up code must add them again."""
_MADE = ("actor", "component", "effect")
_MOST_TICKS_TO_STREAM = 120


def suspects(game: Game, feature: str) -> list[str]:
    """Name the timers and listeners that a save might lose at this moment. This is quick."""
    kernel = game.world.kernel
    return [text for by, text in losses(kernel, Capture(kernel, False)) if by == feature]


def lost_by_saving(game: Game, feature: str, tracer: Tracer) -> Iterator[str]:
    streamer = game.world.kernel.extensions.get(LevelStreamer)
    for _ in range(_MOST_TICKS_TO_STREAM):  # A level that is half there starts again.
        game.advance(ticks=1 if streamer and streamer.busy else 0)
    if game.ended or game.state is not LoadState.LOADED or (streamer and streamer.busy):
        return
    _cancel_abilities(game)
    saved, lost = capture_game(game)
    unproved = suspects(game, feature)
    named = [text for by, text in lost if by == feature and text not in unproved]
    yield from named
    index = game.world.kernel.index
    classes = [*index.actor_classes, *index.component_classes]
    loaded = resume_game(game.engine, saved, classes=classes)
    try:
        _cancel_abilities(loaded)
        yield from (
            f"After loading: {each.message} ({each.where})"
            for each in loaded.world.faults
            if each.feature == feature
        )
        yield from _changed_values(game, loaded, feature, named)
        yield from _lost_groups(game, loaded, feature)
        before, after = (Counter(each.world.kernel.root.ledger(False)) for each in (game, loaded))
        for line in before - after:
            if line.feature == feature and line.kind in (*_DERIVED, *_MADE):
                yield (
                    f'{tracer.line_of(line)}the {line.kind} "{line.what}" is gone after saving and '
                    "loading. Keep what decides it in a field, and add it in `begin_play`."
                )
        for line in after - before:
            if line.feature == feature and line.kind in _MADE:
                yield (
                    f'{tracer.line_of(line)}loading makes the {line.kind} "{line.what}" once too '
                    "often. Make it either each time that `begin_play` runs, or only in play."
                )
    finally:
        loaded.close()


def _cancel_abilities(game: Game) -> None:
    """A save holds no running ability, so that is no loss."""
    with game.world.kernel.activity:
        for actor in filter(has_system, game.world.actors()):
            for run in filter(None, [grant.run for grant in system_of(actor).grants]):
                run.end()


def _changed_values(game: Game, loaded: Game, feature: str, named: list[str]) -> Iterator[str]:
    before, after = _values(game, feature), _values(loaded, feature)
    for (key, cls, name), value in before.items():
        now = after.get((key, cls, name), value if (key, cls, "") not in after else "nothing")
        what = f"{cls.__name__}.{name}"
        if now != value and not any(what in text for text in named):
            advice = "" if name in field_names(cls) else " Make it a dataclass field."
            where = place_of(cls, name)
            yield f"{where}: {what} is not as it was after saving and loading.{advice}"


def _lost_groups(game: Game, loaded: Game, feature: str) -> Iterator[str]:
    """A save knows a child scope only by its attribute, on the actor whose scope it is under."""
    before, after = _groups(game, feature), _groups(loaded, feature)
    for (key, cls, name), lines in before.items():
        if lost := lines - after.get((key, cls, name), Counter()):
            kind = next(iter(lost)).kind
            yield (
                f"{place_of(cls, name)}: after saving and loading, closing the scope "
                f"{cls.__name__}.{name} no longer removes the {kind}s that play added under it. "
                "Make it a child of the scope of `begin_play`, in an attribute of its own."
            )


def _groups(game: Game, feature: str) -> dict[tuple[str, type, str], Counter[LedgerLine]]:
    """Return what was made under each child scope that an actor or a component keeps."""
    capture = Capture(game.world.kernel, whole=True, purpose="elsewhere")
    return {
        (capture.key(actor), type(part), name): Counter(
            line for scope in scopes for line in scope.ledger(False) if line.kind in _MADE
        )
        for actor, part in _parts(game, feature)
        for name, value in getattr(part, "__dict__", {}).items()
        if not hasattr(Actor, name) and not (name.startswith("_") and name.endswith("_"))
        if (scopes := _child_scopes(value))
    }


def _child_scopes(value: object) -> list[Scope]:
    value = [*value.values()] if isinstance(value, dict) else value
    items = value if isinstance(value, list | tuple | set) else [value]
    return [e for e in items if isinstance(e, Scope) and e.label is None and e.parent is not None]


def _values(game: Game, feature: str) -> dict[tuple[str, type, str], Any]:
    """Return the fields of a feature's actors and components, and their other plain attributes."""
    values = dict[tuple[str, type, str], Any]()
    capture = Capture(game.world.kernel, whole=True, purpose="elsewhere")
    for actor, part in _parts(game, feature):
        values[capture.key(actor), type(part), ""] = None
        for name, value in _state_of(part).items():
            values[capture.key(actor), type(part), name] = capture.encode(value)
    return values


def _parts(game: Game, feature: str) -> Iterator[tuple[Actor, Actor | Component]]:
    name_of = game.world.kernel.library.name_of_class
    for actor in game.world.actors():
        parts: list[Actor | Component] = [actor, *actor.components]
        yield from ((actor, e) for e in parts if feature_of_class(name_of(type(e))) == feature)


def _state_of(part: Actor | Component) -> dict[str, Any]:
    declared, saved = field_names(part), state_fields(type(part))
    others = {
        name: value
        for name, value in getattr(part, "__dict__", {}).items()
        if name not in declared and not hasattr(Actor, name) and not name.endswith("_")
        if _is_plain(value)
    }
    return others | {name: getattr(part, name) for name in saved if hasattr(part, name)}


def _is_plain(value: object) -> bool:
    items = [*value, *value.values()] if isinstance(value, dict) else value
    members = items if isinstance(items, list | tuple | set | frozenset) else [value]
    return ATOMS.issuperset(map(type, members))
