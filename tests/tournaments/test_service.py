import json

import httpx
import pytest

from hearts.v1 import tournament_pb2 as proto
from tests.harness.processes import eventually
from tests.tournaments.hall import DUPLICATE, LEAGUE, QUICK, answer, every, refusal, turns_of

COMMANDS = ["start_practice", "start_tournament", "pause_tournament", "resume_tournament", "add_entrants"]


def test_a_tournament_is_created_entered_started_and_followed_over_rest(server, hall):
    with httpx.Client(base_url=f"{server.http}/v1", headers={"Authorization": f"Bearer {hall.organiser.token}"}) as web:
        body = {"settings": {"deals": 3, "turnTimeout": "3600s"}, "entrants": [{}, {"bot": "random"}]}
        made = web.post("/tournaments", json=body).json()["tournament"]
        ada = hall.player("Ada")
        entry = web.post(
            "/tournaments:enter",
            json={"inviteCode": made["entrants"][0]["inviteCode"]},
            headers={"Authorization": f"Bearer {ada.token}"},
        ).json()
        assert (entry["entrant"]["name"], entry["tournament"]["ownEntrantId"]) == ("Ada", "1")
        hall.play(ada)
        assert web.post(f"/tournaments/{made['id']}:start").status_code == 200
    lines = httpx.get(f"{server.http}/v1/tournaments/{made['id']}/events", timeout=60).text.splitlines()
    last = json.loads([line for line in lines if line.startswith("data:")][-1][5:])
    assert (last["tournament"]["state"], last["tournament"]["matchesPlayed"]) == ("TOURNAMENT_STATE_FINISHED", 6)
    assert sorted((row["name"], row["hands"]) for row in last["standings"]["rows"]) == [("Ada", 3), ("random", 3)]


@pytest.mark.parametrize(("settings", "hands"), [({"deals": 12}, 12), ({"format": DUPLICATE, "deals": 5}, 20)])
def test_two_copies_of_a_repeatable_bot_tie_exactly_on_repeated_deals(hall, settings, hands):
    hall.create(bots=["random"] * 4, opponents=["random", "heuristic", "random"], **settings)
    hall.run()
    rows = hall.do("get_standings").standings.rows
    assert {(row.rank, row.hands, row.lead.value) for row in rows} == {(1, hands, 0)} and len(rows) == 4


def test_a_league_plays_whole_matches_that_anyone_can_read_and_check(hall):
    [ada] = hall.entered(["Ada"], ["heuristic", "random"], format=LEAGUE, matches=3, rules={"target_score": 30})
    hall.do("start_tournament")
    turns_of(ada, 4)
    live = hall.matches(hall.anyone, in_play=True)
    assert len(live) == 4 and hall.anyone.get_match(match_id=live[0].match_id).match.secret_hash
    hall.play(ada)
    rows = hall.rows_at_end()
    assert [row.matches for row in rows.values()] == [4, 4, 4]
    assert [row.rating.value for row in rows.values()] == sorted(
        (row.rating.value for row in rows.values()), reverse=True
    )
    for match in hall.matches(hall.anyone, records=True):
        assert max(match.record.scores) >= 30 and len(match.record.secret) == 64
        assert [seat.points for seat in match.seats] == list(match.record.scores)


def test_only_the_organiser_controls_it_and_sees_invites_and_connections(hall):
    invites = hall.create(["Ada", "Bo", "Cy"])
    ada, _ = map(hall.enter, invites[:2])
    ada.list_turns()
    seen = hall.until(lambda tournament: tournament.entrants[0].connected).entrants
    assert [(one.HasField("connected"), one.connected, one.invite_code) for one in seen[1:]] == [
        (True, False, ""),
        (False, False, invites[2]),
    ]
    for reader in (ada, hall.anyone):
        others = reader.get_tournament(tournament_id=hall.id).tournament.entrants[1:]
        assert not any(one.invite_code or one.player_id or one.HasField("connected") for one in others)
    for command in (*COMMANDS, "cancel_tournament", "delete_tournament"):
        assert refusal(getattr(ada, command), tournament_id=hall.id) == "NOT_ORGANISER"
        assert refusal(getattr(hall.anyone, command), tournament_id=hall.id) == "TOKEN_MISSING"
    for command in (ada.reinvite_entrant, ada.remove_entrant):
        assert refusal(command, tournament_id=hall.id, entrant_id="2") == "NOT_ORGANISER"
    assert hall.now().state == proto.TOURNAMENT_STATE_OPEN


