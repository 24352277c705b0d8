// Wraps WebGL2's textures and samplers.
/** @import { Kind, Sampling } from "./manifest.js" */

/** @typedef {ImageBitmap | HTMLVideoElement | ArrayBufferView} Texels */

export class Texture {
  #gl;
  #format;

  /**
   * Allocates a 2D, cubemap or 3D texture that is filled with zeros. Throws an error if it is too large for the GPU.
   * @param {WebGL2RenderingContext} gl
   * @param {Kind} kind
   * @param {number[]} size
   * @param {boolean} isFiltered A filtered float texture gets 16 bits if the GPU cannot filter 32-bit floats.
   */
  constructor(gl, { shape, format, mipmapped }, size, isFiltered = false) {
    const [width, height] = size;
    const depth = shape === "volume" ? size[2] : 1;
    const max = Number(gl.getParameter(gl.MAX_TEXTURE_SIZE));
    if (Math.max(width, height) > max) throw new Error(`This GPU has no textures of more than ${max} pixels a side.`);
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
    /** The WebGL targets that are uploaded or rendered separately: six for a cubemap, and otherwise one. */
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
   * Uploads new contents, and updates the mipmaps.
   * @param {Texels[]} layers One for each face.
   * @param {{ flip?: boolean, premultiplies?: boolean }} [video]
   */
  fill(layers, { flip = false, premultiplies = false } = {}) {
    const gl = this.#gl;
    const { channels, type } = this.#format;
    const [width, height, depth] = this.size;
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, flip);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiplies);
    this.bind();
    layers.forEach((texels, index) => {
      const face = this.faces[index];
      if (!ArrayBuffer.isView(texels)) gl.texSubImage2D(face, 0, 0, 0, width, height, channels, type, texels);
      else if (face === gl.TEXTURE_3D) gl.texSubImage3D(face, 0, 0, 0, 0, width, height, depth, channels, type, texels);
      else gl.texSubImage2D(face, 0, 0, 0, width, height, channels, type, texels);
    });
    this.generateMipmap();
  }

  generateMipmap() {
    if (!this.mipmapped) return;
    this.bind();
    this.#gl.generateMipmap(this.dimension);
  }

  /**
   * Attaches a face of the texture to the bound `DRAW_FRAMEBUFFER` or `READ_FRAMEBUFFER`.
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
    this.generateMipmap();
  }

  /**
   * Copies as much of a 2D texture as fits into this one, unscaled and aligned at the bottom left.
   * @param {Texture} source
   */
  copyFrom(source) {
    this.attach(this.#gl.DRAW_FRAMEBUFFER);
    source.copyOut();
    this.generateMipmap();
  }

  delete() {
    this.#gl.deleteTexture(this.handle);
  }

  /** Copies as much of this texture as fits to the bound draw framebuffer, unscaled and aligned at the bottom left. */
  copyOut() {
    const gl = this.#gl;
    const [width, height] = this.size;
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
 * Returns whether a channel needs a filterable texture, because it interpolates texels or reads mipmaps.
 * @param {Sampling | null} sampling
 */
export function isFiltering(sampling) {
  return sampling !== null && (sampling.magnify !== "NEAREST" || sampling.minify !== "NEAREST");
}

/**
 * Creates a sampler with a channel's filters and wrap mode.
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
