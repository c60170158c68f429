"""The loading screen."""

from gamefeatures import Bar, Column, Element, Game, Text


def loading_screen(url: str, game: Game) -> Element:
    reason = game.waiting_for
    return Column(
        Text(game.tr("Loading {map}", map=url.partition("?")[0]).strip(), "title"),
        Bar(round(game.progress, 2), style="plain wide"),
        Text(reason[:1].upper() + reason[1:] or " ", "dim"),
    )
