// What this browser remembers. Where storage is forbidden or full, values last until the tab closes.

/** @type {Map<string, unknown>} */
const unsaved = new Map();

const stored = (/** @type {string} */ name) => `hearts.v1.${name}`;

/**
 * @param {string} name
 * @returns {any} Undefined when there is nothing, or nothing readable.
 */
export function recall(name) {
  if (unsaved.has(name)) return unsaved.get(name);
  try {
    return JSON.parse(localStorage.getItem(stored(name)) ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} name
 * @param {unknown} value Undefined forgets it.
 */
export function remember(name, value) {
  try {
    if (value === undefined) localStorage.removeItem(stored(name));
    else localStorage.setItem(stored(name), JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}
