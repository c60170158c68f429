"""Works out what a game is made of, from the files alone: no feature of it is imported."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PureWindowsPath

import msgspec

from gamefeatures.experiences.files import (
    EMPTY_EXPERIENCE,
    Defaults,
    Experience,
    ExperienceFile,
    Layer,
    experience_chain,
    used_action_sets,
)
from gamefeatures.experiences.leftovers import fitting_patch, without_leftovers
from gamefeatures.experiences.mods import add_mods
from gamefeatures.experiences.project import EVERY_EXPERIENCE, PROJECT_FILE, Project
from gamefeatures.experiences.selection import Selection
from gamefeatures.experiences.setup import SETUP, Setup, features_of, left_to_us, patches_of
from gamefeatures.experiences.url_options import EXPERIENCE, option_patches
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.requests import Job
from gamefeatures.kernel.data.decode import Place, named_class
from gamefeatures.kernel.data.patches import SETTINGS, Patch, owner_of
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.feature_urls import FeatureUrl
from gamefeatures.kernel.discovery.manifest import Table
from gamefeatures.kernel.features.action_list import ActionList
from gamefeatures.kernel.features.library import DataLibrary
from gamefeatures.maps.finding import Map, parse_url, read_map
from gamefeatures.maps.urls import GameUrl
from gamefeatures.players.roles import ROLES, RoleClasses

log = logging.getLogger("gamefeatures")

_CALL = Place("the command line or call")

LayerValues = tuple[Place, Defaults]


@dataclass(frozen=True)
class UserChoices:
    """What the command line, or the call, asks for."""

    experience: str | None = None
    enable: Sequence[FeatureUrl] = ()
    disable: Sequence[str] = ()
    inherited: bool = False
    """Whether they were made for an earlier map, and so yield to what this one needs."""
    setup: Setup | None = None
    """A game to be like, over all of the above."""
    order: Sequence[str] = ()
    """A saved game's order of features, over the project file's."""
    missing: Mapping[str, bool] = field(default_factory=dict)
    """What is not installed, and the user does without; each with whether they had enabled it."""
    mods: bool = True
    failed: Mapping[str, str] = field(default_factory=dict)
    """The mods that were tried and are broken, each with the reason."""


@dataclass(frozen=True)
class Plan:
    """All that one world of a game is to be made of."""

    url: GameUrl
    choices: UserChoices
    map: Map
    experience: str
    source: str
    chain: list[str]
    """The experience and those that it extends, the furthest first."""
    features: dict[FeatureRecord, str]
    """In activation order, each with the reason for it."""
    roots: Collection[FeatureRecord]
    """Those of them that are more than another's dependency."""
    disabled: dict[FeatureRecord, Place]
    action_sets: list[ActionList]
    overrides: list[Patch]
    """What the experience and the project file patch and set."""
    users_overrides: list[Patch]
    """Those of them that are not the experience's."""
    url_overrides: list[Patch]
    pawn: str | None
    roles: dict[str, tuple[Place, str]]
    remember: bool
    order: Sequence[str]
    mods: list[FeatureRecord]
    """Those of its features that it can do without."""
    skipped: dict[str, str]
    again: Callable[[UserChoices], "Plan"]
    is_trial: bool = False

    def without(self, failed: Mapping[str, str]) -> "Plan":
        """Return the plan that skips these mods too, and their dependents."""
        return self.again(replace(self.choices, failed={**self.choices.failed, **failed}))

    def role_classes(self) -> RoleClasses:
        """Import the classes that the plan names."""
        classes = {
            ROLES[role]: (named_class(ROLES[role], reference, place), place.file.partition("/")[0])
            for role, (place, reference) in self.roles.items()
        }
        return RoleClasses(classes, self.pawn)


