// The JSON manifest that is embedded in a page and describes what to play. src/publish/manifest.rs writes it.

export interface Manifest {
  targets: Target[];
  steps: Step[];
  stills: (Picture | null)[];
  streams: (SoundRecording | VideoRecording | null)[];
  parameters: Parameter[];
  /** The names of the parameters that are compiled in. */
  fixedParameters: string[];
  /** The codes of the keys that the shader can read. */
  keys: number[];
  /** The byte offset of each uniform in the uniform block, and under "bytes" the size of the block. */
  layout: Record<Uniform | "bytes", number>;
  /** Whether a frame depends on earlier frames. */
  holdsState: boolean;
  /** Whether the image can change without any input. */
  isAnimated: boolean;
}

export type Uniform =
  | "resolution" | "time" | "mouse" | "date" | "time_delta" | "rate" | "number"
  | "part" | "size" | "two" | "pointer" | "channels" | "view" | "parameters";

export type Shape = "flat" | "cube" | "volume";
export type Format = "gray" | "byte" | "half" | "float";
export type Formula = number | "Width" | "Height" | [Operation, ...Formula[]];
export type Operation =
  | "Add" | "Subtract" | "Multiply" | "Divide" | "Remainder" | "Power" | "Min" | "Max"
  | "Floor" | "Truncate" | "Ceil" | "Round" | "Abs" | "Sqrt" | "Scale" | "Log2" | "RoundEven"
  | "ToF32" | "ToI32" | "ToU32" | "MultiplyI32" | "And" | "Or" | "Xor" | "Less" | "Equal" | "Select";

/** The properties that a texture is created with. */
export interface Kind {
  shape: Shape;
  format: Format;
  mipmapped: boolean;
}

/** A render target. */
export interface Target extends Kind {
  size: [Formula, Formula];
  /** The number of textures that the target alternates between. */
  sides: number;
}

/** One pass: a fragment shader that renders into a target. */
export interface Step {
  name: string;
  kind: "image" | "buffer" | "sound";
  target: number;
  /** The source of the fragment shader, in GLSL ES 3.00. */
  code: string;
  channels: Channel[];
  /** Whether the pass has `#iRestart`. */
  restarts: boolean;
  followsMouse: boolean;
  followsPointer: boolean;
}

export interface Channel {
  kind: "target" | "still" | "stream" | "keyboard" | "nothing";
  /** The index of the target, image or stream. For a keyboard, the number of rows in its texture. */
  id: number;
  /** Whether `iChannelResolution` and `iChannelTime` are filled in for this channel. */
  tellsSize: boolean;
  /** Null if the code does not read its texture. It has no linear filter if the code only fetches texels. */
  sampling: Sampling | null;
}

type Filter = "NEAREST" | "LINEAR";

export interface Sampling {
  magnify: Filter;
  minify: Filter | `${Filter}_MIPMAP_${Filter}`;
  wrap: "REPEAT" | "CLAMP_TO_EDGE" | "MIRRORED_REPEAT";
}

/** An embedded image. */
export interface Picture extends Kind {
  size: number[];
  encoding: "png" | "jpeg" | "raw";
  flip: boolean;
  /** The Base64 data of each face of a cubemap, or of the whole image. */
  layers: string[];
}

export interface SoundRecording {
  kind: "sound";
  file: string;
  isHeard: boolean;
  showsSpectra: boolean;
  mipmapped: boolean;
}

export interface VideoRecording {
  kind: "video";
  file: string;
  size: number[];
  rate: number;
  frames: number;
  flip: boolean;
  premultiplies: boolean;
  mipmapped: boolean;
}

export interface Parameter {
  name: string;
  slot: number;
  value: number[];
  scalar: "float" | "int" | "uint" | "bool";
  /** A description of the valid values, for an error message. */
  takes: string;
  widget: "sliders" | "color" | "switch" | "menu" | "event";
  /** The minimum and maximum of each component. Null means the size of the canvas, in pixels. */
  range: [number, number][] | null;
  step: number | null;
  menu: [number, string][];
}

/** Everything that changes from frame to frame. */
export interface Frame {
  number: number;
  /** The number of the frame in which the passes with `#iRestart` last started again. */
  restarted: number;
  time: number;
  delta: number;
  /** The size of the image, in pixels. */
  size: number[];
  date: number[];
  mouse: number[];
  pointer: number[];
  keys: Uint8Array;
  /** In the order of the manifest's parameters. */
  values: number[][];
}
