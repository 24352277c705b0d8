//! Finds the text that a bundle can do without: functions that nothing calls, and in included files also the other
//! declarations that nothing names and the `#if` branches that are not taken.
//!
//! It goes by names in the text, and not by the tree's scopes. So what a macro or a branch that is switched off in
//! the shader's own file names is kept, and the bundle still runs when its reader flips that `#define`.

use std::collections::{HashMap, HashSet};

use smol_str::SmolStr;

use super::includes::{dead_branches, is_user_include};
use super::text::{directive, lines};
use crate::project::{Pass, Project, Role};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// The site calls it in a headset.
const VR_ENTRY: &str = "mainVR";

/// A declaration that can be cut out of its file.
struct Item {
    name: SmolStr,
    place: SourceSpan,
    /// The words in it.
    words: Vec<SmolStr>,
}

/// The items of a pass, and the words outside them.
struct Items {
    items: Vec<Item>,
    roots: Vec<SmolStr>,
}

/// For passes that are one text with several entry points. Each place has its comment and its line end.
pub fn in_one_file(project: &Project, passes: &[&Pass]) -> Vec<SourceSpan> {
    let last_pass = passes[passes.len() - 1];
    let mut items = Items::of(&project.sources, last_pass);
    items
        .roots
        .extend(passes.iter().map(|pass| pass.role.entry_point().into()));
    places_to_remove(&project.sources, last_pass, &items.unused(&HashSet::new()))
}

/// For each pass. What is in the `shared` files goes only if no pass uses it.
pub fn in_each_pass(project: &Project, shared: &[FileId]) -> Vec<Vec<SourceSpan>> {
    let items: Vec<_> = project
        .passes
        .iter()
        .map(|pass| Items::of(&project.sources, pass))
        .collect();
    let mut kept = HashSet::new();
    loop {
        let unused: Vec<_> = items.iter().map(|items| items.unused(&kept)).collect();
        let is_disputed =
            |place: &&SourceSpan| shared.contains(&place.file) && !unused.iter().all(|own| own.contains(place));
        let count = kept.len();
        kept.extend(unused.iter().flatten().filter(is_disputed));
        if kept.len() == count {
            return (project.passes.iter().zip(&unused))
                .map(|(pass, unused)| places_to_remove(&project.sources, pass, unused))
                .collect();
        }
    }
}

impl Items {
    fn of(sources: &Sources, pass: &Pass) -> Self {
        let files = pass
            .roots
            .iter()
            .copied()
            .chain(pass.includes.iter().filter_map(|include| include.file));
        let mut texts: HashMap<_, _> = files
            .map(|file| (file, tokenize(&sources[file].text, pass.language(), file)))
            .collect();
        for branch in dead_branches(sources, pass) {
            if let Some(text) = texts.get_mut(&branch.file) {
                let [start, end] =
                    [branch.start, branch.end].map(|at| text.partition_point(|token| token.span.start < at));
                text.drain(start..end);
            }
        }
        let mut items = declarations(pass);
        items.retain(|item| {
            texts
                .get(&item.place.file)
                .is_some_and(|text| stands_alone(item.place, text))
        });
        // A name that is pasted together is in no text, and another `#define` could make it any of the library's.
        let has_pasting = texts.values().flatten().any(|token| token.is("##"));
        for (&file, text) in &texts {
            if is_user_include(sources, pass, file) || (sources.is_library(file) && !has_pasting) {
                items.extend(macros(text));
            }
        }
        items.sort_by_key(|item| item.place.start);

        let mut by_file = HashMap::<_, Vec<_>>::new();
        for (index, item) in items.iter().enumerate() {
            by_file.entry(item.place.file).or_default().push((item.place, index));
        }
        let owner = |at: SourceSpan| {
            let places = by_file.get(&at.file)?;
            let (place, index) = places[..places.partition_point(|(place, _)| place.start <= at.start)].last()?;
            (at.start < place.end).then_some(*index)
        };
        let mut roots = vec![pass.role.entry_point().into()];
        roots.extend((pass.role != Role::Sound).then_some(VR_ENTRY.into()));
        roots.extend(pass.survey.pasted_tokens.iter().cloned());
        for word in texts
            .values()
            .flatten()
            .chain(pass.original_code.iter())
            .filter(|token| token.is_word())
        {
            let words =
                owner(word.expanded_at.unwrap_or(word.span)).map_or(&mut roots, |index| &mut items[index].words);
            words.push(word.text.clone());
        }
        Self { items, roots }
    }

    /// Those at the places in `kept` count as used.
    fn unused(&self, kept: &HashSet<SourceSpan>) -> HashSet<SourceSpan> {
        let mut unreached = HashMap::<_, Vec<_>>::new();
        for item in &self.items {
            unreached.entry(&item.name).or_default().push(item);
        }
        let kept = self
            .items
            .iter()
            .filter(|item| kept.contains(&item.place))
            .map(|item| &item.name);
        let mut next: Vec<_> = self.roots.iter().chain(kept).collect();
        while let Some(name) = next.pop() {
            next.extend(
                unreached
                    .remove(name)
                    .into_iter()
                    .flatten()
                    .flat_map(|item| &item.words),
            );
        }
        unreached.into_values().flatten().map(|item| item.place).collect()
    }
}

