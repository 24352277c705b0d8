// Lowers the resolution of a slow shader to sustain the frame rate, by the same rules as halfshade's window.

/** The available resolutions, each as a fraction of the canvas's width and height. */
const SCALES = [1, 0.75, 0.5, 0.375, 0.25, 0.177, 0.125];
export const LOWEST_SCALE = SCALES[SCALES.length - 1];
/** Resolution is never lowered to reach a frame rate above this one. */
const MAX_RATE_TO_HOLD = 30;
/** How many consecutive frames must call for a change. A single slow frame can be caused by another program. */
const FRAMES_TO_DECIDE = 3;
/** A frame that takes this many times its budget lowers the resolution at once. */
const URGENT_FACTOR = 8;

export class ResolutionScaler {
  scale = 1;
  /** The direction (-1, 0 or 1) in which recent frames wanted the scale to change, and how many of them did. */
  #trend = 0;
  #trendLength = 0;

  /**
   * Records a frame's duration, and finds the highest scale whose estimated duration fits the frame budget. `scale`
   * changes once several consecutive frames agree on the direction, or at once if the frame was far too slow.
   * @param {number} milliseconds How long a frame took.
   * @param {number} drawnScale The scale that it was drawn at.
   * @param {number | null} fps The frame rate limit, if there is one.
   * @param {boolean} isConclusive Whether to change the scale on the evidence of this frame alone.
   */
  record(milliseconds, drawnScale, fps, isConclusive) {
    const budget = 1000 / Math.min(fps ?? MAX_RATE_TO_HOLD, MAX_RATE_TO_HOLD);
    /** @param {number} scale */
    const fitsBudget = (scale) => {
      // Raising the scale needs more headroom than keeping it, so that the scale does not flicker.
      const allowance = scale > this.scale ? 0.8 : 1.15;
      return milliseconds * (scale / drawnScale) ** 2 <= budget * allowance;
    };
    const wanted = SCALES.find(fitsBudget) ?? LOWEST_SCALE;
    const trend = Math.sign(wanted - this.scale);
    this.#trendLength = trend === this.#trend ? this.#trendLength + 1 : 1;
    this.#trend = trend;
    if (isConclusive || this.#trendLength === FRAMES_TO_DECIDE || milliseconds > URGENT_FACTOR * budget) {
      this.scale = wanted;
      this.#trendLength = 0;
    }
  }
}
