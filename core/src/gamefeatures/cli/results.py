"""How a game went."""

import dataclasses
from collections import Counter
from typing import Any

from gamefeatures.cli.output import json_value, print_table, shown
from gamefeatures.game.game import Game
from gamefeatures.game.sharing import shareable


def result_of(game: Game, *, close: bool = False) -> dict[str, Any]:
    """Return what `run --json` would print for a game, with the user's folders taken out.

    With `close`, the game is then closed, and faults that this causes are included.
    """
    figures = {
        "map": game.setup.map if game.url.file else game.map,
        "experience": game.experience,
        "experience_source": game.experience_source,
        "features": game.features,
        "skipped": [dataclasses.asdict(each) for each in game.skipped],
        "ticks": game.ticks,
        "state_hash": game.state_hash(),
        "players": [
            {"name": player.name, "position": player.pawn.position if player.pawn else None}
            for player in game.players
        ],
        "reports": game.reports(),
    }
    result: dict[str, Any] = json_value(figures)
    if close:
        game.close()
    result["faults"] = [dataclasses.asdict(fault) for fault in game.world.faults]
    return shareable(result, game.engine, game.url.file)


def print_result(result: dict[str, Any], game: Game) -> None:
    ending = "" if not game.ended else ", ended" if game.success else ", ended as a failure"
    skipped = result["skipped"]
    summary = {
        "Map": result["map"] or "(empty)",
        "Experience": f"{result['experience']} (chosen by: {result['experience_source']})",
        "Features": ", ".join(result["features"]) or "(none)",
        **({"Skipped": ", ".join(e["feature"] for e in skipped)} if skipped else {}),
        "Played": f"{game.ticks / game.engine.tick_rate:.2f} s in {result['ticks']} ticks{ending}",
        **({"Reason": shareable(game.reason, game.engine)} if game.reason else {}),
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


def _position(position: list[float | None] | None) -> str:
    return ", ".join("?" if x is None else f"{x:.1f}" for x in position) if position else "no pawn"
