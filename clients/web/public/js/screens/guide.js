import { address } from "../router.js";
import { guideText, t } from "../text/language.js";
import { cardImage, icon } from "../ui/art.js";
import { link } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { heading, page, section } from "../ui/page.js";

/** The cards that illustrate each step of the rules. */
const EXAMPLES = ["", "AS KS AH", "2C", "7D KD 3D AS", "", "5H", "2H QS", "AH KH QH QS", ""];

/**
 * Opened from a table, its address carries the match to go back to.
 * @type {import("../router.js").Screen}
 */
export function guide({ path: [matchId], show }) {
  const text = guideText();
  const paragraphs = (/** @type {string[]} */ lines) => lines.map((line) => h("p", {}, line));
  const steps = text.steps.map(([title, rule], index) => {
    const example = EXAMPLES[index] ? h("div", { class: "example" }, EXAMPLES[index].split(" ").map(cardImage)) : false;
    return h("li", {}, h("div", {}, h("h3", {}, title), h("p", {}, rule)), example);
  });
  const terms = (/** @type {string[][]} */ pairs) =>
    h(
      "dl",
      { class: "terms" },
      pairs.flatMap(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]),
    );
  const content = page(
    "reading guide",
    heading(t.howToPlay),
    matchId ? link([icon("left"), t.backToTable], address("match", matchId), "primary") : undefined,
    section(text.titles.short, paragraphs(text.short)),
    section(text.titles.steps, h("ol", { class: "steps" }, steps)),
    section(text.titles.tips, paragraphs(text.tips)),
    section(text.titles.controls, terms(text.controls)),
    section(text.titles.history, paragraphs(text.history)),
    section(text.titles.glossary, terms(text.glossary)),
  );
  show(content, t.howToPlay);
}
