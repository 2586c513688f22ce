import { get } from "../api/client.js";
import { matchPath } from "../api/matches.js";
import { sorted } from "../game/cards.js";
import { t } from "../text/language.js";
import { cardChip } from "../ui/art.js";
import { button, field } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { explain } from "../ui/notices.js";

/**
 * Shows the moves that cost the player most, starting with the latest hand.
 * @param {string} matchId
 * @param {number} hands How many are finished.
 */
export function openReview(matchId, hands) {
  const numbers = Array.from({ length: hands }, (_, index) => index + 1);
  const entries = numbers.map((value) => h("option", { value, selected: value === hands }, t.hand(value)));
  const picker = h("select", { onchange: load }, entries);
  const findings = h("div", { class: "review", "aria-live": "polite" });

  /** @returns {Promise<void>} */
  async function load() {
    const number = picker.value;
    fill(findings, h("p", { class: "muted" }, t.thinking));
    const content = await get(`${matchPath(matchId)}/hands/${number}/review`).then(
      ({ mistakes }) =>
        mistakes.length ? h("ol", {}, mistakes.map(finding)) : h("p", { class: "good" }, t.noMistakes),
      (error) => [h("p", { class: "bad" }, explain(error)), button(t.tryAgain, load)],
    );
    if (number === picker.value) fill(findings, content);
  }

  openDialog(t.review, hands > 1 && field(t.handColumn, picker), findings, h("p", { class: "muted" }, t.reviewNote));
  load();
}

/** @param {Mistake} mistake */
function finding({ trickNumber, trickCards, made, best, cost }) {
  /** @type {(label: string, cards: string[]) => HTMLElement} */
  const line = (label, cards) => h("p", {}, label, cards.map(cardChip));
  return h(
    "li",
    {},
    h("h3", {}, trickNumber ? t.trick(trickNumber) : t.thePass, h("span", { class: "bad" }, t.cost(cost))),
    trickCards.length > 0 && line(t.onTheTable, trickCards),
    line(trickNumber ? t.youPlayed : t.youPassed, sorted(made.cards)),
    line(t.better, sorted(best.cards)),
  );
}
