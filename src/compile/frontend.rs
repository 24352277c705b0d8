//! The output of the GLSL and WGSL front ends, which is a naga module with a source map, and its validation.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Function, Handle, Module, Span};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::syntax::lexer::Token;
use crate::syntax::source::{SourceSpan, Sources};

/// The prefix that is added to the user's identifiers where they could clash with ours or the compiler's. It is removed
/// again from messages.
pub const USER_PREFIX: &str = "hs_U";

/// A pass's own code as a naga module, without an entry point.
pub struct ParsedPass {
    pub module: Module,
    /// The function that calls the user's entry point. It takes no arguments and stores the result in `hs_color`.
    pub main: Handle<Function>,
    pub map: SourceMap,
    /// The contents of the storage buffer that holds long constant arrays. This is empty if the module has none.
    pub tables: Vec<u32>,
    /// The source text that was given to glslang or to naga's WGSL parser.
    pub text: String,
}

/// Maps naga's spans back to the user's source files.
///
/// Each entry has a byte offset in naga's input (WGSL text or SPIR-V), and the source location of the bytes from there
/// up to the next entry. The offsets ascend. Generated code has no location.
pub struct SourceMap(pub Vec<(u32, Option<SourceSpan>)>);

impl SourceMap {
    /// Returns the source location at which naga's `span` starts, or `None` if it is not in the user's code.
    pub fn place(&self, span: Span) -> Option<SourceSpan> {
        let start = span.to_range()?.start as u32;
        let entries_up_to_start = self.0.partition_point(|&(offset, _)| offset <= start);
        let &(_, location) = self.0[..entries_up_to_start].last()?;
        location
    }

    /// Creates an error at the source location of naga's `span`. Identifiers in `message` lose their [`USER_PREFIX`].
    pub fn error(&self, span: Span, message: &str, sources: &Sources) -> Diagnostic {
        let location = self.place(span).map(|source_span| sources.locate(source_span));
        Diagnostic::error(message.replace(USER_PREFIX, "")).at(location)
    }
}

/// Creates an error at `token`. If the token comes from a macro, a note points to where that macro was used.
pub fn error_at(token: &Token, message: &str, sources: &Sources) -> Diagnostic {
    let error = Diagnostic::error(message.replace(USER_PREFIX, "")).at(sources.locate(token.span));
    match token.expanded_at {
        Some(macro_use) if macro_use != token.span => error.note("in the macro used", sources.locate(macro_use)),
        _ => error,
    }
}

/// Validates `module` with naga, allowing subgroup operations and f16. An error points into the user's source.
pub fn validate(module: &Module, map: &SourceMap, sources: &Sources) -> Result<ModuleInfo> {
    let optional_features = Capabilities::SUBGROUP | Capabilities::SHADER_FLOAT16;
    validate_with(optional_features, module, map, sources)
}

/// Validates `module` without subgroup operations and f16, which DirectX 12's FXC compiler lacks.
///
/// The module must already have passed [`validate`], since any error is blamed on those two features.
pub fn validate_for_fxc(module: &Module, map: &SourceMap, sources: &Sources) -> Result<ModuleInfo> {
    validate_with(Capabilities::empty(), module, map, sources).map_err(|error| {
        let message = "DirectX 12's own compiler has neither subgroup operations nor f16";
        let location = error.diagnostics().first().and_then(|first| first.location.clone());
        Diagnostic::error(message)
            .at(location)
            .hint("remove them from the shader, or use Vulkan")
            .into()
    })
}

/// Runs naga's validator with `optional_features` enabled, and converts its error to a diagnostic in the user's source.
fn validate_with(
    optional_features: Capabilities,
    module: &Module,
    map: &SourceMap,
    sources: &Sources,
) -> Result<ModuleInfo> {
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32 | optional_features;
    // Shadertoy shaders often take derivatives inside branches, which the uniformity check would reject.
    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let error = match Validator::new(checks, capabilities).validate(module) {
        Ok(info) => return Ok(info),
        Err(error) => error,
    };

    let spans = error.spans().map(|(span, _)| *span);
    let innermost_span = spans.filter(|&span| map.place(span).is_some()).last();
    let mut root_cause: &dyn std::error::Error = error.as_inner();
    while let Some(cause) = root_cause.source() {
        root_cause = cause;
    }
    let message = reword_validation_error(&root_cause.to_string());
    Err(Error::from(map.error(
        innermost_span.unwrap_or_default(),
        &message,
        sources,
    )))
}

/// Rewords a message of naga's validator for users. naga refers to expressions and types by their handles, such as
/// `[12]`, and prints types as Rust structs, neither of which means anything to the author of a shader.
fn reword_validation_error(message: &str) -> String {
    if message.contains("doesn't match the type stored in") {
        return "the type of this value does not match what it is assigned to".into();
    }
    if message.starts_with("The `return` expression None") {
        return "this function does not return a value on every code path".into();
    }
    if message.starts_with("The `return` expression") {
        return "the type of this value does not match the function's return type".into();
    }
    let prints_rust_struct = message.contains(" { ");
    if prints_rust_struct {
        return "the types in this expression do not match".into();
    }
    let words: Vec<_> = message.split(' ').filter(|word| !contains_handle(word)).collect();
    words.join(" ")
}

/// Returns whether `word` contains a naga handle, which is printed as a number in square brackets.
fn contains_handle(word: &str) -> bool {
    let bracketed = word.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
    bracketed.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}
