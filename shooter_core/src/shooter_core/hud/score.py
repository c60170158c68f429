"""How the match stands."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from gamefeatures import Bar, Column, Element, Image, Pin, Row, Scope, Text, Widget
from shooter_core.control_points import Zone
from shooter_core.feed import Announced
from shooter_core.match import OVERTIME, POST_GAME, WARM_UP, Match
from shooter_core.teams import Member, Team, colour_of, team_named, teams_in


@dataclass
class TeamScore(Widget):
    """A panel of the teams' scores and the clock."""

    def view(self) -> Element:
        match = Match.of(self.world)
        scores = match.scores
        sides = [
            Column(
                Text(self.tr(team.name), f"small {team.colour}"),
                Text(str(scores[team.name]), f"title {team.colour}"),
                style="tight center",
            )
            for team in teams_in(self.world)
        ]
        overtime = match.actor.tags.has(OVERTIME)
        goal = self.tr("First to {score}", score=match.score_limit)
        middle = Column(
            Text(self.tr("Overtime"), "title accent")
            if overtime
            else Text(_clock(match.seconds_left), "title"),
            Text(goal if match.score_limit > 0 else "", "small dim"),
            style="tight center",
        )
        half = (len(sides) + 1) // 2
        return Row(*sides[:half], middle, *sides[half:], style="panel wide")


@dataclass
class Banner(Widget):
    """The one thing that a player most needs to know: the countdown, the result, or the wait."""

    def view(self) -> Element:
        match, now = Match.of(self.world), self.world.time
        if match.actor.tags.has(WARM_UP):
            count = str(max(1, math.ceil(match.started_at - now)))
            return Column(
                Text(self.tr("Get ready"), "title"), Text(count, "huge accent"), style="center"
            )
        if match.actor.tags.has(POST_GAME):
            colour = colour_of(self.world, match.winner)
            is_team = team_named(self.world, match.winner)
            winner = self.tr(match.winner) if is_team else match.winner  # Or it is a player.
            return Text(
                self.tr("{winner} wins" if winner else "Time is up", winner=winner),
                f"huge {colour}",
            )
        wait = self.player.state[Member].respawn_at - now
        if self.player.pawn is None and wait > 0:
            back = self.tr("Back in {seconds}", seconds=math.ceil(wait)) if wait < math.inf else ""
            lines = Text(self.tr("Eliminated"), "huge warning"), Text(back, "title")
            return Column(*lines, style="center")
        return ""


@dataclass
class Scoreboard(Widget):
    """A table of everyone's record, while `Input.Scoreboard` is held and after the match."""

    most: int = 10

    def view(self) -> Element:
        over = Match.of(self.world).actor.tags.has(POST_GAME)
        if not (over or self.player.holds("Input.Scoreboard")):
            return ""
        tables = [self._table(team) for team in teams_in(self.world)] or [self._table(None)]
        return Row(*tables, style="wide top")

    def _table(self, team: Team | None) -> Element:
        members = [state[Member] for state in self.world.actors(Member)]
        members = [each for each in members if team is None or each.team == team.name]
        members.sort(key=lambda each: (-each.eliminations, each.deaths))
        own = self.player.state[Member]
        members = [m for rank, m in enumerate(members) if rank < self.most or m is own]

        def column(title: Text, cells: list[object], style: str) -> Column:
            styles = ("accent" if each is own else "" for each in members)
            return Column(title, *map(Text, map(str, cells), styles), style=style)

        heading = Text(self.tr(team.name), team.colour) if team else Text(self.tr("Players"))
        return Row(
            column(heading, [each.actor.name for each in members], "left"),
            column(
                Text(self.tr("Eliminations"), "dim"),
                [each.eliminations for each in members],
                "right",
            ),
            column(Text(self.tr("Deaths"), "dim"), [each.deaths for each in members], "right"),
            style="panel wide top",
        )


@dataclass
class Feed(Widget):
    """The latest announcements, each for a few seconds."""

    seconds: float = 5.0
    most: int = 5
    lines: list[Announced] = field(default_factory=list)

    def begin_play(self, scope: Scope) -> None:
        def show(news: Announced) -> None:
            self.lines.append(news)
            self.world.after(scope, self.seconds, lambda: self.lines.pop(0))

        self.world.on(scope, Announced, show)

    def view(self) -> Element:
        return Column(*map(self._line, self.lines[-self.most :]), style="tight")

    def _line(self, news: Announced) -> Element:
        who, what = (
            Text(self.tr(name) if translate else name, f"small {colour_of(self.world, team)}")
            for name, team, translate in zip(
                (news.who, news.what), news.teams, news.translate, strict=True
            )
        )
        did = self.tr(news.did)
        deed = Image(news.icon, did, size=(44, 18)) if news.icon else Text(did, "small")
        return Row(who, deed, what, style="panel tight")


@dataclass
class Zones(Widget):
    """A row of badges for who holds each control point, and signs that lead to them."""

    def view(self) -> Element:
        badges, signs = [], []
        for actor in sorted(self.world.actors(Zone), key=lambda each: each.name):
            zone = actor[Zone]
            colour = "warning" if zone.contested else colour_of(self.world, zone.holder)
            taker = colour_of(self.world, zone.taker or zone.holder)
            done = round(zone.progress, 2) if zone.taker else float(bool(zone.holder))
            name = Text(self.tr(actor.name), colour)
            badges.append(
                Column(name, Bar(done, style=f"thin {taker}"), style="panel tight center")
            )
            signs.append(Pin(Text(name.text, f"title {colour}"), actor.id, on_screen=True))
        return Row(*badges, *signs)


def _clock(seconds: float) -> str:
    if seconds == math.inf:
        return ""
    minutes, rest = divmod(math.ceil(round(seconds, 6)), 60)
    return f"{minutes}:{rest:02}"
