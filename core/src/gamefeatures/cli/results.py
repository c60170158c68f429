"""How a game went."""

import dataclasses
from collections import Counter
from typing import Any

from gamefeatures.cli.output import print_table, shown
from gamefeatures.game.game import Game


def result_of(game: Game) -> dict[str, Any]:
    """Return what `run --json` prints of a game as it stands."""
    return {
        "map": game.map,
        "experience": game.experience,
        "experience_source": game.experience_source,
        "features": game.features,
        "ticks": game.ticks,
        "state_hash": game.state_hash(),
        "players": [
            {"name": player.name, "position": player.pawn.position if player.pawn else None}
            for player in game.players
        ],
        "reports": game.reports(),
        "faults": [dataclasses.asdict(fault) for fault in game.world.faults],
    }


def print_result(result: dict[str, Any], game: Game) -> None:
    ending = "" if not game.ended else ", ended" if game.success else ", ended as a failure"
    summary = {
        "Map": result["map"] or "(empty)",
        "Experience": f"{result['experience']} (chosen by: {result['experience_source']})",
        "Features": ", ".join(result["features"]) or "(none)",
        "Played": f"{game.ticks / game.engine.tick_rate:.2f} s in {result['ticks']} ticks{ending}",
        **({"Reason": game.reason} if game.reason else {}),
        "State hash": result["state_hash"],
    }
    print_table("", ["", ""], summary.items())
    players = [(each["name"], _position(each["position"])) for each in result["players"]]
    print_table("", ["Player", "Position"], players)
    for feature, report in result["reports"].items():
        print_table(f"Report of {feature}", ["", ""], [(k, shown(v)) for k, v in report.items()])
    faults = Counter((each["feature"], each["message"], each["where"]) for each in result["faults"])
    print_table(
        "Faults (-v shows tracebacks)",
        ["Feature", "Error", "Where", "Times"],
        [(*fault, n) for fault, n in faults.items()],
    )


def _position(position: tuple[float, ...] | None) -> str:
    return ", ".join(f"{part:.1f}" for part in position) if position else "no pawn"
