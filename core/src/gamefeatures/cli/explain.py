"""`gamefeatures explain`: what a URL would start, and why."""

import dataclasses
from typing import Any

import click

from gamefeatures.cli.common_options import choice_options, engine_of, json_option, verbose_option
from gamefeatures.cli.output import plugins_print_to_stderr, print_json, print_table, shown


@click.command()
@click.argument("url")
@choice_options
@json_option
@verbose_option
@click.pass_context
def explain(
    ctx: click.Context,
    url: str,
    experience: str | None,
    enable: tuple[str, ...],
    disable: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show the experience, features and values that URL would get, and why."""
    engine = engine_of(ctx)
    with plugins_print_to_stderr():
        found = engine.explain(url, experience=experience, enable=enable, disable=disable)
    result = dataclasses.asdict(found)
    if as_json:
        print_json(result)
    else:
        _print_explanation(result)


def _print_explanation(result: dict[str, Any]) -> None:
    summary = {
        "Map": result["map"] or "(empty)",
        "Experience": f"{result['experience']} (chosen by: {result['experience_source']})",
        "Extends": ", then ".join(result["extends"]),
        "Pawn": result["pawn"] or "a plain Pawn",
    }
    print_table("", ["", ""], [row for row in summary.items() if row[1]])
    features = [each.values() for each in result["features"]]
    print_table("", ["Feature, in order", "Version", "Why"], map(list, features))
    print_table("", ["Disabled", "By"], [list(each.values()) for each in result["disabled"]])
    print_table("", ["Skipped", "Why"], [list(each.values()) for each in result["skipped"]])
    print_table("", ["Then the actions of"], [[file] for file in result["actions_from"]])
    steps = [
        (
            *((value["id"], value["key"]) if number == 0 else ("", "")),
            step["how"],
            "" if step["value"] is None else shown(step["value"]),
            step["set_by"],
        )
        for value in result["values"]
        for number, step in enumerate([*reversed(value["overrides"]), value])
    ]
    print_table("", ["In", "Key", "Step", "Value", "From"], steps)
    print_table(
        "Set by more than one feature. The last in the order wins",
        ["In", "Key", "Winner", "Lost"],
        [(e["id"], e["key"], e["winner"], ", ".join(e["losers"])) for e in result["clashes"]],
    )
