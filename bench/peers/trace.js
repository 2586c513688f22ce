// Plays seeded matches by `rules.js`, illegal tries included, and prints them for a test to replay by the server's rules.

import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { copyOf, makeMove, newMatch, viewOf } from "./rules.js";

let state = 2;
/** @param {number} below */
function draw(below) {
  state = (state * 48271) % 2147483647;
  return state % below;
}
Object.assign(crypto, { randomInt: draw });
syncBuiltinESMExports();

/** @param {string[]} cards */
const one = (cards) => cards[draw(cards.length)];

/** @param {import("./rules.js").Match} match */
function attempt(match) {
  const seat = draw(8) ? match.toAct[0] : draw(4);
  const pool = draw(8) && match.held[seat].length ? match.held[seat] : [...match.held.flat(), "1X"];
  const isPass = (match.phase === "PASSING") === draw(10) > 0;
  const cards = isPass ? [one(pool), one(pool), one(pool)] : [one(pool)];
  return { seat, cards, turn: match.turns[seat] + (draw(20) ? 0 : 1) };
}

for (let count = Number(process.argv[2]); count > 0; count--) {
  let match = newMatch(0);
  const deals = [];
  const steps = [];
  while (match.phase !== "FINISHED") {
    if (deals.length < match.handNumber) deals.push(match.held);
    const { seat, cards, turn } = attempt(match);
    match = copyOf(match);
    steps.push({ seat, cards, turn, refusal: makeMove(match, seat, turn, cards), view: viewOf(match, seat) });
  }
  console.log(JSON.stringify({ deals, steps }));
}
