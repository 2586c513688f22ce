// Hearts on boardgame.io, in memory: `node server.js PORT`.
//
// It takes the cheapest road that the framework offers. There are no phases, turns or undo history, a move copies the
// state instead of going through Immer's proxies, and only a seat that is to act gets a view.

import { createRequire } from "node:module";
import { copyOf, makeMove, newMatch, viewOf } from "../rules.js";

// boardgame.io has no entry points for ES modules, and `original` must come from the Immer that it loads.
const require = createRequire(import.meta.url);
/** @type {typeof import("immer")} */
const { original, setAutoFreeze } = require("immer");
/** @type {typeof import("boardgame.io/dist/types/packages/core.js")} */
const { ActivePlayers, INVALID_MOVE } = require("boardgame.io/core");
/** @type {typeof import("boardgame.io/dist/types/packages/server.js")} */
const { Server } = require("boardgame.io/server");

setAutoFreeze(false);

/** @type {import("boardgame.io").Game<import("../rules.js").Match>} */
const hearts = {
  name: "hearts",
  disableUndo: true,
  setup: (_, { handLimit }) => newMatch(handLimit),
  turn: { activePlayers: ActivePlayers.ALL },
  moves: {
    move: {
      move({ G, playerID }, turn, cards) {
        const match = copyOf(original(G) ?? G);
        return makeMove(match, Number(playerID), turn, cards) ? INVALID_MOVE : match;
      },
      client: false,
      redact: true,
      ignoreStaleStateID: true,
    },
  },
  endIf: ({ G }) => G.phase === "FINISHED" && { scores: G.scores },
  playerView({ G, playerID }) {
    const seat = Number(playerID ?? Number.NaN);
    return G.toAct.includes(seat) ? viewOf(G, seat) : null;
  },
};

// `port` goes straight to Node's `listen`, which is the only way to name a host.
const port = /** @type {number} */ (/** @type {unknown} */ ({ port: Number(process.argv[2]), host: "127.0.0.1" }));
await Server({ games: [hearts], origins: false }).run({ port });
