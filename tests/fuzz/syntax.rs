//! A fuzz target that feeds arbitrary text to the preprocessor, the parser and name resolution of both languages.
//!
//! It includes only those modules, so that nothing else has to be built with coverage instrumentation.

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
use syntax::preprocess::{PreprocessOptions, preprocess};
use syntax::source::Origin;
use syntax::{Code, Language};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for language in [Language::Glsl, Language::Wgsl] {
        let mut files = Files::default();
        let file = files.sources.add(
            Origin::Memory("fuzz".into()),
            String::from_utf8_lossy(bytes).into_owned(),
        );
        let preprocessed = preprocess(&mut files, &mut (), &[file], language, &PreprocessOptions::default());
        check_ranges(&preprocessed.code);
    }
});

/// Panics if any token range in the syntax tree of `code` is out of bounds. Users of the tree slice the tokens with
/// them.
fn check_ranges(code: &Code) {
    let tree = code.tree();
    let mut ranges = Vec::new();

    let parameters = tree.functions.iter().flat_map(|function| &function.parameters);
    let fields = tree.structs.iter().flat_map(|definition| &definition.fields);
    for declaration in tree.declarations().chain(parameters).chain(fields) {
        ranges.extend([&declaration.qualifiers, &declaration.ty]);
        for variable in &declaration.variables {
            ranges.push(&variable.brackets);
            if let Some(initializer) = &variable.initializer {
                ranges.push(initializer);
            }
        }
    }
    for function in &tree.functions {
        ranges.extend([&function.tokens, &function.result]);
        if let Some(body) = &function.body {
            ranges.push(body);
        }
    }
    ranges.extend(tree.expressions.iter().map(|expression| &expression.tokens));
    ranges.extend(tree.statements.iter().map(|statement| &statement.tokens));
    ranges.extend(&tree.global_directives);
    ranges.extend(&tree.attributes);

    for range in ranges {
        assert!(code.get(range.clone()).is_some(), "{range:?} is out of bounds");
    }
}
