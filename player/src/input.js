// The mouse, touch and the keyboard, as shadertoy.com gives them to a shader.

const KEY_COUNT = 256;
/** The rows of the keyboard's texture. */
const [HELD, PRESSED, TOGGLED, RELEASED] = [0, 1, 2, 3].map((row) => row * KEY_COUNT);
const SCROLLING_KEYS = [" ", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown"];

export class Input {
  keys = new Uint8Array(4 * KEY_COUNT);
  /** Where the pointer is, held or not. A negative zero says that it has been nowhere yet. */
  pointer = [-0, -0];
  #position = [0, 0];
  #pressedAt = [0, 0];
  #isHeld = false;
  /** Pressed since the last frame. */
  #isFresh = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {boolean} readsKeys
   * @param {() => void} changed
   */
  constructor(canvas, readsKeys, changed) {
    /** @param {PointerEvent} event */
    const place = (event) => {
      const box = canvas.getBoundingClientRect();
      const x = Math.floor(((event.clientX - box.left) / box.width) * canvas.width);
      return [x, Math.floor(canvas.height - ((event.clientY - box.top) / box.height) * canvas.height)];
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.hold(place(event));
      changed();
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!event.isPrimary) return;
      this.pointer = place(event);
      if (canvas.hasPointerCapture(event.pointerId)) this.#position = this.pointer;
      changed();
    });
    canvas.addEventListener("lostpointercapture", () => {
      this.#isHeld = false;
      changed();
    });
    if (!readsKeys) return;

    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      const isDown = event.type === "keydown";
      if (isDown && isForControl(event)) return;
      if (SCROLLING_KEYS.includes(event.key) && !isForControl(event)) event.preventDefault();
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- shaders are written for these numbers
      this.#setKey(event.keyCode % KEY_COUNT, isDown);
      changed();
    };
    addEventListener("keydown", onKey);
    addEventListener("keyup", onKey);
    // A key that is let go elsewhere sends nothing here.
    addEventListener("blur", () => {
      for (let code = 0; code < KEY_COUNT; code++) this.#setKey(code, false);
    });
  }

  /** `iMouse` */
  get mouse() {
    const [x, y] = this.#pressedAt;
    return [...this.#position, this.#isHeld ? x : 0 - x, this.#isFresh ? y : 0 - y];
  }

  /**
   * Holds the button down at a place, or with null forgets that it ever was.
   * @param {number[] | null} place
   */
  hold(place) {
    this.pointer = place ?? [-0, -0];
    this.#position = this.#pressedAt = place ?? [0, 0];
    this.#isHeld = this.#isFresh = place !== null;
  }

  /** A press shows in one frame only. */
  endFrame() {
    this.#isFresh = false;
    this.keys.fill(0, PRESSED, PRESSED + KEY_COUNT).fill(0, RELEASED);
  }

  /**
   * @param {number} code
   * @param {boolean} isDown
   */
  #setKey(code, isDown) {
    const { keys } = this;
    if (!isDown) {
      keys[RELEASED + code] |= keys[HELD + code];
      keys[HELD + code] = keys[PRESSED + code] = 0;
    } else if (!keys[HELD + code]) {
      keys[HELD + code] = keys[PRESSED + code] = 255;
      keys[TOGGLED + code] ^= 255;
    }
  }
}

/** @param {KeyboardEvent} event */
export function isForControl({ target }) {
  return target instanceof Element && target.closest(".panel") !== null;
}
