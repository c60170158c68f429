"""Cuts a captured state into pieces, and puts pieces together. No state is changed in place."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from gamefeatures.kernel.state.records import ActorRecord, Record, StateData, feature_of_class
from gamefeatures.kernel.state.values import ATOMS, rewritten

LASTING_KEYS = ("game/", "player ", "person ")
"""How the keys start that mean the same in every world of a game."""
_WORD = re.compile(r"\w+")


def is_empty(data: StateData) -> bool:
    parts = data.actors, data.gone, data.timers, data.attachments, data.extensions, data.loose_ends
    return not any(parts)


def split(
    data: StateData, *, roots: Iterable[str] = (), feature: str | None = None
) -> tuple[StateData, StateData]:
    """Return all that is under some keys or scopes, or that needs a feature; and the rest."""
    return _Splitter(data, roots, feature).result


def split_features(data: StateData, names: Sequence[str]) -> tuple[dict[str, StateData], StateData]:
    """Return the piece of each of these features that has one, and the rest."""
    # Most mods have no state, and one whose name is nowhere in it needs no pass of its own.
    words = {*_WORD.findall(repr(replace(data, features={})))} if len(names) > 1 else None
    pieces = {}
    for name in names:
        if words is None or words.issuperset(_WORD.findall(name)):
            pieces[name], data = split(data, feature=name)
    gone = {*names}
    rest = replace(data, features={n: each for n, each in data.features.items() if n not in gone})
    return {name: piece for name, piece in pieces.items() if not is_empty(piece)}, rest


class Roots(set[str]):
    """Some keys and names of scopes. What is under one of them belongs with it."""

    def cover(self, name: str | None) -> bool:
        while name and name not in self:
            name = name.rpartition("/")[0]
        return bool(name)

    def hold(self, key: str | None, owner: Iterable[str], declared: bool) -> bool:
        return self.cover(key) or (not declared and any(map(self.cover, [*owner][1:])))


class _Splitter:
    def __init__(self, data: StateData, roots: Iterable[str], feature: str | None) -> None:
        self._roots, self._feature = Roots(roots), feature
        self._piece = piece = StateData(classes=data.classes, features=data.features)
        extensions = self._extensions(data.extensions, piece.extensions)
        # A player or a level takes its actors along.
        self._roots.update(e["on"] for records in piece.extensions.values() for e in records)
        for actor in data.actors:
            if self._takes(actor):
                self._roots.add(actor.key)
        rest = replace(
            data,
            actors=[each for each in map(self._rest_of, data.actors) if each is not None],
            gone={},
            timers=self._records(data.timers, piece.timers),
            attachments=self._records(data.attachments, piece.attachments),
            loose_ends=self._records(data.loose_ends, piece.loose_ends),
            extensions=extensions,
            order=[each for each in data.order if not self._roots.cover(each[0])],
            features={name: each for name, each in data.features.items() if name != feature},
        )
        for key, by in data.gone.items():
            (piece if by == feature or self._roots.cover(key) else rest).gone[key] = by
        self.result = piece, rest

    def _is_ours(self, class_name: str) -> bool:
        return feature_of_class(class_name) == self._feature

    def _takes(self, actor: ActorRecord) -> bool:
        if self._roots.hold(actor.key, actor.owner, actor.declared):
            return True
        if self._feature is None or not actor.id:
            return False
        # What is declared is made again in some form. What play made can come back only whole.
        made_of = [actor.type, *(name for name, each in actor.components.items() if each.own)]
        needs = any(map(self._is_ours, made_of)) or actor.template.startswith(f"{self._feature}/")
        return actor.owner[0] == self._feature or (needs and not actor.declared)

    def _rest_of(self, actor: ActorRecord) -> ActorRecord | None:
        if self._roots.cover(actor.key):
            self._piece.actors.append(actor)
            return None
        part, rest = ActorRecord(actor.key), replace(actor, components={})
        if self._is_ours(actor.type):
            part.type, part.fields, rest.fields = actor.type, actor.fields, {}
        self._note_loose_ends(actor.key, actor.type, rest.fields)
        self._note_loose_ends(actor.key, "gamefeatures:Actor", actor.links)
        added, extensions = list[Record](), dict[str, list[Record]]()
        rest.added, part.added = self._records(actor.added, added) or (), added or ()
        only_ours = {each["type"] for each in part.added} - {each["type"] for each in rest.added}
        for name, component in actor.components.items():
            is_ours = self._is_ours(name) or name in only_ours or self._feature == component.by
            (part if is_ours else rest).components[name] = component
            self._note_loose_ends(actor.key, name, {} if is_ours else component.fields)
        rest.extensions = self._extensions(actor.extensions, extensions) or part.extensions
        part.extensions = extensions or part.extensions
        if part.fields or part.components or part.extensions:
            self._piece.actors.append(part)
        return rest

    def _records(self, records: Sequence[Record], taken: list[Record]) -> list[Record]:
        """Move ours to `taken`, and return the others."""
        rest: list[Record] = []
        for each in records:
            key, (feature, *_) = each.get("key"), each["owner"]
            is_ours = self._feature is not None and self._feature in (feature, each.get("needs"))
            is_under = self._roots.cover(each.get("on")) or self._roots.cover(each.get("parent"))
            is_ours = is_ours or is_under or self._roots.hold(key, each["owner"], bool(key))
            (taken if is_ours else rest).append(each)
        return rest

    def _extensions(
        self, extensions: Mapping[str, list[Record]], taken: dict[str, list[Record]]
    ) -> dict[str, list[Record]]:
        rest = {}
        for name, records in extensions.items():
            ours: list[Record] = []
            if others := self._records(records, ours):
                rest[name] = others
            if ours:
                taken[name] = ours
        return rest

    def _note_loose_ends(self, key: str, class_name: str, fields: Mapping[str, Any]) -> None:
        mentioned: list[str | None] = []

        def look(data: Any) -> Any:
            match data:
                case "actor", key, _ if self._roots.cover(key):
                    mentioned.append(key)
                case ("enum" | "class" | "record", name, *_) | ("component", _, name, _):
                    mentioned.extend([None] * self._is_ours(name))
            return data

        for name, value in fields.items():
            if type(value) not in ATOMS and rewritten(value, look) and mentioned:
                self._piece.loose_ends.append(
                    {"on": key, "type": class_name, "field": name, "value": value}
                    | {"owner": (self._feature or "",), "needs": feature_of_class(class_name)}
                    | {"actors": [*filter(None, mentioned)]}
                )
                mentioned.clear()


def merged(first: StateData, second: StateData) -> StateData:
    """Return a state with a piece added. Where both have something, the piece wins."""
    actors = {each.key: each for each in first.actors}
    for new in second.actors:
        old = actors.get(new.key)
        if old is None:
            actors[new.key] = new
        elif new.id and old.id:
            actors[new.key] = replace(new, id=old.id, live=old.live)
        else:
            if new.id:  # Parts go onto their actor, whichever came first.
                old, new = new, old
            actors[new.key] = replace(
                old,
                type=new.type or old.type,
                fields=new.fields if new.type else old.fields,
                components=old.components | new.components,
                added=[e for e in old.added if e["type"] not in new.components] + [*new.added],
                extensions=joined(old.extensions, new.extensions),
            )
    return replace(
        first,
        actors=[*actors.values()],
        gone=first.gone | second.gone,
        timers=first.timers + second.timers,
        attachments=first.attachments + second.attachments,
        extensions=joined(first.extensions, second.extensions),
        loose_ends=first.loose_ends + second.loose_ends,
        classes=second.classes | first.classes,
        features=first.features | second.features,
    )


def joined(first: Mapping[str, list[Any]], second: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    return {name: [*first.get(name, ()), *second.get(name, ())] for name in (*first, *second)}


def without_lasting(data: StateData) -> StateData:
    """Leave out the game's own components that outlast travel."""

    def rest_of(actor: ActorRecord) -> ActorRecord:
        components = {name: each for name, each in actor.components.items() if not each.lasting}
        added = [each for each in actor.added if each["type"] in components]
        return replace(actor, components=components, added=added)

    return replace(
        data, actors=[rest_of(e) if e.key.startswith("game/") else e for e in data.actors]
    )


