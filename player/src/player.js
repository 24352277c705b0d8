// The playback loop. It decides which frame to render, at which resolution, and whether a frame is needed at all.
/** @import { Options } from "./address.js" */
/** @import { Media } from "./media.js" */
/** @import { Frame, Manifest } from "./manifest.js" */
import { dateUniform, DEFAULT_OPTIONS } from "./address.js";
import { Input } from "./input.js";
import { VideoStream } from "./media.js";
import { Renderer } from "./renderer.js";
import { LOWEST_SCALE, ResolutionScaler } from "./resolution.js";
import { Sound } from "./sound.js";

/** @typedef {{ number: number, time: number, delta: number }} FrameTime */

const DEFAULT_FPS = 60;
/** The highest device pixel ratio that is used. A higher one would cost much and show little more. */
const MAX_PIXEL_RATIO = 2;
/** The number of frames that a seek submits before it waits for the GPU. */
const FRAMES_PER_BATCH = 16;
/** How long an image at reduced resolution must stay unchanged before it is rendered at full resolution. */
const FULL_SIZE_DELAY_MILLISECONDS = 250;
/** A trial frame that is faster than this is ignored, because waiting for any frame takes about as long. */
const MIN_TRIAL_MILLISECONDS = 20;
/** How long to wait for a lost WebGL context to be restored before showing an error. */
const RESTORE_WAIT_MILLISECONDS = 2000;

/**
 * Plays a shader on a canvas. It dispatches the event "status" when it is paused, resumed or muted or its error
 * changes, "open" when it has new options, "values" when parameter values change, and also "edit" if the visitor
 * changed them.
 */
