//! What both front ends give: a naga module, and the table that leads from its spans back to the user's text.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Function, Handle, Module, Span};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::syntax::lexer::Token;
use crate::syntax::source::{SourceSpan, Sources};

/// Stands before a name of the user's that could clash with ours or the compiler's. Messages leave it out.
pub const USER_PREFIX: &str = "hs_U";

pub struct ParsedPass {
    pub module: Module,
    /// Runs the user's entry point. It takes no arguments and leaves its result in `hs_color`.
    pub main: Handle<Function>,
    pub map: SourceMap,
    /// What to put into the buffer of constant arrays. Empty if the module has none.
    pub tables: Vec<u32>,
    /// What glslang or naga was given.
    pub text: String,
}

/// Byte offsets in what naga read, ascending, each with the place that the bytes from there on came from.
pub struct SourceMap(pub Vec<(u32, Option<SourceSpan>)>);

impl SourceMap {
    pub fn place(&self, span: Span) -> Option<SourceSpan> {
        let start = span.to_range()?.start as u32;
        self.0[..self.0.partition_point(|&(offset, _)| offset <= start)]
            .last()?
            .1
    }

    pub fn error(&self, span: Span, message: &str, sources: &Sources) -> Diagnostic {
        Diagnostic::error(message.replace(USER_PREFIX, "")).at(self.place(span).map(|place| sources.locate(place)))
    }
}

/// An error at a token, which also says where the macro that holds it was used.
pub fn error_at(token: &Token, message: &str, sources: &Sources) -> Diagnostic {
    let error = Diagnostic::error(message.replace(USER_PREFIX, "")).at(sources.locate(token.span));
    match token.expanded_at.filter(|&used| used != token.span) {
        Some(used) => error.note("in the macro used", sources.locate(used)),
        None => error,
    }
}

pub fn validate(module: &Module, map: &SourceMap, sources: &Sources) -> Result<ModuleInfo> {
    validate_with(
        Capabilities::SUBGROUP | Capabilities::SHADER_FLOAT16,
        module,
        map,
        sources,
    )
}

/// For a module that is valid elsewhere.
pub fn validate_for_fxc(module: &Module, map: &SourceMap, sources: &Sources) -> Result<ModuleInfo> {
    validate_with(Capabilities::empty(), module, map, sources).map_err(|refusal| {
        let message = "DirectX 12's own compiler has neither subgroup operations nor f16";
        let location = refusal.diagnostics().first().and_then(|first| first.location.clone());
        Diagnostic::error(message)
            .at(location)
            .hint("do without them, or draw through Vulkan")
            .into()
    })
}

fn validate_with(extras: Capabilities, module: &Module, map: &SourceMap, sources: &Sources) -> Result<ModuleInfo> {
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32 | extras;
    // Shadertoy's shaders take derivatives in branches all the time.
    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    Validator::new(checks, capabilities).validate(module).map_err(|fault| {
        let spans = fault
            .spans()
            .map(|(span, _)| *span)
            .filter(|&span| map.place(span).is_some());
        let innermost = spans.last().unwrap_or_default();
        let causes = std::iter::successors(Some(fault.as_inner() as &dyn std::error::Error), |cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Error::from(map.error(innermost, &without_handles(&cause), sources))
    })
}

/// naga names expressions and types by their numbers in its arenas, as `[12]`, and prints types as its own structs.
fn without_handles(message: &str) -> String {
    if message.contains("doesn't match the type stored in") {
        return "this value has another type than what it is assigned to".into();
    } else if message.starts_with("The `return` expression None") {
        return "this function does not return a value on every way through it".into();
    } else if message.starts_with("The `return` expression") {
        return "this value has another type than its function returns".into();
    }
    let is_internal = |word: &str| {
        let inside = word.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
        inside.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    if message.contains(" { ") {
        return "the types here do not fit together".into();
    }
    message
        .split(' ')
        .filter(|word| !is_internal(word))
        .collect::<Vec<_>>()
        .join(" ")
}
