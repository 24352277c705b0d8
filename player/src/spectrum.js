// Computes the texture of an audio channel. As in src/media/audio, the texture depends only on the time, so it is
// animated even before the visitor turns audio on.

export const SAMPLE_RATE = 44100;
const FFT_SIZE = 2048;
/** Spectra are smoothed in fixed steps of 1/60 s, whatever the frame rate. */
const SAMPLES_PER_STEP = SAMPLE_RATE / 60;

/** @typedef {(index: number) => number} Signal */

/**
 * Returns the magnitudes of the first half of the Fourier transform of the `FFT_SIZE` samples before index `end`.
 * `weight` is the window function. This is an iterative radix-2 FFT, whose input is stored in bit-reversed order.
 * @param {Signal} signal
 * @param {number} end
 * @param {(angle: number) => number} weight
 */
function magnitudes(signal, end, weight) {
  const real = new Float64Array(FFT_SIZE);
  const imaginary = new Float64Array(FFT_SIZE);
  for (let index = 0, reversed = 0; index < FFT_SIZE; index++) {
    real[reversed] = signal(end - FFT_SIZE + index) * weight((2 * Math.PI * index) / FFT_SIZE);
    let bit = FFT_SIZE >> 1;
    for (; reversed & bit; bit >>= 1) reversed ^= bit;
    reversed |= bit;
  }
  for (let half = 1; half < FFT_SIZE; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const cosine = Math.cos((Math.PI * offset) / half);
      const sine = -Math.sin((Math.PI * offset) / half);
      for (let even = offset, odd = even + half; even < FFT_SIZE; even += 2 * half, odd += 2 * half) {
        const x = real[odd] * cosine - imaginary[odd] * sine;
        const y = real[odd] * sine + imaginary[odd] * cosine;
        real[odd] = real[even] - x;
        imaginary[odd] = imaginary[even] - y;
        real[even] += x;
        imaginary[even] += y;
      }
    }
  }
  return real.slice(0, FFT_SIZE / 2).map((x, bin) => Math.hypot(x, imaginary[bin]) / FFT_SIZE);
}

/** Shadertoy's audio texture: a row of 512 spectrum levels, and a row of 512 waveform samples. */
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
   * Returns the texture for the samples before index `end`. As in Web Audio's AnalyserNode, the spectrum uses a
   * Blackman window and is smoothed over time. After a seek, the smoothing is recomputed from the most recent steps.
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
      // Maps -100 to -30 decibels onto the range of a byte.
      texels[bin] = Math.floor((255 / 70) * (20 * Math.log10(magnitude) + 100));
      texels[Analyser.#BINS + bin] = Math.floor(128 * (1 + signal(end - FFT_SIZE + bin)));
    });
    return texels;
  }
}

/** Bonzomatic's audio texture: the raw spectrum in red, a smoothed spectrum in green, and a running sum in blue. */
export class Spectra {
  static #MAX_STEPS = 36000;
  size = [FFT_SIZE / 2, 1, 1];
  /** @type {"float"} */
  format = "float";
  #step = 0;
  #bins = new Float32Array(2 * FFT_SIZE);

  /**
   * Advances the spectra step by step up to sample index `end`, and returns the texture. Seeking backwards starts again
   * from zero. Alpha holds the lightly smoothed value that each step adds to the running sum.
   * @param {Signal} signal
   * @param {number} end
   */
  texels(signal, end) {
    const last = Math.floor(end / SAMPLES_PER_STEP);
    const bins = this.#bins;
    if (last < this.#step) {
      this.#step = 0;
      bins.fill(0);
    }
    for (let step = Math.max(this.#step, last - Spectra.#MAX_STEPS) + 1; step <= last; step++) {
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
