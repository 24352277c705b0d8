//! Finds the text that a bundle can omit: functions that nothing calls, and in included files also other unused
//! declarations and inactive `#if` branches.
//!
//! The search matches names in the source text, and ignores the syntax tree's scopes. So a declaration is kept even if
//! only a macro or an inactive branch of the shader's own file mentions it, and the bundle still runs when its reader
//! changes a `#define`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use smol_str::SmolStr;

use super::edit::{directive_name, lines};
use super::includes::{inactive_branches, is_user_include};
use crate::project::{Pass, Project, Role};
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::tree::{Declaration, Struct};
use crate::syntax::{Code, Language};

/// The entry point that Shadertoy calls in a VR headset.
const VR_ENTRY_POINT: &str = "mainVR";

/// A function, variable, struct or macro that can be cut out of its file.
struct Item {
    name: SmolStr,
    span: SourceSpan,
    /// The identifiers and keywords inside the item.
    references: Vec<SmolStr>,
}

/// The removable items of a pass, and the names that they refer to.
struct UsageGraph {
    items: Vec<Item>,
    /// The names that are always in use: the entry points, and the words outside every item.
    roots: Vec<SmolStr>,
}

/// Returns the spans to remove from a file that `passes` share, where each pass uses another entry point. A span
/// includes the declaration's comment and line break.
pub fn find_in_one_file(project: &Project, passes: &[&Pass]) -> Vec<SourceSpan> {
    let last_pass = passes[passes.len() - 1];
    let mut graph = UsageGraph::new(&project.sources, last_pass);
    for pass in passes {
        graph.roots.push(pass.role.entry_point().into());
    }
    spans_to_remove(&project.sources, last_pass, &graph.unused_items(&HashSet::new()))
}

/// Returns the spans to remove for each pass of `project`. A declaration in one of the `shared` files is removed only
/// if no pass uses it.
pub fn find_in_each_pass(project: &Project, shared: &[FileId]) -> Vec<Vec<SourceSpan>> {
    let sources = &project.sources;
    let graphs: Vec<_> = project
        .passes
        .iter()
        .map(|pass| UsageGraph::new(sources, pass))
        .collect();

    // Keeping a shared item for one pass also keeps what it refers to in the others, so repeat until nothing changes.
    let mut kept = HashSet::new();
    loop {
        let unused: Vec<_> = graphs.iter().map(|graph| graph.unused_items(&kept)).collect();
        let previous_count = kept.len();
        for span in unused.iter().flatten() {
            if shared.contains(&span.file) && unused.iter().any(|spans| !spans.contains(span)) {
                kept.insert(*span);
            }
        }
        if kept.len() == previous_count {
            let passes = project.passes.iter().zip(&unused);
            return passes
                .map(|(pass, spans)| spans_to_remove(sources, pass, spans))
                .collect();
        }
    }
}

impl UsageGraph {
    /// Finds the removable items of `pass`, and assigns each word of its source to the item that contains it, or else
    /// to the roots.
    fn new(sources: &Sources, pass: &Pass) -> Self {
        let file_tokens = tokenize_files(sources, pass);
        let mut items = removable_items(sources, pass, &file_tokens);
        let item_index = ItemIndex::new(&items);

        let mut roots = vec![pass.role.entry_point().into()];
        if pass.role != Role::Sound {
            roots.push(VR_ENTRY_POINT.into());
        }
        roots.extend(pass.preprocessing.pasted_tokens.iter().cloned());

        let tokens = file_tokens.values().flatten().chain(pass.original_code.iter());
        for word in tokens.filter(|token| token.is_word()) {
            match item_index.find(word.expanded_at.unwrap_or(word.span)) {
                Some(index) => items[index].references.push(word.text.clone()),
                None => roots.push(word.text.clone()),
            }
        }
        Self { items, roots }
    }

    /// Returns the spans of the items that cannot be reached from the roots or from an item whose span is in `kept`.
    fn unused_items(&self, kept: &HashSet<SourceSpan>) -> HashSet<SourceSpan> {
        let mut pending: Vec<&SmolStr> = self.roots.iter().collect();
        let mut unreached: HashMap<&SmolStr, Vec<&Item>> = HashMap::new();
        for item in &self.items {
            unreached.entry(&item.name).or_default().push(item);
            if kept.contains(&item.span) {
                pending.push(&item.name);
            }
        }
        while let Some(name) = pending.pop() {
            for item in unreached.remove(name).unwrap_or_default() {
                pending.extend(&item.references);
            }
        }
        unreached.into_values().flatten().map(|item| item.span).collect()
    }
}

