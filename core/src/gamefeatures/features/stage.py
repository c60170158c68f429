"""The features that are active in one world, kept equal to what its leases want."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

from gamefeatures.basics.errors import FeatureError, GameFeaturesError
from gamefeatures.basics.scope import Failures, Owner, Scope, UndoError
from gamefeatures.features.action import Side
from gamefeatures.features.action_list import ActionList, raise_caught
from gamefeatures.features.change import Change, Steps
from gamefeatures.features.departures import Departures
from gamefeatures.features.feature import Feature
from gamefeatures.features.loader import Loader
from gamefeatures.features.resolver import check_together, ordered, sides
from gamefeatures.world.world import World


@dataclass(frozen=True)
class Want:
    """What one lease, or one experience, asks for."""

    features: tuple[Feature, ...] = ()
    """With all that they require."""
    extras: tuple[ActionList, ...] = ()
    """Action sets and experiences' own actions. They come after every feature."""
    disabled: Collection[Feature] = ()
    roots: Collection[Feature] = ()
    """Those of the features that are wanted for their own sake."""
    yields: bool = False
    """Whether it gives way to another's `disabled`, as a manifest's `initial_state` does."""

    def holds(self, disabled: Collection[Feature]) -> bool:
        return not (self.yields and any(feature in disabled for feature in self.features))


def _sides(wants: Collection[Want]) -> dict[Feature, Side]:
    roots = {feature for want in wants for feature in want.roots}
    return sides({feature for want in wants for feature in want.features}, roots)


