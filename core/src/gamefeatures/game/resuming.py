"""Opens a game that goes on from a saved one."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable
from dataclasses import replace

from gamefeatures.experiences.needs import MissingFeaturesError
from gamefeatures.experiences.plan import Plan, UserChoices, plan_game
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.game.game import Game, as_list
from gamefeatures.game.opening import use_url
from gamefeatures.game.saved_game import (
    GameFacts,
    SavedFeature,
    SavedGame,
    project_settings,
    shareable_options,
)
from gamefeatures.game.session import Session
from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    DataError,
    FeatureError,
    GameFeaturesError,
    describe,
)
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.requests import Job
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.maps.finding import parse_url
from gamefeatures.maps.urls import GameUrl
from gamefeatures.memory.parking import SavedWorld
from gamefeatures.memory.pieces import split

log = logging.getLogger("gamefeatures")

_MAP_ID = re.compile(r"(/[^/\\:]+){2,}|")
_PLAYERS = "gamefeatures:players"


def resume_game(
    engine: Engine,
    saved: SavedGame,
    *,
    url: str = "",
    enable: Iterable[FeatureUrl] = (),
    disable: Iterable[str] = (),
    classes: Iterable[type] = (),
) -> Game:
    """Open a new game that goes on from a saved one. If this raises, no open game has changed.

    `enable` and `disable` are as for `engine.open`, on top of the saved game's own features. `url`
    says where a loose map is, and may add options. `classes` lists the main program's own classes
    that the state may name.
    """
    core, facts = core_of(engine), saved.facts
    core.features.check_open()
    if core.features.queue.busy:
        raise GameFeaturesError("A game can be loaded only between two calls of `advance`.")
    if facts.tick_rate != engine.tick_rate:
        raise DataError(f"It has {facts.tick_rate} ticks a second, not {engine.tick_rate}.")
    choices = UserChoices(None, as_list(enable), [*map(normal_name, as_list(disable))])
    session = Session(engine, core, Game, facts.seed, authority=True)
    session.host_classes |= {core.features.library.name_of_class(each): each for each in classes}
    return session.open(_resume(session, saved, url, choices), wait=True)


def _resume(session: Session, saved: SavedGame, url: str, choices: UserChoices) -> Job[None]:
    facts, game = saved.facts, session.game
    plan = yield from _plan(session, facts, url, choices)
    session.runner.close(EndReason.QUIT)
    session.ids[True].next = 1
    game.ticks, game.resumed, session.travels = facts.ticks, True, facts.travels
    session.remembered = dict(saved.remembered)
    runner = session.runner = session.new_world(authority=True)
    prepared = yield from runner.prepare(plan)
    try:
        runner.resume(plan, [_with_clients_away(saved.world)])
        runner.spawn_own_actors()
        session.activate(runner, prepared, session.opening)
        runner.begin()
        failures = runner.finish_resuming()
    except GameFeaturesError:
        raise
    except PLUGIN_ERRORS as error:  # Features' code raises only as faults, so it is the data.
        raise DataError(f"Its state makes no sense: {describe(error)}") from error
    if failures:
        raise FeatureError(f"Something in it cannot be made again: {describe(failures[0])}")
    yield from use_url(session)


def _plan(session: Session, facts: GameFacts, text: str, asked: UserChoices) -> Job[Plan]:
    registry = session.features
    unwanted = [*asked.disable, *(facts.switches.keys() - {each.name for each in facts.features})]
    project = yield from session.core.prepare_to_play(replace(asked, disable=unwanted))
    enable: list[str] = []
    for offered in asked.enable:
        enable += [each.name for each in (yield from registry.obtain(offered))]
    off = dict.fromkeys(asked.disable)
    known = {*facts.missing, *(each.name for each in facts.features)}
    for name in [each for each in off if each not in known and each not in registry]:
        advice = registry.catalog.advice(name)
        log.warning('`disable` names "%s", which is neither saved nor installed.%s', name, advice)
    for each in facts.features:
        lost = [name for name in each.requires if name in off]
        if lost and each.name not in off and each.name not in enable:
            log.warning('"%s" is left out too, since it requires "%s".', each.name, lost[0])
            off[each.name] = None
    wanted = [each for each in facts.features if each.name not in off]
    if missing := [each for each in wanted if each.name not in registry and not each.only_shows]:
        raise _refusal(missing)
    # Only names that are known here go on, so a file cannot offer a folder or a URL.
    features = [registry.catalog.register(registry[e.name]) for e in wanted if e.name in registry]
    had = {each.name for each in features}  # A lease may have held one that was switched off.
    earlier = facts.switches | {name: on for name, on in facts.missing.items() if on}
    switches = {name: on or name in had for name, on in earlier.items() if name in registry}
    switches |= dict.fromkeys(off, False) | dict.fromkeys(enable, True)
    choices = UserChoices(
        facts.experience,
        [registry[name].name for name, on in switches.items() if on],
        [name for name, on in switches.items() if not on and name in registry],
        order=facts.order,
        missing={n: earlier.get(n, False) for n in (*facts.missing, *off) if n not in registry},
    )
    typed = parse_url(registry, text)
    url = _url(facts, typed, shareable_options(facts.options, features, registry))
    plan = yield from plan_game(registry, project, url, choices, typed.options)
    # What the project and the experience no longer give, the saved game asks for itself.
    given = {*plan.features, *registry.leased_everywhere(plan.disabled)}
    needed = {name for each in wanted for name in each.requires}
    lacking = [e.name for e in features if e not in given]
    lacking = [name for name in lacking if name not in needed or registry[name] in plan.disabled]
    changed = dict(facts.settings.items() - project_settings(plan, registry).items())
    since = [e.name for e in plan.mods if e.source.mod and e.name not in had]
    if lacking or changed or since:
        choices = replace(choices, enable=[*choices.enable, *lacking])
        choices = replace(choices, disable=[*choices.disable, *since])
        settings = shareable_options(dict(sorted(changed.items())), features, registry)
        url = replace(url, options={**settings, **url.options})
        plan = yield from plan_game(registry, project, url, choices, typed.options)
    if facts.experience_source != "command_line":
        plan = replace(plan, choices=replace(plan.choices, experience=None))
    return replace(plan, source=facts.experience_source)


def _url(facts: GameFacts, typed: GameUrl, options: dict[str, str]) -> GameUrl:
    is_loose = not _MAP_ID.fullmatch(facts.map)
    is_other = normal_name(typed.map) not in ("", facts.map) or (typed.file and not is_loose)
    if typed.host or is_other:
        raise DataError(f"It was played on {facts.map or 'the empty map'}. Leave the URL out.")
    if is_loose and not typed.file:
        raise DataError(f"Its map is the loose file {facts.map}. Give that file as the URL.")
    kept = {name: text for name, text in options.items() if name not in typed.options}
    options = kept | dict(typed.options)
    return replace(typed, map="" if is_loose else facts.map, start=facts.start, options=options)


def _with_clients_away(world: SavedWorld) -> SavedWorld:
    """Those who played from other machines wait until they join again."""
    state, parked = world.state, dict(world.parked)
    for player in state.extensions.get(_PLAYERS, ()):
        if player["identity"] and not player["local"]:
            piece, state = split(state, roots=[player["on"]])
            parked[player["on"]] = [piece]
    return SavedWorld(state, parked)


def _refusal(missing: list[SavedFeature]) -> MissingFeaturesError:
    named = ", ".join(f'"{e.name}"' + f" {e.version}" * (e.version != "0") for e in missing)
    return MissingFeaturesError(
        f"It needs {named}, which {'is' if len(missing) == 1 else 'are'} not installed. "
        "Install each, or offer its folder with `--enable PATH`. Or load without it, by "
        "`--disable NAME`: its state is then kept until it is back.",
        [each.needed() for each in missing],
    )
