import { options, PACES } from "../options.js";

/**
 * Plays an animation at the chosen pace, or skips it for those who asked for less motion. Resolves when it is over.
 * @param {Element} element
 * @param {Keyframe[]} frames
 * @param {number} duration
 * @param {number} [delay]
 */
export async function animate(element, frames, duration, delay = 0) {
  const pace = Math.min(PACES[options.pace], 1);
  if (options.reducedMotion || !pace || document.hidden) return;
  const timing = { duration: duration * pace, delay: delay * pace, easing: "cubic-bezier(.2, .7, .25, 1)" };
  await element.animate(frames, { ...timing, fill: "backwards" }).finished.catch(() => undefined);
}

/**
 * The `translate` that would put the middle of one box on the middle of another.
 * @param {DOMRect} from
 * @param {DOMRect} to
 */
export function offset(from, to) {
  return `${to.x + to.width / 2 - from.x - from.width / 2}px ${to.y + to.height / 2 - from.y - from.height / 2}px`;
}