def plan_game(
    features: FeatureRegistry,
    project: Project,
    url: str | GameUrl,
    choices: UserChoices,
    typed: Collection[str] | None = None,
) -> Job[Plan]:
    """Plan a new world. If some of the URL's options are inherited, `typed` names the others."""
    choices = yield from _registered(features, replace(choices, failed={}))
    default_experience = without_leftovers(project, features).experience
    parsed = parse_url(features, url) if isinstance(url, str) else url
    if parsed.host and choices.setup is None:
        raise DataError(f'"{parsed.address}" is a server, and only it knows what it plays.')
    if (setup := choices.setup) is not None:
        features_of(setup, features)  # A missing feature says more than the missing map would.
        if parsed.file:
            setup = msgspec.structs.replace(setup, map="")  # The user has said where it is.
        elif PureWindowsPath(setup.map).suffix:
            raise SETUP.error(f"its map is the loose file {setup.map}, not one of a feature.")
        parsed = replace(parsed, map=setup.map, start=setup.start)
    game_map = yield from read_map(features, parsed)
    parsed = replace(parsed, map=game_map.id) if parsed.map else parsed
    for option in parsed.options:  # Before the question, which a provider may want to answer.
        yield from features.load_providers("url_options", option)
    sources = [
        ("setup", setup and setup.experience, SETUP),
        ("hook", features.hooks.call("choose_experience", url=parsed), Place("a plugin's hook")),
        ("url", parsed.options.get(EXPERIENCE), Place("the URL")),
        ("command_line", choices.experience, _CALL),
        *_declared(game_map, default_experience),
    ]
    chosen = next((source, name, place) for source, name, place in sources if name)
    typed = parsed.options if typed is None else typed
    settings = partial(option_patches, features, parsed.options, typed=typed)
    return _plan(features, project, parsed, game_map, chosen, choices, settings)


def plan_change(
    features: FeatureRegistry,
    project: Project,
    now: Plan,
    choices: UserChoices,
    typed: Mapping[str, str],
) -> Job[Plan]:
    """Plan another experience for a running game. Its map and other URL options stay."""
    source = "command_line" if choices.experience else now.source
    chosen = source, choices.experience or now.experience, _CALL
    if choices.setup is not None:
        chosen = "setup", choices.setup.experience, SETUP
    options = {key: value for key, value in now.url.options.items() if key != EXPERIENCE}
    url = replace(now.url, options=options) if choices.experience else now.url
    experience = choices.experience or now.choices.experience
    choices = replace(choices, experience=experience, missing=now.choices.missing)
    choices = replace(choices, order=() if project.order else now.choices.order)
    choices = yield from _registered(features, choices)
    typed = {key.casefold(): str(value) for key, value in typed.items()}
    # A repeated option moves to the end, where it also wins over its other spelling.
    kept = {key: value for key, value in url.options.items() if key not in typed}
    url = replace(url, options=kept | typed)
    earlier = now.url_overrides  # The new plan keeps `settings`, which must not keep `now` alive.

    def settings(enabled: Collection[FeatureRecord]) -> list[Patch]:
        new = option_patches(features, typed, enabled, typed)
        replaced = [(patch.target, patch.values.keys()) for patch in new]
        return [p for p in earlier if (p.target, p.values.keys()) not in replaced] + new

    return _plan(features, project, url, now.map, chosen, choices, settings)


def plan_again(features: FeatureRegistry, project: Project, now: Plan, read: bool) -> Job[Plan]:
    """Plan a running game anew from files that may have changed: with `read`, its map's too."""
    game_map = (yield from read_map(features, now.url)) if read else now.map
    settings = partial(option_patches, features, now.url.options, typed=())
    chosen = now.source, now.experience, _CALL
    declared = _declared(game_map, without_leftovers(project, features).experience)
    if (setup := now.choices.setup) is not None:
        chosen = now.source, setup.experience, SETUP
    elif any(source == now.source for source, _, _ in declared):
        chosen = next((source, name, place) for source, name, place in declared if name)
    return _plan(features, project, now.url, game_map, chosen, now.choices, settings)


def _declared(game_map: Map, of_project: str | None) -> list[tuple[str, str | None, Place]]:
    """Return the experiences that files name, for a game whose user names none. The first wins."""
    return [
        ("map", game_map.data.experience, game_map.place / EXPERIENCE),
        ("project", of_project, Place(PROJECT_FILE) / EXPERIENCE),
        ("default", EMPTY_EXPERIENCE, _CALL),
    ]


