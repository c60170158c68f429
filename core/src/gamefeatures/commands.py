"""For plugins that add commands. It is apart from the rest because it imports click."""

from gamefeatures.cli.host import Host
from gamefeatures.cli.launch import Launch, game_command
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json, print_table
from gamefeatures.cli.results import result_of

__all__ = [
    "Host",
    "Launch",
    "game_command",
    "plain",
    "plugins_print_to_stderr",
    "print_json",
    "print_table",
    "result_of",
]
