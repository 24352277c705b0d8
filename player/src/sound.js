// Plays the output of Sound passes, and the music on the channels, in sync with the shader's time.
/** @import { Media } from "./media.js" */
/** @import { Manifest } from "./manifest.js" */
import { AudioStream } from "./media.js";
import { BLOCK_SAMPLES } from "./renderer.js";
import { SAMPLE_RATE } from "./spectrum.js";

const BLOCK_SECONDS = BLOCK_SAMPLES / SAMPLE_RATE;
/** How long before it is played a block of audio is rendered. */
const LEAD_SECONDS = 2;
/** How far the audio may drift from the shader's time before it is restarted. */
const MAX_LAG_SECONDS = 0.25;
/** The minimum time between two restarts of the audio while a slider is moving. */
const MIN_RESTART_SECONDS = 0.3;

export class Sound {
  isOn = false;
  /** @type {AudioContext | null} */
  #context = null;
  /** @type {Set<AudioBufferSourceNode>} */
  #sources = new Set();
  /**
   * The state of the current playback: the AudioContext's time at shader time 0, the number of the next block, the
   * parameter values that the blocks were rendered with, and the shader time at which playback started.
   * @type {{ zero: number, block: number, values: string, since: number } | null}
   */
  #playback = null;
  #music;
  #hasSoundPass;

  /**
   * @param {Manifest} manifest
   * @param {Media} media
   */
  constructor(manifest, media) {
    this.#music = media.streams.flatMap(
      (stream) => (stream instanceof AudioStream && stream.recording.isHeard ? stream.samples : []),
    );
    this.#hasSoundPass = manifest.steps.some(({ kind }) => kind === "sound");
    this.exists = this.#hasSoundPass || this.#music.length > 0;
  }

  /**
   * Turns audio on or off. Browsers allow audio to start only during a click, so turn it on from a click handler.
   * @param {boolean} isOn
   */
  turn(isOn) {
    this.isOn = isOn && this.exists;
    this.stop();
    if (!this.isOn) return;
    this.#context ??= new AudioContext({ sampleRate: SAMPLE_RATE });
    void this.#context.resume();
  }

  /**
   * Keeps the audio in sync with the shader's `time`, and must be called in each frame that plays. Restarts the audio
   * if it has drifted or a parameter has changed, and schedules the next block shortly before it is due.
   * @param {number} time
   * @param {number[][]} parameters
   * @param {(block: number) => Float32Array[]} make Renders a block of each Sound pass.
   */
  follow(time, parameters, make) {
    const context = this.#context;
    if (!this.isOn || context?.state !== "running") return;
    const zero = context.currentTime - time;
    const old = this.#playback;
    const values = parameters.join();
    const isRetuned = this.#hasSoundPass && old && old.values !== values && time > old.since + MIN_RESTART_SECONDS;
    if (isRetuned || (old && Math.abs(old.zero - zero) > MAX_LAG_SECONDS)) this.stop();
    if (!this.#playback) {
      this.#playback = { zero, block: Math.floor(time / BLOCK_SECONDS), values, since: time };
      for (const music of this.#music) {
        this.#start(context, music, context.currentTime - (time % music.duration), true);
      }
    }
    const run = this.#playback;
    if (this.#hasSoundPass && run.block * BLOCK_SECONDS < time + LEAD_SECONDS) {
      this.#start(context, mix(context, make(run.block)), run.zero + run.block * BLOCK_SECONDS, false);
      run.block++;
    }
  }

  /** Stops all audio that is playing or scheduled. */
  stop() {
    for (const source of this.#sources) source.stop();
    this.#sources.clear();
    this.#playback = null;
  }

  /**
   * Schedules `buffer` to play at `start`. If that time has passed, playback begins part of the way through.
   * @param {AudioContext} context
   * @param {AudioBuffer} buffer
   * @param {number} start The AudioContext's time for the buffer's first sample.
   * @param {boolean} loop
   */
  #start(context, buffer, start, loop) {
    const source = new AudioBufferSourceNode(context, { buffer, loop });
    source.connect(context.destination);
    source.onended = () => this.#sources.delete(source);
    // The start is rounded to a whole sample, so that blocks join with no click.
    const when = Math.round(start * SAMPLE_RATE) / SAMPLE_RATE;
    const now = context.currentTime;
    source.start(Math.max(when, now), Math.max(now - when, 0));
    this.#sources.add(source);
  }
}

/**
 * Adds up one block from each Sound pass into a stereo buffer. Each sample is first clamped to [-1, 1], and NaN is 0.
 * @param {AudioContext} context
 * @param {Float32Array[]} blocks
 */
function mix(context, blocks) {
  const buffer = context.createBuffer(2, BLOCK_SAMPLES, SAMPLE_RATE);
  for (const side of [0, 1]) {
    const sum = buffer.getChannelData(side);
    for (const block of blocks) {
      for (let at = 0; at < BLOCK_SAMPLES; at++) sum[at] += Math.min(Math.max(block[4 * at + side] || 0, -1), 1);
    }
  }
  return buffer;
}
