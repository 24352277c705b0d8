// Routes each key press to the focused control, the shader, or the page's shortcuts.
/** @import { Input } from "./input.js" */

const NAVIGATION_KEY = /^(Arrow|Page|Home$|End$)/;

/**
 * Installs the page's keyboard handlers. A key goes to the focused control if that control uses it, otherwise to the
 * shader if the shader reads it, and otherwise to `runShortcut`.
 * @param {Input} input
 * @param {number[]} shaderKeys The codes of the keys that the shader reads. They take precedence over shortcuts.
 * @param {(key: string) => boolean} runShortcut Runs the key's shortcut, and returns whether it has one.
 */
export function routeKeys(input, shaderKeys, runShortcut) {
  /** Whether the focus came from a click. The visitor does not expect a clicked control to keep taking the keys. */
  let isFocusFromPointer = false;
  /** @type {Set<number>} */
  const heldKeys = new Set();

  addEventListener("pointerdown", () => {
    isFocusFromPointer = true;
  });
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key === "Tab") isFocusFromPointer = false;
    const code = codeOf(event);
    const isShaderKey = shaderKeys.includes(code);
    const control = event.target instanceof HTMLElement && event.target.closest(".panel") ? event.target : null;
    if (control) {
      const adjustsSlider = control.matches("[type=range]") && NAVIGATION_KEY.test(event.key) && !isShaderKey;
      if (isFocusFromPointer ? adjustsSlider : isUsedBy(control, event.key)) return;
      if (isFocusFromPointer) control.blur();
    }

    const isBrowserShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isShaderKey) {
      if (!heldKeys.has(code)) input.setKey(code, true);
      heldKeys.add(code);
      const wouldScroll = event.key === " " || NAVIGATION_KEY.test(event.key);
      if (wouldScroll && !isBrowserShortcut) event.preventDefault();
    } else if (!isBrowserShortcut && !event.repeat && runShortcut(event.key.toLowerCase())) {
      event.preventDefault();
    }
  };
  addEventListener("keydown", onKeyDown, { capture: true });

  /** @param {number} code */
  const release = (code) => {
    if (heldKeys.delete(code)) input.setKey(code, false);
  };
  addEventListener("keyup", (event) => {
    release(codeOf(event));
    // macOS sends no keyup for the keys that are released while Command is held.
    if (event.key === "Meta") heldKeys.forEach(release);
  });
  // A key that is released in another window sends nothing here.
  addEventListener("blur", () => {
    heldKeys.forEach(release);
  });
}

/**
 * Returns the legacy JavaScript key code, which indexes Shadertoy's keyboard texture.
 * @param {KeyboardEvent} event
 */
function codeOf(event) {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- shaders are written for these numbers
  return event.keyCode;
}

/**
 * Returns whether a key operates a control.
 * @param {HTMLElement} control
 * @param {string} key
 */
function isUsedBy(control, key) {
  if (control.matches("select")) return key !== "Escape";
  if (control.matches("[type=range], #about")) return NAVIGATION_KEY.test(key);
  return key === " " || key === "Enter";
}
