import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack

import hearts
from hearts.v1.match_pb2 import MOVER_PLAYER
from tests.harness.processes import ROOT, Replica
from tests.sdk.kinds import KINDS, address_of, signed_up


def test_four_programs_finish_a_match_through_a_killed_server_and_lost_replies(tmp_path):
    gate, watched, killed_at = tmp_path / "gate", [], None
    with Replica() as server, hearts.Client(server.http, retry_for=120) as host, ExitStack() as stack:
        match = signed_up(host).create_match(spectate=True).match
        seats = []
        for kind in KINDS:
            command = [sys.executable, "-m", "tests.sdk.seat", kind, address_of(server, kind), match.invite_code, gate]
            seats.append(stack.enter_context(subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE)))
            stack.callback(seats[-1].kill)

        for message in host.watch_match(match_id=match.id):
            watched += [event.sequence for event in message.events]
            if killed_at is None and message.view.hand_number == 2 and len(message.view.tricks) >= 2:
                killed_at = message.view
                server.kill()
                server.start()
                assert host.get_match(match_id=match.id).match.view.sequence >= killed_at.sequence
                gate.touch()
        reports = [json.loads(seat.communicate()[0]) for seat in seats]
        record = host.get_record(match_id=match.id).record

    assert killed_at.phase == hearts.PHASE_PLAYING
    assert record.phase == hearts.PHASE_FINISHED and max(record.scores) >= 100
    assert {made.mover for hand in record.hands for made in (*hand.passes, *hand.plays)} == {MOVER_PLAYER}
    assert watched == list(range(1, message.view.sequence + 1))
    assert [(report["sequences"], report["scores"]) for report in reports] == [(watched, list(record.scores))] * 4
    lost = Counter(reply for report in reports for reply in report["lost"])
    assert lost == {"pass": 4, "hand": len(record.hands) - 1, "match": 1}
