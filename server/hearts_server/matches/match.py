"""What a match is. Times are milliseconds on the store's clock."""

from enum import IntEnum

from msgspec import Struct

from hearts_server.rules.deal import Deal
from hearts_server.rules.hand import Hand, Trick
from hearts_server.rules.house import Rules
from hearts_server.rules.scoring import HandResult, lowest

# Stands where a seat number would. Not -1, which as an index would open the last seat's cards.
SPECTATOR = 4


class Phase(IntEnum):
    WAITING = 1
    PASSING = 2
    PLAYING = 3
    FINISHED = 4
    ABANDONED = 5


class EndCause(IntEnum):
    PLAYED_OUT = 1
    EVERYONE_LEFT = 2
    IDLE = 3
    CANCELLED = 4


class Mover(IntEnum):
    PLAYER = 1
    TIMEOUT = 2
    BOT = 3
    ILLEGAL_MOVE = 4


class Setup(Struct, frozen=True, omit_defaults=True, gc=False):
    """What is settled when a match is created. Stored by field name."""

    id: str
    created: int
    seeds: tuple[int, ...]  # each seat's source of random numbers, 64 bits apiece
    secret: str = ""  # what the deals come from, unless they are fixed by `deals` or `fixed_key`
    deals: tuple[Deal, ...] = ()
    fixed_key: str = ""
    rules: Rules = Rules()
    invite: str = ""
    creator: str = ""  # a player's or an application's id
    application: str = ""
    tournament: str = ""
    public: bool = False
    no_spectators: bool = False
    no_hints: bool = False
    turn_timeout: int = 0
    allowance: int = 0  # added to each seat's first turn
    bot_delay: int = 0
    labels: tuple[tuple[str, str], ...] = ()

    @property
    def fixed(self) -> bool:
        return not self.secret


class Seat(Struct, frozen=True, omit_defaults=True, gc=False):
    """With both `player` and `bot`, the bot is standing in. Stored by field name."""

    player: str = ""
    name: str = ""
    bot: str = ""
    reserved_for: str = ""
    left: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.player or self.bot)


class Table(Struct, frozen=True, gc=False):
    """The people around a match: everything that seldom changes."""

    seats: tuple[Seat, ...] = (Seat(),) * 4
    players: tuple[str, ...] = ("",) * 4  # by seat
    host: str = ""
    known: tuple[str, ...] = ()  # every player who ever had a seat or a reservation
    removed: tuple[str, ...] = ()
    entropy: tuple[tuple[str, str], ...] = ()  # player id and text
    timeouts: tuple[int, ...] = (0, 0, 0, 0)  # in a row
    phrases: tuple[tuple[int, int, int], ...] = ()  # seat, phrase and time
    rematch: str = ""
    rematch_seats: tuple[int, ...] = ()
    # Lists outside the match (a player's matches, the lobby) are owed an update until `settled` reaches `revision`.
    revision: int = 1
    settled: int = 0


class Match(Struct, frozen=True, gc=False):
    """The whole truth, hidden cards included. `view.py` decides what leaves."""

    setup: Setup
    log: bytes  # the stored form: the set-up, then every entry
    table: Table
    time: int  # of the latest entry
    opened: int  # when the clock of the open turns started
    restarted: int = 0  # when that clock was last restarted after an outage
    sequence: int = 0
    moves: int = 0
    mark: int = 0  # a running hash of the public history, for cursors
    phase: Phase = Phase.WAITING
    hand: Hand | None = None
    to_act: tuple[int, ...] = ()  # the hand's, until the match ends
    hand_number: int = 0
    earlier_turns: int = 0  # each seat's moves before this hand
    made: bytes = b""  # this hand's moves, as `made.py` packs them
    earlier_made: bytes = b""  # and those of the hands before
    earlier_trick: Trick | None = None  # the last of the hand before
    results: tuple[HandResult, ...] = ()
    scores: tuple[int, ...] = (0, 0, 0, 0)
    target_reached: bool = False
    end_cause: EndCause | None = None
    ended: int = 0

    @property
    def winners(self) -> tuple[int, ...]:
        return lowest(self.scores) if self.phase is Phase.FINISHED else ()

    @property
    def cursor(self) -> str:
        return cursor_at(self.sequence, self.mark)

    @property
    def is_settled(self) -> bool:
        return self.table.settled == self.table.revision

    def seat_of(self, player: str) -> int:
        """The player's seat, or SPECTATOR."""
        players = self.table.players
        return players.index(player) if player and player in players else SPECTATOR

    def turn_of(self, seat: int) -> int:
        """The number of the seat's next move."""
        hand = self.hand
        if hand is None:
            return 1
        passes = 1 if hand.passed[seat] else 0
        return self.earlier_turns + passes + (0 if hand.passing else 13 - hand.held[seat].bit_count()) + 1


def cursor_at(sequence: int, mark: int) -> str:
    return f"{sequence}-{mark:x}"
