from gamefeatures import Widget


class Light(Widget):
    def view(self) -> str:
        pawn = self.player.pawn
        return f"Light {pawn.abilities.value('sight', 0):g}" if pawn else ""
