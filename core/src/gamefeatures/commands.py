"""For plugins that add commands. It is apart from the rest because it imports click."""

from gamefeatures.cli.host import Host
from gamefeatures.cli.launch import Launch, game_command
from gamefeatures.cli.output import plain, plugins_print_to_stderr, print_json, print_table
from gamefeatures.cli.results import result_of
from gamefeatures.experiences.project import project_file
from gamefeatures.kernel.data.patches import leaves

__all__ = [
    "Host",
    "Launch",
    "game_command",
    "leaves",
    "plain",
    "plugins_print_to_stderr",
    "print_json",
    "print_table",
    "project_file",
    "result_of",
]