/// Finds the item that contains a source location.
struct ItemIndex {
    /// For each file, the span and the index of each item in it, sorted by position.
    by_file: HashMap<FileId, Vec<(SourceSpan, usize)>>,
}

impl ItemIndex {
    /// Indexes `items`, which must be sorted by their start.
    fn new(items: &[Item]) -> Self {
        let mut by_file: HashMap<_, Vec<_>> = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            by_file.entry(item.span.file).or_default().push((item.span, index));
        }
        Self { by_file }
    }

    /// Returns the index of the item that contains the start of `span`.
    fn find(&self, span: SourceSpan) -> Option<usize> {
        let items = self.by_file.get(&span.file)?;
        let started_count = items.partition_point(|(item_span, _)| item_span.start <= span.start);
        let &(item_span, index) = items[..started_count].last()?;
        (span.start < item_span.end).then_some(index)
    }
}

/// Returns the tokens of each source file of `pass` before preprocessing, without the inactive branches that a bundle
/// removes from included files.
fn tokenize_files(sources: &Sources, pass: &Pass) -> HashMap<FileId, Vec<Token>> {
    let included = pass.includes.iter().filter_map(|include| include.file);
    let mut file_tokens = HashMap::new();
    for file in pass.roots.iter().copied().chain(included) {
        file_tokens.insert(file, tokenize(&sources[file].text, pass.language(), file));
    }
    for branch in inactive_branches(sources, pass) {
        if let Some(tokens) = file_tokens.get_mut(&branch.file) {
            let range = token_range(tokens, branch);
            tokens.drain(range);
        }
    }
    file_tokens
}

/// Returns the indices of the `tokens` that start within `span`.
fn token_range(tokens: &[Token], span: SourceSpan) -> Range<usize> {
    let start = tokens.partition_point(|token| token.span.start < span.start);
    let end = tokens.partition_point(|token| token.span.start < span.end);
    start..end
}

/// Returns the declarations and macros of `pass` that could safely be removed if they are unused, sorted by their
/// start. `file_tokens` are the tokens of each of its files.
fn removable_items(sources: &Sources, pass: &Pass, file_tokens: &HashMap<FileId, Vec<Token>>) -> Vec<Item> {
    let mut items = declaration_items(pass);
    items.retain(|item| {
        let tokens = file_tokens.get(&item.span.file);
        tokens.is_some_and(|tokens| has_self_contained_directives(&tokens[token_range(tokens, item.span)]))
    });

    // A name that `##` builds appears nowhere in the text, and another `#define` could make it any library macro.
    let uses_token_pasting = file_tokens.values().flatten().any(|token| token.is("##"));
    for (&file, tokens) in file_tokens {
        if is_user_include(sources, pass, file) || (sources.is_library(file) && !uses_token_pasting) {
            items.extend(macro_items(tokens));
        }
    }
    items.sort_by_key(|item| item.span.start);
    items
}

/// Returns an item for every function of `pass`, and for the global variables and structs of its included files. Code
/// with a syntax error has no items.
fn declaration_items(pass: &Pass) -> Vec<Item> {
    let code = &pass.original_code;
    let tree = code.tree();
    if !tree.errors.is_empty() {
        return Vec::new();
    }
    let mut items: Vec<Item> = tree
        .functions
        .iter()
        .filter_map(|function| create_item(code, function.name, function.tokens.start, function.tokens.end - 1))
        .collect();
    let variables = tree.globals.iter().filter_map(|global| variable_item(code, global));
    let structs = tree.structs.iter().filter_map(|structure| struct_item(code, structure));
    items.extend(
        variables
            .chain(structs)
            .filter(|item| !pass.roots.contains(&item.span.file)),
    );
    items
}

/// Creates the item for the tokens `first..=last` of `code`, whose name is the token `name`. Returns None if they
/// cannot be cut out of one file, because they start or end in a macro, in generated code or in different files.
fn create_item(code: &Code, name: usize, first: usize, last: usize) -> Option<Item> {
    let first = code.get(first)?;
    let last = code.get(last)?;
    let is_in_source = |token: &Token| token.expanded_at.is_none() && !token.generated;
    let is_contiguous = first.span.file == last.span.file && first.span.start < last.span.end;
    if !is_in_source(first) || !is_in_source(last) || !is_contiguous {
        return None;
    }
    Some(Item {
        name: code[name].text.clone(),
        span: SourceSpan {
            end: last.span.end,
            ..first.span
        },
        references: Vec::new(),
    })
}

