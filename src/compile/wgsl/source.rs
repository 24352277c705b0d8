//! Builds the WGSL text for naga's parser, and maps the parser's errors back to the user's tokens.

use naga::Module;
use naga::front::wgsl::ParseError;

use super::halves;
use crate::compile::builtins::BUILTIN_VARIABLES;
use crate::compile::channels::channel_bindings;
use crate::compile::frontend::{SourceMap, USER_PREFIX, error_at};
use crate::compile::size_limits::too_large_message;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Binding;
use crate::project::{Pass, Role};
use crate::syntax::source::Sources;

/// The WGSL text of a pass: the user's tokens, the declarations that they may use, and the function `hs_main`.
pub struct WgslSource {
    pub text: String,
    /// This has one entry for each of the user's tokens, and a last one for the generated code.
    pub map: SourceMap,
    /// The byte offset in `text` at which the user's tokens end.
    user_code_end: usize,
    /// The byte offset in `text` of `hs_main`.
    main_start: usize,
}

impl WgslSource {
    /// Builds the WGSL text for `pass`. Identifiers of the user's that could clash with generated ones get a prefix.
    pub fn new(pass: &Pass) -> Self {
        let code = &pass.code;
        // `iBeat` is not one of Shadertoy's names, so a shader may declare it for itself.
        let declares_beat = code
            .global_names()
            .any(|(at, identifier)| code[at].is("iBeat") && identifier.symbol().is_some());
        let mut text = String::new();
        let mut locations = Vec::new();
        for token in code.iter() {
            text.push(' ');
            locations.push((text.len() as u32, Some(token.span)));
            let may_clash = token.text.starts_with("hs_") || (declares_beat && token.is("iBeat"));
            if may_clash && !token.generated {
                text += USER_PREFIX;
            }
            text += &token.text;
        }
        let user_code_end = text.len();
        locations.push((user_code_end as u32, None));

        text += &declarations(pass);
        let main_start = text.len();
        text += match pass.role {
            Role::Image | Role::Buffer => "fn hs_main() { hs_color = mainImage(hs_FragCoord.xy); }",
            Role::Compute => "fn hs_main() { mainCompute(); }",
            Role::Cube => "fn hs_main() { hs_color = mainCubemap(hs_FragCoord.xy, vec3f(), hs_direction); }",
            Role::Sound => "fn hs_main() { hs_color = vec4f(mainSound(hs_sample, hs_seconds), 0.0, 0.0); }",
        };
        Self {
            text,
            map: SourceMap(locations),
            user_code_end,
            main_start,
        }
    }

    /// Parses this text, which must have been built from `pass`, with naga.
    pub fn parse(&self, pass: &Pass, sources: &Sources) -> Result<Module> {
        naga::front::wgsl::parse_str(&self.text).map_err(|error| self.diagnostic(&error, pass, sources).into())
    }

    /// Converts an `error` from naga's parser to a diagnostic at the first of the user's tokens that it points to, or
    /// else at the last token. An error in the generated `hs_main` means that the entry point has the wrong signature.
    fn diagnostic(&self, error: &ParseError, pass: &Pass, sources: &Sources) -> Diagnostic {
        let offsets: Vec<_> = error
            .labels()
            .filter_map(|(span, _)| Some(span.to_range()?.start))
            .collect();
        if offsets.iter().any(|&offset| offset >= self.main_start) {
            return signature_error(pass, sources);
        }
        let Some(&offset) = offsets.iter().find(|&&offset| offset < self.user_code_end) else {
            let last_token = &pass.code[pass.code.len() - 1];
            return error_at(last_token, error.message(), sources);
        };

        let tokens_up_to_offset = self.map.0.partition_point(|&(start, _)| start as usize <= offset);
        let token = &pass.code[tokens_up_to_offset.saturating_sub(1)];
        if error.message() == "type is too large" {
            return error_at(token, &too_large_message("this type"), sources);
        }
        let mut diagnostic = error_at(token, error.message(), sources);
        for note in error.notes() {
            diagnostic = diagnostic.hint(note);
        }
        diagnostic
    }
}

/// Returns the error for an entry point of `pass`, such as `mainImage`, that is missing or has the wrong signature.
pub fn signature_error(pass: &Pass, sources: &Sources) -> Diagnostic {
    let signature = pass.role.signature(pass.language());
    let name = pass.code.iter().find(|token| token.is(pass.role.entry_point()));
    Diagnostic::error(format!("the entry point must be declared as `{signature}`"))
        .at(name.map(|name| sources.locate(name.span)))
}

/// Returns the WGSL declarations that the code of `pass` may use: the output colour, the built-in variables, the
/// channels, and the helper functions for f16 if that is enabled.
fn declarations(pass: &Pass) -> String {
    let mut text = "\nvar<private> hs_color: vec4f;\n".to_owned();
    text.extend(BUILTIN_VARIABLES.iter().map(|variable| variable.wgsl_declaration(pass)));
    text.extend(channel_bindings(pass, |_| true).map(Binding::wgsl_declaration));
    if pass.code.enables_f16() {
        text += halves::FUNCTIONS;
    }
    text
}
