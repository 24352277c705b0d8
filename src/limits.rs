//! The limits on the size and complexity of input. Each is far above normal use. docs/limits.md lists them for users.

use std::time::Duration;

/// The most bytes in one shader file.
pub const SOURCE_BYTES: u64 = 4 << 20;
/// The most bytes in one JSON or media file. It is large because Shadertoy exports all of a user's shaders as one file.
pub const DATA_BYTES: u64 = 512 << 20;
/// The most bytes of code and media in a web page. A browser keeps them in one string, and fails at twice this size.
pub const PAGE_BYTES: usize = 256 << 20;
/// The deepest nesting of `#include` files.
pub const INCLUDE_DEPTH: usize = 64;
/// The most tokens that one pass may read and expand. This bounds the preprocessor's time and memory.
pub const TOKENS: usize = 2_000_000;
/// The most tokens in one pass after macro expansion. This bounds the compilers' time and memory.
pub const CODE_TOKENS: usize = 400_000;
/// The deepest nesting of brackets, macro arguments and `#if` parentheses.
pub const NESTING: usize = 200;
/// The most operators between two commas or semicolons.
pub const OPERATORS: usize = 10_000;
/// The most branches in one chain of `else if`.
pub const ELSE_IF_BRANCHES: usize = 1000;
/// The most parameters in a shader. After that, range comments are ignored and uniforms are ordinary variables.
pub const PARAMETERS: usize = 256;
/// The most passes in one shader.
pub const PASSES: usize = 32;
/// The most compute passes that one file may declare.
pub const COMPUTE_PASSES: usize = 64;
/// The most storage buffers that one file may declare. Every GPU can bind this many, plus three of halfshade's own.
pub const STORAGE_BUFFERS: usize = 5;
/// The most bytes in one storage buffer.
pub const STORAGE_BYTES: u64 = 1 << 30;
/// The most invocations in one compute dispatch.
pub const INVOCATIONS: u64 = 1 << 31;
/// The most invocations in one workgroup.
pub const WORKGROUP_SIZE: u32 = 1024;
/// The most times that one compute pass may run in a frame.
pub const COMPUTE_REPEATS: u32 = 4096;
/// The most channels, from `iChannel0` on, that one pass may have.
pub const CHANNELS: usize = 10;
/// The most textures that one pass may read, as channels or as an ISF shader's images. Every GPU can bind this many.
pub const TEXTURES: usize = 16;
/// The largest width or height of an image on a channel, in pixels.
pub const IMAGE_SIDE: u32 = 16384;
/// The longest time that glslang may take for one pass.
pub const COMPILE_TIME: Duration = Duration::from_secs(20);
/// The most bytes that glslang may allocate. This is enforced only on Linux.
pub const COMPILE_BYTES: u64 = 900 << 20;
/// The most bytes in one shader variable. Drivers crash or stall on arrays that are much larger than this.
pub const VARIABLE_BYTES: u32 = 1 << 20;
/// The most elements in an array constructor, unless it is a table of constants. SPIR-V stores the length of an
/// instruction in 16 bits.
pub const LIST_ELEMENTS: usize = 65_532;
/// The most operations in a pass after every call is inlined, as drivers do. Each level of functions that call the next
/// level twice doubles this size. The largest of 33,000 public shaders has 160,000 operations.
pub const INLINED_SIZE: u64 = 20_000_000;
/// The limit that replaces [`INLINED_SIZE`] on Mesa's software driver, which exhausts 9 GiB of memory at 2,400,000
/// operations.
pub const SOFTWARE_INLINED_SIZE: u64 = 1_500_000;
/// The most bytes of GPU memory in the render targets of one shader.
pub const TARGET_BYTES: u64 = 8 << 30;
/// The largest width or height of an image that is exported in tiles, in pixels.
pub const TILED_IMAGE_SIDE: u32 = 1 << 20;
/// The most frames whose input the window records for a shader with state. This is one hour at 60 frames per second.
pub const INPUT_LOG_FRAMES: u32 = 216_000;
/// The most pixels that a PNG's metadata may ask `--like` to render. An explicit `--size` may be larger.
pub const LIKE_PIXELS: u64 = 1 << 30;
/// The most frames that a PNG's metadata may ask `--like` to replay, for a shader with state.
pub const LIKE_FRAMES: u32 = 1_000_000;
/// The most parameters and literals that a PNG's metadata may set.
pub const LIKE_SETTINGS: usize = 4096;
/// The most bytes in a PNG's input log, after decompression.
pub const INPUT_LOG_BYTES: usize = 256 << 20;
/// The most bytes in one frame of a PNG's input log.
pub const INPUT_LOG_FRAME_BYTES: usize = 256 << 10;
/// The most vectors, such as mouse positions and parameter values, in a PNG's input log. This allows 20 for each frame
/// of an hour.
pub const INPUT_LOG_VECTORS: usize = 4_320_000;
/// The most samples per pixel that `--samples` accepts.
pub const SAMPLES: i64 = 1 << 16;
/// The most bytes that the history of all shaders takes on the disk. Past this, the oldest versions are deleted.
pub const HISTORY_BYTES: u64 = 500_000_000;
/// The most bytes of source files in one version of the history, and also the most bytes of media.
pub const HISTORY_VERSION_BYTES: u64 = 64 << 20;
/// The most bytes in a media file, or in the six files of a cubemap, that the history copies.
pub const HISTORY_MEDIA_BYTES: u64 = 16 << 20;