/// Returns the item for a `global` declaration, if that declares exactly one variable and nothing else.
fn variable_item(code: &Code, global: &Declaration) -> Option<Item> {
    let [variable] = &global.variables[..] else {
        return None;
    };
    // A declaration with a brace also declares a struct or a block, whose other names may be in use.
    if (global.qualifiers.start..variable.name).any(|position| code[position].is("{")) {
        return None;
    }
    create_item(code, variable.name, global.qualifiers.start, global.end)
}

/// Returns the item for a named struct, from its keyword to its closing brace or semicolon. Returns None if the same
/// statement declares variables, as GLSL allows in `struct Ray { ... } ray;`.
fn struct_item(code: &Code, structure: &Struct) -> Option<Item> {
    let name = structure.name?;
    let keyword = name.checked_sub(1)?;
    let close = (name..code.len()).find(|&position| code[position].is("}"))?;
    if code.text(close + 1) == ";" {
        create_item(code, name, keyword, close + 1)
    } else if code.language() == Language::Wgsl {
        create_item(code, name, keyword, close)
    } else {
        None
    }
}

/// Returns an item for each `#define` among a file's `tokens`. If the line is wrapped in `#ifndef` and `#endif`, which
/// let the user define the macro first, the item includes those lines.
fn macro_items(tokens: &[Token]) -> Vec<Item> {
    let lines: Vec<&[Token]> = lines(tokens).collect();
    let is_directive =
        |index: usize, name: &str| lines.get(index).is_some_and(|line| directive_name(line) == Some(name));

    let mut items = Vec::new();
    for (index, &line) in lines.iter().enumerate() {
        let (Some("define"), Some(name)) = (directive_name(line), line.get(2)) else {
            continue;
        };
        let is_guarded = index > 0 && is_directive(index - 1, "ifndef") && is_directive(index + 1, "endif");
        let first_line = if is_guarded { lines[index - 1] } else { line };
        let last_line = if is_guarded { lines[index + 1] } else { line };
        items.push(Item {
            name: name.text.clone(),
            span: SourceSpan {
                end: last_line[last_line.len() - 1].span.end,
                ..first_line[0].span
            },
            references: Vec::new(),
        });
    }
    items
}

/// Returns whether the only directives among `tokens` are balanced `#if` blocks. Removing such tokens does not change
/// how the rest of the file is preprocessed.
fn has_self_contained_directives(tokens: &[Token]) -> bool {
    let mut depth = 0;
    for name in lines(tokens).filter_map(directive_name) {
        match name {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "else" | "elif" if depth > 0 => {}
            "endif" if depth > 0 => depth -= 1,
            _ => return false,
        }
    }
    depth == 0
}

/// Returns the spans of the `unused` items, extended to their comments, and the inactive branches of included files.
fn spans_to_remove(sources: &Sources, pass: &Pass, unused: &HashSet<SourceSpan>) -> Vec<SourceSpan> {
    let mut spans = inactive_branches(sources, pass);
    for &span in unused {
        spans.push(extend_to_comments(&sources[span.file].text, span));
    }
    spans
}

/// Extends the `span` of a declaration in `text` to its whole lines and the `//` comment above it. If that would leave
/// two blank lines in a row, one of them is included too. A declaration that shares a line with other code is not
/// extended.
fn extend_to_comments(text: &str, span: SourceSpan) -> SourceSpan {
    let mut lines_before = text[..span.start as usize].split_inclusive('\n').rev().peekable();
    let mut lines_after = text[span.end as usize..].split_inclusive('\n');
    let indent = lines_before.next_if(|line| !line.ends_with('\n')).unwrap_or_default();
    let rest_of_line = lines_after.next().unwrap_or_default();
    if !is_blank(indent) || !(is_blank(rest_of_line) || is_only_comment(rest_of_line)) {
        return span;
    }
    let mut start = span.start as usize - indent.len();
    let mut end = span.end as usize + rest_of_line.len();

    let mut comment_length = 0;
    while let Some(line) = lines_before.next_if(|line| is_only_comment(line)) {
        comment_length += line.len();
    }
    let line_above = lines_before.next();
    // A comment at the top of a file is about the whole file, and may be its licence.
    if line_above.is_some() {
        start -= comment_length;
    }

    if let Some(line_below) = lines_after.next()
        && is_blank(line_below)
        && line_above.is_none_or(is_blank)
    {
        end += line_below.len();
    }
    SourceSpan {
        start: start as u32,
        end: end as u32,
        ..span
    }
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Returns whether `line` is certainly nothing but a `//` comment. A backslash, a lone carriage return or a `*/` could
/// mean that it affects code.
fn is_only_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
        && !line.trim_end().contains('\r')
        && !line.contains('\\')
        && !line.contains("*/")
}
