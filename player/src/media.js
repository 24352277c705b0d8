// Decodes the page's images, audio and video. The results are not on the GPU, so they survive a lost WebGL context.
/** @import { Picture, Manifest, SoundRecording, VideoRecording } from "./manifest.js" */
import { Analyser, SAMPLE_RATE, Spectra } from "./spectrum.js";

/** @typedef {Awaited<ReturnType<typeof loadMedia>>} Media */

/** How far a playing video may drift from the shader's time before it is corrected by seeking. */
const MAX_DRIFT_SECONDS = 0.3;

/**
 * Decodes all embedded images and streams. An entry stays null if the shader does not use it.
 * @param {Manifest} manifest
 */
export async function loadMedia(manifest) {
  const images = manifest.stills.map(async (image) => image && { ...image, layers: await decodePicture(image) });
  const streams = manifest.streams.map(
    async (stream) => stream && (stream.kind === "sound" ? AudioStream.load(stream) : VideoStream.load(stream)),
  );
  return { images: await Promise.all(images), streams: await Promise.all(streams) };
}

/** @param {string} base64 */
function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/**
 * Decodes each layer of an embedded image, into a bitmap for PNG and JPEG, or into a typed array for raw texels.
 * @param {Picture} picture
 */
function decodePicture({ layers, encoding, format, flip }) {
  /** @type {ImageBitmapOptions} */
  const untouched = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
  if (flip) untouched.imageOrientation = "flipY";
  const decoded = layers.map(decodeBase64).map(async (bytes) => {
    if (encoding !== "raw") return createImageBitmap(new Blob([bytes], { type: `image/${encoding}` }), untouched);
    if (format === "half") return new Uint16Array(bytes.buffer);
    return format === "float" ? new Float32Array(bytes.buffer) : bytes;
  });
  return Promise.all(decoded);
}

/** An audio track on a channel, which the shader reads as a spectrum texture. */
export class AudioStream {
  /** @param {SoundRecording} recording */
  static async load(recording) {
    // Unlike an AudioContext, an offline context can be used before the visitor has clicked.
    const decoder = new OfflineAudioContext(2, 1, SAMPLE_RATE);
    return new AudioStream(recording, await decoder.decodeAudioData(decodeBase64(recording.file).buffer));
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
   * Returns `iChannelTime` at the shader's `time`. Music loops. A microphone's time starts at 10, as on Shadertoy.
   * @param {number} time
   */
  position(time) {
    return this.recording.isHeard ? time % this.samples.duration : 10 + time;
  }

  /**
   * Returns the texels of the audio texture at the shader's `time`, computed from the looped track mixed to mono.
   * @param {number} time
   */
  texels(time) {
    const { length, numberOfChannels } = this.samples;
    const [left, right] = [0, Math.min(numberOfChannels - 1, 1)].map((side) => this.samples.getChannelData(side));
    /** @param {number} index */
    const signal = (index) => (index < 0 ? 0 : (left[index % length] + right[index % length]) / 2);
    return this.analyser.texels(signal, Math.round(time * SAMPLE_RATE));
  }
}

/** A video on a channel, played by a muted video element that is not in the document. */
export class VideoStream {
  /** @type {"byte"} */
  format = "byte";

  /** @param {VideoRecording} recording */
  static async load(recording) {
    const stream = new VideoStream(recording);
    await stream.#waitForEvent("loadeddata");
    return stream;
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
   * Returns `iChannelTime` at the shader's `time`, which is the position in the looping video.
   * @param {number} time
   */
  position(time) {
    return time % (this.recording.frames / this.recording.rate);
  }

  /** Returns the video element, from which WebGL uploads the current frame. */
  texels() {
    return this.video;
  }

  /**
   * Keeps the video playing, and seeks only if it has drifted too far from the shader's `time`.
   * @param {number} time
   */
  follow(time) {
    const { video } = this;
    const drift = Math.abs(video.currentTime - this.position(time));
    if (!video.seeking && Math.min(drift, video.duration - drift) > MAX_DRIFT_SECONDS) {
      video.currentTime = this.position(time);
    }
    // A browser in power-saving mode refuses to play. The video then advances in steps, through the seek above.
    if (video.paused) video.play().catch(() => undefined);
  }

  /**
   * Pauses the video and seeks to exactly the frame that belongs to the shader's `time`.
   * @param {number} time
   */
  async seek(time) {
    const { rate, frames } = this.recording;
    this.video.pause();
    this.video.currentTime = ((Math.floor(time * rate + 1e-4) % frames) + 0.5) / rate;
    await this.#waitForEvent("seeked");
  }

  /**
   * Returns a promise that resolves at the video element's next event of this name, and rejects on a playback error.
   * @param {string} name
   */
  #waitForEvent(name) {
    return new Promise((resolve, reject) => {
      this.video.addEventListener(name, resolve, { once: true });
      this.video.onerror = () => {
        reject(new Error("This browser cannot play the shader's video, which is VP9."));
      };
    });
  }
}
