// The textures that steps draw into, which keep their contents over a resize.
/** @import { Formula, Operation, Target } from "./script.js" */
import { Texture } from "./textures.js";

/** @type {Record<Operation, (first: number, second: number, third: number) => number>} */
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

export class Sides {
  #gl;
  #target;
  /** @type {Texture[]} */
  #textures = [];
  /** Which was drawn last, and which that was at the mark. */
  #current = 0;
  #marked = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Target} target
   */
  constructor(gl, target) {
    this.#gl = gl;
    this.#target = target;
  }

  get drawnLast() {
    return this.#textures[this.#current];
  }

  get drawnNext() {
    return this.#textures[(this.#current + 1) % this.#textures.length];
  }

  /** @param {number[]} canvas */
  fit(canvas) {
    const gl = this.#gl;
    const size = this.#target.size.map((side) => Math.max(Math.trunc(evaluate(side, canvas)) || 0, 1));
    if (this.#textures.length && size.every((side, axis) => side === this.drawnLast.size[axis])) return;
    this.#textures = Array.from({ length: this.#target.sides }, (_, side) => {
      const [texture, old] = [new Texture(gl, this.#target, size), this.#textures.at(side)];
      if (old) {
        texture.attach(gl.DRAW_FRAMEBUFFER);
        old.copyOut();
        texture.makeLevels();
        gl.deleteTexture(old.handle);
      }
      return texture;
    });
  }

  swap() {
    this.#current = (this.#current + 1) % this.#textures.length;
    this.drawnLast.makeLevels();
  }

  clear() {
    for (const texture of this.#textures) texture.clear();
  }

  mark() {
    this.#marked = this.#current;
  }

  /** A frame has only written the sides that were not current, so undoing its swaps undoes its drawing. */
  rewind() {
    this.#current = this.#marked;
  }
}