export class Player extends EventTarget {
  isPaused = false;
  options = DEFAULT_OPTIONS;
  /**
   * The error that prevents rendering, or null.
   * @type {unknown}
   */
  error = null;
  #canvas;
  #gl;
  #manifest;
  #media;
  #videoStreams;
  #scaler = new ResolutionScaler();
  /** @type {Renderer | null} */
  #renderer = null;
  /**
   * The frame that was rendered last.
   * @type {Frame | null}
   */
  #frame = null;
  /**
   * The seek in progress: the number of the next frame to render, and of the frame to stop at.
   * @type {{ next: number, target: number } | null}
   */
  #seek = null;
  /**
   * The timestamp of the last frame, or null if playback has been stopped since.
   * @type {number | null}
   */
  #drawnAt = null;
  /** The scale and the full size of the last frame. */
  #drawnScale = 1;
  #drawnSize = "";
  /** Resolves, with the time, when the GPU has finished the last frame. */
  #lastFinish = Promise.resolve(0);
  #fullSizeTimer = 0;
  #isOnScreen = true;
  #isSuspended = false;
  /** Whether the canvas must be rendered again even if time does not advance. */
  #isOutdated = false;
  /** Whether the next frame ignores the resolution scaler. */
  #needsFullSize = false;
  /** Whether the passes with `#iRestart` start again in the next frame. */
  #mustRestart = false;
  /** Whether the buffers are new, so that the next frame has to be number 0, in which a shader fills them. */
  #hasLostState = false;
  /** Whether a frame has been requested or is being drawn. */
  #isBusy = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   * @param {Manifest} manifest
   * @param {Media} media
   */
  constructor(canvas, gl, manifest, media) {
    super();
    this.#canvas = canvas;
    this.#gl = gl;
    this.#manifest = manifest;
    this.#media = media;
    this.#videoStreams = media.streams.filter((stream) => stream instanceof VideoStream);
    this.sound = new Sound(manifest, media);
    this.values = manifest.parameters.map((parameter) => parameter.value);
    this.input = new Input(canvas, manifest, () => this.canvasSize(), this.#requestRedraw);

    canvas.addEventListener("webglcontextlost", this.#onContextLost);
    canvas.addEventListener("webglcontextrestored", () => void this.build());
    new ResizeObserver(() => {
      if (this.canvasSize().join() !== this.#drawnSize) this.#requestRedraw();
    }).observe(canvas);
    new IntersectionObserver((entries) => {
      this.#isOnScreen = entries[entries.length - 1].isIntersecting;
      this.#schedule();
    }).observe(canvas);
    document.addEventListener("visibilitychange", this.#schedule);
  }

  /** Compiles the shaders and creates all GPU resources, at the start and after the WebGL context is restored. */
  async build() {
    this.#setError(null);
    try {
      const renderer = await Renderer.build(this.#gl, this.#manifest, this.#media);
      if (!this.#manifest.holdsState && !this.isPaused) await this.#chooseFirstScale(renderer);
      this.#renderer = renderer;
    } catch (error) {
      this.#fail(error);
    }
    // The new buffers are empty, so a seek to the time that the URL requests has to be repeated.
    const frame = this.#frame;
    if (this.#seek) this.#seekTo(this.#seek.target);
    else if (this.isPaused && frame?.number === this.#requestedFrame()) this.#seekTo(frame.number);
    else this.#hasLostState = this.#manifest.holdsState;
    this.#requestRedraw();
  }

  /**
   * Restarts playback with new URL options. It starts paused if they have a time, or the visitor prefers reduced
   * motion.
   * @param {Options} options
   */
  open(options) {
    this.options = options;
    this.input.hold(options.mouse);
    this.dispatchEvent(new Event("open"));
    if (!options.controls) this.sound.turn(false);
    this.pause(options.time !== null || matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#seekTo(this.#requestedFrame() ?? 0);
    // The previous options may have caused the error, for example with a size that is too large.
    if (this.error && !this.#gl.isContextLost()) void this.build();
  }

  restart() {
    this.#seekTo(0);
  }

  /**
   * Pauses or resumes playback.
   * @param {boolean} isPaused
   */
  pause(isPaused) {
    this.isPaused = isPaused;
    this.dispatchEvent(new Event("status"));
    this.#schedule();
  }

  /**
   * Turns audio on or off.
   * @param {boolean} isOn
   */
  turnSound(isOn) {
    this.sound.turn(isOn);
    this.dispatchEvent(new Event("status"));
    this.#schedule();
  }

  /**
   * Suspends or resumes the player, independently of the visitor's pause button.
   * @param {boolean} isSuspended A suspended player renders nothing, and its time does not advance.
   */
  suspend(isSuspended) {
    this.#isSuspended = isSuspended;
    this.#schedule();
  }

  /**
   * Replaces the values of all parameters. If any has changed, the passes with `#iRestart` start again.
   * @param {number[][]} values
   */
  setValues(values) {
    this.#mustRestart ||= values.join() !== this.values.join();
    this.values = values;
    this.dispatchEvent(new Event("values"));
    this.#requestRedraw();
  }

  /**
   * Sets one parameter in response to a widget, and dispatches "edit" so that the URL is updated.
   * @param {number} index
   * @param {number[]} value
   */
  edit(index, value) {
    this.setValues(this.values.with(index, value));
    this.dispatchEvent(new Event("edit"));
  }

  /** Returns the full resolution in pixels: the `size` option, or else the size of the canvas on the screen. */
  canvasSize() {
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    return this.options.size ?? scaleSize([this.#canvas.clientWidth, this.#canvas.clientHeight], ratio);
  }

  #fps() {
    return this.options.fps ?? DEFAULT_FPS;
  }

  /** Returns the number of the frame at the URL's `time` option, or null if there is no such option. */
  #requestedFrame() {
    return this.options.time === null ? null : Math.round(this.options.time * this.#fps());
  }

  /**
   * Starts a seek to frame number `target`. A shader with state is replayed from frame 0, and any other jumps there.
   * @param {number} target
   */
  #seekTo(target) {
    this.#seek = { next: this.#manifest.holdsState ? 0 : target, target };
    // The press from the `mouse` option belongs to frame 0, so it is no longer new in a later frame.
    if (this.#seek.next > 0) this.input.endFrame();
    this.#frame = null;
    this.#drawnAt = null;
    this.sound.stop();
    this.#requestRedraw();
  }

  /** Marks the canvas as out of date, and schedules a frame. */
  #requestRedraw = () => {
    this.#isOutdated = true;
    this.#needsFullSize = false;
    this.#schedule();
  };

  /**
   * Requests an animation frame if one is needed, or else schedules a render at full resolution if the last frame was
   * reduced. Also stops audio and video while nothing plays, and sets `data-frame` once a paused image is final.
   */
  #schedule = () => {
    const canDraw = this.#isOnScreen && !document.hidden && !this.#isSuspended && this.#renderer !== null;
    const isPlaying = canDraw && !this.isPaused && (this.#manifest.isAnimated || this.sound.isOn);
    if (!isPlaying) {
      this.#drawnAt = null;
      this.sound.stop();
      for (const stream of this.#videoStreams) stream.video.pause();
    }
    const needsFrame = isPlaying || this.#isOutdated || this.#seek !== null;
    const isFinal = canDraw && this.isPaused && !needsFrame && this.#drawnScale === 1;
    if (isFinal && this.#frame) this.#canvas.dataset.frame = String(this.#frame.number);
    else delete this.#canvas.dataset.frame;

    clearTimeout(this.#fullSizeTimer);
    if (this.#isBusy || !canDraw) return;
    if (needsFrame) {
      this.#isBusy = true;
      requestAnimationFrame(this.#onAnimationFrame);
    } else if (this.#drawnScale < 1) {
      this.#fullSizeTimer = setTimeout(this.#redrawAtFullSize, FULL_SIZE_DELAY_MILLISECONDS);
    }
  };

  /** Schedules one frame at full resolution. */
  #redrawAtFullSize = () => {
    this.#requestRedraw();
    this.#needsFullSize = true;
  };

  /**
   * Continues the current seek or renders the next frame, and then schedules again.
   * @param {number} now
   */
  #onAnimationFrame = (now) => {
    const drawing = this.#seek ? this.#continueSeek() : this.#advance(now);
    void drawing.catch(this.#fail).finally(() => {
      this.#isBusy = false;
      this.#schedule();
    });
  };

  /**
   * Renders the frames of the current seek with a fixed time step, and shows the last. Returns early if the seek or the
   * renderer is replaced, or the player is suspended.
   */
  async #continueSeek() {
    const renderer = this.#renderer;
    const seek = this.#seek;
    while (renderer && seek && seek.next <= seek.target) {
      const moment = { number: seek.next, time: seek.next / this.#fps(), delta: 1 / this.#fps() };
      await Promise.all(this.#videoStreams.map((stream) => stream.seek(moment.time)));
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
   * Renders and shows the next frame, or the same frame again while paused, and keeps audio and video in sync with it.
   * Does nothing if the `fps` option says that it is too early.
   * @param {number} now
   */
  async #advance(now) {
    const renderer = this.#renderer;
    const last = this.#frame;
    const { fps } = this.options;
    if (!renderer || !last || (this.isPaused && !this.#isOutdated)) return;
    const elapsed = this.#drawnAt === null ? 0 : (now - this.#drawnAt) / 1000;
    // Animation frames arrive a little unevenly, so a frame may be 10% early.
    if (fps && elapsed > 0 && elapsed < 0.9 / fps) return;
    this.#drawnAt = now;

    // Input to a paused shader with state advances it by a frame, because the next redraw would undo its effect.
    const hasActed = this.input.beginFrame() || this.#withoutEvents(this.values).join() !== this.values.join();
    const isRedraw = this.isPaused && !this.#hasLostState && !(hasActed && this.#manifest.holdsState);
    const next = {
      number: this.#hasLostState ? 0 : last.number + 1,
      time: last.time + elapsed,
      delta: elapsed || last.delta,
    };
    const scale = this.#needsFullSize ? 1 : this.#scaler.scale;
    const startedAt = performance.now();
    const frame = this.#draw(renderer, isRedraw ? last : next, scale, isRedraw);
    renderer.show();

    const previousFinish = this.#lastFinish;
    this.#lastFinish = this.#measure(renderer, startedAt, previousFinish, scale);
    if (!this.isPaused) {
      for (const stream of this.#videoStreams) stream.follow(frame.time);
      this.sound.follow(frame.time, frame.values, (block) => renderer.sound(block, frame));
    }
    // With at most two frames queued, the GPU stays busy and the browser can still draw its own interface.
    await previousFinish;
  }

  /**
   * Waits for the GPU to finish a frame, and reports its duration to the resolution scaler. Returns the finish time.
   * @param {Renderer} renderer
   * @param {number} startedAt
   * @param {Promise<number>} previousFinish
   * @param {number} scale
   */
  async #measure(renderer, startedAt, previousFinish, scale) {
    const [previousFinishedAt] = await Promise.all([previousFinish, renderer.finish()]);
    const finishedAt = performance.now();
    // Resizing the buffers of a shader with state would change that state.
    if (!this.#manifest.holdsState && !document.hidden) {
      this.#scaler.record(finishedAt - Math.max(startedAt, previousFinishedAt), scale, this.options.fps, false);
    }
    return finishedAt;
  }

  /**
   * Picks the initial resolution by timing a small frame that is never shown, so that the first frame of a very slow
   * shader does not block the browser.
   * @param {Renderer} renderer
   */
  async #chooseFirstScale(renderer) {
    const frame = this.#makeFrame({ number: 0, time: 0, delta: 1 / DEFAULT_FPS }, LOWEST_SCALE);
    let milliseconds = Infinity;
    // Some drivers compile in the first draw, so a slow trial is repeated.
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
   * Renders one frame offscreen at `scale` times the full resolution, records it as the last frame, and returns it. The
   * passes with `#iRestart` start again if a parameter or the size has changed, or a mouse that they read has moved.
   * @param {Renderer} renderer
   * @param {FrameTime} moment
   * @param {number} scale
   * @param {boolean} isRedraw Whether the frame replaces the last one instead of following it.
   */
  #draw(renderer, moment, scale, isRedraw) {
    const last = this.#frame;
    const frame = this.#makeFrame(moment, scale);
    // The last component of `iMouse` is ignored, because its sign changes in the frame after each press.
    const hasMouseMoved = last?.mouse.slice(0, 3).join() !== frame.mouse.slice(0, 3).join();
    const isDragged = hasMouseMoved && this.#manifest.steps.some((step) => step.restarts && step.followsMouse);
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
    this.#needsFullSize = false;
    this.#hasLostState = false;
    this.input.endFrame();
    this.values = this.#withoutEvents(this.values);
    // A press or an event lasts one frame, so even a static image needs another frame to clear it.
    const hasEventEnded = !this.isPaused && frame.values.join() !== this.values.join();
    this.#isOutdated = this.input.needsFrame || hasEventEnded;
    return frame;
  }

  /**
   * Returns the inputs of a frame, with the current mouse, keys and parameters. `restarted` is set to the frame's own
   * number, which restarts the passes with `#iRestart` unless the caller changes it.
   * @param {FrameTime} moment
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

  /**
   * Returns the parameter values with each event parameter (a trigger button) reset to 0.
   * @param {number[][]} values
   */
  #withoutEvents(values) {
    return values.map((value, index) => (this.#manifest.parameters[index].widget === "event" ? [0] : value));
  }

  /**
   * Drops the renderer when the WebGL context is lost, and shows an error unless it is restored soon.
   * @param {Event} event
   */
  #onContextLost = (event) => {
    // Without this, the browser never restores the context.
    event.preventDefault();
    this.#renderer = null;
    this.#requestRedraw();
    setTimeout(() => {
      const message = "The browser has taken the GPU away from this page. Reload the page to try again.";
      if (this.#gl.isContextLost()) this.#setError(new Error(message));
    }, RESTORE_WAIT_MILLISECONDS);
  };

  /**
   * Drops the renderer after an error, and shows the error unless a lost context caused it.
   * @param {unknown} error
   */
  #fail = (error) => {
    this.#renderer = null;
    // All calls fail on a lost context. The renderer is rebuilt when the context is restored.
    if (!this.#gl.isContextLost()) this.#setError(error);
  };

  /** @param {unknown} error */
  #setError(error) {
    this.error = error;
    this.dispatchEvent(new Event("status"));
  }
}

/**
 * Multiplies a size by `scale`, and rounds each side to at least one pixel.
 * @param {number[]} size
 * @param {number} scale
 */
function scaleSize(size, scale) {
  return size.map((side) => Math.max(Math.round(side * scale), 1));
}
