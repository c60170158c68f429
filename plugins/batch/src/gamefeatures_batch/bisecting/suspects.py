"""Who the suspects are, and the command that plays the game with only some of them."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection
from dataclasses import replace

from gamefeatures import DataError, Explanation, GameUrl, Setup
from gamefeatures.commands import Launch
from gamefeatures_batch.bisecting.processes import execute, program
from gamefeatures_batch.bisecting.search import with_requirements
from gamefeatures_batch.replays import file

DEFAULT_SECONDS = 60.0
_BY_THE_USER = ("enabled by the command line", "enabled by gamefeatures.toml")


class Suspects:
    """The features of one game that the user has added to it."""

    def __init__(self, launch: Launch) -> None:
        self._launch, features = launch, launch.engine.features
        self._urls = {features.register(url): url for url in launch.enable}
        self._disabled = [*launch.disable]
        self._settings: dict[str, Collection[str]] = {}
        self._is_stored = bool(launch.options["replay"] or launch.options["load"])
        present: list[str] = []
        own = [features[name].name for name in launch.options["keep"]]
        for url, experience, stored in self._games():
            plan = self._explain(url, experience, self._urls)
            own += [e.name for e in plan.features if self._is_games_own(e.name, e.reason)]
            present += [each.name for each in plan.features] if stored is None else stored
            self._settings |= plan.settings
            # One that is skipped for a conflict would come on in a trial without its rival.
            self._disabled += [] if stored else [e.feature for e in plan.skipped]
        present += self._urls if launch.options["load"] else ()
        if missing := [e for e in present if e not in features and e not in self._disabled]:
            raise DataError(
                f'The game needs "{missing[0]}", which is not installed. Install it, offer its '
                "folder with `--enable PATH`, or do without it by `--disable NAME`."
            )
        self.requires = {each.name: each.requires for each in features}
        kept = with_requirements(own, self.requires)
        self.names = [
            name
            for name in dict.fromkeys(present)
            if name not in kept
            and with_requirements([name], self.requires).isdisjoint(self._disabled)
        ]
        self._on_unasked = set(self.names)
        if not self._is_stored:
            bare = self._explain(self._url(self.names), launch.experience, kept & self._urls.keys())
            self._on_unasked -= self._urls.keys() - {each.name for each in bare.features}
            self._on_unasked |= {*filter(self._is_mod, self.names)}

    def arguments(self, on: Collection[str]) -> list[str]:
        """Return the arguments of `gamefeatures` that play the game with just these suspects."""
        launch, off = self._launch, [name for name in self.names if name not in on]
        seconds, url = launch.seconds, self._url(off)
        if replay := launch.options["replay"]:
            words = ["replay", str(replay), "--ignore-hashes", *(["--map", url] if url else [])]
        else:
            load, seconds = launch.options["load"], DEFAULT_SECONDS if seconds is None else seconds
            words = ["run", url, *(["--load", str(load)] if load else [])]
            words += ["--seed", str(launch.seed)] if launch.seed else []
            words += ["--players", str(launch.players)] if launch.players != 1 else []
            words += ["--experience", launch.experience] if launch.experience else []
        words += [] if seconds is None else ["--seconds", str(seconds).removesuffix(".0")]
        for name, place in self._urls.items():
            words += [] if name in off else ["--enable", place]
        for name in (*self._disabled, *(each for each in off if each in self._on_unasked)):
            words += ["--disable", name]
        return words

    def _games(self) -> list[tuple[str, str | None, list[str] | None]]:
        """Return each map and experience that is played, with the features that a file lists."""
        launch = self._launch
        if replay := launch.options["replay"]:
            began, records = file.read(replay)
            setups = [began.setup]
            with contextlib.suppress(DataError):  # It plays up to the damage.
                setups.extend(each.setup for each in records if isinstance(each, file.Changed))
            return [
                (self._map(each.map), each.experience, self._of_replay(each)) for each in setups
            ]
        if load := launch.options["load"]:
            command = [*program(), "saves", "show", str(load), "--json"]
            if (shown := execute(command, launch.options["timeout"], {})).status != 0:
                raise DataError(shown.errors.strip().rpartition("Error: ")[2])
            save = json.loads(shown.output)
            names = [each["name"] for each in save["features"]]
            return [(self._map(save["map"]), save["experience"], names)]
        return [(launch.url, launch.experience, None)]

    def _of_replay(self, setup: Setup) -> list[str]:
        here = self._launch.engine.features
        return [each.name for each in setup.features if not each.cosmetic or each.name in here]

    def _map(self, stored: str) -> str:
        return stored if stored.startswith("/") else self._launch.url

    def _explain(self, url: str, experience: str | None, enable: Collection[str]) -> Explanation:
        # What a stored game lacks is not installed, and `explain` would warn of it.
        known = [name for name in self._launch.disable if name in self._launch.engine.features]
        enable = [name for name in enable if not self._is_stored or name not in known]
        return self._launch.engine.explain(url, experience=experience, enable=enable, disable=known)

    def _is_games_own(self, name: str, reason: str) -> bool:
        if reason.startswith(("required by", *_BY_THE_USER)):
            return False
        return reason.startswith(("holds", "enabled by")) or not self._is_mod(name)

    def _is_mod(self, name: str) -> bool:
        return self._launch.engine.features[name].is_mod

    def _url(self, off: Collection[str]) -> str:
        """A setting of a feature that is off would be refused."""
        url = GameUrl.parse(self._launch.url)

        def is_usable(option: str) -> bool:
            owners = {
                name
                for name, keys in self._settings.items()
                for key in keys
                if option.casefold() in (key.casefold(), f"{name}.{key}".casefold())
            }
            return not owners or not owners.issubset(off)

        options = {key: value for key, value in url.options.items() if is_usable(key)}
        return self._launch.url if options == url.options else str(replace(url, options=options))
