// Message types. Numbers cost Colyseus less than names.

export const MOVE = 0;
export const TURN = 1;
export const REFUSED = 2;
export const ENDED = 3;
