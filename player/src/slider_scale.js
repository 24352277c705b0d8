// Converts between a slider's position and its value, with the same steps, rounding and scale as the studio.
/** @import { Parameter } from "./manifest.js" */

const MAX_DIGITS = 7;
/** The number of key presses that move a slider without a step from one end to the other. */
const KEY_STEP_COUNT = 100;

export class SliderScale {
  #step;
  #isInteger;
  #isLogarithmic;

  /**
   * The scale is logarithmic if the range is positive, spans a factor of at least 100, and has no step.
   * @param {number[]} range
   * @param {Parameter} parameter
   */
  constructor([min, max], { step, scalar }) {
    this.min = min;
    this.max = max;
    this.#step = step;
    this.#isInteger = scalar !== "float";
    this.#isLogarithmic = step === null && min > 0 && max / min >= 100;
  }

  /**
   * Returns the slider position of a value.
   * @param {number} value A value outside the range has the position of the nearer end.
   */
  positionOf(value) {
    return this.#isLogarithmic ? Math.log10(this.#clamp(value)) : this.#clamp(value);
  }

  /**
   * Returns the value at a slider position. Without a step, that is the number with the fewest digits that is less than
   * half a pixel away.
   * @param {number} position
   * @param {number} pixelCount The slider's length in pixels.
   */
  valueAt(position, pixelCount) {
    const exact = this.#unroundedValueAt(position);
    if (this.#step) return this.#valueOfStep(Math.round((exact - this.min) / this.#step));
    if (this.#isInteger) return this.#clamp(Math.round(exact));

    const margin = this.#length() / pixelCount / 2;
    const low = this.#unroundedValueAt(position - margin);
    const high = this.#unroundedValueAt(position + margin);
    const rounded = Array.from({ length: MAX_DIGITS }, (_, digits) => Number(exact.toPrecision(digits + 1)));
    const roundest = [this.min, this.max, 0, ...rounded].find((value) => low <= value && value <= high);
    return this.#clamp(roundest ?? exact);
  }

  /**
   * Returns the value that results from `count` arrow key presses.
   * @param {number} value
   * @param {number} count A negative count moves towards the minimum.
   */
  stepFrom(value, count) {
    if (this.#step) {
      const index = Number(((this.#clamp(value) - this.min) / this.#step).toFixed(3));
      return this.#valueOfStep((count > 0 ? Math.floor(index) : Math.ceil(index)) + count);
    }
    if (this.#isInteger && Math.abs(count) === 1) return this.#clamp(value + count);
    const position = this.positionOf(value) + (count * this.#length()) / KEY_STEP_COUNT;
    return this.valueAt(position, 4 * KEY_STEP_COUNT);
  }

  /** Returns the distance between the positions of the slider's two ends. */
  #length() {
    return this.positionOf(this.max) - this.positionOf(this.min);
  }

  /** @param {number} position */
  #unroundedValueAt(position) {
    return this.#isLogarithmic ? 10 ** position : position;
  }

  /**
   * Returns the value that is `index` steps above the minimum, without floating-point rounding noise.
   * @param {number} index
   */
  #valueOfStep(index) {
    const step = this.#step ?? 1;
    const value = this.min + index * step;
    if (this.#isInteger) return this.#clamp(Math.round(value));
    // Steps of 0.1 add up to 0.30000000000000004, and to 5e-17 in place of 0.
    return this.#clamp(Math.abs(value) < step * 1e-9 ? 0 : Number(value.toPrecision(MAX_DIGITS)));
  }

  /** @param {number} value */
  #clamp(value) {
    return Math.min(Math.max(value, this.min), this.max);
  }
}
