"""Signs four users in, arranges their matches, and keeps a leaderboard that is right however often it is killed."""

import os
import sqlite3
import sys

import hearts
from hearts.v1.match_service_pb2 import SeatRequest

KEY = os.environ["APPLICATION_KEY"]
USERS, ROUNDS = ["north", "east", "south", "west"], int(sys.argv[1])

db = sqlite3.connect("leaderboard.db")
db.execute("CREATE TABLE IF NOT EXISTS board (user PRIMARY KEY, matches, wins, points)")
db.execute("CREATE TABLE IF NOT EXISTS feed (id PRIMARY KEY, cursor, results)")

with hearts.Client(token=KEY) as client:
    # All of this is safe to repeat after a restart.
    players = {client.ensure_player(user_id=user, name=user.title()).player.id: user for user in USERS}
    for player_id, user in players.items():
        if not db.execute("SELECT 1 FROM board WHERE user = ?", [user]).fetchone():
            print(user, client.issue_token(player_id=player_id, device="app").token, flush=True)  # for their device
            with db:
                db.execute("INSERT INTO board VALUES (?, 0, 0, 0)", [user])
    seats = [SeatRequest(player_id=player_id) for player_id in players]
    for number in range(ROUNDS):
        name = f"round {number}"
        client.create_match(seats=seats, seat_at_once=True, no_spectators=True, labels={"name": name}, request_id=name)

    cursor, counted = db.execute("SELECT cursor, results FROM feed").fetchone() or ("", 0)
    feed = client.results(after=cursor)
    while counted < ROUNDS:
        result = next(feed)
        if result.creator_id != KEY.partition(".")[0]:
            continue  # a user's own game
        counted += 1
        with db:  # the totals and the cursor are saved together, so each result counts exactly once
            for number, seat in enumerate(result.seats if result.phase == hearts.PHASE_FINISHED else []):
                row = [number in result.winners, result.scores[number], players[seat.player.id]]
                db.execute(
                    "UPDATE board SET matches = matches + 1, wins = wins + ?, points = points + ? WHERE user = ?", row
                )
            db.execute("REPLACE INTO feed VALUES (1, ?, ?)", [result.cursor, counted])

for row in db.execute("SELECT * FROM board ORDER BY wins DESC, points"):
    print(*row)
