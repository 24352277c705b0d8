// Render targets: the textures that passes render into. A shader with state keeps their contents across a resize.
/** @import { Formula, Operation, Target } from "./manifest.js" */
import { canFilterFloats, Texture } from "./textures.js";

/**
 * The operations that a buffer's size formula can use.
 * @type {Record<Operation, (first: number, second: number, third: number) => number>}
 */
const OPERATIONS = {
  Add: (first, second) => first + second,
  Subtract: (first, second) => first - second,
  Multiply: (first, second) => first * second,
  Divide: (first, second) => first / (second || 1),
  Remainder: (first, second) => first % second,
  Power: Math.pow,
  Min: (first, second) => Math.min(first, second),
  Max: (first, second) => Math.max(first, second),
  Floor: Math.floor,
  Truncate: Math.trunc,
  Ceil: Math.ceil,
  Round: Math.round,
  Abs: Math.abs,
  Sqrt: Math.sqrt,
  Log2: Math.log2,
  RoundEven: (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value)),
  ToF32: Math.fround,
  ToI32: (value) => value | 0,
  ToU32: (value) => value >>> 0,
  MultiplyI32: Math.imul,
  And: (first, second) => first & second,
  Or: (first, second) => first | second,
  Xor: (first, second) => first ^ second,
  Less: (first, second) => Number(first < second),
  Equal: (first, second) => Number(first === second),
  Select: (condition, accept, reject) => (condition ? accept : reject),
  Scale: (side, scale) => Math.fround(side * scale),
};

/**
 * Evaluates the formula for a buffer's width or height, given the size of the canvas.
 * @param {Formula} formula
 * @param {number[]} canvas
 * @returns {number}
 */
function evaluate(formula, canvas) {
  if (typeof formula === "number") return formula;
  if (typeof formula === "string") return canvas[formula === "Width" ? 0 : 1];
  const [operation, ...operands] = formula;
  const [first = 0, second = 0, third = 0] = operands.map((operand) => evaluate(operand, canvas));
  return OPERATIONS[operation](first, second, third);
}

/** The textures of one render target, which are rendered into in turn so that a pass can read its previous output. */
export class RenderTarget {
  #gl;
  #target;
  /** @type {Texture[]} */
  #textures = [];
  /** The index of the texture that was rendered last, and the value of that index when `mark` was called. */
  #current = 0;
  #marked = 0;
  /**
   * A texture that keeps the contents that shrinking has cut off, until the target grows again.
   * @type {Texture | null}
   */
  #offscreenPart = null;
  /** Whether the textures hold 32-bit floats that this GPU cannot filter. */
  #isUnfilterable;
  /**
   * A 16-bit copy of an unfilterable texture, for the channels that filter. The target itself keeps all 32 bits.
   * @type {Texture | null}
   */
  #filterableCopy = null;
  #isCopyOutdated = true;
  #holdsState;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Target} target
   * @param {boolean} holdsState
   */
  constructor(gl, target, holdsState) {
    this.#gl = gl;
    this.#target = target;
    this.#holdsState = holdsState;
    this.#isUnfilterable = target.format === "float" && target.shape === "flat" && !canFilterFloats(gl);
  }

  /** The texture with the latest result. */
  get drawnLast() {
    return this.#textures[this.#current];
  }

  /** The texture that the next pass renders into. */
  get drawnNext() {
    return this.#textures[(this.#current + 1) % this.#textures.length];
  }

  /** The last result in a texture that can be filtered. This may change the framebuffers' attachments. */
  get filterable() {
    if (!this.#isUnfilterable) return this.drawnLast;
    this.#filterableCopy ??= new Texture(this.#gl, this.#target, this.drawnLast.size, true);
    if (this.#isCopyOutdated) this.#filterableCopy.copyFrom(this.drawnLast);
    this.#isCopyOutdated = false;
    return this.#filterableCopy;
  }

  /**
   * Resizes the target for a canvas of this size, if necessary. For a shader with state, the old contents are copied
   * over, and any part that no longer fits is kept so that it can be restored when the target grows.
   * @param {number[]} canvas
   */
  fit(canvas) {
    const size = this.#target.size.map((side) => Math.max(Math.trunc(evaluate(side, canvas)) || 0, 1));
    const oldTextures = this.#textures;
    if (oldTextures.length && size.every((side, axis) => side === this.drawnLast.size[axis])) return;
    const newTextures = Array.from({ length: this.#target.sides }, () => this.#createTexture(size));

    if (oldTextures.length && this.#holdsState) {
      const whole = this.#mergeWithOffscreenPart();
      newTextures.forEach((texture, side) => {
        texture.copyFrom(whole);
        texture.copyFrom(oldTextures[side]);
      });
      const isCutOff = size.some((side, axis) => side < whole.size[axis]);
      if (isCutOff) this.#offscreenPart = whole;
      else whole.delete();
    }
    for (const texture of oldTextures) texture.delete();
    this.#textures = newTextures;
    this.#filterableCopy?.delete();
    this.#filterableCopy = null;
    this.#isCopyOutdated = true;
  }

  /** Makes the texture that was just rendered the latest result, and updates its mipmaps. */
  swap() {
    this.#current = (this.#current + 1) % this.#textures.length;
    this.drawnLast.generateMipmap();
    this.#isCopyOutdated = true;
  }

  clear() {
    for (const texture of this.#textures) texture.clear();
    this.#dropOffscreenPart();
    this.#isCopyOutdated = true;
  }

  /** Remembers which texture is current at the start of a frame, for `rewind`. */
  mark() {
    this.#marked = this.#current;
  }

  /** Undoes the frame since `mark`. That frame wrote only the textures that were not current, so nothing is copied. */
  rewind() {
    this.#current = this.#marked;
    this.#isCopyOutdated = true;
  }

  /** @param {number[]} size */
  #createTexture(size) {
    const mipmapped = this.#target.mipmapped && !this.#isUnfilterable;
    return new Texture(this.#gl, { ...this.#target, mipmapped }, size);
  }

  /** Returns a new texture with the last result, and around it the part that was cut off before. */
  #mergeWithOffscreenPart() {
    const offscreenPart = this.#offscreenPart;
    const size = this.drawnLast.size.map((side, axis) => Math.max(side, offscreenPart?.size[axis] ?? 0));
    const whole = this.#createTexture(size);
    if (offscreenPart) whole.copyFrom(offscreenPart);
    whole.copyFrom(this.drawnLast);
    this.#dropOffscreenPart();
    return whole;
  }

  #dropOffscreenPart() {
    this.#offscreenPart?.delete();
    this.#offscreenPart = null;
  }
}
