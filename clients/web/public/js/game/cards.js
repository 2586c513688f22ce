// A card is rank then suit, as in the API: "2C", "TD", "QS".

export const RANKS = [..."23456789TJQKA"];
export const SEATS = [0, 1, 2, 3];
export const DECK = [..."CDHS"].flatMap((suit) => RANKS.map((rank) => rank + suit));

/** Black and red alternate, so that neighbouring suits are told apart. */
export const SUITS = [..."CDSH"];

/** How many seats on the passed cards go. */
export const PASS_STEPS = {
  PASS_DIRECTION_LEFT: 1,
  PASS_DIRECTION_ACROSS: 2,
  PASS_DIRECTION_RIGHT: 3,
  PASS_DIRECTION_NONE: 0,
};

const order = (/** @type {string} */ card) => SUITS.indexOf(card[1]) * 13 + RANKS.indexOf(card[0]);

/** @param {string[]} cards */
export const sorted = (cards) => [...cards].sort((a, b) => order(a) - order(b));

/**
 * @param {string[]} cards
 * @param {string[]} gone
 */
export const without = (cards, gone) => cards.filter((card) => !gone.includes(card));

/** @param {string} card */
export const rankLabel = (card) => (card[0] === "T" ? "10" : card[0]);

/**
 * @param {string} card
 * @param {Rules} rules
 */
export function pointsOf(card, rules) {
  if (card === "JD" && rules.jackOfDiamonds) return -10;
  if (card === "QS") return 13;
  return card[1] === "H" ? 1 : 0;
}

/**
 * The seat that played a trick's card number `index`.
 * @param {Trick} trick
 * @param {number} index
 */
export const playerOf = (trick, index) => ((trick.leader ?? 0) + index) % 4;
