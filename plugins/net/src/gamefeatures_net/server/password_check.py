"""A server's password, and the pace at which it may be guessed."""

from __future__ import annotations

import hmac
import secrets

from gamefeatures import Game
from gamefeatures_net import limits, passwords
from gamefeatures_net import messages as m


class PasswordCheck:
    """A server's password, and the wrong guesses from each address.

    The newest password that the game was given holds until it is given another.
    """

    def __init__(self, game: Game, password: str) -> None:
        self._game, self._fixed = game, (password, passwords.from_environment())
        self._given: tuple[str, ...] = ()
        self._salt, self._key = secrets.token_bytes(16), b""
        self._forgiven_at: dict[str, float] = {}
        """By address: when none of its wrong guesses will count any more."""
        self.keep_up()

    def keep_up(self) -> None:
        """Take a password that a travel or a change of settings has brought."""
        game, (argument, variable) = self._game, self._fixed
        in_url = game.url.options.get("password") or game.url.options.get("net.password", "")
        given = argument, in_url, variable, game.world.settings["net"]["password"]
        if given != self._given:
            if new := [each for each in given if each and each not in self._given]:
                self._key = passwords.key_of(new[0], self._salt)
            self._given = given

    def challenge(self) -> m.Challenge | None:
        """Return what a client must answer, or None if there is no password."""
        return m.Challenge(self._salt, secrets.token_bytes(16)) if self._key else None

    def may_guess(self, address: str, now: float) -> bool:
        owed = self._forgiven_at.get(address, now) - now
        return owed <= (limits.GUESSES_AT_ONCE - 1) * limits.SECONDS_A_GUESS

    def accepts(self, address: str, challenge: m.Challenge, proof: m.Proof, now: float) -> bool:
        """Return whether a proof is right. A wrong one counts against its address."""
        if hmac.compare_digest(proof.digest, passwords.proof_of(self._key, challenge.nonce)):
            return True
        self._forgiven_at = {each: at for each, at in self._forgiven_at.items() if at > now}
        self._forgiven_at[address] = self._forgiven_at.get(address, now) + limits.SECONDS_A_GUESS
        return False
