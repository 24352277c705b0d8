//! GLSL Sandbox: `time`, `resolution` and `mouse`, and the last frame on every sampler.

use super::uniforms::{Supply, pointer};
use super::{Dialect, Host};
use crate::project::{Filter, Sampling, Wrap};

pub const LAST_FRAME: &str = "backbuffer";
pub const LAST_FRAME_SAMPLING: Sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);
/// Its last frame is held in bytes, and trails fade to black only if ours are rounded in the same way.
pub const ROUND_TO_BYTES: &str = "gl_FragColor = round(clamp(gl_FragColor, 0.0, 1.0) * 255.0) / 255.0;";

pub fn is_hallmark(name: &str) -> bool {
    [
        "time",
        "resolution",
        "mouse",
        "surfaceSize",
        "surfacePosition",
        LAST_FRAME,
    ]
    .contains(&name)
}

/// The VS Code extension sets the first three as well, also beside `mainImage`.
pub fn supply(name: &str, dialect: Dialect) -> Option<Supply> {
    let mouse = |start| Supply::Live(format!("vec4({} / iResolution.xy, 0, 0)", pointer(start)));
    let value = match name {
        "time" => "iTime",
        "resolution" => "vec4(iResolution, 0)",
        "mouse" if dialect.host == Host::Sandbox => return Some(mouse("0.5 * iResolution.xy")),
        "mouse" => return Some(mouse("0")),
        _ if !dialect.has_main => return None,
        "surfaceSize" => "vec4(iResolution.xy / iResolution.y, 0, 0)",
        "surfacePosition" => "vec4((gl_FragCoord.xy - 0.5 * iResolution.xy) / iResolution.y, 0, 1)",
        _ => return None,
    };
    Some(Supply::Live(value.into()))
}
