//! What the built-in library declares, for code that has not included it yet.

use std::sync::LazyLock;

use super::files::Files;
use super::preprocess::{PreprocessOptions, preprocess};
use super::tree::SymbolKind;
use super::{Language, builtin};

pub struct LibraryItem {
    pub name: String,
    pub module: &'static str,
    /// A function's signature, or a constant's or a struct's declaration.
    pub declaration: String,
    /// The comment above it.
    pub summary: String,
    pub is_function: bool,
}

pub fn items(language: Language) -> &'static [LibraryItem] {
    static GLSL: LazyLock<Vec<LibraryItem>> = LazyLock::new(|| read(Language::Glsl));
    static WGSL: LazyLock<Vec<LibraryItem>> = LazyLock::new(|| read(Language::Wgsl));
    if language == Language::Glsl { &GLSL } else { &WGSL }
}

fn read(language: Language) -> Vec<LibraryItem> {
    let mut files = Files::default();
    let open = |module| {
        Some((
            files.open(builtin::library_module(module, language).ok()?).ok()?,
            module,
        ))
    };
    let modules: Vec<_> = builtin::library_modules().into_iter().filter_map(open).collect();
    let everything: String = modules
        .iter()
        .map(|(_, module)| format!("#include <halfshade/{module}>\n"))
        .collect();
    let root = files.sources.add(super::source::Origin::Generated, everything);
    let code = preprocess(&mut files, &mut (), &[root], language, &PreprocessOptions::default()).code;
    let entries = code
        .tree()
        .symbols
        .iter()
        .filter(|symbol| symbol.is_global)
        .filter_map(|symbol| {
            let name = &code[symbol.name];
            let declaration = match symbol.kind {
                SymbolKind::Function(index) => {
                    let function = Some(&code.tree().functions[index]).filter(|function| function.body.is_some())?;
                    code.format_signature(&name.text, &code.signature(function))
                }
                SymbolKind::Struct(_) => format!("struct {}", name.text),
                SymbolKind::Constant => code.format_variable(&name.text, symbol.ty),
                _ => return None,
            };
            Some(LibraryItem {
                name: name.text.to_string(),
                module: modules.iter().find(|(file, _)| *file == name.span.file)?.1,
                declaration,
                summary: files.sources.comment_above(name.span),
                is_function: matches!(symbol.kind, SymbolKind::Function(_)),
            })
        });
    entries.collect()
}
