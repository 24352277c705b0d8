//! Feeds any text to the preprocessor, the parser and the resolver of both languages.
//!
//! It compiles only those modules, so that nothing else has to be built with coverage.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/diagnostic/mod.rs"]
mod diagnostic;
#[path = "../../src/disk.rs"]
mod disk;
#[path = "../../src/limits.rs"]
mod limits;
#[path = "../../src/syntax/mod.rs"]
mod syntax;

use syntax::files::Files;
use syntax::preprocess::{Setup, preprocess};
use syntax::source::Origin;
use syntax::{Code, Language};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for language in [Language::Glsl, Language::Wgsl] {
        let mut files = Files::default();
        let file = files.sources.add(
            Origin::Memory("fuzz".into()),
            String::from_utf8_lossy(bytes).into_owned(),
        );
        check(&preprocess(&mut files, &mut (), &[file], language, &Setup::default()).code);
    }
});

/// Whoever uses a tree slices the tokens by its ranges.
fn check(code: &Code) {
    let tree = code.tree();
    let parameters = tree.functions.iter().flat_map(|function| &function.parameters);
    let fields = tree.structs.iter().flat_map(|structure| &structure.fields);
    for declaration in tree.declarations().chain(parameters).chain(fields) {
        let parts = declaration
            .variables
            .iter()
            .flat_map(|one| one.value.iter().chain([&one.brackets]));
        parts
            .chain([&declaration.qualifiers, &declaration.ty])
            .for_each(|range| _ = &code[range.clone()]);
    }
    let functions = tree
        .functions
        .iter()
        .flat_map(|one| one.body.iter().chain([&one.tokens, &one.result]));
    let nodes = tree
        .expressions
        .iter()
        .map(|one| &one.tokens)
        .chain(tree.statements.iter().map(|one| &one.tokens));
    functions
        .chain(nodes)
        .chain(&tree.settings)
        .chain(&tree.attributes)
        .for_each(|range| _ = &code[range.clone()]);
}
