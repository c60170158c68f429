"""The tags of the slots and layers that every HUD has."""

SLOTS = tuple(
    f"HUD.Slot.{row + column or 'Center'}"
    for row in ("Top", "", "Bottom")
    for column in ("Left", "", "Right")
)
LAYERS = tuple(f"HUD.Layer.{name}" for name in ("Game", "GameMenu", "Menu", "Modal"))
