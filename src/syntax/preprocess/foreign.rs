//! Errors for the directives of other tools that halfshade does not support. Each error says what to do instead.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::lexer::Token;

impl Preprocessor<'_> {
    /// Fails if the directive `name` is in active code and belongs to a tool that halfshade does not support.
    pub(super) fn reject_foreign_directive(&self, name: &Token, arguments: &[Token]) -> Result<()> {
        match foreign_directive_error(name, arguments) {
            Some(error) if self.is_active() => Err(error.at(self.files.sources.locate(name.span)).into()),
            _ => Ok(()),
        }
    }
}

/// Returns the error for a directive of glslify, of Bevy, or for a vertex shader. Returns None for any other directive.
fn foreign_directive_error(name: &Token, arguments: &[Token]) -> Option<Diagnostic> {
    let error = match name.text.as_str() {
        "pragma" if arguments.first().is_some_and(|word| word.is("glslify")) => {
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
