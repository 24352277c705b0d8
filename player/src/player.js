// The clock. It decides which frame is drawn, and whether one is needed at all.
/** @import { Media } from "./media.js" */
/** @import { Frame, Script } from "./script.js" */
import { Input } from "./input.js";
import { Film } from "./media.js";
import { dateUniform, readOptions } from "./options.js";
import { Renderer } from "./renderer.js";
import { Sound } from "./sound.js";

const DEFAULT_FPS = 60;
/** A denser screen would cost much, and show little more. */
const MOST_PIXEL_RATIO = 2;
/** On the way to a moment, how many frames are sent before it waits for the GPU. */
const FRAMES_AT_ONCE = 16;

/** It sends "change" when it is paused or played, "open" when it has read the address, and "error" with a fault. */
export class Player extends EventTarget {
  isPaused = false;
  #canvas;
  #gl;
  #script;
  #media;
  #films;
  #input;
  /** @type {Renderer | null} */
  #renderer = null;
  /**
   * The one on the canvas.
   * @type {Frame | null}
   */
  #frame = null;
  /**
   * The next to draw, if it does not follow from the one on the canvas.
   * @type {{ number: number, time: number } | null}
   */
  #start = null;
  /** The number of the frame that is to be shown paused, while it is on its way there. */
  #goal = -1;
  /**
   * When the frame on the canvas was drawn. Null if the clock has stood since.
   * @type {number | null}
   */
  #drawnAt = null;
  #isOnScreen = true;
  #isStale = false;
  #mustRestart = false;
  /** Whether a frame has been asked for, or is being drawn. */
  #isBusy = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   * @param {Script} script
   * @param {Media} media
   */
  constructor(canvas, gl, script, media) {
    super();
    this.#canvas = canvas;
    this.#gl = gl;
    this.#script = script;
    this.#media = media;
    this.#films = media.streams.filter((stream) => stream instanceof Film);
    this.sound = new Sound(script, media);
    this.options = readOptions("", script.parameters);
    this.readsKeys = script.steps.some((step) => step.channels.some(({ kind }) => kind === "keyboard"));
    this.#input = new Input(canvas, this.readsKeys, () => {
      if (this.#inputHasChanged()) this.#redraw();
    });

