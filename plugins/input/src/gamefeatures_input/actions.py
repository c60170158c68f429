"""The actions of the input feature."""

from gamefeatures import Actor, Controller, DataError, Scope, World, WorldAction
from gamefeatures_input.contexts import AxisBinding, ButtonBinding, ContextId, MappingContext
from gamefeatures_input.keys import Keys
from gamefeatures_input.routes import Notices


class AddKeys(WorldAction):
    """Give each person's Controller its Keys."""

    def add_to_world(self, world: World, scope: Scope) -> None:
        world.provide(scope, Notices, Notices())
        world.each(scope, Controller, self._equip)

    def _equip(self, player: Controller, scope: Scope) -> None:
        if player.local and not player.bot:
            player.add(scope, Keys())


class AddInput(WorldAction):
    """Give each person a mapping context: the file `context`, or one written out in place."""

    context: ContextId | None = None
    """The id of a file under `input/`. Give either this or the other three keys."""
    priority: int = 0
    """The priority of the context that is written in place. Higher hides lower."""
    buttons: tuple[ButtonBinding, ...] = ()
    """The button bindings of the context that is written in place."""
    axes: tuple[AxisBinding, ...] = ()
    """The axis bindings of the context that is written in place."""

    def __post_init__(self) -> None:
        if bool(self.context) == bool(self.buttons or self.axes or self.priority):
            raise DataError("AddInput takes either `context`, or `priority`, `buttons` and `axes`.")

    def add_to_world(self, world: World, scope: Scope) -> None:
        if world.get(Notices) is None:
            raise DataError('AddInput needs the feature "input". Name it under `requires`.')
        world.each(scope, Keys, self._add)

    def _add(self, player: Actor, scope: Scope) -> None:
        own = MappingContext(priority=self.priority, buttons=self.buttons, axes=self.axes)
        player[Keys].add_context(scope, self.context or own)
