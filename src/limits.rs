//! What halfshade refuses to go past. Each limit is far above real use; docs/limits.md lists them for users.

use std::time::Duration;

/// Bytes in one shader file.
pub const SOURCE_BYTES: u64 = 4 << 20;
/// Bytes in one JSON or media file. The site exports all of a user's shaders as one file.
pub const DATA_BYTES: u64 = 512 << 20;
/// Bytes of code and media in a web page. A browser holds them as one string, and gives up at twice this.
pub const PAGE_BYTES: usize = 256 << 20;
pub const INCLUDE_DEPTH: usize = 64;
/// Tokens that one pass may read and expand, which bounds the preprocessor's time and memory.
pub const TOKENS: usize = 2_000_000;
/// Tokens in one pass once its macros are expanded, which bounds the compilers' time and memory.
pub const CODE_TOKENS: usize = 400_000;
/// Brackets, macro arguments and `#if` parentheses inside one another.
pub const NESTING: usize = 200;
/// Operators between two commas or semicolons.
pub const OPERATORS: usize = 10_000;
/// Links in one chain of `else if`.
pub const ELSE_IF_BRANCHES: usize = 1000;
/// Further ranges are plain comments, and further uniforms plain variables.
pub const PARAMETERS: usize = 256;
pub const PASSES: usize = 32;
pub const COMPUTE_PASSES: usize = 64;
/// Storage buffers that one file declares. With three of ours, every GPU can bind this many.
pub const STORAGE_BUFFERS: usize = 5;
pub const STORAGE_BYTES: u64 = 1 << 30;
/// Invocations in one dispatch, and in one of its workgroups.
pub const INVOCATIONS: u64 = 1 << 31;
pub const WORKGROUP_SIZE: u32 = 1024;
/// Runs of one compute pass in a frame.
pub const COMPUTE_REPEATS: u32 = 4096;
pub const CHANNELS: usize = 10;
/// Those channels, or the images that a pass of ISF reads. Every GPU can bind this many.
pub const TEXTURES: usize = 16;
/// Pixels along one side of an image on a channel.
pub const IMAGE_SIDE: u32 = 16384;
/// How long glslang may work on one pass.
pub const COMPILE_TIME: Duration = Duration::from_secs(20);
/// Bytes that glslang may allocate, on Linux.
pub const COMPILE_BYTES: u64 = 900 << 20;
/// Bytes in one variable. Drivers crash or stall on arrays much larger than this.
pub const VARIABLE_BYTES: u32 = 1 << 20;
/// Elements in the list that an array is made from, unless it is a table of constants. SPIR-V counts an instruction's
/// words in 16 bits.
pub const LIST_ELEMENTS: usize = 65_532;
/// Operations in a pass once every call is inlined, as drivers do. Functions that call one another twice double it.
/// The largest of 33,000 public shaders has 160,000.
pub const INLINED_SIZE: u64 = 20_000_000;
/// The limit in the place of [`INLINED_SIZE`] when Mesa's software driver draws. It runs out of 9 GiB at 2,400,000.
pub const SOFTWARE_INLINED_SIZE: u64 = 1_500_000;
/// Bytes of GPU memory in the targets of one shader.
pub const TARGET_BYTES: u64 = 8 << 30;
/// Pixels along one side of a picture that is drawn in tiles.
pub const TILED_IMAGE_SIDE: u32 = 1 << 20;
/// Frames of a shader with state whose input the window keeps: an hour, at 60 a second.
pub const INPUT_LOG_FRAMES: u32 = 216_000;
/// Pixels that a PNG may ask `--like` to draw. `--size` may ask for more.
pub const LIKE_PIXELS: u64 = 1 << 30;
/// Frames that a PNG may ask `--like` to play through, for a shader with state.
pub const LIKE_FRAMES: u32 = 1_000_000;
/// Parameters and literals that a PNG may set.
pub const LIKE_SETTINGS: usize = 4096;
/// Bytes in a PNG's input log once it is decompressed, and in one frame of it.
pub const INPUT_LOG_BYTES: usize = 256 << 20;
pub const INPUT_LOG_FRAME_BYTES: usize = 256 << 10;
/// Vectors, such as mouse positions and parameter values, in a PNG's input log. That is 20 for each frame of an hour.
pub const INPUT_LOG_VECTORS: usize = 4_320_000;
/// Samples in one pixel.
pub const SAMPLES: i64 = 1 << 16;
