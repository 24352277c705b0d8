// Decodes the page's pictures, sound and video. They outlast a lost context.
/** @import { Picture, Script, SoundRecording, VideoRecording } from "./script.js" */
import { Analyser, SAMPLE_RATE, Spectra } from "./spectrum.js";

/** @typedef {Awaited<ReturnType<typeof loadMedia>>} Media */

/** How far a video that plays may stray from the clock, in seconds. */
const MOST_DRIFT = 0.3;

/** @param {Script} script */
export async function loadMedia(script) {
  const stills = script.stills.map(async (picture) => picture && { ...picture, layers: await decodePicture(picture) });
  const streams = script.streams.map(async (one) => one && (one.kind === "sound" ? Tune.load(one) : Film.load(one)));
  return { stills: await Promise.all(stills), streams: await Promise.all(streams) };
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** @param {Picture} picture */
function decodePicture({ layers, encoding, format, flip }) {
  /** @type {ImageBitmapOptions} */
  const untouched = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
  if (flip) untouched.imageOrientation = "flipY";
  const decoded = layers.map(bytesOf).map(async (bytes) => {
    if (encoding !== "raw") return createImageBitmap(new Blob([bytes], { type: `image/${encoding}` }), untouched);
    if (format === "half") return new Uint16Array(bytes.buffer);
    return format === "float" ? new Float32Array(bytes.buffer) : bytes;
  });
  return Promise.all(decoded);
}

export class Tune {
  /** @param {SoundRecording} recording */
  static async load(recording) {
    // This kind of context needs no click.
    const decoder = new OfflineAudioContext(2, 1, SAMPLE_RATE);
    return new Tune(recording, await decoder.decodeAudioData(bytesOf(recording.file).buffer));
  }

  /**
   * @param {SoundRecording} recording
   * @param {AudioBuffer} samples
   */
  constructor(recording, samples) {
    this.recording = recording;
    this.samples = samples;
    this.analyser = recording.showsSpectra ? new Spectra() : new Analyser();
    this.size = this.analyser.size;
    this.format = this.analyser.format;
  }

  /**
   * `iChannelTime`. The site starts a microphone's at 10.
   * @param {number} time
   */
  position(time) {
    return this.recording.isHeard ? time % this.samples.duration : 10 + time;
  }

  /** @param {number} time */
  texels(time) {
    const { length, numberOfChannels } = this.samples;
    const [left, right] = [0, Math.min(numberOfChannels - 1, 1)].map((side) => this.samples.getChannelData(side));
    /** @param {number} index */
    const signal = (index) => (index < 0 ? 0 : (left[index % length] + right[index % length]) / 2);
    return this.analyser.texels(signal, Math.round(time * SAMPLE_RATE));
  }
}

export class Film {
  /** @type {"byte"} */
  format = "byte";

  /** @param {VideoRecording} recording */
  static async load(recording) {
    const film = new Film(recording);
    await film.#event("loadeddata");
    return film;
  }

  /** @param {VideoRecording} recording */
  constructor(recording) {
    this.recording = recording;
    this.size = [...recording.size, 1];
    const src = `data:video/webm;base64,${recording.file}`;
    const settings = { muted: true, loop: true, playsInline: true, preload: "auto", src };
    this.video = Object.assign(document.createElement("video"), settings);
    this.video.load();
  }

  /**
   * `iChannelTime`
   * @param {number} time
   */
  position(time) {
    return time % (this.recording.frames / this.recording.rate);
  }

  texels() {
    return this.video;
  }

  /**
   * Lets it run by itself, near the clock.
   * @param {number} time
   */
  follow(time) {
    const { video } = this;
    const drift = Math.abs(video.currentTime - this.position(time));
    if (!video.seeking && Math.min(drift, video.duration - drift) > MOST_DRIFT) video.currentTime = this.position(time);
    // A browser that saves power refuses. The picture then goes on in steps, by seeking.
    if (video.paused) video.play().catch(() => undefined);
  }

  /**
   * Stops at the very frame.
   * @param {number} time
   */
  async seek(time) {
    const { rate, frames } = this.recording;
    this.video.pause();
    this.video.currentTime = ((Math.floor(time * rate + 1e-4) % frames) + 0.5) / rate;
    await this.#event("seeked");
  }

  /** @param {string} name */
  #event(name) {
    return new Promise((resolve, reject) => {
      this.video.addEventListener(name, resolve, { once: true });
      this.video.onerror = () => {
        reject(new Error("This browser cannot play the shader's video, which is VP9."));
      };
    });
  }
}
