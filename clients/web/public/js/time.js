/**
 * Resolves after that long, or as soon as the signal aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    if (milliseconds <= 0 || signal?.aborted) return resolve();
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
    function wake() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}

/**
 * Calls `action` at intervals until the signal aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => unknown} action
 */
export async function every(milliseconds, signal, action) {
  await sleep(milliseconds, signal);
  while (!signal.aborted) {
    await action();
    await sleep(milliseconds, signal);
  }
}

/** @param {string | undefined} duration As the API writes it. Absent is zero. */
export const seconds = (duration) => Number.parseFloat(duration ?? "0");
