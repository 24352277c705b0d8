// The clock. It decides which frame is drawn, at which size, and whether one is needed at all.
/** @import { Options } from "./address.js" */
/** @import { Media } from "./media.js" */
/** @import { Frame, Script } from "./script.js" */
import { dateUniform, DEFAULT_OPTIONS } from "./address.js";
import { Input } from "./input.js";
import { Film } from "./media.js";
import { Renderer } from "./renderer.js";
import { LOWEST_SCALE, ResolutionScaler } from "./resolution.js";
import { Sound } from "./sound.js";

/** @typedef {{ number: number, time: number, delta: number }} Moment */

const DEFAULT_FPS = 60;
/** A denser screen would cost much, and show little more. */
const MAX_PIXEL_RATIO = 2;
/** During a seek, how many frames are sent before it waits for the GPU. */
const FRAMES_PER_BATCH = 16;
/** How long a picture at a lower resolution must have stood still before it is drawn sharp. */
const SHARPEN_DELAY_MILLISECONDS = 250;
/** A trial frame that takes less than this says nothing, because waiting for any frame takes about as long. */
const MIN_TRIAL_MILLISECONDS = 20;
/** How long a lost context may take to come back before the visitor is told. */
const RESTORE_WAIT_MILLISECONDS = 2000;

/**
 * It sends these events: "status" when it is paused, played or muted or its error changes, "open" for new options,
 * "values" for new parameter values, and "edit" if the visitor has set those.
 */
