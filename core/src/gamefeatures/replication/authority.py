"""What a client's world leaves to its server."""

from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.authority import Authority
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.ownership import is_own, owning_scope
from gamefeatures.players.actors import Controller, Pawn, PlayerState


class ClientAuthority(Authority):
    """The authority of a client, which decides for every actor but the replicated ones."""

    complete = False

    def decides(self, actor: Actor | type[Actor]) -> bool:
        return getattr(actor, "replicated", False) is not True

    def plays(self, component: Component) -> bool:
        actor, where = component.actor, component.on_clients
        if self.decides(actor) or where == "all" or (where == "owner" and _is_ours(actor)):
            return True
        # The server has nothing of what presentation or the client's own host adds.
        scope = owning_scope(component)
        is_local = scope.presenter is not None or scope.feature is actor.world.scope.feature
        return is_local and not is_own(component)


def _is_ours(actor: Actor) -> bool:
    player = actor.controller if isinstance(actor, Pawn) else actor
    player = actor.player if isinstance(actor, PlayerState) else player
    return isinstance(player, Controller) and player.local
