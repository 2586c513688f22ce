from hearts_server.errors import Reason
from hearts_server.matches.match import EndCause, Phase, Seat
from hearts_server.matches.seating import MOST_SEAT_CHANGES, join, leave, remove, start
from tests.harness.positions import PLAYERS, reason, started, waiting


def joined(match, player, seat=None, entropy=""):
    return join(match, player, player.title(), seat, entropy, match.time)


def test_the_first_hand_is_dealt_when_the_fourth_seat_fills():
    assert waiting(3).phase is Phase.WAITING
    assert joined(waiting(3), "west").phase is Phase.PASSING


def test_joining_again_returns_the_same_seat():
    match = joined(waiting(), "east", 3)
    assert joined(match, "east", 1) is match
    assert reason(joined, match, "south", 3) is Reason.SEAT_TAKEN
    assert reason(joined, match, "south", 4) is Reason.INVALID_REQUEST
    assert reason(joined, started(), "fifth") is Reason.TABLE_FULL


def test_each_players_entropy_counts_once_and_changes_the_deal():
    match = joined(joined(waiting(3), "north", entropy="a"), "north", entropy="b")
    assert match.table.entropy == (("north", "a"),)
    deals = {joined(match, "west", entropy=text).hand.dealt for text in ("", "x", "y")}
    deals |= {start(match, "north", "random", "z", 0).hand.dealt}
    assert len(deals) == 4


def test_only_the_host_starts_and_removes():
    match = waiting(2)
    assert reason(start, match, "east", "random", "", 0) is Reason.NOT_HOST
    assert reason(remove, match, "east", "north", 0) is Reason.NOT_HOST
    assert reason(joined, remove(match, "north", "east", 0), "east") is Reason.REMOVED_FROM_TABLE
    assert reason(remove, started(), "north", "east", 0) is Reason.WRONG_PHASE


def test_a_host_who_leaves_hands_the_table_on_and_the_last_to_leave_ends_it():
    match = leave(waiting(2), "north", 0)
    assert (match.table.host, match.table.seats[0]) == ("east", Seat())
    assert leave(match, "north", 0) is match
    assert leave(match, "east", 0).end_cause is EndCause.EVERYONE_LEFT


def test_a_table_outlasts_its_players_while_its_host_is_watching():
    match = leave(joined(waiting(0), "east"), "east", 0)
    assert match.phase is Phase.WAITING
    assert leave(match, "north", 0).end_cause is EndCause.CANCELLED


def test_a_match_in_play_is_abandoned_only_when_everyone_has_left():
    match = started()
    for player in PLAYERS[:3]:
        match = leave(match, player, 0)
    assert [seat.bot for seat in match.table.seats] == ["heuristic"] * 3 + [""]
    assert leave(joined(match, "north"), "west", 0).phase is Phase.PASSING
    assert leave(match, "west", 0).phase is Phase.ABANDONED


def test_coming_and_going_cannot_grow_a_match_without_bound():
    match = waiting()
    for _ in range(MOST_SEAT_CHANGES // 2):
        match = leave(joined(match, "east"), "east", 0)
    assert reason(joined, match, "east") is Reason.TOO_MANY_SEAT_CHANGES
