// Renders the passes with WebGL2. The Renderer owns all GPU resources, so after a lost context it is simply replaced.
/** @import { Media } from "./media.js" */
/** @import { Channel, Frame, Manifest, Step, Uniform } from "./manifest.js" */
import { VideoStream } from "./media.js";
import { RenderTarget } from "./targets.js";
import { createSampler, isFiltering, Texture } from "./textures.js";

/** @typedef {{ step: Step, program: WebGLProgram, samplers: (WebGLSampler | null)[] }} Pass */

const FULLSCREEN_VERTEX_SHADER = `#version 300 es
void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID >> 1) * 4 - 1, 0, 1); }`;
const IDENTITY_MATRIX = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
/** The number of channels whose size and time fit in the uniform block. */
const CHANNEL_UNIFORM_COUNT = 10;
/** A Sound pass renders one block of audio into a square texture of this size, with one sample in each texel. */
const SOUND_TEXTURE_SIZE = 512;
export const BLOCK_SAMPLES = SOUND_TEXTURE_SIZE * SOUND_TEXTURE_SIZE;

/**
 * Polls `condition` until it is true, without blocking the page.
 * @param {() => boolean} condition
 */
async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 2));
}

/**
 * Compiles and links the program of one pass, and creates its samplers. If the browser supports parallel compilation,
 * the page stays responsive meanwhile.
 * @param {WebGL2RenderingContext} gl
 * @param {Step} step
 * @returns {Promise<Pass>}
 */
async function compile(gl, step) {
  const program = gl.createProgram();
  const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].flatMap((stage) => gl.createShader(stage) ?? []);
  shaders.forEach((shader, index) => {
    gl.shaderSource(shader, [FULLSCREEN_VERTEX_SHADER, step.code][index]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  const parallel = gl.getExtension("KHR_parallel_shader_compile");
  if (parallel) await until(() => gl.getProgramParameter(program, parallel.COMPLETION_STATUS_KHR) !== false);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    const log = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)].join("");
    throw new Error(`This browser cannot compile the pass "${step.name}".\n\n${log}`);
  }
  gl.useProgram(program);
  step.channels.forEach((_, unit) => {
    gl.uniform1i(gl.getUniformLocation(program, `iChannel${unit}`), unit);
  });
  return { step, program, samplers: step.channels.map(({ sampling }) => sampling && createSampler(gl, sampling)) };
}

export class Renderer {
  #gl;
  #manifest;
  #media;
  #passes;
  #targets;
  #images;
  #streams;
  #keyboards;
  #drawFramebuffer;
  #readFramebuffer;
  #uniforms;
  /** The size of the last frame. */
  #size = [1, 1];
  /** @type {Texture | null} */
  #soundBlock = null;

  /**
   * Compiles all passes and creates a renderer. Throws an error if the GPU or the browser cannot run them.
   * @param {WebGL2RenderingContext} gl
   * @param {Manifest} manifest
   * @param {Media} media
   */
  static async build(gl, manifest, media) {
    const drawsFloats = manifest.targets.some(({ format }) => format !== "byte");
    if (!gl.getExtension("EXT_color_buffer_float") && drawsFloats) {
      throw new Error("This shader has buffers or sound, and this GPU cannot draw into floating-point textures.");
    }
    return new Renderer(gl, manifest, media, await Promise.all(manifest.steps.map((step) => compile(gl, step))));
  }