export class Player extends EventTarget {
  isPaused = false;
  options = DEFAULT_OPTIONS;
  /**
   * Why there is no picture, or null.
   * @type {unknown}
   */
  error = null;
  #canvas;
  #gl;
  #script;
  #media;
  #films;
  #scaler = new ResolutionScaler();
  /** @type {Renderer | null} */
  #renderer = null;
  /**
   * The frame that was drawn last.
   * @type {Frame | null}
   */
  #frame = null;
  /**
   * A seek in progress: the number of the next frame to draw, and of the one to show.
   * @type {{ next: number, target: number } | null}
   */
  #seek = null;
  /**
   * When the last frame was drawn, or null if the clock has stood still since.
   * @type {number | null}
   */
  #drawnAt = null;
  /** The scale and the full size of the last frame. */
  #drawnScale = 1;
  #drawnSize = "";
  /** Resolves, with the time, when the GPU has finished the last frame. */
  #lastFinish = Promise.resolve(0);
  #sharpenTimer = 0;
  #isOnScreen = true;
  #isSuspended = false;
  #isOutdated = false;
  #mustSharpen = false;
  /** Whether the passes with `#iRestart` start again in the next frame. */
  #mustRestart = false;
  /** Whether the buffers are new, so that the next frame has to be number 0, in which a shader fills them. */
  #hasLostState = false;
  /** Whether a frame has been requested or is being drawn. */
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
    this.values = script.parameters.map((parameter) => parameter.value);
    this.input = new Input(canvas, script, () => this.canvasSize(), this.#redraw);

    canvas.addEventListener("webglcontextlost", this.#onContextLost);
    canvas.addEventListener("webglcontextrestored", () => void this.build());
    new ResizeObserver(() => {
      if (this.canvasSize().join() !== this.#drawnSize) this.#redraw();
    }).observe(canvas);
    new IntersectionObserver((entries) => {
      this.#isOnScreen = entries[entries.length - 1].isIntersecting;
      this.#schedule();
    }).observe(canvas);
    document.addEventListener("visibilitychange", this.#schedule);
  }

  /** Puts everything on the GPU. */
  async build() {
    this.#setError(null);
    try {
      const renderer = await Renderer.build(this.#gl, this.#script, this.#media);
      if (!this.#script.holdsState && !this.isPaused) await this.#chooseFirstScale(renderer);
      this.#renderer = renderer;
    } catch (error) {
      this.#fail(error);
    }
    // The buffers are empty. A moment that the address names is played up to again.
    const frame = this.#frame;
    if (this.#seek) this.#seekTo(this.#seek.target);
    else if (this.isPaused && frame?.number === this.#namedFrame()) this.#seekTo(frame.number);
    else this.#hasLostState = this.#script.holdsState;
    this.#redraw();
  }

  /**
   * Starts again as the options say.
   * @param {Options} options
   */
  open(options) {
    this.options = options;
    this.input.hold(options.mouse);
    this.dispatchEvent(new Event("open"));
    if (!options.controls) this.sound.turn(false);
    this.pause(options.time !== null || matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#seekTo(this.#namedFrame() ?? 0);
    // The old options may have caused the error, as a size that is too large does.
    if (this.error && !this.#gl.isContextLost()) void this.build();
  }

  restart() {
    this.#seekTo(0);
  }

  /** @param {boolean} isPaused */
  pause(isPaused) {
    this.isPaused = isPaused;
    this.dispatchEvent(new Event("status"));
    this.#schedule();
  }

  /** @param {boolean} isOn */
  turnSound(isOn) {
    this.sound.turn(isOn);
    this.dispatchEvent(new Event("status"));
    this.#schedule();
  }

  /** @param {boolean} isSuspended A suspended player draws nothing, and its clock stands still. */
  suspend(isSuspended) {
    this.#isSuspended = isSuspended;
    this.#schedule();
  }

  /** @param {number[][]} values */
  setValues(values) {
    this.#mustRestart ||= values.join() !== this.values.join();
    this.values = values;
    this.dispatchEvent(new Event("values"));
    this.#redraw();
  }

  /**
   * Sets one parameter for the visitor.
   * @param {number} index
   * @param {number[]} value
   */
  edit(index, value) {
    this.setValues(this.values.with(index, value));
    this.dispatchEvent(new Event("edit"));
  }

  /** Returns the size of a sharp picture, in pixels. */
  canvasSize() {
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    return this.options.size ?? scaleSize([this.#canvas.clientWidth, this.#canvas.clientHeight], ratio);
  }

  #fps() {
    return this.options.fps ?? DEFAULT_FPS;
  }

  #namedFrame() {
    return this.options.time === null ? null : Math.round(this.options.time * this.#fps());
  }

  /** @param {number} target */
  #seekTo(target) {
    this.#seek = { next: this.#script.holdsState ? 0 : target, target };
    // A button that the address holds was pressed in frame 0.
    if (this.#seek.next > 0) this.input.endFrame();
    this.#frame = null;
    this.#drawnAt = null;
    this.sound.stop();
    this.#redraw();
  }

  #redraw = () => {
    this.#isOutdated = true;
    this.#mustSharpen = false;
    this.#schedule();
  };

  /** Requests a frame if one is needed. */
  #schedule = () => {
    const canDraw = this.#isOnScreen && !document.hidden && !this.#isSuspended && this.#renderer !== null;
    const isPlaying = canDraw && !this.isPaused && (this.#script.isAnimated || this.sound.isOn);
    if (!isPlaying) {
      this.#drawnAt = null;
      this.sound.stop();
      for (const film of this.#films) film.video.pause();
    }
    const needsFrame = isPlaying || this.#isOutdated || this.#seek !== null;
    const isFinal = canDraw && this.isPaused && !needsFrame && this.#drawnScale === 1;
    if (isFinal && this.#frame) this.#canvas.dataset.frame = String(this.#frame.number);
    else delete this.#canvas.dataset.frame;

    clearTimeout(this.#sharpenTimer);
    if (this.#isBusy || !canDraw) return;
    if (needsFrame) {
      this.#isBusy = true;
      requestAnimationFrame(this.#onAnimationFrame);
    } else if (this.#drawnScale < 1) {
      this.#sharpenTimer = setTimeout(this.#sharpen, SHARPEN_DELAY_MILLISECONDS);
    }
  };

  #sharpen = () => {
    this.#redraw();
    this.#mustSharpen = true;
  };

  /** @param {number} now */
  #onAnimationFrame = (now) => {
    const drawing = this.#seek ? this.#continueSeek() : this.#advance(now);
    void drawing.catch(this.#fail).finally(() => {
      this.#isBusy = false;
      this.#schedule();
    });
  };

  /** Draws the frames of the seek at an exact rate, until it arrives or is replaced. */
  async #continueSeek() {
    const renderer = this.#renderer;
    const seek = this.#seek;
    while (renderer && seek && seek.next <= seek.target) {
      const moment = { number: seek.next, time: seek.next / this.#fps(), delta: 1 / this.#fps() };
      await Promise.all(this.#films.map((film) => film.seek(moment.time)));
      if (renderer !== this.#renderer || seek !== this.#seek || this.#isSuspended) return;
      this.#draw(renderer, moment, this.isPaused ? 1 : this.#scaler.scale, false);
      seek.next++;
      if (seek.next <= seek.target && seek.next % FRAMES_PER_BATCH === 0) await renderer.finish();
    }
    if (!renderer) return;
    renderer.show();
    this.#seek = null;
    this.#lastFinish = renderer.finish().then(() => performance.now());
  }

  /**
   * Draws the next frame, or while paused the same one again.
   * @param {number} now
   */
  async #advance(now) {
    const renderer = this.#renderer;
    const last = this.#frame;
    const { fps } = this.options;
    if (!renderer || !last || (this.isPaused && !this.#isOutdated)) return;
    const elapsed = this.#drawnAt === null ? 0 : (now - this.#drawnAt) / 1000;
    // A screen's frames come a little unevenly.
    if (fps && elapsed > 0 && elapsed < 0.9 / fps) return;
    this.#drawnAt = now;

    // What the visitor does to a paused shader with state gets a new frame, because the next redraw would undo it.
    const hasActed = this.input.beginFrame() || this.#withoutEvents(this.values).join() !== this.values.join();
    const isRedraw = this.isPaused && !this.#hasLostState && !(hasActed && this.#script.holdsState);
    const next = {
      number: this.#hasLostState ? 0 : last.number + 1,
      time: last.time + elapsed,
      delta: elapsed || last.delta,
    };
    const scale = this.#mustSharpen ? 1 : this.#scaler.scale;
    const startedAt = performance.now();
    const frame = this.#draw(renderer, isRedraw ? last : next, scale, isRedraw);
    renderer.show();

    const previousFinish = this.#lastFinish;
    this.#lastFinish = this.#measure(renderer, startedAt, previousFinish, scale);
    if (!this.isPaused) {
      for (const film of this.#films) film.follow(frame.time);
      this.sound.follow(frame.time, frame.values, (block) => renderer.sound(block, frame));
    }
    // With at most two frames queued, the GPU stays busy and the browser can still draw its own interface.
    await previousFinish;
  }

  /**
   * Waits for the GPU, and tells the scaler what the frame has cost. Returns the time at which it was finished.
   * @param {Renderer} renderer
   * @param {number} startedAt
   * @param {Promise<number>} previousFinish
   * @param {number} scale
   */
  async #measure(renderer, startedAt, previousFinish, scale) {
    const [previousFinishedAt] = await Promise.all([previousFinish, renderer.finish()]);
    const finishedAt = performance.now();
    // Resizing the buffers of a shader with state would change that state.
    if (!this.#script.holdsState && !document.hidden) {
      this.#scaler.record(finishedAt - Math.max(startedAt, previousFinishedAt), scale, this.options.fps, false);
    }
    return finishedAt;
  }

  /**
   * Times a small frame that is never shown, so that the first frame of a very slow shader does not block the browser.
   * @param {Renderer} renderer
   */
  async #chooseFirstScale(renderer) {
    const frame = this.#makeFrame({ number: 0, time: 0, delta: 1 / DEFAULT_FPS }, LOWEST_SCALE);
    let milliseconds = Infinity;
    // Some drivers compile in the first draw, so a slow one is repeated.
    for (let trial = 0; trial < 2 && milliseconds > MIN_TRIAL_MILLISECONDS; trial++) {
      const startedAt = performance.now();
      renderer.draw(frame, false);
      await renderer.finish();
      milliseconds = performance.now() - startedAt;
    }
    if (milliseconds > MIN_TRIAL_MILLISECONDS && !document.hidden) {
      this.#scaler.record(milliseconds, LOWEST_SCALE, this.options.fps, true);
    }
  }

  /**
   * @param {Renderer} renderer
   * @param {Moment} moment
   * @param {number} scale
   * @param {boolean} isRedraw Whether the frame takes the place of the last one.
   */
  #draw(renderer, moment, scale, isRedraw) {
    const last = this.#frame;
    const frame = this.#makeFrame(moment, scale);
    // The sign of the mouse's last number only tells a new press.
    const hasMouseMoved = last?.mouse.slice(0, 3).join() !== frame.mouse.slice(0, 3).join();
    const isDragged = hasMouseMoved && this.#script.steps.some((step) => step.restarts && step.followsMouse);
    const isResized = last?.size.join() !== frame.size.join();
    if (last && !this.#mustRestart && !isResized && !isDragged) {
      frame.restarted = Math.min(last.restarted, frame.number);
    }
    if (last && isRedraw) frame.date = last.date;
    renderer.draw(frame, isRedraw);

    this.#frame = frame;
    this.#drawnScale = scale;
    this.#drawnSize = this.canvasSize().join();
    this.#mustRestart = false;
    this.#mustSharpen = false;
    this.#hasLostState = false;
    this.input.endFrame();
    this.values = this.#withoutEvents(this.values);
    // A press or an event lasts one frame, so even a still picture needs another.
    const hasEventEnded = !this.isPaused && frame.values.join() !== this.values.join();
    this.#isOutdated = this.input.needsFrame || hasEventEnded;
    return frame;
  }

  /**
   * Returns a frame with the present input, in which the passes with `#iRestart` start again.
   * @param {Moment} moment
   * @param {number} scale
   * @returns {Frame}
   */
  #makeFrame({ number, time, delta }, scale) {
    const { mouse, pointer, keys } = this.input;
    return {
      number,
      restarted: number,
      time,
      delta,
      size: scaleSize(this.canvasSize(), scale),
      date: dateUniform(this.options.date, time),
      mouse: mouse.map((coordinate) => coordinate * scale),
      pointer: pointer.map((coordinate) => coordinate * scale),
      keys: keys.slice(),
      values: this.values,
    };
  }

  /** @param {number[][]} values */
  #withoutEvents(values) {
    return values.map((value, index) => (this.#script.parameters[index].widget === "event" ? [0] : value));
  }

  /** @param {Event} event */
  #onContextLost = (event) => {
    // Without this, the browser never gives the context back.
    event.preventDefault();
    this.#renderer = null;
    this.#redraw();
    setTimeout(() => {
      const message = "The browser has taken the GPU away from this page. Reload the page to try again.";
      if (this.#gl.isContextLost()) this.#setError(new Error(message));
    }, RESTORE_WAIT_MILLISECONDS);
  };

  /** @param {unknown} error */
  #fail = (error) => {
    this.#renderer = null;
    // All calls fail on a lost context, which is built again when it comes back.
    if (!this.#gl.isContextLost()) this.#setError(error);
  };

  /** @param {unknown} error */
  #setError(error) {
    this.error = error;
    this.dispatchEvent(new Event("status"));
  }
}

/**
 * @param {number[]} size
 * @param {number} scale
 */
function scaleSize(size, scale) {
  return size.map((side) => Math.max(Math.round(side * scale), 1));
}
