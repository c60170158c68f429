"""Text that comes from another machine."""

from gamefeatures_net.limits import LONGEST_TEXT


def one_line(text: str, longest: int = LONGEST_TEXT) -> str:
    """Return text as one short line of characters that can be seen."""
    shown = "".join(each if each.isprintable() else " " for each in text[:LONGEST_TEXT])
    return " ".join(shown.split())[:longest].rstrip()
