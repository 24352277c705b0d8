//! Groups of options that commands include with clap's `flatten`, and the code that converts each group to the
//! library's own option types.
//!
//! Most commands use [`LoadArguments`], so start at `loading.rs`. `values.rs` parses values such as `1280x720`.

mod debugging;
mod frame;
mod gpu;
mod loading;
mod show;
mod timeout;
pub mod values;

pub use self::debugging::DebugArguments;
pub use self::frame::{DEFAULT_MEASUREMENT_TIME, FrameArguments};
pub use self::gpu::{AdapterArguments, CompileArguments, ShadingArguments};
pub use self::loading::LoadArguments;
pub use self::show::ShowArguments;
pub use self::timeout::Timeout;