class Stage:
    """With no world, a stage holds the features that are leased for all worlds."""

    def __init__(
        self,
        world: World | None,
        loader: Loader,
        leave_seconds: float,
    ) -> None:
        self.world = world
        self.wants: dict[object, Want] = {}
        self.open = world is None
        """False until a world's first experience goes in, and again once it has closed."""
        self.on_settled: Callable[[], None] = lambda: None
        self.around: Callable[[], AbstractContextManager[None]] = nullcontext
        """Is entered for each change."""
        self._loader = loader
        self._sides: dict[Feature, Side] = {}
        """On a client, as of the latest change: the server has no `client` feature's library."""
        self._departures = world and Departures(world, leave_seconds)
        self.active: dict[Feature, Scope] = {}
        self.extras: dict[ActionList, Scope] = {}

    @property
    def features(self) -> list[Feature]:
        return ordered(self.active)

    @property
    def leaving(self) -> bool:
        return bool(self._departures and self._departures.under_way)

    def scope_of(self, name: str) -> Scope | None:
        return next((s for f, s in self.active.items() if f.name == name and not s.closed), None)

    def sides(self) -> dict[Feature, Side]:
        """Return the side of each active feature. One that is leaving has its manifest's."""
        disabled = {feature for want in self.wants.values() for feature in want.disabled}
        found = _sides([want for want in self.wants.values() if want.holds(disabled)])
        return {each: found.get(each, each._manifest.side) for each in self.features}

    def check(self, holder: object, want: Want) -> None:
        check_together(self._wanted(self.wants | {holder: want})[0])

    def change(self, holder: object, want: Want, steps: Steps | None = None) -> None:
        """Give a holder what it wants in place of what it had, or change nothing and raise."""
        self.check(holder, want)
        if self.open:
            if self.world is not None and not self.world.authority:
                self._sides = _sides((self.wants | {holder: want}).values())
            with self.around():
                Change(self, *self._wanted(self.wants | {holder: want}), steps or Steps()).run()
        self.wants[holder] = want
        self.sweep()

    def release(self, holder: object, hurry: Collection[Feature] = ()) -> Failures:
        return self.sweep(hurry) if self.wants.pop(holder, None) else []

    def sweep(self, hurry: Collection[Feature] = ()) -> Failures:
        """Take out what nobody wants, last first. What a lingering feature requires stays too."""
        failures: Failures = []
        if not self.open:
            return failures
        features, extras = self._wanted(self.wants)
        with self.around():
            for extra in reversed([each for each in self.extras if each not in extras]):
                failures += self.take_out(extra)
            needed: set[str] = set()
            departures = self._departures
            for feature in reversed(self.features):
                owner = self.active[feature].feature
                if feature in features:
                    if departures:
                        departures.call_off(owner)
                elif feature not in hurry and (
                    feature.name in needed or (departures and departures.holds_on(owner))
                ):
                    needed.update(need.name for need in feature._manifest.requires)
                else:
                    failures += self.take_out(feature)
            self.settle()
        return failures

    def close(self) -> Failures:
        self.open = False
        self.wants.clear()
        units: list[Feature | ActionList] = [*self.features, *self.extras]
        return [failure for unit in reversed(units) for failure in self.take_out(unit)]

    def _wanted(self, wants: dict[object, Want]) -> tuple[set[Feature], list[ActionList]]:
        remote = self.world is not None and not self.world.authority
        disabled = {feature for want in wants.values() for feature in want.disabled}
        holding = [want for want in wants.values() if want.holds(disabled)]
        features = {feature for want in holding for feature in want.features}
        if remote:
            features -= {each for each, side in _sides(holding).items() if side == "server"}
        return features, [
            e for want in wants.values() for e in want.extras if e.feature in features
        ]

    def put_in(self, unit: Feature | ActionList, starting: list[Owner] | None) -> None:
        """Apply one feature or extra. A fault of those `starting`, which it joins, undoes it."""
        world = self.world
        if isinstance(unit, Feature):
            actions = self._loader.main_actions(unit)
            owner = Owner(unit.name, unit.version, world.settings if world else None)
            scope = self.active[unit] = world._open_scope(owner) if world else owner._open()
        else:
            actions = unit
            owner = self.active[unit.feature].feature
            scope = self.extras[unit] = owner.scope.child()
        if starting is not None:
            starting.append(owner)
        try:
            with self.catching(starting or []) as caught:
                if isinstance(unit, Feature):
                    self._add_optional_patches(unit)
                side = self._sides.get(actions.feature, actions.feature._manifest.side)
                actions.apply(world, scope, caught, side)
                raise_caught(caught, str(actions.place))
        except BaseException as error:
            failures = self.take_out(unit, was_in=False)
            if not isinstance(error, GameFeaturesError):
                raise
            also = f"\n{UndoError(failures)}" if failures else ""
            what = f'The feature "{unit.name}"' if isinstance(unit, Feature) else "The experience"
            raise FeatureError(f"{what} cannot be activated: {error}{also}") from error.__cause__
        if isinstance(unit, Feature):
            unit._update(stages=+1)

    def take_out(self, unit: Feature | ActionList, was_in: bool = True) -> Failures:
        failures: Failures = []
        if isinstance(unit, Feature):
            scope = self.active[unit]
            if self._departures:
                self._departures.call_off(scope.feature)
            scope._undo_(failures)
            del self.active[unit]
            if was_in:
                unit._update(stages=-1)
        else:
            self.extras.pop(unit)._undo_(failures)
        if self.world is not None:
            self.world._faults.blame_undo(failures)
        return failures

    def _add_optional_patches(self, newcomer: Feature) -> None:
        """A patch for an optional feature holds while both are here, whichever came first."""
        if self.world is None:
            return
        for other in self.active:
            if not (other._manifest.optional or newcomer._manifest.optional):
                continue
            for author, target in ((newcomer, other), (other, newcomer)):
                if author._manifest.optional and author._manifest.patches:
                    for patch in self._loader.patches(author, target.name):
                        both = self.active[author].child(until=self.active[target])
                        self.world._data.add(both, patch)

    def give_up(self, unit: Feature | ActionList) -> None:
        """Stop wanting what could not be put back, or it would fail every later change."""
        for holder, want in self.wants.items():
            features = tuple(each for each in want.features if each is not unit)
            extras = tuple(each for each in want.extras if each is not unit)
            self.wants[holder] = replace(want, features=features, extras=extras)

    def rank(self, features: Iterable[Feature]) -> None:
        if self.world is not None:
            names = [feature.name for feature in ordered(set(features))]
            if names != list(self.world._ranks):
                self.world._reorder(names)

    def settle(self) -> None:
        self.rank(self.active)
        self.on_settled()

    def catching(self, owners: list[Owner]) -> AbstractContextManager[Failures]:
        return self.world._faults.catching(owners) if self.world else nullcontext([])
