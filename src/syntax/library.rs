//! An index of what the built-in shader library declares, so that completion and error hints can suggest an `#include`.

use std::sync::LazyLock;

use super::files::Files;
use super::preprocess::{PreprocessOptions, preprocess};
use super::source::Origin;
use super::tree::{Symbol, SymbolKind};
use super::{Code, Language, builtin};

/// A function, constant or struct of the shader library.
pub struct LibraryItem {
    pub name: String,
    /// The module that declares the item: the NAME in `#include <halfshade/NAME>`.
    pub module: &'static str,
    /// A function's signature, or a constant's or a struct's declaration.
    pub declaration: String,
    /// The comment above the declaration.
    pub summary: String,
    pub is_function: bool,
}

/// Returns all items of the shader library for `language`. The first call parses the library.
pub fn items(language: Language) -> &'static [LibraryItem] {
    static GLSL: LazyLock<Vec<LibraryItem>> = LazyLock::new(|| parse_library(Language::Glsl));
    static WGSL: LazyLock<Vec<LibraryItem>> = LazyLock::new(|| parse_library(Language::Wgsl));
    if language == Language::Glsl { &GLSL } else { &WGSL }
}

/// Parses a generated file that includes every library module, and returns the functions, constants and structs in it.
fn parse_library(language: Language) -> Vec<LibraryItem> {
    let mut files = Files::default();
    let mut modules = Vec::new();
    let mut include_lines = String::new();
    for module in builtin::library_modules() {
        if let Ok(origin) = builtin::library_module(module, language)
            && let Ok(file) = files.open(origin)
        {
            modules.push((file, module));
            include_lines += &format!("#include <halfshade/{module}>\n");
        }
    }
    let root = files.sources.add(Origin::Generated, include_lines);
    let code = preprocess(&mut files, &mut (), &[root], language, &PreprocessOptions::default()).code;

    let mut items = Vec::new();
    for symbol in code.tree().symbols.iter().filter(|symbol| symbol.is_global) {
        let name = &code[symbol.name];
        if let Some(declaration) = format_declaration(symbol, &code)
            && let Some(&(_, module)) = modules.iter().find(|(file, _)| *file == name.span.file)
        {
            items.push(LibraryItem {
                name: name.text.to_string(),
                module,
                declaration,
                summary: files.sources.comment_above(name.span),
                is_function: matches!(symbol.kind, SymbolKind::Function(_)),
            });
        }
    }
    items
}

/// Formats the declaration of a function definition, a struct or a constant on one line. Returns None for other
/// symbols.
fn format_declaration(symbol: &Symbol, code: &Code) -> Option<String> {
    let name = code.text(symbol.name);
    match symbol.kind {
        SymbolKind::Function(index) if code.tree().functions[index].body.is_some() => {
            let signature = code.signature(&code.tree().functions[index]);
            Some(code.format_signature(name, &signature))
        }
        SymbolKind::Struct(_) => Some(format!("struct {name}")),
        SymbolKind::Constant => Some(code.format_variable(name, symbol.ty)),
        _ => None,
    }
}
