//! Directives of other tools that halfshade does not run, each with the way to do without it.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::lexer::Token;

impl Preprocessor<'_> {
    /// Fails for a live directive of another tool.
    pub(super) fn refuse_foreign_directive(&self, name: &Token, rest: &[Token]) -> Result<()> {
        match refusal(name, rest) {
            Some(error) if self.is_live() => Err(error.at(self.files.sources.locate(name.span)).into()),
            _ => Ok(()),
        }
    }
}

/// Returns the error for the directive `name` with the arguments `rest`, if it is such a directive.
fn refusal(name: &Token, rest: &[Token]) -> Option<Diagnostic> {
    let error = match name.text.as_str() {
        "pragma" if rest.first().is_some_and(|word| word.is("glslify")) => {
            Diagnostic::error("halfshade does not run glslify; use #include, or open glslify's output")
        }
        "iVertex" => Diagnostic::error("halfshade draws the whole canvas, and takes no vertex shader"),
        "import" | "define_import_path" => Diagnostic::error(format!(
            "#{} belongs to Bevy's module system, naga_oil, and halfshade does not have Bevy's modules",
            name.text
        ))
        .hint("remove the line, and use #include \"file.wgsl\" for your own modules")
        .hint("for Bevy's `VertexOutput`, declare `struct VertexOutput { @builtin(position) position: vec4f, @location(0) uv: vec2f }`")
        .hint("for `globals.time`, write `iTime`"),
        _ => return None,
    };
    Some(error)
}
