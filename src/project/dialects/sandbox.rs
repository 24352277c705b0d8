//! GLSL Sandbox.

use super::Adapter;
use crate::diagnostic::Result;
use crate::project::lexer::Token;
use crate::project::{Input, Wrap};

pub const LAST_FRAME: &str = "backbuffer";
/// Its last frame is held in bytes, and trails fade to black only if ours are rounded in the same way.
pub const ROUND_TO_BYTES: &str = "gl_FragColor = round(clamp(gl_FragColor, 0.0, 1.0) * 255.0) / 255.0;";

pub fn value(name: &str) -> Option<String> {
    let value = match name {
        "time" => "iTime",
        "resolution" => "iResolution",
        "mouse" => "hs_pointer / iResolution.xy",
        "surfaceSize" => "iResolution.xy / iResolution.y",
        "surfacePosition" => "(gl_FragCoord.xy - 0.5 * iResolution.xy) / iResolution.y",
        _ => return None,
    };
    Some(value.into())
}

pub fn sampler(adapter: &mut Adapter, name: &Token) -> Result<Option<String>> {
    let own = Input::Buffer(adapter.pass.target.clone());
    name.is(LAST_FRAME).then(|| adapter.connect(own, Wrap::Clamp, name.place)).transpose()
}
