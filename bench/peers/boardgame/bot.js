// One seat of every table on boardgame.io: a player, credentials and a WebSocket for each table.
// It speaks the framework's socket messages itself, since the full client would take the CPU that the server needs.

import { io } from "socket.io-client";
import { followOrders } from "../bot.js";

const address = `http://${process.argv[2]}`;

/** @param {string} path @param {object} body @returns {Promise<any>} */
async function post(path, body) {
  const headers = { "content-type": "application/json" };
  const reply = await fetch(`${address}/games/hearts/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${path}: ${await reply.text()}`);
  return reply.json();
}

await followOrders({
  create: async (handLimit) => (await post("create", { numPlayers: 4, setupData: { handLimit } })).matchID,

  async join(table, seat, listener) {
    const playerID = String(seat);
    const { playerCredentials: credentials } = await post(`${table}/join`, { playerID, playerName: `Bot ${seat}` });
    const socket = io(`${address}/hearts`, { transports: ["websocket"], forceNew: true });
    let stateID = 0;

    /** @param {import("boardgame.io").State} state */
    function show(state) {
      stateID = state._stateID;
      if (state.ctx.gameover) {
        socket.close();
        listener.ended();
      } else if (state.G) {
        listener.turn(state.G);
      }
    }

    socket.on("update", (_, state) => show(state));
    socket.emit("sync", table, playerID, credentials, 4);
    show(await new Promise((resolve) => socket.once("sync", (_, { state }) => resolve(state))));
    return (turn, cards) => {
      const action = { type: "MAKE_MOVE", payload: { type: "move", args: [turn, cards], playerID, credentials } };
      socket.emit("update", action, stateID, table, playerID);
    };
  },
});
