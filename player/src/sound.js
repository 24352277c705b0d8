// Plays the sound steps, and the music on the channels, in step with the clock.
/** @import { Media } from "./media.js" */
/** @import { Script } from "./script.js" */
import { Tune } from "./media.js";
import { BLOCK_SAMPLES } from "./renderer.js";
import { SAMPLE_RATE } from "./spectrum.js";

const BLOCK_SECONDS = BLOCK_SAMPLES / SAMPLE_RATE;
/** How long before its turn a block is made. */
const LEAD_SECONDS = 2;
/** How far the sound may stray from the clock before it starts again. */
const MOST_LAG = 0.25;
/** While a slider moves, blocks are made anew only this often. */
const LEAST_RUN_SECONDS = 0.3;

export class Sound {
  isOn = false;
  /** @type {AudioContext | null} */
  #context = null;
  /** @type {Set<AudioBufferSourceNode>} */
  #sources = new Set();
  /**
   * While it plays: the context's time when the clock's was 0, the number of the next block, the parameters that the
   * blocks were made with, and the clock's time at the start.
   * @type {{ zero: number, block: number, values: string, since: number } | null}
   */
  #run = null;
  #music;
  #hasSteps;

  /**
   * @param {Script} script
   * @param {Media} media
   */
  constructor(script, media) {
    this.#music = media.streams.flatMap((one) => (one instanceof Tune && one.recording.isHeard ? one.samples : []));
    this.#hasSteps = script.steps.some(({ kind }) => kind === "sound");
    this.exists = this.#hasSteps || this.#music.length > 0;
  }

  /**
   * A browser lets sound start only within a click.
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
   * Call it in each frame that plays.
   * @param {number} time
   * @param {number[][]} parameters
   * @param {(block: number) => Float32Array[]} make
   */
  follow(time, parameters, make) {
    const context = this.#context;
    if (!this.isOn || context?.state !== "running") return;
    const zero = context.currentTime - time;
    const [old, values] = [this.#run, parameters.join()];
    const isRetuned = this.#hasSteps && old && old.values !== values && time > old.since + LEAST_RUN_SECONDS;
    if (isRetuned || (old && Math.abs(old.zero - zero) > MOST_LAG)) this.stop();
    if (!this.#run) {
      this.#run = { zero, block: Math.floor(time / BLOCK_SECONDS), values, since: time };
      for (const music of this.#music) {
        this.#start(context, music, context.currentTime - (time % music.duration), true);
      }
    }
    const run = this.#run;
    if (this.#hasSteps && run.block * BLOCK_SECONDS < time + LEAD_SECONDS) {
      this.#start(context, mix(context, make(run.block)), run.zero + run.block * BLOCK_SECONDS, false);
      run.block++;
    }
  }

  stop() {
    for (const source of this.#sources) source.stop();
    this.#sources.clear();
    this.#run = null;
  }

  /**
   * @param {AudioContext} context
   * @param {AudioBuffer} buffer
   * @param {number} start The context's time for its first sample, which may have passed.
   * @param {boolean} loop
   */
  #start(context, buffer, start, loop) {
    const source = new AudioBufferSourceNode(context, { buffer, loop });
    source.connect(context.destination);
    source.onended = () => this.#sources.delete(source);
    // On a whole sample, so that blocks join with no click.
    const when = Math.round(start * SAMPLE_RATE) / SAMPLE_RATE;
    const now = context.currentTime;
    source.start(Math.max(when, now), Math.max(now - when, 0));
    this.#sources.add(source);
  }
}

/**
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
