//! Runs the compiler on a thread of its own, where neither deep recursion nor a panic can end the program.

use std::any::Any;
use std::thread;

use super::size_limits::too_large_message;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::project::Pass;
use crate::syntax::source::Sources;

/// The stack size of compiler threads. The recursion in glslang, naga and drivers is as deep as an expression is long,
/// and `limits::OPERATORS` bounds that length.
pub const STACK_BYTES: usize = 64 << 20;
/// The name of compiler threads. Their panics are caught and reported as diagnostics.
pub const THREAD_NAME: &str = "halfshade-compile";

/// Runs `work` on a new thread with a large stack, and waits for its result. A panic in `work` becomes an error. Any
/// error that has no source location is placed at the start of the file of `pass`.
pub(crate) fn run_on_compiler_thread<T: Send>(
    pass: &Pass,
    sources: &Sources,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let result = thread::scope(|scope| {
        let handle = thread::Builder::new()
            .name(THREAD_NAME.into())
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
        match handle.join() {
            Ok(result) => result,
            Err(payload) => Err(panic_error(payload.as_ref())),
        }
    });
    result.map_err(|error| {
        error
            .with_default_location(sources.file_location(pass.file))
            .with_default_kind(ErrorKind::Shader)
    })
}

/// Converts the payload of a panic in the compiler to an error for the user.
fn panic_error(payload: &(dyn Any + Send)) -> Error {
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message.as_str(),
        None => payload.downcast_ref::<&str>().copied().unwrap_or("no cause given"),
    };
    // naga's SPIR-V reader unwraps its error for an oversized type, which is a problem in the shader and not a crash.
    if message.contains("TooLarge") {
        return Error::new(too_large_message("a type"));
    }
    Error::new(format!("the shader compiler crashed on this shader: {message}"))
}