def test_the_operator_lists_inspects_and_cancels_any_and_others_list_their_own(hall):
    [ada] = hall.entered(["Ada"])
    hall.do("start_tournament")
    [turn, *_] = turns_of(ada)
    for client in (hall.organiser, ada):
        assert [one.id for one in client.list_tournaments().tournaments] == [hall.id]
    assert not hall.player().list_tournaments().tournaments
    assert hall.id in [one.id for one in every(hall.operator.list_tournaments, "tournaments", page_size=3)]
    assert hall.operator.get_tournament(tournament_id=hall.id).tournament.entrants[0].player_id
    assert refusal(hall.operator.pause_tournament, tournament_id=hall.id) == "WRONG_CREDENTIAL"
    assert hall.operator.cancel_tournament(tournament_id=hall.id).tournament.HasField("end_time")
    eventually(lambda: ada.get_match(match_id=turn.match_id).match.HasField("end_time"))
    assert hall.now().matches_played == 0 and not hall.matches()


def test_an_applications_tournament_is_for_its_own_players(hall):
    hall.organiser = hall.application()
    [invite] = hall.create([""], deals=1)
    assert refusal(hall.player().enter_tournament, invite_code=invite) == "OTHER_APPLICATION"
    assert refusal(hall.application().get_standings, tournament_id=hall.id) == "OTHER_APPLICATION"
    user = hall.organiser.ensure_player(user_id="7", name="Ada").player
    ada = hall.anyone.with_token(hall.organiser.issue_token(player_id=user.id, device="laptop").token)
    ada.enter_tournament(invite_code=invite)
    hall.play(ada)
    assert hall.run()["Ada"].hands == 1


def test_creating_and_adding_are_safe_to_repeat(hall):
    first, again = (hall.organiser.create_tournament(entrants=[{}], request_id="one").tournament for _ in range(2))
    assert first == again
    assert refusal(hall.organiser.create_tournament, request_id="one") == "REQUEST_ID_REUSED"
    hall.id = first.id
    added = [hall.do("add_entrants", entrants=[{}, {"name": "Bo"}], request_id="one") for _ in range(2)]
    assert (
        added[0] == added[1] and [one.id for one in added[0].entrants] == ["2", "3"] and len(hall.now().entrants) == 3
    )


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"settings": {"deals": -1}}, "INVALID_REQUEST"),
        ({"settings": {"deals": 100_001}}, "INVALID_REQUEST"),
        ({"settings": {"format": 9}}, "INVALID_REQUEST"),
        ({"settings": {"format": LEAGUE, "deals": 5}}, "INVALID_REQUEST"),
        ({"settings": {"matches": 4}}, "INVALID_REQUEST"),
        ({"settings": {"opponents": ["random"] * 2}}, "INVALID_REQUEST"),
        ({"settings": {"opponents": ["clever"]}}, "UNKNOWN_BOT"),
        ({"settings": {"turn_timeout": {"nanos": 1}}}, "INVALID_REQUEST"),
        ({"settings": {"simultaneous_matches": 65}}, "INVALID_REQUEST"),
        ({"settings": {"rules": {"target_score": -1}}}, "INVALID_RULES"),
        ({"settings": {"name": "a\x1b[2J"}}, "INVALID_NAME"),
        ({"entrants": [{"name": "Ada"}, {"name": "ada"}]}, "INVALID_NAME"),
        ({"entrants": [{"bot": "clever"}]}, "UNKNOWN_BOT"),
        ({"entrants": [{}] * 1001}, "INVALID_REQUEST"),
        ({"settings": {"deals": 100_000}, "entrants": [{}] * 3}, "TOO_MANY_MATCHES"),
    ],
)
def test_a_bad_request_creates_nothing(hall, fields, reason):
    assert refusal(hall.organiser.create_tournament, **fields) == reason
    assert not hall.organiser.list_tournaments().tournaments


def test_what_is_not_there_is_not_found(hall):
    [invite] = hall.create(["Ada"])
    for id in ("", "tnothing", "{*}" * 50):
        assert refusal(hall.anyone.get_standings, tournament_id=id) == "TOURNAMENT_NOT_FOUND"
        assert refusal(hall.organiser.start_tournament, tournament_id=id) == "TOURNAMENT_NOT_FOUND"
    for code in ("", invite[:-6] + "ZZZZZZ", "T-ZZZZZZ" + invite[8:]):
        assert refusal(hall.organiser.enter_tournament, invite_code=code) == "INVITE_NOT_FOUND"
    assert refusal(hall.do, command="remove_entrant", entrant_id="0") == "ENTRANT_NOT_FOUND"
    assert refusal(hall.do, command="list_faults", page_token="x") == "INVALID_CURSOR"
    assert not hall.do("list_tournament_matches", page_token="9" * 18).matches


