//! The site's storage buffers.

use crate::diagnostic::Result;
use crate::formats::LoadContext;
use crate::formats::compute::wgsl_storage_declaration;
use crate::plan::{Extent, Storage};
use crate::project::Pass;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::{Code, Language};

const BUFFER_BYTES: u64 = 128 << 20;
const MAX_BUFFERS: usize = 2;
/// Old files use these without declaring them.
const OLD_BUFFERS: [(&str, &str); 2] = [
    ("atomic_storage", "array<atomic<i32>>"),
    ("float_storage", "array<vec4f>"),
];

/// Declares the buffers of the `#storage` lines in the code of `pass`.
pub fn declare(loading: &LoadContext, pass: &mut Pass, directives: &[Vec<Token>]) -> Result<()> {
    let sources = &loading.files.sources;
    let mut lines: Vec<_> = directives
        .iter()
        .filter(|line| line[0].is("storage"))
        .cloned()
        .collect();
    // The site's two buffers can also be declared as WGSL has it.
    let code = pass.code.clone();
    pass.code = code.edited(|edits| {
        for global in code
            .tree()
            .globals
            .iter()
            .filter(|global| global.has_qualifier(&code, "storage"))
        {
            let named = global
                .variables
                .iter()
                .map(|variable| [&code[variable.name - 1..=variable.name], &code[global.ty.clone()]].concat());
            lines.extend(named);
            edits.remove(global.qualifiers.start..global.end + 1);
        }
    });
    if lines.is_empty() {
        for (name, ty) in OLD_BUFFERS {
            let used = pass.code.free_names().find(|&at| pass.code[at].is(name));
            lines.extend(
                used.map(|at| tokenize_generated(&format!("storage {name} {ty}"), Language::Wgsl, pass.code[at].span)),
            );
        }
    }
    let mut tokens = pass.code.to_vec();
    for (index, line) in lines.iter().enumerate() {
        let [_, name, ty @ ..] = &line[..] else {
            return Err(sources.error(line[0].span, "write #storage NAME TYPE"));
        };
        if index == MAX_BUFFERS {
            return Err(sources.error(
                name.span,
                format!("compute.toys has a limit of {MAX_BUFFERS} storage buffers"),
            ));
        }
        tokens.extend(wgsl_storage_declaration(pass.storages.len(), name, ty));
        pass.storages.push(Storage::new(
            &name.text,
            Extent::MaxBytes(BUFFER_BYTES),
            Some(sources.locate(name.span)),
        ));
    }
    pass.code = Code::new(tokens, Language::Wgsl);
    Ok(())
}
