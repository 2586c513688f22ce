// The page's language: the player's choice, or else the first of the browser's that the page speaks.

import { options, setOptions } from "../options.js";
import { en } from "./en.js";
import { guideEn } from "./guide-en.js";
import { guideNb } from "./guide-nb.js";
import { nb } from "./nb.js";

export const LANGUAGES = { en: "English", nb: "Norsk" };

/** @type {keyof typeof LANGUAGES} */
export let language = "en";
/** Every word on the page, in that language. */
export let t = en;

export const guideText = () => (language === "nb" ? guideNb : guideEn);

/** @param {keyof typeof LANGUAGES} code */
export function setLanguage(code) {
  setOptions({ language: code });
  adopt();
}

function adopt() {
  const wanted = [options.language, ...navigator.languages].find((tag) => /^(en|nb|nn|no)\b/i.test(tag));
  language = wanted && /^n/i.test(wanted) ? "nb" : "en";
  t = language === "nb" ? nb : en;
  document.documentElement.lang = language;
}

adopt();
