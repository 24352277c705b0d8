// Keeps the address and the player in step, in both directions.
/** @import { Player } from "./player.js" */
/** @import { Script } from "./script.js" */
import { formatAddress, parseAddress } from "./address.js";

/** Browsers refuse a page that changes its address more than a few times a second. */
const WRITE_INTERVAL_MILLISECONDS = 350;

/**
 * Opens the present address and each later one, and writes the visitor's changes into it.
 * @param {Player} player
 * @param {Script} script
 * @param {(error: unknown) => void} showError It is passed null when the address is valid.
 */
export function followAddress(player, script, showError) {
  /**
   * The options of the address that is open, as `name=value`.
   * @type {string[] | null}
   */
  let optionTexts = null;
  /** A click or a drag makes one history entry, and so do all key presses on one control. */
  let startsEntry = true;
  let timer = 0;

  const cancelWrite = () => {
    clearTimeout(timer);
    timer = 0;
  };
  const write = () => {
    cancelWrite();
    const hash = formatAddress(optionTexts ?? [], player.values, script);
    if (hash === (location.hash || "#")) return;
    const url = location.href.split("#")[0] + (hash === "#" ? "" : hash);
    try {
      // A frame shares the history of the page around it, whose Back button must not undo sliders.
      if (startsEntry && window === top) history.pushState(null, "", url);
      else history.replaceState(null, "", url);
      startsEntry = false;
    } catch {
      // A frame may not be allowed to change its address. Any other page has only reached the browser's rate limit.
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
      const address = parseAddress(location.hash, script);
      showError(null);
      // New values alone do not restart the shader, unless the address names a time that has to be played up to.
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
  // The end of an edit is written at once, so that a copy of the address is never behind.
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
