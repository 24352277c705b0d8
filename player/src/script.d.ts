// What a page is told to play. The twins of these types are in src/publish.

export interface Script {
  targets: Target[];
  steps: Step[];
  stills: (Picture | null)[];
  streams: (SoundRecording | VideoRecording | null)[];
  parameters: Parameter[];
  /** The names of the parameters that are compiled in. */
  fixedParameters: string[];
  /** The codes of the keys that the shader can read. */
  keys: number[];
  /** Where each uniform is in the block, and how large that is, in bytes. */
  layout: Record<Uniform | "bytes", number>;
  /** Whether a frame depends on those before it. */
  holdsState: boolean;
  /** Whether the picture can change while nobody touches anything. */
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

/** What a texture is made with. */
export interface Kind {
  shape: Shape;
  format: Format;
  mipmapped: boolean;
}

export interface Target extends Kind {
  size: [Formula, Formula];
  /** How many textures it takes turns with. */
  sides: number;
}

export interface Step {
  name: string;
  kind: "image" | "buffer" | "sound";
  target: number;
  /** A fragment shader. */
  code: string;
  channels: Channel[];
  restarts: boolean;
  followsMouse: boolean;
  followsPointer: boolean;
}

export interface Channel {
  kind: "target" | "still" | "stream" | "keyboard" | "nothing";
  /** A keyboard's is its number of rows. */
  id: number;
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

export interface Picture extends Kind {
  size: number[];
  encoding: "png" | "jpeg" | "raw";
  flip: boolean;
  /** In base64, as every file is. */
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
  /** What a value must be, in words for an error message. */
  takes: string;
  widget: "sliders" | "color" | "switch" | "menu" | "event";
  /** For each component. Null is the canvas, in pixels. */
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
  /** The size of the picture, in pixels. */
  size: number[];
  date: number[];
  mouse: number[];
  pointer: number[];
  keys: Uint8Array;
  /** In the order of the script's parameters. */
  values: number[][];
}
