//! The site's storage buffers.

use crate::diagnostic::Result;
use crate::formats::Loading;
use crate::formats::compute::wgsl_buffer;
use crate::plan::{Extent, Storage};
use crate::project::Pass;
use crate::syntax::lexer::{Token, generate};
use crate::syntax::{Code, Language};

const BUFFER_BYTES: u64 = 128 << 20;
const MAX_BUFFERS: usize = 2;
/// Old files use these without declaring them.
const OLD_BUFFERS: [(&str, &str); 2] = [
    ("atomic_storage", "array<atomic<i32>>"),
    ("float_storage", "array<vec4f>"),
];

/// Declares the buffers of the `#storage` lines in the code of `pass`.
pub fn declare(loading: &Loading, pass: &mut Pass, directives: &[Vec<Token>]) -> Result<()> {
    let sources = &loading.files.sources;
    let mut lines: Vec<_> = directives
        .iter()
        .filter(|line| line[0].is("storage"))
        .cloned()
        .collect();
    // The site's two buffers can also be declared as WGSL has it.
    let code = pass.code.clone();
    pass.code = code.edited(|edits| {
        for global in code.tree().globals.iter().filter(|global| global.has(&code, "storage")) {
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
            lines.extend(used.map(|at| generate(&format!("storage {name} {ty}"), Language::Wgsl, pass.code[at].place)));
        }
    }
    let mut tokens = pass.code.to_vec();
    for (index, line) in lines.iter().enumerate() {
        let [_, name, ty @ ..] = &line[..] else {
            return Err(sources.error(line[0].place, "write #storage NAME TYPE"));
        };
        if index == MAX_BUFFERS {
            return Err(sources.error(
                name.place,
                format!("compute.toys has a limit of {MAX_BUFFERS} storage buffers"),
            ));
        }
        tokens.extend(wgsl_buffer(pass.storages.len(), name, ty));
        pass.storages.push(Storage::new(
            &name.text,
            Extent::UpTo(BUFFER_BYTES),
            Some(sources.locate(name.place)),
        ));
    }
    pass.code = Code::new(tokens, Language::Wgsl);
    Ok(())
}
