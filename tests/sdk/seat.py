"""One of the four programs at a table: `python -m tests.sdk.seat KIND ADDRESS INVITE GATE`.

It plays from its own stream, through a proxy that loses the reply to its first pass and to each card that ends a hand,
and prints what it saw. It does not play the second hand's eighth trick until the file GATE exists.
"""

import contextlib
import json
import sys
from pathlib import Path

import hearts
from tests.harness.processes import eventually
from tests.sdk.kinds import client_of, move, signed_up
from tests.sdk.proxy import Proxy


def main(kind, address, invite, gate):
    sequences, lost, turn = [], [], 1
    with Proxy(address) as proxy, client_of(kind, proxy.address, retry_for=120) as client:
        match_id = signed_up(client, kind).join_match(invite_code=invite).match.id
        direct = hearts.Client(address, client.token, retry_for=120)

        def has_moved():
            return direct.get_match(match_id=match_id).match.view.turn > turn

        for message in client.watch_match(match_id=match_id):
            view = message.view
            sequences += [event.sequence for event in message.events]
            if not view.legal_cards or view.turn < turn:
                continue
            if (view.hand_number, len(view.tricks)) == (2, 7):
                eventually(Path(gate).exists, 120)
            losing = view.turn == 1 or (len(view.tricks), len(view.trick.cards)) == (12, 3)
            if losing:
                client.get_player()  # so that the connection is up before its replies go missing
            with proxy.losing_replies(until=has_moved) if losing else contextlib.nullcontext():
                after = move(client, match_id, view)
            turn = after.turn
            if losing:
                lost.append("pass" if view.turn == 1 else "match" if after.winners else "hand")
    print(json.dumps({"sequences": sequences, "lost": lost, "scores": list(view.scores)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