  /**
   * Creates the framebuffers, the render targets and the textures of all channels, and uploads the images.
   * @param {WebGL2RenderingContext} gl
   * @param {Manifest} manifest
   * @param {Media} media
   * @param {Pass[]} passes
   */
  constructor(gl, manifest, media, passes) {
    this.#gl = gl;
    this.#manifest = manifest;
    this.#media = media;
    this.#passes = passes;
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    gl.disable(gl.DITHER);
    this.#drawFramebuffer = gl.createFramebuffer();
    this.#readFramebuffer = gl.createFramebuffer();
    this.#bindFramebuffers(this.#drawFramebuffer);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, gl.createBuffer());
    this.#uniforms = new ArrayBuffer(manifest.layout.bytes);

    const channels = manifest.steps.flatMap((step) => step.channels);
    const filteredChannels = channels.filter((channel) => isFiltering(channel.sampling));
    /** @type {(kind: Channel["kind"], id: number) => boolean} */
    const isFiltered = (kind, id) => filteredChannels.some((channel) => channel.kind === kind && channel.id === id);
    this.#targets = manifest.targets.map((target) => new RenderTarget(gl, target, manifest.holdsState));
    this.#images = media.images.map((image, id) => {
      if (!image) return null;
      const texture = new Texture(gl, image, image.size, isFiltered("still", id));
      texture.fill(image.layers);
      return texture;
    });
    this.#streams = media.streams.map((stream, id) => {
      if (!stream) return null;
      const { format, recording, size } = stream;
      return new Texture(gl, { shape: "flat", format, mipmapped: recording.mipmapped }, size, isFiltered("stream", id));
    });
    const keyboards = channels.filter(({ kind }) => kind === "keyboard");
    /** @param {number} rows */
    const keyboard = (rows) => new Texture(gl, { shape: "flat", format: "gray", mipmapped: false }, [256, rows]);
    this.#keyboards = new Map([...new Set(keyboards.map(({ id }) => id))].map((rows) => [rows, keyboard(rows)]));
  }

  /**
   * Renders all passes of one frame, except Sound passes, into their offscreen targets. `show` presents the result.
   * @param {Frame} frame
   * @param {boolean} isRedraw Whether the frame replaces the previous one, whose effect on the buffers is undone.
   */
  draw(frame, isRedraw) {
    this.#size = frame.size;
    this.#bindFramebuffers(this.#drawFramebuffer);
    const passes = this.#passes.filter(({ step }) => step.kind !== "sound");
    for (const target of this.#targets) {
      target.fit(frame.size);
      if (isRedraw) target.rewind();
      target.mark();
      if (frame.number === 0) target.clear();
    }
    for (const { step } of passes) {
      if (step.restarts && frame.number === frame.restarted) this.#targets[step.target].clear();
    }
    for (const keyboard of this.#keyboards.values()) keyboard.fill([frame.keys]);
    this.#media.streams.forEach((stream, id) => {
      // While it seeks, a video has no frame to upload.
      if (!stream || (stream instanceof VideoStream && stream.video.seeking)) return;
      this.#streams[id]?.fill([stream.texels(frame.time)], stream instanceof VideoStream ? stream.recording : {});
    });
    for (const pass of passes) {
      const target = this.#targets[pass.step.target];
      target.drawnNext.faces.forEach((_, face) => {
        this.#runPass(pass, frame, target.drawnNext, face, face);
      });
      target.swap();
    }
  }

  /** Copies the output of the last frame to the canvas. */
  show() {
    const gl = this.#gl;
    const image = this.#manifest.steps.findLast(({ kind }) => kind === "image");
    const [width, height] = this.#size;
    // Setting the size clears the canvas, even if it is the same.
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    this.#bindFramebuffers(null);
    if (image) this.#targets[image.target].drawnLast.copyOut();
    this.#bindFramebuffers(this.#drawFramebuffer);
  }

  /** Waits until the GPU has finished all submitted work, without blocking the page. */
  async finish() {
    const gl = this.#gl;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    await until(() => !fence || gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.UNSIGNALED);
    gl.deleteSync(fence);
  }

  /**
   * Renders block number `block` of each Sound pass, and returns the samples of each. A sample is four floats, of which
   * the first two are the left and the right channel.
   * @param {number} block
   * @param {Frame} frame
   */
  sound(block, frame) {
    const gl = this.#gl;
    const size = [SOUND_TEXTURE_SIZE, SOUND_TEXTURE_SIZE];
    const output = (this.#soundBlock ??= new Texture(gl, { shape: "flat", format: "float", mipmapped: false }, size));
    const passes = this.#passes.filter(({ step }) => step.kind === "sound");
    return passes.map((pass) => {
      const samples = new Float32Array(4 * BLOCK_SAMPLES);
      this.#runPass(pass, frame, output, 0, block * BLOCK_SAMPLES);
      output.attach(gl.READ_FRAMEBUFFER);
      gl.readPixels(0, 0, SOUND_TEXTURE_SIZE, SOUND_TEXTURE_SIZE, gl.RGBA, gl.FLOAT, samples);
      return samples;
    });
  }

  /**
   * Binds a pass's textures and uniforms, and draws a fullscreen triangle into one face of `output`.
   * @param {Pass} pass
   * @param {Frame} frame
   * @param {Texture} output
   * @param {number} face
   * @param {number} part The index of the cubemap face, or of the first sample in an audio block.
   */
  #runPass({ step, program, samplers }, frame, output, face, part) {
    const gl = this.#gl;
    // Audio is rendered ahead of time, so a Sound pass can read only static images.
    const isSound = step.kind === "sound";
    const textures = step.channels.map(
      (channel) => (isSound && channel.kind !== "still" ? null : this.#texture(channel)),
    );
    textures.forEach((texture, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, null);
      texture?.bind();
      gl.bindSampler(unit, samplers[unit]);
    });
    this.#fillUniforms(step, frame, output.size, part, textures);
    gl.bufferData(gl.UNIFORM_BUFFER, this.#uniforms, gl.DYNAMIC_DRAW);
    gl.useProgram(program);
    output.attach(gl.DRAW_FRAMEBUFFER, output.faces[face]);
    gl.viewport(0, 0, output.size[0], output.size[1]);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /**
   * Binds `drawFramebuffer` for drawing, and the renderer's read framebuffer for reading. Chromium loses the read
   * binding between frames and skips a call that seems to change nothing, so both bindings are first set to
   * `drawFramebuffer`.
   * @param {WebGLFramebuffer | null} drawFramebuffer Null selects the canvas.
   */
  #bindFramebuffers(drawFramebuffer) {
    this.#gl.bindFramebuffer(this.#gl.FRAMEBUFFER, drawFramebuffer);
    this.#gl.bindFramebuffer(this.#gl.READ_FRAMEBUFFER, this.#readFramebuffer);
  }

  /**
   * Returns the texture that a channel currently reads, or null if the channel is empty.
   * @param {Channel} channel
   */
  #texture({ kind, id, sampling }) {
    if (kind === "target") return isFiltering(sampling) ? this.#targets[id].filterable : this.#targets[id].drawnLast;
    if (kind === "still") return this.#images[id];
    if (kind === "stream") return this.#streams[id];
    return this.#keyboards.get(id) ?? null;
  }

  /**
   * Writes the uniform block of one pass into `#uniforms`. A Sound pass gets zeros for the time, date and mouse.
   * @param {Step} step
   * @param {Frame} frame
   * @param {number[]} size
   * @param {number} part
   * @param {(Texture | null)[]} textures
   */
  #fillUniforms(step, frame, [width, height], part, textures) {
    const { layout, parameters } = this.#manifest;
    /** @type {(name: Uniform, numbers: number[], element?: number) => void} */
    const floats = (name, numbers, element = 0) => {
      new Float32Array(this.#uniforms, layout[name] + 16 * element).set(numbers);
    };
    /** @type {(name: Uniform, numbers: number[]) => void} */
    const integers = (name, numbers) => {
      new Uint32Array(this.#uniforms, layout[name]).set(numbers);
    };
    new Uint8Array(this.#uniforms).fill(0);
    floats("resolution", [width, height, 1]);
    floats("view", IDENTITY_MATRIX);
    integers("size", [width, height]);
    integers("part", [part]);
    integers("two", [2]);
    parameters.forEach(({ slot }, index) => {
      floats("parameters", frame.values[index], slot);
    });
    step.channels.slice(0, CHANNEL_UNIFORM_COUNT).forEach(({ kind, id, tellsSize }, index) => {
      const time = kind === "stream" ? (this.#media.streams[id]?.position(frame.time) ?? 0) : 0;
      const texture = textures[index];
      if (texture && tellsSize) floats("channels", [...texture.size, time], index);
    });
    if (step.kind === "sound") return;
    floats("time", [frame.time]);
    floats("time_delta", [frame.delta]);
    floats("rate", [1 / frame.delta]);
    floats("date", frame.date);
    floats("mouse", frame.mouse);
    floats("pointer", frame.pointer);
    integers("number", [frame.number - (step.restarts ? frame.restarted : 0)]);
  }
}