def test_practice_is_shown_until_the_start_and_then_counts_for_nothing(hall):
    [ada] = hall.entered(["Ada"], ["random"], format=DUPLICATE, deals=1)
    hall.play(ada)
    for deals in (3, 2):
        hall.do("start_practice", deals=deals)
        hall.until(lambda tournament: tournament.state == proto.TOURNAMENT_STATE_OPEN)
        standings = hall.do("get_standings").standings
        assert standings.practice and [row.hands for row in standings.rows] == [deals] * 2
    assert len(hall.matches(ada)) == 2 and not hall.matches(hall.anyone)
    assert [row.hands for row in hall.run().values()] == [4, 4]
    assert len(hall.matches()) == 4 and not hall.do("get_standings").standings.practice


def test_a_pause_lets_matches_end_and_begins_none_and_the_cap_holds(hall):
    [ada] = hall.entered(["Ada"], deals=7, simultaneous_matches=3)
    hall.do("start_tournament")
    assert len(turns_of(ada, 3)) == hall.do("pause_tournament").tournament.matches_in_play == 3
    hall.play(ada)
    paused = hall.until(lambda tournament: tournament.matches_played == 3)
    assert (paused.state, paused.matches_in_play) == (proto.TOURNAMENT_STATE_PAUSED, 0)
    assert refusal(hall.do, command="delete_tournament") == "WRONG_TOURNAMENT_STATE"
    hall.do("resume_tournament")
    assert hall.rows_at_end()["Ada"].hands == 7


def test_a_new_token_takes_over_the_results_and_the_matches_in_play(hall):
    [lost] = hall.entered(["Ada"], deals=3, simultaneous_matches=1)
    hall.do("start_tournament")
    while not hall.now().matches_played:
        answer(lost, turns_of(lost)[0])
    [done], [turn] = hall.matches(), turns_of(lost)
    found = hall.enter(hall.do("reinvite_entrant", entrant_id="1").entrant.invite_code)
    assert turns_of(found)[0].view.cards == turn.view.cards
    assert refusal(lost.get_match, match_id=turn.match_id) == "NO_SPECTATORS"
    assert found.get_record(match_id=done.match_id).record.hands
    hall.play(found)
    row = hall.rows_at_end()["Ada"]
    assert (row.hands, row.faults) == (3, 0)


@pytest.mark.parametrize(("settings", "hands"), [({}, 2), ({"format": DUPLICATE}, 8)])
def test_removing_an_entrant_lets_the_others_finish(hall, settings, hands):
    ada, stuck = hall.entered(["Ada", "Stuck"], deals=2, **settings)
    hall.play(ada)
    stuck.list_turns()
    hall.do("start_tournament")
    turns_of(stuck)
    hall.do("remove_entrant", entrant_id="2")
    assert {name: row.hands for name, row in hall.rows_at_end().items()} == {"Ada": hands}
    assert not stuck.list_turns().turns


def test_an_erased_players_name_goes_from_the_tournament_and_its_matches(hall):
    [ada] = hall.entered(["Ada Lovelace"], ["random"], deals=2)
    hall.play(ada)
    hall.run()

    def all_of_it():
        return f"{hall.now()}{hall.do('get_standings')}{hall.matches(records=True)}"

    assert "Lovelace" in all_of_it()
    ada.delete_player()
    eventually(lambda: "Lovelace" not in all_of_it())
    assert [row.hands for row in hall.do("get_standings").standings.rows] == [2, 2]


def test_erasing_the_organiser_cancels_what_nobody_could_control(hall):
    hall.create(["Ada"])
    hall.organiser.delete_player()
    eventually(lambda: hall.anyone.get_tournament(tournament_id=hall.id).tournament.HasField("end_time"))


def test_a_page_of_records_or_faults_ends_at_a_hundred_hands(hall):
    rules = {"target_score": 10_000, "hand_limit": 50}
    hall.entered(["Gone"], ["random"], format=LEAGUE, matches=4, rules=rules, **QUICK)
    hall.run()
    assert len(hall.do("list_tournament_matches").matches) == 4
    records, faults = hall.do("list_tournament_matches", records=True), hall.do("list_faults")
    assert len(records.matches) == len({fault.match_id for fault in faults.faults}) == 2
    assert len(hall.do("list_tournament_matches", page_token=records.next_page_token).matches) == 2
    assert faults.next_page_token
