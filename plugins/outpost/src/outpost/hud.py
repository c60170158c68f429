"""What the players see and click. It only reads the game, and sends commands."""

from collections import Counter
from functools import partial

from gamefeatures import (
    Button,
    Column,
    Element,
    Image,
    Row,
    Scope,
    Text,
    Tooltip,
    Widget,
)
from outpost.battle import Battle, battle_of
from outpost.commands import CallWave, Command, March, Retry, SetSpeed
from outpost.kinds import EnemyKind, Stage


def icon(name: str, size: float = 22, style: str = "") -> Image:
    return Image(f"outpost/images/{name}.png", style=style, size=(size, size))


def price(gold: int, style: str = "accent") -> Element:
    return Row(icon("coin", 16), Text(str(gold), style), style="tight")


class Panel(Widget):
    """The base of Outpost's widgets."""

    @property
    def battle(self) -> Battle:
        return battle_of(self.world)

    def ask(self, command: Command) -> None:
        if command.allowed(self.battle):
            self.player.send(command)

    def button(self, label: str, command: Command, style: str = "", face: Element = "") -> Button:
        style = style if command.allowed(self.battle) else f"{style} disabled"
        return Button(label, partial(self.ask, command), style, face)


class Status(Panel):
    """Gold, lives and the wave."""

    def view(self) -> Element:
        battle = self.battle
        last = battle.campaign.last_wave(battle.board.stage)
        return Row(
            icon("coin"),
            Text(str(battle.campaign.gold), "accent"),
            icon("heart"),
            Text(str(battle.lives), "warning" if battle.lives <= 5 else ""),
            icon("flag"),
            self.tr("Wave {wave} of {last}", wave=battle.wave, last=last),
            style="panel",
        )


class NextWave(Panel):
    """What comes next, and the button that calls it."""

    def begin_play(self, scope: Scope) -> None:
        self.player.on_press(
            scope, "Input.Outpost.Call", lambda: self.ask(CallWave(self.battle.wave + 1))
        )

    def view(self) -> Element:
        battle, kinds, coming = self.battle, self.world.data_of(EnemyKind), Counter[str]()
        for _, group in battle.campaign.groups(battle.board.stage):
            if group.wave == battle.wave + 1 and group.enemy in kinds:
                coming[group.enemy] += group.count
        if not coming or not battle.lives:
            return ""
        enemies = (self._enemy(kinds[key], count) for key, count in coming.items())
        return Row(*enemies, self._call(battle.wave + 1, battle.bonus), style="panel")

    def _call(self, wave: int, bonus: int) -> Element:
        label = self.tr("Call wave {wave}", wave=wave)
        if not bonus:
            return self.button(label, CallWave(wave), "primary" if self.battle.can_call else "")
        tip = self.tr("It comes by itself in {n} s. Call it early for a coin a second.", n=bonus)
        return Tooltip(self.button(label, CallWave(wave), face=Row(label, price(bonus))), tip)

    def _enemy(self, kind: EnemyKind, count: int) -> Element:
        picture = Image(kind.images[0], self.tr(kind.name), size=(30, 30))
        tip = Column(Text(self.tr(kind.name), "accent"), Text(self.tr(kind.description), "small"))
        return Tooltip(Row(picture, Text(str(count), "small"), style="tight"), tip)


class Controls(Panel):
    """The buttons for the pace and the campaign. It also opens the screen of a result."""

    def begin_play(self, scope: Scope) -> None:
        # Who comes back to a held outpost wants to see it, and not the news again.
        self._scope, self._was_over = scope, self.battle.won
        self.player.on_press(scope, "Input.Outpost.Speed", lambda: self.ask(self._faster()))
        self.player.on_press(scope, "Input.Outpost.Campaign", self._open)
        self.world.every(scope, 0.5, self._watch)

    def _watch(self) -> None:
        is_over = self.battle.won or not self.battle.lives
        if is_over and not self._was_over:
            self._open()
        elif self._was_over and not is_over and isinstance(self.player.hud.focus, Overview):
            self.player.hud.remove(self.player.hud.focus)  # Another player chose to retry.
        self._was_over = is_over

    def _open(self) -> None:
        if not isinstance(self.player.hud.focus, Overview):
            self.player.hud.add(self._scope, Overview(), "HUD.Layer.GameMenu")

    def _faster(self) -> SetSpeed:
        return {1.0: SetSpeed(2), 2.0: SetSpeed(3)}.get(self.world.game.speed, SetSpeed(1))

    def view(self) -> Element:
        pace = self.tr("Speed {times}x", times=f"{self.world.game.speed:g}")
        return Column(
            self.button(pace, self._faster(), "small"),
            Button(self.tr("Campaign"), self._open, "small"),
            style="right",
        )


class Overview(Panel):
    """How the battle stands, and the stages to march to."""

    def view(self) -> Element:
        battle = self.battle
        close: Element = Button(self.tr("Stay here"), self.on_back)
        title, text = self.tr("Campaign"), self.tr("Gold goes with you. Towers stay and wait.")
        if not battle.lives:
            title, text = self.tr("Overrun"), self.tr("Try again, with the gold that you had.")
            close = self.button(self.tr("Retry"), Retry(), "primary")
        elif battle.campaign.won:
            title, text = self.tr("Victory!"), self.tr("Every outpost stands. The valley is safe.")
        elif battle.won:
            title, campaign = self.tr("Outpost held"), battle.campaign
            front = next(key for key in campaign.stages if key not in campaign.held)
            close = Row(close, self.button(self.tr("March on"), March(front), "primary"))
        return Column(
            Text(title, "title accent" if battle.lives else "title warning"),
            Text(text, "dim"),
            Row(*(self._stage(key, stage) for key, stage in battle.campaign.stages.items())),
            close,
            style="panel solid center",
        )

    def _stage(self, key: str, stage: Stage) -> Element:
        campaign = self.battle.campaign
        if not campaign.is_open(key):
            state = Text(self.tr("Not yet open"), "small dim")
        elif key not in campaign.held:
            state = Text(self.tr("Under siege"), "small warning")
        elif campaign.is_threatened(key):
            state = Text(self.tr("A raid, with rich loot"), "small accent")
        else:
            state = Text(self.tr("Held"), "small good")
        picture = Image(stage.image, style="" if campaign.is_open(key) else "dim", size=(180, 99))
        face = Column(picture, self.tr(stage.title), state, style="center tight")
        if key == self.battle.board.stage:
            return Button(self.tr(stage.title), self.on_back, "selected", face)
        return self.button(self.tr(stage.title), March(key), face=face)
