//! The dialect of GLSL Sandbox: the uniforms `time`, `resolution` and `mouse`, and the previous frame on every sampler.

use super::dialect::{Dialect, Host};
use super::uniform_value::{UniformValue, pointer_position};
use crate::project::{Filter, Sampling, Wrap};

pub const PREVIOUS_FRAME_SAMPLER: &str = "backbuffer";
pub const PREVIOUS_FRAME_SAMPLING: Sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);
/// GLSL Sandbox stores the previous frame with 8 bits per channel. Fading trails reach black only if halfshade's float
/// buffers are rounded in the same way.
pub const ROUND_TO_8_BITS: &str = "gl_FragColor = round(clamp(gl_FragColor, 0.0, 1.0) * 255.0) / 255.0;";

/// Whether a uniform or varying called `name` suggests that a shader was written for GLSL Sandbox.
pub fn is_distinctive_name(name: &str) -> bool {
    matches!(
        name,
        "time" | "resolution" | "mouse" | "surfaceSize" | "surfacePosition" | PREVIOUS_FRAME_SAMPLER
    )
}

/// Returns the value that GLSL Sandbox gives to the uniform or varying `name`, or None if it does not set that name.
///
/// `time`, `resolution` and `mouse` have values even without a `main()`, because the VS Code extension sets them too.
pub fn uniform_value(name: &str, dialect: Dialect) -> Option<UniformValue> {
    let expression = match name {
        "time" => "iTime".into(),
        "resolution" => "vec4(iResolution, 0)".into(),
        "mouse" => {
            let starts_in_middle = dialect.host == Host::Sandbox;
            let initial = if starts_in_middle { "0.5 * iResolution.xy" } else { "0" };
            format!("vec4({} / iResolution.xy, 0, 0)", pointer_position(initial))
        }
        "surfaceSize" if dialect.has_main => "vec4(iResolution.xy / iResolution.y, 0, 0)".into(),
        "surfacePosition" if dialect.has_main => {
            "vec4((gl_FragCoord.xy - 0.5 * iResolution.xy) / iResolution.y, 0, 1)".into()
        }
        _ => return None,
    };
    Some(UniformValue::Expression(expression))
}
