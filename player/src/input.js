// The mouse, touch and the keyboard, as shadertoy.com gives them to a shader.
//
// Events wait in a queue until a frame takes them. A frame takes at most one change of the button and of each key, so
// the shader sees even the shortest click or key press, unless it falls far behind.
/** @import { Script } from "./script.js" */

const KEY_COUNT = 256;
/** The offsets of the keyboard texture's rows. */
const [HELD, PRESSED, TOGGLED, RELEASED] = [0, 1, 2, 3].map((row) => row * KEY_COUNT);
/** A slow shader must not go on replaying input long after it has ended. */
const MAX_QUEUE_LENGTH = 32;

/**
 * @typedef {object} QueuedEvent
 * @property {"hover" | "drag" | "button" | number} source A number is a key's code.
 * @property {() => void} apply
 */

export class Input {
  keys = new Uint8Array(4 * KEY_COUNT);
  /** Where the pointer is, whether or not it is pressed. A negative zero says that it has been nowhere yet. */
  pointer = [-0, -0];
  #dragPosition = [0, 0];
  #pressPosition = [0, 0];
  #isHeld = false;
  #isNewPress = false;
  /** Whether the last frame saw a press or a release, which lasts one frame and so calls for another. */
  #hasTransients = false;
  /** @type {QueuedEvent[]} */
  #queue = [];
  #onEvent;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Script} script
   * @param {() => number[]} canvasSize Returns the size in pixels that positions refer to.
   * @param {() => void} onEvent
   */
  constructor(canvas, script, canvasSize, onEvent) {
    this.#onEvent = onEvent;
    const followsPointer = script.steps.some((step) => step.followsPointer);
    this.readsMouse = followsPointer || script.steps.some((step) => step.followsMouse);
    if (!this.readsMouse) return;

    /** @param {PointerEvent} event */
    const positionOf = (event) => {
      const box = canvas.getBoundingClientRect();
      const [width, height] = canvasSize();
      const x = ((event.clientX - box.left) / box.width) * width;
      const y = height - ((event.clientY - box.top) / box.height) * height;
      return [Math.floor(x), Math.floor(y)];
    };
    /** @type {number | null} */
    let pressedPointer = null;
    canvas.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      pressedPointer = event.pointerId;
      canvas.setPointerCapture(event.pointerId);
      const position = positionOf(event);
      this.#enqueue("button", () => {
        this.hold(position);
      });
    });
    canvas.addEventListener("pointermove", (event) => {
      const isDrag = event.pointerId === pressedPointer;
      if (!isDrag && !(event.isPrimary && followsPointer)) return;
      const position = positionOf(event);
      this.#enqueue(isDrag ? "drag" : "hover", () => {
        this.pointer = position;
        if (isDrag) this.#dragPosition = position;
      });
    });
    /** @param {PointerEvent} event */
    const release = (event) => {
      if (event.pointerId !== pressedPointer) return;
      pressedPointer = null;
      this.#enqueue("button", () => {
        this.#isHeld = false;
      });
    };
    addEventListener("pointerup", release);
    addEventListener("pointercancel", release);
    // Otherwise a finger scrolls the page instead of dragging.
    canvas.style.touchAction = "none";
  }

  /** The value of `iMouse`. */
  get mouse() {
    const [x, y] = this.#pressPosition;
    // Subtracting from 0 avoids a negative zero.
    return [...this.#dragPosition, this.#isHeld ? x : 0 - x, this.#isNewPress ? y : 0 - y];
  }

  get needsFrame() {
    return this.#queue.length > 0 || this.#hasTransients;
  }

  /**
   * Holds the button down at a position, or with null forgets that it ever was pressed.
   * @param {number[] | null} position
   */
  hold(position) {
    this.pointer = position ?? [-0, -0];
    this.#dragPosition = position ?? [0, 0];
    this.#pressPosition = this.#dragPosition;
    this.#isHeld = position !== null;
    this.#isNewPress = this.#isHeld;
  }

  /**
   * @param {number} code
   * @param {boolean} isDown
   */
  setKey(code, isDown) {
    const { keys } = this;
    this.#enqueue(code, () => {
      keys[HELD + code] = isDown ? 255 : 0;
      keys[(isDown ? PRESSED : RELEASED) + code] = 255;
      if (isDown) keys[TOGGLED + code] ^= 255;
    });
  }

  /** Applies the events for the next frame. Returns whether the visitor did more than hover. */
  beginFrame() {
    const changed = new Set();
    let count = 0;
    for (const { source, apply } of this.#queue) {
      // A release also waits for a frame that sees the end of the drag with the button still held.
      const isUnseen = changed.has(source) || (source === "button" && changed.has("drag"));
      if (isUnseen && this.#queue.length - count <= MAX_QUEUE_LENGTH) break;
      changed.add(source);
      apply();
      count++;
    }
    this.#queue.splice(0, count);
    changed.delete("hover");
    const hasActed = changed.size > 0;
    changed.delete("drag");
    this.#hasTransients = changed.size > 0;
    return hasActed;
  }

  /** Clears the presses and releases, which show in one frame only. */
  endFrame() {
    this.#isNewPress = false;
    this.keys.fill(0, PRESSED, PRESSED + KEY_COUNT).fill(0, RELEASED);
  }

  /**
   * @param {QueuedEvent["source"]} source
   * @param {() => void} apply
   */
  #enqueue(source, apply) {
    const isMove = source === "hover" || source === "drag";
    if (isMove && this.#queue.at(-1)?.source === source) this.#queue.pop();
    this.#queue.push({ source, apply });
    this.#onEvent();
  }
}
