// Textures and samplers.
/** @import { Kind, Sampling } from "./script.js" */

/** @typedef {ImageBitmap | HTMLVideoElement | ArrayBufferView} Texels */

export class Texture {
  #gl;
  #format;

  /**
   * It holds zeros.
   * @param {WebGL2RenderingContext} gl
   * @param {Kind} kind
   * @param {number[]} size
   * @param {boolean} isFiltered Floats that are filtered get 16 bits on a GPU that cannot filter 32.
   */
  constructor(gl, { shape, format, mipmapped }, size, isFiltered = false) {
    const [width, height] = size;
    const depth = shape === "volume" ? size[2] : 1;
    const most = Number(gl.getParameter(gl.MAX_TEXTURE_SIZE));
    if (Math.max(width, height) > most) throw new Error(`This GPU has no textures of more than ${most} pixels a side.`);
    const float = (isFiltered || mipmapped) && !canFilterFloats(gl) ? gl.RGBA16F : gl.RGBA32F;
    const [stored, channels, type] = {
      gray: [gl.R8, gl.RED, gl.UNSIGNED_BYTE],
      byte: [gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE],
      half: [gl.RGBA16F, gl.RGBA, gl.HALF_FLOAT],
      float: [float, gl.RGBA, gl.FLOAT],
    }[format];
    const cubeFaces = [0, 1, 2, 3, 4, 5].map((face) => gl.TEXTURE_CUBE_MAP_POSITIVE_X + face);
    this.#gl = gl;
    this.#format = { channels, type };
    this.size = [width, height, depth];
    this.mipmapped = mipmapped;
    this.dimension = { flat: gl.TEXTURE_2D, cube: gl.TEXTURE_CUBE_MAP, volume: gl.TEXTURE_3D }[shape];
    /** What is filled or drawn at a time. */
    this.faces = shape === "cube" ? cubeFaces : [this.dimension];
    this.handle = gl.createTexture();
    this.bind();
    const levels = mipmapped ? 32 - Math.clz32(Math.max(width, height, depth)) : 1;
    if (shape === "volume") gl.texStorage3D(this.dimension, levels, stored, width, height, depth);
    else gl.texStorage2D(this.dimension, levels, stored, width, height);
  }

  bind() {
    this.#gl.bindTexture(this.dimension, this.handle);
  }

  /**
   * @param {Texels[]} layers One for each face.
   * @param {{ flip?: boolean, premultiplies?: boolean }} [video]
   */
  fill(layers, { flip = false, premultiplies = false } = {}) {
    const [gl, { channels, type }, [width, height, depth]] = [this.#gl, this.#format, this.size];
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, flip);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiplies);
    this.bind();
    layers.forEach((texels, index) => {
      const face = this.faces[index];
      if (!ArrayBuffer.isView(texels)) gl.texSubImage2D(face, 0, 0, 0, width, height, channels, type, texels);
      else if (face === gl.TEXTURE_3D) gl.texSubImage3D(face, 0, 0, 0, 0, width, height, depth, channels, type, texels);
      else gl.texSubImage2D(face, 0, 0, 0, width, height, channels, type, texels);
    });
    this.makeLevels();
  }

  makeLevels() {
    if (!this.mipmapped) return;
    this.bind();
    this.#gl.generateMipmap(this.dimension);
  }

  /**
   * Puts a face on the framebuffer that is bound for drawing, or on the one for reading.
   * @param {GLenum} framebuffer
   */
  attach(framebuffer, face = this.faces[0]) {
    this.#gl.framebufferTexture2D(framebuffer, this.#gl.COLOR_ATTACHMENT0, face, this.handle, 0);
  }

  clear() {
    for (const face of this.faces) {
      this.attach(this.#gl.DRAW_FRAMEBUFFER, face);
      this.#gl.clear(this.#gl.COLOR_BUFFER_BIT);
    }
    this.makeLevels();
  }

  /**
   * Copies what fits of a flat texture into this one, unscaled and from the bottom left.
   * @param {Texture} source
   */
  copyFrom(source) {
    this.attach(this.#gl.DRAW_FRAMEBUFFER);
    source.copyOut();
    this.makeLevels();
  }

  delete() {
    this.#gl.deleteTexture(this.handle);
  }

  /** Copies what fits to the framebuffer that is bound for drawing, unscaled and from the bottom left. */
  copyOut() {
    const [gl, [width, height]] = [this.#gl, this.size];
    this.attach(gl.READ_FRAMEBUFFER);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }
}

/**
 * Returns whether the GPU can filter 32-bit floats. Many phones cannot.
 * @param {WebGL2RenderingContext} gl
 */
export function canFilterFloats(gl) {
  return gl.getExtension("OES_texture_float_linear") !== null;
}

/**
 * Returns whether a channel blends texels, or reads mipmaps, which are made by blending.
 * @param {Sampling | null} sampling
 */
export function filters(sampling) {
  return sampling !== null && (sampling.magnify !== "NEAREST" || sampling.minify !== "NEAREST");
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Sampling} sampling
 */
export function createSampler(gl, { magnify, minify, wrap }) {
  const sampler = gl.createSampler();
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, gl[magnify]);
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl[minify]);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
    gl.samplerParameteri(sampler, axis, gl[wrap]);
  }
  return sampler;
}
