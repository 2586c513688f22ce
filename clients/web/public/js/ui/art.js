// Cards and icons, put together from the drawings in art/.

import { RANKS, rankLabel } from "../game/cards.js";
import { t } from "../text/language.js";
import { h, svg } from "./dom.js";

/** The drawings are copied into the page, so that a card can still be drawn while the server is away. */
export async function loadArt() {
  const sheets = ["art/deck.svg", "art/icons.svg"].map(async (path) => {
    const text = await (await fetch(path)).text();
    return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  });
  document.body.append(h("div", { class: "unseen", "aria-hidden": "true" }, await Promise.all(sheets)));
}

/**
 * @param {string} id
 * @param {string} className
 */
export const drawing = (id, className) =>
  svg("svg", { class: className, "aria-hidden": "true" }, svg("use", { href: `#${id}` }));

/** @param {string} name */
export const icon = (name) => drawing(`icon-${name}`, "icon");

/** @param {string} suit */
export const suitMark = (suit) => drawing(`suit-${suit}`, `mark suit-${suit}`);

/** For 2 to 10: the heights of the pips in the two outer columns, and of those in the middle. */
const PIPS = [
  { outer: [], middle: [32, 108] },
  { outer: [], middle: [32, 70, 108] },
  { outer: [28, 112], middle: [] },
  { outer: [28, 112], middle: [70] },
  { outer: [28, 70, 112], middle: [] },
  { outer: [28, 70, 112], middle: [49] },
  { outer: [28, 70, 112], middle: [49, 91] },
  { outer: [25, 55, 85, 115], middle: [70] },
  { outer: [25, 55, 85, 115], middle: [40, 100] },
];

const UPSIDE_DOWN = "rotate(180 50 70)";

/**
 * @param {string} suit
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
function pip(suit, x, y, size) {
  const transform = y > 75 && `rotate(180 ${x} ${y})`;
  return svg("use", { href: `#suit-${suit}`, x: x - size / 2, y: y - size / 2, width: size, height: size, transform });
}

/** @param {string} card */
function picture([rank, suit]) {
  if (rank === "A") return [svg("use", { href: "#wreath" }), pip(suit, 50, 69, 42)];
  if ("JQK".includes(rank)) {
    return [
      svg("use", { href: `#court-${rank}` }),
      svg("use", { href: `#court-${rank}`, transform: UPSIDE_DOWN }),
      svg("circle", { class: "medal", cx: 50, cy: 70, r: 8.5 }),
      pip(suit, 50, 70, 11),
    ];
  }
  const { outer, middle } = PIPS[RANKS.indexOf(rank)];
  const size = outer.length ? 17 : 24;
  const columns = outer.flatMap((y) => [pip(suit, 39, y, size), pip(suit, 61, y, size)]);
  const panel = svg("rect", { class: "field-of-pips", x: 28, y: 12, width: 44, height: 116, rx: 4 });
  return [panel, ...columns, ...middle.map((y) => pip(suit, 50, y, size))];
}

/**
 * A card's face, hidden from screen readers: whatever holds it gives it a name.
 * @param {string} card
 */
export function cardFace(card) {
  const corner = () => [
    svg("use", { class: "rank", href: `#rank-${card[0]}`, x: 6.5, y: 8.5 }),
    pip(card[1], 14.5, 43.5, 18),
  ];
  return svg(
    "svg",
    {
      class: `face suit-${card[1]}${card === "QS" ? " black-lady" : ""}`,
      viewBox: "0 0 100 140",
      "aria-hidden": "true",
    },
    picture(card),
    corner(),
    svg("g", { transform: UPSIDE_DOWN }, corner()),
  );
}

/** @param {string} card */
export function cardImage(card) {
  return h("span", { class: "card", role: "img", "aria-label": t.card(card), "data-card": card }, cardFace(card));
}

/**
 * A card small enough to stand in a sentence.
 * @param {string} card
 */
export function cardChip(card) {
  const attributes = { class: `chip suit-${card[1]}`, role: "img", "aria-label": t.card(card) };
  return h("span", attributes, rankLabel(card), suitMark(card[1]));
}
