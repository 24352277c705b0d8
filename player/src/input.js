// Mouse, touch and keyboard input, in the form that shadertoy.com gives to a shader.
//
// Events wait in a queue until a frame consumes them. A frame consumes at most one change of the button and of each
// key, so the shader sees even the shortest click or key press, unless it falls far behind.
/** @import { Manifest } from "./manifest.js" */

const KEY_COUNT = 256;
/** The offsets of the keyboard texture's rows. */
const [HELD, PRESSED, TOGGLED, RELEASED] = [0, 1, 2, 3].map((row) => row * KEY_COUNT);
/** Events beyond this many are applied at once, so that a slow shader does not replay input long after it has ended. */
const MAX_QUEUE_LENGTH = 32;

/**
 * @typedef {object} QueuedEvent
 * @property {"hover" | "drag" | "button" | number} source A number is a key's code.
 * @property {() => void} apply
 */

/** The state of the mouse and the keyboard that the shader sees. */
export class Input {
  /** The texels of the keyboard texture. */
  keys = new Uint8Array(4 * KEY_COUNT);
  /** The pointer's position, whether or not it is pressed. Negative zero means that it has not been seen yet. */
  pointer = [-0, -0];
  #dragPosition = [0, 0];
  #pressPosition = [0, 0];
  #isHeld = false;
  #isNewPress = false;
  /**
   * Whether the last frame saw a press or a release. Those last one frame, so another frame is needed to clear them.
   */
  #hasTransients = false;
  /** @type {QueuedEvent[]} */
  #queue = [];
  #onEvent;

  /**
   * Listens to pointer events on the canvas, if the shader reads the mouse.
   * @param {HTMLCanvasElement} canvas
   * @param {Manifest} manifest
   * @param {() => number[]} canvasSize Returns the size in pixels that positions refer to.
   * @param {() => void} onEvent Called whenever an event is queued.
   */
  constructor(canvas, manifest, canvasSize, onEvent) {
    this.#onEvent = onEvent;
    const followsPointer = manifest.steps.some((step) => step.followsPointer);
    this.readsMouse = followsPointer || manifest.steps.some((step) => step.followsMouse);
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

  /** The value of `iMouse`: the drag position, then the press position, whose signs encode the button's state. */
  get mouse() {
    const [x, y] = this.#pressPosition;
    // Subtracting from 0 avoids a negative zero.
    return [...this.#dragPosition, this.#isHeld ? x : 0 - x, this.#isNewPress ? y : 0 - y];
  }

  /** Whether another frame must be rendered for the shader to see all input. */
  get needsFrame() {
    return this.#queue.length > 0 || this.#hasTransients;
  }

  /**
   * Presses the mouse button at `position`. With null, resets the mouse to its state before any press.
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
   * Queues a key press or release, which updates the rows of the keyboard texture when a frame consumes it.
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

  /**
   * Applies queued events for the next frame, and stops before one that would overwrite a change that the shader has
   * not seen yet. Returns whether any applied event was more than a hover.
   */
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
   * Queues an input event. A pointer movement replaces a movement of the same kind at the end of the queue.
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
