"""Decides which features a bundle holds."""

from collections.abc import Iterable
from typing import Any

from gamefeatures import Engine, FeatureState, GameFeaturesError, normal_name
from gamefeatures.modding import source_of
from gamefeatures_bundle.making.distributions import features_needed_by
from gamefeatures_display import features_of_own_game

_FOR_EVERY_GAME = ("batch", "display", "mods", "net", "saves", "translation")


def choose_features(
    engine: Engine, project: Any, added: Iterable[str], without: Iterable[str]
) -> set[str]:
    """Return the project's game with all that is made for it, or with no game, all features."""
    features = engine.features
    # Leaving out one of these is no mistake where it was never installed.
    unwanted = {e if e in _FOR_EVERY_GAME else features[e].name for e in without}
    own = {each.name for each in features if not each.is_mod}
    needed = {"display", *(features[each].name for each in added)}
    if project.first_map:
        game = engine.explain(project.first_map)
        if not game.map.startswith("/") or _owner(game.map) not in features:
            raise GameFeaturesError(
                f'`first_map` is "{project.first_map}", which is in no feature. '
                "A bundle holds only features, so move it into the maps/ folder of one."
            )
        needed |= {_owner(game.map), _owner(game.experience)} & own
        needed |= {each.name for each in game.features} & own
        liked = {*_FOR_EVERY_GAME, *features_of_own_game(engine)}
        liked |= {each for each in own if not source_of(features[each]).installed}
        liked |= {e for name in _with_required(engine, needed) for e in features[name].optional}
    else:
        liked = own - {"bundle"}
    layers = project.experiences.values()
    liked |= {normal_name(name) for layer in layers for name in layer.enable}
    liked |= {_owner(each or "") for each in (project.transition_map, project.experience)}
    if clash := sorted(_with_required(engine, needed) & unwanted):
        raise GameFeaturesError(f"The game needs {clash[0]}, so it cannot be left out.")
    chosen: set[str] = set()
    while new := needed - chosen | {
        each for each in liked & own - chosen if unwanted.isdisjoint(_with_required(engine, [each]))
    }:
        chosen |= (new := _with_required(engine, new) - chosen)
        liked |= _used_by(engine, new)
    return chosen


def _with_required(engine: Engine, names: Iterable[str]) -> set[str]:
    found, waiting = set[str](), list(names)
    while waiting:
        if (feature := engine.features[waiting.pop()]).name not in found:
            if feature.error:
                raise GameFeaturesError(f"{feature.name} cannot be bundled: {feature.error}")
            found.add(feature.name)
            waiting += feature.requires
    return found


def _used_by(engine: Engine, names: set[str]) -> set[str]:
    """Return what these features use but need not require: for experiences, maps and imports."""
    features = engine.features
    found = {
        each.name
        for listed in engine.experiences()
        if _owner(listed.id) in names and not listed.problem
        for each in engine.explain(experience=listed.id).features
    }
    idle = [each for each in features if each.state is FeatureState.REGISTERED]
    for name in names:
        engine.maps(of=name)  # It loads the readers of their formats.
        found |= {
            e for e in features_needed_by(features[name]) if e in features and features[e].hidden
        }
    return found | {each.name for each in idle if each.state is FeatureState.LOADED}


def _owner(listed: str) -> str:
    return normal_name(listed.removeprefix("/").partition("/")[0])
