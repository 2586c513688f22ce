import { t } from "../text/language.js";
import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";

/**
 * Opens a modal dialog. Escape, its button and a click outside close it.
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 */
export function openDialog(title, ...content) {
  /** @type {() => void} */
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { class: "paper", "aria-label": title },
    h("div", { class: "heading" }, h("h2", {}, title), iconButton("close", t.close, close)),
    h("div", { class: "content", tabindex: 0 }, ...content),
    h("div", { class: "toasts", role: "status" }),
  );
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (event) => event.target === dialog && close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Asks before something that cannot be undone.
 * @param {string} title Also the label of the button that goes ahead.
 * @param {string} warning
 * @param {() => Promise<void>} action
 */
export function confirmFirst(title, warning, action) {
  const dialog = openDialog(
    title,
    h("p", {}, warning),
    h(
      "div",
      { class: "actions" },
      button(t.cancel, () => dialog.close()),
      button(title, () => action().then(() => dialog.close()), "danger"),
    ),
  );
}
