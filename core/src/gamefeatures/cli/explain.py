"""`gamefeatures explain`: what a URL would start, and why."""

from collections.abc import Iterator
from typing import Any

import click

from gamefeatures.basics.patches import SETTINGS, Patch, checked_settings, leaves
from gamefeatures.cli.output import plugins_print_to_stderr, print_json, print_table, shown
from gamefeatures.cli.shared import choice_options, engine_of, json_option, verbose_option
from gamefeatures.features.manifest import MANIFEST
from gamefeatures.features.resolver import check_together, ordered
from gamefeatures.game.engine import Engine
from gamefeatures.game.plan import Choices, Plan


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
        plan = engine.features._dispatcher.run(
            engine._plan(url, Choices(experience, enable, disable))
        )
        result = _explanation(engine, plan)
    if as_json:
        print_json(result)
    else:
        _print_explanation(result)


def _explanation(engine: Engine, plan: Plan) -> dict[str, Any]:
    features = engine.features
    everywhere = features._leased_everywhere(plan.disabled)
    reasons = dict.fromkeys(everywhere, "active in every game") | plan.features
    check_together(reasons)
    active = ordered(reasons)
    defaults = [
        Patch(f"{each.name}/{SETTINGS}", each._manifest.settings, features._library.place(file))
        for each in active
        for file in [f"{each.name}/{MANIFEST}"]
    ]
    patches = [
        patch
        for each in active
        for optional in (None, *(other.name for other in active))
        for patch in features._loader.patches(each, optional)
    ]
    values = list(_values(engine, [*defaults, *patches, *plan.overrides, *plan.url_overrides]))
    return {
        "map": plan.map.id,
        "experience": plan.experience,
        "experience_source": plan.source,
        "extends": plan.chain[-2::-1],
        "pawn": plan.pawn,
        "features": [{"name": f.name, "version": f.version, "reason": reasons[f]} for f in active],
        "disabled": [{"name": f.name, "by": str(place)} for f, place in plan.disabled.items()],
        "actions_from": [extra.place.file for extra in plan.extras],
        "values": values,
    }


def _values(engine: Engine, patches: list[Patch]) -> Iterator[dict[str, Any]]:
    """Yield each value that is set, with who set it last and whom that overrode."""
    history: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for patch in patches:
        feature, _, name = patch.target.partition("/")
        values = patch.values
        if name == SETTINGS:
            values = checked_settings(engine.features._library.defaults(feature), patch)
        for key, value in leaves(values):
            entry = {"value": value, "set_by": patch.place.file}
            history.setdefault((patch.target, key), []).append(entry)
    for (target, key), entries in history.items():
        yield {"id": target, "key": key, **entries[-1], "overrides": entries[-2::-1]}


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
    print_table("", ["Then the actions of"], [[file] for file in result["actions_from"]])
    values = [
        (
            each["id"],
            each["key"],
            shown(each["value"]),
            each["set_by"],
            "; ".join(f"{shown(old['value'])} from {old['set_by']}" for old in each["overrides"]),
        )
        for each in result["values"]
    ]
    print_table("", ["In", "Key", "Value", "Set by", "Overrides"], values)
