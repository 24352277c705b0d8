//! Removes the functions of halfshade's shader library that a shader never calls. They are often a large part of the
//! text, and glslang's compile time grows with the text.
//!
//! A function that contains any of the user's text always stays, even if that text comes from a macro, so that errors
//! in it are reported.

use std::collections::HashMap;
use std::ops::Range;

use crate::project::Role;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::source::Sources;

/// Removes the library functions that `code` never calls. Call this after all other edits, because it also discards
/// what they have inserted into those functions.
pub fn discard_unused_functions(code: &Code, edits: &mut Edits, role: Role, sources: &Sources) {
    for tokens in unused_functions(code, role, sources) {
        edits.remove_with_insertions(tokens);
    }
}

/// Returns the token range of each library function that the user's code cannot reach. Functions are matched by name,
/// so one call keeps all overloads and prototypes. Returns nothing if the code has syntax errors.
fn unused_functions(code: &Code, role: Role, sources: &Sources) -> Vec<Range<usize>> {
    let tree = code.tree();
    if !tree.errors.is_empty() {
        return Vec::new();
    }
    // The search starts from all code between the library functions, and follows every name that it mentions.
    let mut unreached: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
    let mut to_visit = Vec::new();
    let mut end_of_previous = 0;
    for function in &tree.functions {
        let name = &code[function.name];
        let mut tokens = function.tokens.clone().map(|at| &code[at]);
        let is_all_library_text = tokens.all(|token| {
            sources.is_library(token.span.file) && token.expanded_at.is_none_or(|span| sources.is_library(span.file))
        });
        if is_all_library_text && !name.is(role.entry_point()) {
            unreached.entry(&name.text).or_default().push(function.tokens.clone());
            to_visit.push(end_of_previous..function.tokens.start);
            end_of_previous = function.tokens.end;
        }
    }
    if unreached.is_empty() {
        return Vec::new();
    }
    to_visit.push(end_of_previous..code.len());

    while let Some(range) = to_visit.pop() {
        for at in range.filter(|&at| code[at].is_word()) {
            to_visit.extend(unreached.remove(code.text(at)).unwrap_or_default());
        }
    }
    unreached.into_values().flatten().collect()
}

#[cfg(test)]
mod tests {
    use crate::Project;

    #[test]
    fn only_the_library_functions_that_are_reached_go_to_glslang() {
        let source = "#include <halfshade/noise>
            float neverCalled(vec2 p) { return hsFractal2(p, 2); }
            void mainImage(out vec4 O, vec2 P) { O = vec4(0); }";
        let project = Project::from_source("a.glsl", source).unwrap();
        let text = super::super::parse(&project.passes[0], &project.sources).unwrap().text;
        assert!(text.contains("neverCalled") && text.contains("hsFractal2") && text.contains("hsNoise2"));
        assert!(!text.contains("hsFractal3"));
    }
}
