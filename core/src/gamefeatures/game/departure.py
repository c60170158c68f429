"""What is kept of a world that a game leaves: what lasts for the game, and what it remembers."""

from msgspec.structs import replace

from gamefeatures.experiences.plan import Plan
from gamefeatures.experiences.runner import ExperienceRunner
from gamefeatures.kernel.base.scope import GAME, HOST
from gamefeatures.kernel.world.actor import spawner_of
from gamefeatures.memory.parking import FEATURE, PERSON, UNPLACED, Pieces, SavedWorld
from gamefeatures.memory.pieces import is_empty, lasting, split, without_lasting

_PLAYERS = ("player ", PERSON)


def memory_key(plan: Plan) -> str:
    return f"{plan.map.memory_id}?experience={plan.experience}"


class Departure:
    """Is taken before the next world is built, so that this finds it from its first moment."""

    def __init__(self, old: ExperienceRunner, seamless: bool) -> None:
        state, pieces = old.parking.capture(), old.parking.pieces
        people = {
            old.roster.label_of(each): each
            for each in old.roster.players
            if spawner_of(each).feature.name in (GAME, HOST) or each.kept
        }

        def travels_whole(key: str) -> bool:
            return seamless and key.startswith(_PLAYERS) and key.endswith(("/state", "/controller"))

        parked: Pieces = {}
        for name in pieces:
            carried = [lasting(each, travels_whole) for each in pieces[name]]
            if name.startswith((FEATURE, PERSON, UNPLACED)) and not all(map(is_empty, carried)):
                parked[name] = carried
        carried_state = lasting(state)
        for label, player in people.items():
            # After hard travel, a client joins again by itself.
            if label.startswith(PERSON) and not (seamless or player.local):
                own, carried_state = split(carried_state, roots=[label])
                parked |= {} if is_empty(own) else {label: [own]}
        self.lasting = SavedWorld(carried_state, parked)
        self.remembered: dict[str, SavedWorld] = {}
        if old.plan is not None and old.plan.remember:
            kept = [each for each in state.actors if each.kept and seamless]
            kept = [each for each in kept if not each.key.startswith(_PLAYERS)]
            _, rest = split(state, roots=[*people, *(each.key for each in kept)])
            gone = rest.gone | {each.key: each.owner[0] for each in kept if each.declared}
            # What travels on is not remembered, or its old self would be here at the return.
            travellers = [*people, *(name for name in pieces if name.startswith(PERSON))]
            staying = {
                name: [without_lasting(split(each, roots=travellers)[1]) for each in parts]
                if name.startswith(FEATURE)
                else parts
                for name, parts in pieces.items()
                if not name.startswith((PERSON, UNPLACED))
            }
            # Ids go on counting in the worlds between.
            rest = replace(without_lasting(rest), gone=gone, next_id=0)
            self.remembered[memory_key(old.plan)] = SavedWorld(rest, staying)
