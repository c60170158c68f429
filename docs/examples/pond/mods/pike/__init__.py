from dataclasses import dataclass

import esper
from main import Swimmer

from gamefeatures import Scope, World, WorldAction


@dataclass
class Appetite:
    eaten: int = 0


class Hunting(esper.Processor):
    def process(self, seconds: float) -> None:
        for hunter, (body, appetite) in esper.get_components(Swimmer, Appetite):
            for prey, fish in esper.get_component(Swimmer):
                if prey != hunter and abs(fish.x - body.x) < 1:
                    appetite.eaten += 1
                    esper.delete_entity(prey)


class AddPike(WorldAction):
    speed: float

    def add_to_world(self, world: World, scope: Scope) -> None:
        body = Swimmer("><((>", x=0, speed=self.speed)
        scope.defer(lambda: esper.delete_entity(pike))
        pike = esper.create_entity(body, Appetite())

        hunting = Hunting()
        hunting.process = world.guard(scope, hunting.process)
        scope.defer(lambda: esper.remove_processor(Hunting))
        esper.add_processor(hunting)

        def tire(entity: int) -> None:
            if entity == pike:
                body.speed /= 2

        # esper holds a handler weakly, so this one goes with the scope.
        esper.set_handler("lap", world.guard(scope, tire))
