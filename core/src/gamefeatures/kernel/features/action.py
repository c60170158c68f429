"""Actions: what a feature does when it is switched on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.discovery.manifest import Side

if TYPE_CHECKING:
    from gamefeatures.game.world import World
    from gamefeatures.kernel.discovery.feature import Feature
    from gamefeatures.kernel.world.kernel import Kernel

    # Checkers would make every subclass repeat `frozen=True`, which msgspec passes down itself.
    _Frozen = msgspec.Struct
else:

    class _Frozen(msgspec.Struct, frozen=True):
        pass


class Action(_Frozen, kw_only=True):
    """One entry of `[[actions]]`. Its fields are the entry's keys; it has no other state.

    Each hook runs once for an engine. There is no teardown to write: whatever a hook adds under
    its scope is undone when the feature goes back down past that step.
    """

    side: Side = "both"
    """Where it runs: on "both" sides of a network game, or only on "server" or "client".

    A game on one machine is both sides.
    """

    def on_register(self, feature: Feature, scope: Scope) -> None:
        """Called when the action's code is first imported. Undone by `unregister`."""

    def on_load(self, feature: Feature, scope: Scope) -> None:
        """Called when the feature is loaded. Undone by `unload`."""

    def on_activate(self, feature: Feature, scope: Scope) -> None:
        """Called when the feature is first activated anywhere. Undone when it leaves the last."""

    def _is_inert_(self, kernel: Kernel | None) -> bool:
        """Return whether it can go in and out with no plugin's code running and no state lost."""
        return False


class WorldAction(Action):
    """An action that changes worlds."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        """Called once for each world, with a scope that closes when the feature leaves it."""
