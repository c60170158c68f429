"""The actions of one file, taken up phase by phase and down in the exact reverse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, FeatureError, blaming, describe
from gamefeatures.kernel.base.names import normal_name, spelling_in
from gamefeatures.kernel.base.scope import Failures, Scope
from gamefeatures.kernel.data.decode import Place, RecordingVocabulary, fill, split_type
from gamefeatures.kernel.data.patches import Patch
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import Side
from gamefeatures.kernel.features.action import Action, WorldAction
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Maker, Origin, code_label

Built = list[tuple[Place, Action]]


class ActionList:
    """The actions of a manifest, an action set or an experience."""

    def __init__(
        self, feature: FeatureRecord, place: Place, specs: Sequence[dict[str, Any]]
    ) -> None:
        self.feature = feature
        self.place = place
        self.specs = specs
        self.patches: Sequence[Patch] = ()
        self.actions: Built | None = None
        """None unless loaded."""
        self.modules: set[str] = set()
        """Those whose code its actions name."""
        self._registered = False
        self._activations: dict[int, tuple[Scope, int]] = {}

    @classmethod
    def of(
        cls, feature: FeatureRecord, place: Place, specs: Sequence[dict[str, Any]]
    ) -> ActionList:
        """Return the one list for a file, so that experiences which share it can tell."""
        known: ActionList | None = feature.edition.action_lists.get(place.file)
        if known is None or known.specs != specs:
            known = feature.edition.action_lists[place.file] = cls(feature, place, specs)
        return known

    def build(self, dedicated: bool) -> Built:
        """Import and construct the actions. A skipped action's fields are never looked at."""
        names = RecordingVocabulary(self.place.vocabulary)
        listed = Place(self.place.file, names, self.place.path) / "actions"
        built = [
            (self.place / "actions" / index, build_action(spec, listed / index, dedicated))
            for index, spec in enumerate(self.specs)
        ]
        self.modules = names.modules
        return [(place, action) for place, action in built if action is not None]

    def load(self, actions: Built, while_registered: Scope, while_loaded: Scope) -> None:
        """Run every `on_register`, if that is still to do, then every `on_load`."""
        if not self._registered:
            self._registered = True
            while_registered.defer(lambda: setattr(self, "_registered", False))
            for place, action in actions:
                run(
                    place,
                    action,
                    partial(action.on_register, self.feature.handle, while_registered),
                )
        while_loaded.defer(lambda: setattr(self, "actions", None))
        for place, action in actions:
            run(place, action, partial(action.on_load, self.feature.handle, while_loaded))
        self.actions = actions

    def apply(self, kernel: Kernel | None, scope: Scope, caught: Failures, side: Side) -> None:
        """Activate in a world, or for the engine alone. `caught` fills with starting faults."""
        if kernel is not None:
            for patch in self.patches:
                kernel.data.add(scope, patch)
            presenter = kernel.chance.apart(self.feature.name, "actions")
            if side == "client":
                scope.presenter = presenter
        file = Maker(self.place.file, scope)
        for index, (place, action) in enumerate(self.actions or ()):
            if action.side == "server" and kernel is not None and not kernel.authority.complete:
                continue
            own = scope.child()
            if kernel is not None and action.side == "client":
                own.presenter = presenter
            if type(action).on_activate is not Action.on_activate:
                run(place, action, partial(self._hold_activation, index, action, own))
            if kernel is not None and isinstance(action, WorldAction):
                label = Origin(file, file.next_name(code_label(type(action)))).key()
                add = partial(own.bind(action.add_to_world), kernel.world, own)
                run(
                    place,
                    action,
                    partial(kernel.origins.run, kernel.origins.maker(label, own), add),
                )
            raise_caught(caught, f"{place} ({type(action).__name__})")

    def _hold_activation(self, index: int, action: Action, holder: Scope) -> None:
        """Run `on_activate` for the first holder. It is undone, in its turn, with the last."""

        def release() -> None:
            scope, holders = self._activations.pop(index)
            if holders > 1:
                self._activations[index] = scope, holders - 1
            else:
                scope.close()

        scope, holders = self._activations.get(index) or (self.feature.new_scope(), 0)
        holder.record("activation", type(action).__name__, release)
        self._activations[index] = scope, holders + 1
        if not holders:
            action.on_activate(self.feature.handle, scope)


def build_action(spec: dict[str, Any], place: Place, dedicated: bool) -> Action | None:
    side = spec.get(spelling_in(spec, "side"))
    if dedicated and normal_name(str(side)) == "client":
        return None
    cls, values = split_type(Action, spec, place)
    if dedicated and side is None and _default_side(cls) == "client":
        return None
    return fill(cls, values, place)


def run(place: Place, action: Action, hook: Callable[[], object]) -> None:
    try:
        hook()
    except PLUGIN_ERRORS as error:
        raise FeatureError(f"{place} ({type(action).__name__}): {describe(error)}") from error


def raise_caught(caught: Failures, where: str) -> None:
    if caught:
        blamed: dict[str, str] = {}
        for owner, error in caught:
            doing = getattr(error, "__notes__", ["it"])[-1]
            blamed.setdefault(owner.name, f"{where}: {doing}, of {owner.name}: {describe(error)}")
        raise blaming(blamed, blamed[caught[0][0].name]) from caught[0][1]


def _default_side(cls: type[Action]) -> object:
    defaults = zip(reversed(cls.__struct_fields__), reversed(cls.__struct_defaults__), strict=False)
    return dict(defaults).get("side")
