"""A turn-based game in the terminal, on the core alone. One turn is one tick."""

from dataclasses import dataclass
from pathlib import Path

from gamefeatures import Ability, Controller, Engine, Lease, Scope

ROOM = ["###########", "#.....#..>#", "#.###.#.#.#", "#...#...#.#", "###########"]
STEPS = {"n": (0, -1), "s": (0, 1), "w": (-1, 0), "e": (1, 0)}


@dataclass
class Step(Ability):
    by: tuple[int, int]

    def run(self, scope: Scope) -> None:
        x, y = self.actor.position or (0, 0)
        x, y = int(x + self.by[0]), int(y + self.by[1])
        if ROOM[y][x] != "#":
            self.actor.position = x, y
        if ROOM[y][x] == ">":
            self.world.game.end(reason="You have found the way out.")


def draw(player: Controller) -> None:
    if player.pawn is None or player.pawn.position is None:
        return
    (x, y), sight = player.pawn.position, player.pawn.abilities.value("sight")
    for row, line in enumerate(ROOM):
        far = [max(abs(column - x), abs(row - y)) for column in range(len(line))]
        print(
            "".join(" " if n > sight else c if n else "@" for c, n in zip(line, far, strict=True))
        )
    print(player.hud.text("HUD.Slot.Bottom"))


def main() -> None:
    with Engine(tick_rate=1) as engine:
        engine.features.register(Path(__file__).parent / "lantern")
        game = engine.open()
        player, scope = game.add_player("You"), game.world.scope
        assert player.pawn is not None
        player.pawn.position = 1, 1
        player.pawn.abilities.add_attributes(scope, sight=1)
        for key, by in STEPS.items():
            player.pawn.abilities.grant(scope, Step(by), input=f"Input.{key}")
        lantern: Lease | None = None
        while not game.ended:
            draw(player)
            try:
                command = input("n, s, w, e, +lantern, -lantern or q: ").strip()
            except EOFError:
                command = "q"
            if command in STEPS:
                player.press(f"Input.{command}")
                player.release(f"Input.{command}")
                game.advance(ticks=1)
            elif command == "+lantern" and lantern is None:
                lantern = engine.features.activate("lantern", game.world)
                print("The lantern is on.")
            elif command == "-lantern" and lantern is not None:
                lantern.close()
                lantern = None
            elif command == "q":
                game.end(reason="You give up.")
        print(game.reason)


if __name__ == "__main__":
    main()
