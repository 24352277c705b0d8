//! Declares the storage buffers of a compute.toys shader.

use crate::diagnostic::Result;
use crate::formats::LoadContext;
use crate::formats::compute::wgsl_storage_declaration;
use crate::plan::{Extent, Storage};
use crate::project::Pass;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::{Code, Language};

/// The size of each of compute.toys's storage buffers.
const BUFFER_BYTES: u64 = 128 << 20;
const MAX_BUFFERS: usize = 2;
/// The names and types of the buffers that old shaders use without declaring them.
const LEGACY_BUFFERS: [(&str, &str); 2] = [
    ("atomic_storage", "array<atomic<i32>>"),
    ("float_storage", "array<vec4f>"),
];

/// Adds the shader's storage buffers to `pass`, and appends their WGSL declarations, with bindings, to its code.
///
/// A buffer comes from a `#storage NAME TYPE` line among `directives`, or from a `var<storage>` in the code. If there
/// are none of either, the shader gets whichever of compute.toys's old built-in buffers it uses.
pub fn declare_storage_buffers(loading: &LoadContext, pass: &mut Pass, directives: &[Vec<Token>]) -> Result<()> {
    // Each element has the tokens of a `#storage` line: a keyword, the name, and then the type.
    let mut lines: Vec<_> = directives
        .iter()
        .filter(|line| line[0].is("storage"))
        .cloned()
        .collect();
    let code = pass.code.clone();
    pass.code = code.edited(|edits| {
        let globals = code.tree().globals.iter();
        for global in globals.filter(|global| global.has_qualifier(&code, "storage")) {
            for variable in &global.variables {
                // The token before the name takes the place of the keyword.
                lines.push([&code[variable.name - 1..=variable.name], &code[global.ty.clone()]].concat());
            }
            edits.remove(global.qualifiers.start..global.end + 1);
        }
    });
    if lines.is_empty() {
        lines = legacy_buffer_lines(&pass.code);
    }

    let sources = &loading.files.sources;
    let mut tokens = pass.code.to_vec();
    for (index, line) in lines.iter().enumerate() {
        let [_keyword, name, ty @ ..] = &line[..] else {
            return Err(sources.error(line[0].span, "write #storage NAME TYPE"));
        };
        if index == MAX_BUFFERS {
            let message = format!("compute.toys has a limit of {MAX_BUFFERS} storage buffers");
            return Err(sources.error(name.span, message));
        }
        tokens.extend(wgsl_storage_declaration(pass.storages.len(), name, ty));
        let location = Some(sources.locate(name.span));
        pass.storages
            .push(Storage::new(&name.text, Extent::MaxBytes(BUFFER_BYTES), location));
    }
    pass.code = Code::new(tokens, Language::Wgsl);
    Ok(())
}

/// Returns the tokens of a `#storage` line for each of compute.toys's old built-in buffers that `code` uses without
/// declaring.
fn legacy_buffer_lines(code: &Code) -> Vec<Vec<Token>> {
    let mut lines = Vec::new();
    for (name, ty) in LEGACY_BUFFERS {
        if let Some(first_use) = code.free_names().find(|&at| code[at].is(name)) {
            let line = format!("storage {name} {ty}");
            lines.push(tokenize_generated(&line, Language::Wgsl, code[first_use].span));
        }
    }
    lines
}
