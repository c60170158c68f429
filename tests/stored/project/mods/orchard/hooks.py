from gamefeatures import GameUrl, hookimpl


@hookimpl
def gamefeatures_choose_experience(url: GameUrl) -> str | None:
    return "orchard/harvest" if url.options.get("season") == "autumn" else None