    canvas.addEventListener("webglcontextlost", (event) => {
      // Without this, the browser never gives it back.
      event.preventDefault();
      this.#renderer = null;
      this.#redraw();
    });
    canvas.addEventListener("webglcontextrestored", () => void this.build());
    new ResizeObserver(() => {
      if (this.#wantedSize().join() !== [canvas.width, canvas.height].join()) this.#redraw();
    }).observe(canvas);
    new IntersectionObserver((entries) => {
      this.#isOnScreen = entries[entries.length - 1].isIntersecting;
      this.#wake();
    }).observe(canvas);
    document.addEventListener("visibilitychange", this.#wake);
  }

  /** Puts everything on the GPU. */
  async build() {
    try {
      this.#renderer = await Renderer.build(this.#gl, this.#script, this.#media);
    } catch (fault) {
      this.#fail(fault);
    }
    // The buffers are empty, and a shader fills them in frame 0. A moment that the address names is played up to again.
    const frame = this.#frame;
    if (frame && this.isPaused && frame.number === this.#namedFrame()) this.#goTo(frame.number);
    else if (this.#goal >= 0) this.#goTo(this.#goal);
    else if (frame && this.#script.holdsState) this.#start = { number: 0, time: frame.time };
    this.#redraw();
  }

  /**
   * Starts as the address says.
   * @param {string} hash
   */
  open(hash) {
    this.options = readOptions(hash, this.#script.parameters);
    this.#input.hold(this.options.mouse);
    this.dispatchEvent(new Event("open"));
    this.pause(this.options.time !== null || matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#goTo(this.#namedFrame() ?? 0);
  }

  restart() {
    this.#goTo(0);
  }

  /** @param {boolean} isPaused */
  pause(isPaused) {
    this.isPaused = isPaused;
    this.dispatchEvent(new Event("change"));
    this.#wake();
  }

  /**
   * @param {number} parameter
   * @param {number[]} value
   */
  set(parameter, value) {
    this.options.values[parameter] = value;
    this.#mustRestart = true;
    this.#redraw();
  }

  #namedFrame() {
    const { time, fps } = this.options;
    return time === null ? null : Math.round(time * (fps ?? DEFAULT_FPS));
  }

  /** @param {number} number */
  #goTo(number) {
    const first = this.#script.holdsState ? 0 : number;
    this.#start = { number: first, time: first / (this.options.fps ?? DEFAULT_FPS) };
    if (first > 0) this.#input.endFrame();
    this.#goal = number;
    this.#frame = null;
    this.sound.stop();
    this.#redraw();
  }

  #redraw() {
    this.#isStale = true;
    this.#wake();
  }

  #inputHasChanged() {
    const [frame, { mouse, pointer, keys }] = [this.#frame, this.#input];
    const { steps } = this.#script;
    if (!frame || keys.some((key, index) => key !== frame.keys[index])) return true;
    if (steps.some((step) => step.followsMouse) && mouse.join() !== frame.mouse.join()) return true;
    return steps.some((step) => step.followsPointer) && pointer.join() !== frame.pointer.join();
  }

  /** Asks for a frame if one is needed, and otherwise rests. */
  #wake = () => {
    const isSeen = this.#isOnScreen && !document.hidden && this.#renderer !== null;
    const plays = isSeen && !this.isPaused && (this.#script.isAnimated || this.sound.isOn);
    if (!plays) {
      this.#drawnAt = null;
      this.sound.stop();
      for (const film of this.#films) film.video.pause();
    }
    const isAtRest = this.isPaused && !this.#isStale && this.#goal < 0;
    if (isAtRest && this.#frame) this.#canvas.dataset.frame = String(this.#frame.number);
    else delete this.#canvas.dataset.frame;

    if (this.#isBusy || !isSeen || !(plays || this.#isStale || this.#goal >= 0)) return;
    this.#isBusy = true;
    requestAnimationFrame((now) => {
      const drawing = this.#goal >= 0 ? this.#approach() : Promise.resolve(now).then(this.#advance);
      void drawing.catch(this.#fail).finally(() => {
        this.#isBusy = false;
        this.#wake();
      });
    });
  };

  /** Draws the frames that lead to the goal, at an exact rate, until it is there or has another. */
  async #approach() {
    const renderer = this.#renderer;
    for (let start = this.#start; renderer && start && this.#goal >= 0; start = this.#start) {
      const [{ number, time }, fps] = [start, this.options.fps ?? DEFAULT_FPS];
      await Promise.all(this.#films.map((film) => film.seek(time)));
      if (renderer !== this.#renderer || start !== this.#start) return;
      this.#draw(renderer, { number, time, delta: 1 / fps }, false);
      if (number === this.#goal) this.#goal = -1;
      else this.#start = { number: number + 1, time: (number + 1) / fps };
      if (number % FRAMES_AT_ONCE === FRAMES_AT_ONCE - 1) await renderer.finish();
    }
    renderer?.show();
  }

  /**
   * Draws the next frame, or while paused the same one again.
   * @param {number} now
   */
  #advance = (now) => {
    const [renderer, last, { fps }] = [this.#renderer, this.#frame, this.options];
    if (!renderer || !last || (this.isPaused && !this.#isStale)) return;
    const passed = this.#drawnAt === null ? 0 : (now - this.#drawnAt) / 1000;
    // A screen's frames come a little unevenly.
    if (fps && passed > 0 && passed < 0.9 / fps) return;
    const isAgain = this.isPaused && !this.#start;
    const next = { number: last.number + 1, time: last.time + passed, delta: passed || last.delta };
    this.#drawnAt = now;
    const frame = this.#draw(renderer, isAgain ? last : { ...next, ...this.#start }, isAgain);
    renderer.show();
    if (this.isPaused) return;
    // A press or an event lasts one frame, so even a still picture needs another.
    this.#isStale = this.#inputHasChanged() || frame.values.join() !== this.options.values.join();
    for (const film of this.#films) film.follow(frame.time);
    this.sound.follow(frame.time, frame.values, (block) => renderer.sound(block, frame));
  };

  /**
   * @param {Renderer} renderer
   * @param {{ number: number, time: number, delta: number }} moment
   * @param {boolean} isAgain
   */
  #draw(renderer, { number, time, delta }, isAgain) {
    const [canvas, last, { mouse, pointer, keys }] = [this.#canvas, this.#frame, this.#input];
    const { parameters, steps } = this.#script;
    const [width, height] = this.#wantedSize();
    const isResized = width !== canvas.width || height !== canvas.height;
    if (isResized) Object.assign(canvas, { width, height });
    // The sign of the last number only tells a fresh press.
    const hasMoved = last?.mouse.slice(0, 3).join() !== mouse.slice(0, 3).join();
    const isDragged = hasMoved && steps.some((step) => step.restarts && step.followsMouse);
    const restarts = this.#mustRestart || isResized || isDragged;
    const restarted = restarts ? number : Math.min(last?.restarted ?? 0, number);
    const values = [...this.options.values];
    const date = isAgain && last ? last.date : dateUniform(this.options.date, time);
    const frame = { number, time, delta, date, mouse, pointer, keys: keys.slice(), values, restarted };
    renderer.draw(frame, isAgain);

    this.#frame = frame;
    this.#start = null;
    this.#isStale = this.#mustRestart = false;
    this.#input.endFrame();
    parameters.forEach(({ widget }, index) => {
      if (widget === "event") this.options.values[index] = [0];
    });
    return frame;
  }

  #wantedSize() {
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const { clientWidth, clientHeight } = this.#canvas;
    return this.options.size ?? [clientWidth, clientHeight].map((side) => Math.max(Math.round(side * ratio), 1));
  }

  /** @param {unknown} error */
  #fail = (error) => {
    this.#renderer = null;
    // All calls fail on a lost context, which is no fault: it is built again when it comes back.
    if (!this.#gl.isContextLost()) this.dispatchEvent(new ErrorEvent("error", { error }));
  };
}
