"""How much a peer may ask of us. The manual's page on network play states each of these."""

LARGEST_TO_SERVER = 8 * 1024
LARGEST_TO_CLIENT = 4 * 1024 * 1024
MOST_UNSENT = 1024 * 1024
"""The bytes that may wait for a peer to read them."""
DEEPEST = 100
LARGEST_NUMBER = 1e9

MESSAGES_A_SECOND = 200
"""From one client, on average. It has need of 30."""
MESSAGES_AT_ONCE = 600
COMMANDS_A_SECOND, COMMANDS_AT_ONCE = 30, 300
"""More than `player.send` allows, since a stalled line delivers many seconds' worth together."""
MOST_WAITING = 64
"""The connections that have not yet said who they are."""
GUESSES_AT_ONCE = 10
SECONDS_A_GUESS = 2.0
"""The pace at which an address's passwords are judged, once it has made those wrong guesses."""
LONGEST_WAIT_TO_GUESS = 7.0
"""In seconds. Less than a client's timeout, so that it hears why it is refused."""
SILENCE_TO_REPLACE = 2.0
"""The seconds after which a silent connection makes way for its own player's next one."""

TOKEN_BYTES = 32
LONGEST_NAME = 24
LONGEST_TEXT = 1000
"""Of a reason, a URL, or the name of a class, field or feature."""

MOST_FRAMES = 16
"""The ticks of input in one message."""
MOST_INPUTS = 64
"""The tags that are held, pressed or released in one tick, and the axes."""
LONGEST_INPUT_TAG = 200
MOST_INPUT_TAGS = 1000
"""The different ones that a client uses in all its stay."""

MOST_ACTORS = 50_000
MOST_PLAYERS = 1000
MOST_DIMENSIONS = 4
MOST_WEIGHT = 2_000_000
"""Of all that a client keeps of its server's actors. A unit stands for about 100 bytes."""
MOST_NAMES = 50_000
"""Of the classes, fields and cues of one world."""
MOST_ENTRIES = 1000
"""The features of a setup; the tags, attributes or cues of an actor; the cues of a snapshot."""
