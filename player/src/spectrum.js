// A sound as a texture. It depends on the time alone, as in src/media/audio, so it moves before anything is heard.

export const SAMPLE_RATE = 44100;
const WINDOW = 2048;
/** Spectra are smoothed on a fixed grid of 60 a second. */
const SAMPLES_PER_STEP = SAMPLE_RATE / 60;

/** @typedef {(index: number) => number} Signal */

/**
 * The magnitudes of the first half of the Fourier transform of the samples before `end`.
 * @param {Signal} signal
 * @param {number} end
 * @param {(angle: number) => number} weight
 */
function magnitudes(signal, end, weight) {
  const [real, imaginary] = [new Float64Array(WINDOW), new Float64Array(WINDOW)];
  for (let index = 0, reversed = 0; index < WINDOW; index++) {
    real[reversed] = signal(end - WINDOW + index) * weight((2 * Math.PI * index) / WINDOW);
    let bit = WINDOW >> 1;
    for (; reversed & bit; bit >>= 1) reversed ^= bit;
    reversed |= bit;
  }
  for (let half = 1; half < WINDOW; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const [cosine, sine] = [Math.cos((Math.PI * offset) / half), -Math.sin((Math.PI * offset) / half)];
      for (let even = offset, odd = even + half; even < WINDOW; even += 2 * half, odd += 2 * half) {
        const x = real[odd] * cosine - imaginary[odd] * sine;
        const y = real[odd] * sine + imaginary[odd] * cosine;
        real[odd] = real[even] - x;
        imaginary[odd] = imaginary[even] - y;
        real[even] += x;
        imaginary[even] += y;
      }
    }
  }
  return real.slice(0, WINDOW / 2).map((x, bin) => Math.hypot(x, imaginary[bin]) / WINDOW);
}

/** The site's: 512 levels, and below them 512 samples. */
export class Analyser {
  static #BINS = 512;
  static #SMOOTHING = 0.8;
  static #STEPS_REMEMBERED = 64;
  size = [Analyser.#BINS, 2, 1];
  /** @type {"gray"} */
  format = "gray";
  #step = 0;
  #smoothed = new Float64Array(Analyser.#BINS);

  /**
   * @param {Signal} signal
   * @param {number} end
   */
  texels(signal, end) {
    /** @type {(end: number, kept: number) => Float64Array<ArrayBuffer>} */
    const blended = (end, kept) => {
      const fresh = magnitudes(signal, end, (angle) => 0.42 - 0.5 * Math.cos(angle) + 0.08 * Math.cos(2 * angle));
      return this.#smoothed.map((old, bin) => kept * old + (1 - kept) * fresh[bin]);
    };
    const last = Math.floor((end - 1) / SAMPLES_PER_STEP);
    if (last < this.#step || last > this.#step + Analyser.#STEPS_REMEMBERED) {
      this.#step = Math.max(last - Analyser.#STEPS_REMEMBERED, 0);
      this.#smoothed.fill(0);
    }
    while (this.#step < last) this.#smoothed = blended(++this.#step * SAMPLES_PER_STEP, Analyser.#SMOOTHING);

    const texels = new Uint8ClampedArray(2 * Analyser.#BINS);
    blended(end, Analyser.#SMOOTHING ** (end / SAMPLES_PER_STEP - last)).forEach((magnitude, bin) => {
      // From -100 to -30 decibels.
      texels[bin] = Math.floor((255 / 70) * (20 * Math.log10(magnitude) + 100));
      texels[Analyser.#BINS + bin] = Math.floor(128 * (1 + signal(end - WINDOW + bin)));
    });
    return texels;
  }
}

/** Bonzomatic's: the plain spectrum, a smoothed one and a running sum, in red, green and blue. */
export class Spectra {
  static #MOST_STEPS = 36000;
  size = [WINDOW / 2, 1, 1];
  /** @type {"float"} */
  format = "float";
  #step = 0;
  #bins = new Float32Array(2 * WINDOW);

  /**
   * @param {Signal} signal
   * @param {number} end
   */
  texels(signal, end) {
    const [last, bins] = [Math.floor(end / SAMPLES_PER_STEP), this.#bins];
    if (last < this.#step) {
      this.#step = 0;
      bins.fill(0);
    }
    for (let step = Math.max(this.#step, last - Spectra.#MOST_STEPS) + 1; step <= last; step++) {
      magnitudes(signal, step * SAMPLES_PER_STEP, () => 4).forEach((plain, bin) => {
        const [smoothed, sum, added] = [4 * bin + 1, 4 * bin + 2, 4 * bin + 3];
        bins[4 * bin] = plain;
        bins[smoothed] += 0.1 * (plain - bins[smoothed]);
        bins[added] += 0.4 * (plain - bins[added]);
        bins[sum] = (bins[sum] + bins[added]) % 1024;
      });
    }
    this.#step = last;
    return bins;
  }
}
