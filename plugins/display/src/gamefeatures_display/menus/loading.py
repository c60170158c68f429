"""The loading screen."""

from gamefeatures import Bar, Column, Element, Game, Text


def loading_screen(game: Game, detailed: bool) -> Element:
    """With `detailed`, it tells what is loading, by the ids that an author knows."""
    reason = game.waiting_for if detailed else ""
    return Column(
        Text(game.tr("Loading"), "title"),
        Bar(round(game.progress, 2), style="plain wide"),
        Text(reason[:1].upper() + reason[1:] or " ", "dim"),
    )