def mentioned(data: StateData) -> set[str]:
    """Return the keys of what a piece has something of, is on, or refers to from a loose end."""
    records = [*data.timers, *data.attachments, *data.loose_ends]
    keys = [k for e in records for k in (e["on"], e.get("parent"), *e.get("actors", ())) if k]
    return {*keys, *data.gone, *(each.key for each in data.actors)}


def lasting(data: StateData, has_all_last: Callable[[str], bool] = lambda key: False) -> StateData:
    """Return the components that outlast travel: those that say so, and all of some actors."""

    def still_meant(value: Any) -> Any:
        return None if value[0] == "actor" and not value[1].startswith(LASTING_KEYS) else value

    piece = StateData(classes=data.classes, features=data.features)
    for actor in (each for each in data.actors if each.key.startswith(LASTING_KEYS)):
        components = {
            name: replace(e, fields={k: rewritten(v, still_meant) for k, v in e.fields.items()})
            for name, e in actor.components.items()
            if e.lasting or has_all_last(actor.key)
        }
        added = [
            each | {"owner": each["owner"][:1]}
            for each in actor.added
            if not each["key"] and each["type"] in components and components[each["type"]].lasting
        ]
        if components:
            piece.actors.append(ActorRecord(actor.key, components=components, added=added))
    return piece