def _registered(features: FeatureRegistry, choices: UserChoices) -> Job[UserChoices]:
    """Register the feature URLs to enable, and return the choices with names in their place."""
    names: list[str] = []
    for url in choices.enable:
        names += [feature.name for feature in (yield from features.obtain(url))]
    return replace(choices, enable=names)


def _plan(
    features: FeatureRegistry,
    project: Project,
    url: GameUrl,
    game_map: Map,
    chosen: tuple[str, str, Place],
    choices: UserChoices,
    url_overrides: Callable[[Collection[FeatureRecord]], list[Patch]],
) -> Plan:
    library, setup = features.library, choices.setup
    again = partial(_plan, features, project, url, game_map, chosen, url_overrides=url_overrides)
    project = without_leftovers(project, features)
    selection = Selection(features.catalog, setup is not None, choices.missing)
    source, wanted, named_at = chosen
    chain = experience_chain(library, wanted, named_at)
    experience = chain[-1].id if chain else EMPTY_EXPERIENCE
    log.info("Experience %s, chosen by: %s", experience, source)
    if game_map.feature is not None:
        selection.insist(game_map.feature, f"holds the map {game_map.id}")
    selection.layer(game_map.place, game_map.data.enable)
    action_sets = _layer_experiences(library, selection, chain)
    defaults: LayerValues = (library.place(PROJECT_FILE), project)
    inner: list[LayerValues] = [(file.place, file.content) for file in chain]
    users = list(_layer_project(library, selection, project, experience))
    selection.layer(_CALL, map(str, choices.enable), choices.disable, choices.inherited)
    # The project's classes and pawn are only defaults, while its settings are the user's will.
    roles = _winning_values([defaults, *inner, *users], [*ROLES, "pawn"])
    mods = _mods_to_try(features, selection, chain, choices, is_client=bool(url.host))
    if setup is not None:
        selection.follow(
            features_of(setup, features), SETUP, features.loader, keep_own=bool(url.host)
        )
        mine = [*map(str, choices.enable), *(name for _, e in users for name in e.enable)]
        selection.add_cosmetics(mine, _CALL, features.loader)
        selection.add_cosmetics(
            [e.name for e in setup.features if e.cosmetic], SETUP, features.loader
        )
        roles.pop("pawn", None)
        roles |= {"pawn": (SETUP, setup.pawn)} if setup.pawn else {}
    pawn = _pawn(library, selection, *roles.pop("pawn")) if "pawn" in roles else None
    added, skipped = add_mods(features, selection, mods, choices.failed)
    order = _order(project, choices, keep_own=bool(url.host))
    selected = selection.finish(features.loader, order)
    leased = features.leased_everywhere(selection.disabled)
    enabled = dict.fromkeys([*selected, *leased])
    own = [p for voice in (defaults, *users) for p in _users_patches(features, enabled, *voice)]
    typed = url_overrides(enabled)
    if setup is not None:
        own = [*patches_of(setup, features), *left_to_us(own, setup, features)]
        typed = left_to_us(typed, setup, features)
    return Plan(
        url=url,
        choices=choices,
        map=game_map,
        experience=experience,
        source=source,
        chain=[file.id for file in chain],
        features=selected,
        roots=selection.roots,
        disabled=selection.disabled,
        action_sets=[each for each in action_sets if each.feature in selected],
        overrides=[*(patch for voice in inner for patch in _patches(library, *voice)), *own],
        users_overrides=own,
        url_overrides=typed,
        pawn=pawn,
        roles=roles,
        order=order,
        mods=[each for each in selected if each in added],
        skipped=skipped,
        again=again,
        remember=next(
            (e.content.remember for e in chain[::-1] if e.content.remember is not None), False
        ),
    )


