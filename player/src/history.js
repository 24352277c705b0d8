// Synchronises the page's URL and the player, in both directions.
/** @import { Player } from "./player.js" */
/** @import { Manifest } from "./manifest.js" */
import { formatAddress, parseAddress } from "./address.js";

/** The minimum time between URL updates. Browsers block a page that changes its URL more than a few times a second. */
const WRITE_INTERVAL_MILLISECONDS = 350;

/**
 * Applies the URL's options and parameters to the player, now and whenever the hash changes. Also writes the visitor's
 * parameter edits back into the URL, as history entries that Back and Forward can undo and redo.
 * @param {Player} player
 * @param {Manifest} manifest
 * @param {(error: unknown) => void} showError Called with the parse error, or with null if the URL is valid.
 */
export function followAddress(player, manifest, showError) {
  /**
   * The options in the current URL, each as `name=value`.
   * @type {string[] | null}
   */
  let optionTexts = null;
  /**
   * Whether the next write adds a history entry instead of replacing the current one. A click or a drag makes one
   * entry, and so do all key presses on one control.
   */
  let startsEntry = true;
  let timer = 0;

  const cancelWrite = () => {
    clearTimeout(timer);
    timer = 0;
  };
  const write = () => {
    cancelWrite();
    const hash = formatAddress(optionTexts ?? [], player.values, manifest);
    if (hash === (location.hash || "#")) return;
    const url = location.href.split("#")[0] + (hash === "#" ? "" : hash);
    try {
      // An iframe shares the history of the surrounding page, whose Back button must not undo slider edits.
      if (startsEntry && window === top) history.pushState(null, "", url);
      else history.replaceState(null, "", url);
      startsEntry = false;
    } catch {
      // An iframe may be forbidden to change its URL. A top-level page has only hit the rate limit, so it retries.
      if (window === top) timer = setTimeout(write, WRITE_INTERVAL_MILLISECONDS);
    }
  };
  const writeIfPending = () => {
    if (timer) write();
  };
  const read = () => {
    cancelWrite();
    startsEntry = true;
    try {
      const address = parseAddress(location.hash, manifest);
      showError(null);
      // New values alone do not restart the shader, unless the URL has a `time` to play up to.
      const keepsPlaying = address.options.time === null && address.optionTexts.join() === optionTexts?.join();
      optionTexts = address.optionTexts;
      if (!keepsPlaying) player.open(address.options);
      player.setValues(address.values);
      player.suspend(false);
    } catch (error) {
      player.suspend(true);
      showError(error);
    }
  };

  player.addEventListener("edit", () => {
    timer ||= setTimeout(write, WRITE_INTERVAL_MILLISECONDS);
  });
  // The end of an edit is written at once, so that a copied URL is never out of date.
  for (const type of ["pointerup", "keyup", "click", "blur", "pagehide"]) addEventListener(type, writeIfPending);
  const startEntry = () => {
    writeIfPending();
    startsEntry = true;
  };
  addEventListener("pointerdown", startEntry);
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") startEntry();
  });
  addEventListener("hashchange", read);
  read();
}