/// Every function, and the structs and variables of included files. Those that a macro starts or ends are left out.
fn declarations(pass: &Pass) -> Vec<Item> {
    let (code, tree) = (&pass.original_code, pass.original_code.tree());
    if !tree.errors.is_empty() {
        return Vec::new();
    }
    let item = |name: usize, first: usize, last: usize| {
        let ends = [code.get(first)?, code.get(last)?];
        let is_written = ends.iter().all(|end| end.expanded_at.is_none() && !end.generated);
        let place = SourceSpan {
            end: ends[1].span.end,
            ..ends[0].span
        };
        let is_whole = place.file == ends[1].span.file && place.start < place.end;
        (is_written && is_whole).then(|| Item {
            name: code[name].text.clone(),
            place,
            words: Vec::new(),
        })
    };
    let functions = tree
        .functions
        .iter()
        .filter_map(|one| item(one.name, one.tokens.start, one.tokens.end - 1));
    let variables = tree.globals.iter().filter_map(|global| match &global.variables[..] {
        // A declaration with a brace also declares a struct or a block, whose other names may be in use.
        [only] if !(global.qualifiers.start..only.name).any(|at| code[at].is("{")) => {
            item(only.name, global.qualifiers.start, global.end)
        }
        _ => None,
    });
    let structs = tree.structs.iter().filter_map(|structure| {
        let name = structure.name?;
        let close = (name..code.len()).find(|&at| code[at].is("}"))?;
        // In GLSL, variables can be declared in the same statement, as in `struct Ray { ... } ray;`.
        if pass.language() == Language::Glsl && code.text(close + 1) != ";" {
            return None;
        }
        item(
            name,
            name.checked_sub(1)?,
            close + usize::from(code.text(close + 1) == ";"),
        )
    });
    functions
        .chain(
            variables
                .chain(structs)
                .filter(|item| !pass.roots.contains(&item.place.file)),
        )
        .collect()
}

/// Each with the `#ifndef` that lets the user define it first.
fn macros(text: &[Token]) -> Vec<Item> {
    let lines: Vec<_> = lines(text).collect();
    let is = |at: Option<usize>, name: &str| {
        at.and_then(|at| lines.get(at))
            .is_some_and(|line| directive(line) == Some(name))
    };
    let defines = (0..lines.len()).filter(|&at| is(Some(at), "define"));
    let item = |at: usize| {
        let guard = usize::from(is(at.checked_sub(1), "ifndef") && is(Some(at + 1), "endif"));
        let place = SourceSpan {
            end: lines[at + guard].last()?.span.end,
            ..lines[at - guard][0].span
        };
        Some(Item {
            name: lines[at].get(2)?.text.clone(),
            place,
            words: Vec::new(),
        })
    };
    defines.filter_map(item).collect()
}

/// Whether the directives within `place` mean nothing to the rest of the text.
fn stands_alone(place: SourceSpan, text: &[Token]) -> bool {
    let [start, end] = [place.start, place.end].map(|at| text.partition_point(|token| token.span.start < at));
    let mut depth = 0;
    for name in lines(&text[start..end]).filter_map(directive) {
        match name {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "else" | "elif" if depth > 0 => {}
            "endif" if depth > 0 => depth -= 1,
            _ => return false,
        }
    }
    depth == 0
}

/// Returns the `unused` items with their comments, and the dead branches of included files.
fn places_to_remove(sources: &Sources, pass: &Pass, unused: &HashSet<SourceSpan>) -> Vec<SourceSpan> {
    let mut places = dead_branches(sources, pass);
    places.extend(
        unused
            .iter()
            .map(|&place| with_comment(&sources[place.file].text, place)),
    );
    places
}

/// If it has its lines to itself: those, the comment above, and a blank line.
fn with_comment(text: &str, place: SourceSpan) -> SourceSpan {
    let (before, after) = (&text[..place.start as usize], &text[place.end as usize..]);
    let mut earlier = before.split_inclusive('\n').rev().peekable();
    let indent = earlier.next_if(|line| !line.ends_with('\n')).unwrap_or_default();
    let mut later = after.split_inclusive('\n');
    let rest = later.next().unwrap_or_default();
    // After a backslash, a lone carriage return or the end of a block, the line may be more than a comment.
    let is_comment = |line: &str| {
        line.trim_start().starts_with("//")
            && !line.trim_end().contains('\r')
            && !line.contains('\\')
            && !line.contains("*/")
    };
    if !indent.trim().is_empty() || !(rest.trim().is_empty() || is_comment(rest)) {
        return place;
    }
    let comment: usize = std::iter::from_fn(|| earlier.next_if(|line| is_comment(line)))
        .map(str::len)
        .sum();
    // A file's first comment is about all of it, and may be its licence.
    let comment = if earlier.peek().is_some() { comment } else { 0 };
    let is_blank = |line: &&str| line.trim().is_empty();
    let blank = later
        .next()
        .filter(is_blank)
        .filter(|_| earlier.peek().is_none_or(is_blank))
        .unwrap_or_default();
    let (start, end) = (
        before.len() - indent.len() - comment,
        place.end as usize + rest.len() + blank.len(),
    );
    SourceSpan {
        start: start as u32,
        end: end as u32,
        ..place
    }
}
