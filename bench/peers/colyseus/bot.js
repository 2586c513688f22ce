// One seat of every table on Colyseus: a session and a WebSocket for each table.

import { Client } from "colyseus.js";
import { followOrders } from "../bot.js";
import { ENDED, MOVE, REFUSED, TURN } from "./messages.js";

const client = new Client(`ws://${process.argv[2]}`);
/** Whoever creates a room is in it. @type {Map<string, import("colyseus.js").Room>} */
const created = new Map();

await followOrders({
  async create(handLimit) {
    const room = await client.create("hearts", { handLimit, seat: 0 });
    created.set(room.roomId, room);
    return room.roomId;
  },

  async join(table, seat, listener) {
    const room = created.get(table) ?? (await client.joinById(table, { seat }));
    created.delete(table);
    room.onMessage(TURN, listener.turn);
    room.onMessage(REFUSED, (reason) => {
      throw new Error(`a move was refused: ${reason}`);
    });
    room.onMessage(ENDED, () => room.leave().then(listener.ended));
    return (turn, cards) => room.send(MOVE, [turn, cards]);
  },
});