def _mods_to_try(
    features: FeatureRegistry,
    selection: Selection,
    chain: list[ExperienceFile[Experience]],
    choices: UserChoices,
    is_client: bool,
) -> list[FeatureRecord]:
    mods = [each for each in features.catalog if each.source.mod and each not in selection.disabled]
    welcome = next((e.content.mods for e in chain[::-1] if e.content.mods is not None), True)
    is_refused = any(
        e.source.installed and e.manifest.provides.mod_files for e in selection.disabled
    )
    if is_refused or not (welcome and choices.mods):
        return []
    if choices.setup is None:
        return mods
    # The game that is followed decides, but for what only this machine shows.
    return [e for e in mods if e.cosmetic or (is_client and e.manifest.side == "client")]


def _order(project: Project, choices: UserChoices, keep_own: bool) -> tuple[str, ...]:
    """The project file orders only what the game that is followed, or the saved one, lacks."""
    own, setup = dict.fromkeys(map(normal_name, project.order)), choices.setup
    given = choices.order if setup is None else setup.order
    theirs = {*given, *(each.name for each in setup.features)} if setup else given
    return (*given, *(name for name in own if name not in theirs and (keep_own or not setup)))


def _layer_experiences(
    library: DataLibrary, selection: Selection, chain: list[ExperienceFile[Experience]]
) -> list[ActionList]:
    """Apply each experience's layer, and return the action sets, then the experiences' actions."""
    sets, own, seen = [], [], set[str]()
    for file in chain:
        selection.insist(file.feature, f"holds the experience {file.id}")
        for used in used_action_sets(library, file, seen):
            selection.insist(used.feature, f"holds the action set {used.id}")
            selection.layer(used.place, used.content.enable)
            sets.append(ActionList.of(used.feature, used.place, used.content.actions))
        selection.layer(file.place, file.content.enable, file.content.disable)
        own.append(ActionList.of(file.feature, file.place, file.content.actions))
    return [each for each in (*sets, *own) if each.specs]


def _layer_project(
    library: DataLibrary, selection: Selection, project: Project, experience: str
) -> Iterator[tuple[Place, Layer]]:
    tables = library.place(PROJECT_FILE) / "experiences"
    for key in sorted(project.experiences, key=lambda key: key != EVERY_EXPERIENCE):
        layer, blanket = project.experiences[key], key == EVERY_EXPERIENCE
        if blanket or normal_name(key) == experience:
            selection.layer(tables / key, layer.enable, layer.disable, blanket, lenient=True)
            yield tables / key, layer


def _winning_values(voices: list[LayerValues], keys: list[str]) -> dict[str, tuple[Place, str]]:
    return {
        key: (place / key, getattr(layer, key))
        for place, layer in voices
        for key in keys
        if getattr(layer, key) is not None
    }


def _pawn(library: DataLibrary, selection: Selection, place: Place, pawn: str) -> str:
    try:
        feature, stem, _ = library.find("pawns", pawn)
    except DataError as error:
        raise place.error(str(error)) from None
    selection.insist(feature, f"holds the pawn data {feature.name}/{stem}")
    return f"{feature.name}/{stem}"


def _patches(library: DataLibrary, place: Place, layer: Defaults) -> Iterator[Patch]:
    return (library.patch(*entry) for entry in _patch_entries(place, layer))


def _users_patches(
    features: FeatureRegistry, enabled: Collection[FeatureRecord], place: Place, layer: Defaults
) -> Iterator[Patch]:
    """Those that no longer fit a feature that is off are leftovers too."""
    for target, values, at in _patch_entries(place, layer):
        owner = features.catalog.find(owner_of(target))
        try:
            fit = partial(fitting_patch, features) if owner in enabled else features.library.patch
            yield fit(target, values, at)
        except GameFeaturesError as error:
            # One with hooks reads its settings while it is off, as a server does its password.
            if owner is None or (
                not owner.source.mod and (owner in enabled or owner.manifest.hooks)
            ):
                raise
            until = "" if owner in enabled else f" while {owner.name} is off"
            features.notice(f"{error} It is ignored{until}.")


def _patch_entries(place: Place, layer: Defaults) -> Iterator[tuple[str, Table, Place]]:
    for target, values in layer.patches.items():
        yield target, values, place / "patches" / target
    for feature, values in layer.settings.items():
        yield f"{feature}/{SETTINGS}", values, place / "settings" / feature
