// Lowers the resolution of a slow shader to hold the frame rate, by the same rules as the window.

/** The picture's width at each level, as a fraction of the canvas's. */
const SCALES = [1, 0.75, 0.5, 0.375, 0.25, 0.177, 0.125];
export const LOWEST_SCALE = SCALES[SCALES.length - 1];
/** Above this frame rate, a sharp picture is worth more than further frames. */
const MAX_RATE_TO_HOLD = 30;
/** How many frames in a row must call for a change. One slow frame can be another program's doing. */
const FRAMES_TO_DECIDE = 3;
/** A frame that takes this many times its budget lowers the resolution at once. */
const URGENT_FACTOR = 8;

export class ResolutionScaler {
  scale = 1;
  /** The sign of the change of scale that the last frames called for, and how many of them did. */
  #trend = 0;
  #trendLength = 0;

  /**
   * @param {number} milliseconds How long a frame took.
   * @param {number} drawnScale The scale that it was drawn at.
   * @param {number | null} fps The most frames a second, if there is a limit.
   * @param {boolean} isConclusive Whether this one frame decides.
   */
  record(milliseconds, drawnScale, fps, isConclusive) {
    const budget = 1000 / Math.min(fps ?? MAX_RATE_TO_HOLD, MAX_RATE_TO_HOLD);
    /** @param {number} scale */
    const fitsBudget = (scale) => {
      // Rising needs more headroom than staying, so that the scale does not flicker.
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
