//! Code completion. The code at the cursor is usually incomplete, so the kind of completion is chosen from the text of
//! the line.

use std::collections::HashSet;
use std::ops::Range;

use super::file_view::FileView;
use super::item::{Insertion, Item, ItemKind, Rank};
use crate::media::stock;
use crate::project::parameters::DeclarationKind;
use crate::syntax::lexer::{TokenKind, tokenize};
use crate::syntax::source::Origin;
use crate::syntax::tree::{ExpressionKind, SymbolKind};
use crate::syntax::types::{BaseType, SWIZZLE_SETS, Type};
use crate::syntax::{Language, builtin, library, predeclared};

const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif include error iChannel0 iChannel1 iChannel2 \
    iChannel3 iPass iUniform iKeyboard iRestart iStorage iCompute iSize";
const CHANNEL_SETTINGS: &str = "WrapMode MinFilter MagFilter Type Flip ColorSpace Alpha";
/// What an `#iChannel` directive accepts in place of a path.
const CHANNEL_SOURCES: &str = "self input input2 keyboard microphone webcam";
const COMMON_KEYWORDS: &str =
    "if else for while switch case default break continue return discard struct const true false";
const GLSL_KEYWORDS: &str = "do in out inout uniform void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 \
    uvec2 uvec3 uvec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D sampler3D samplerCube";
const WGSL_KEYWORDS: &str = "fn let var loop continuing alias override array ptr bool i32 u32 f32 vec2f vec3f vec4f \
    vec2i vec3i vec4i vec2u vec3u vec4u mat2x2f mat3x3f mat4x4f";
/// The start of the summary of each deprecated built-in name. Those names are not offered.
const DEPRECATED_SUMMARY_PREFIX: &str = "An older";
/// The maximum number of entries that path completion reads from one folder.
const MAX_FOLDER_ENTRIES: usize = 500;
const MAX_SWIZZLE_LENGTH: usize = 4;

pub struct Completions {
    /// The byte range of the partly typed text that a chosen item replaces.
    pub replaced: Range<usize>,
    pub items: Vec<Item>,
}

impl FileView<'_> {
    /// Returns the completions for a cursor at `offset`. Depending on the text before the cursor, these are directives,
    /// channel settings, paths, members after a dot, or the names in scope. There are none in a comment or a number.
    pub fn completions(&self, offset: usize) -> Completions {
        let replaced = self.word_at(offset).start..offset;
        let typed = &self.text[replaced.clone()];
        let line_start = self.project.sources.line_containing(self.span(offset..offset)).start as usize;
        let line_before = &self.text[line_start..replaced.start];
        let directive = line_before.trim_start().strip_prefix('#').map(str::trim_start);

        let items = match directive {
            Some("") => keyword_items(DIRECTIVES),
            Some(directive) if directive.ends_with("::") => keyword_items(CHANNEL_SETTINGS),
            Some(directive) if is_in_path_argument(directive) => {
                let path_start = line_start + line_before.rfind(['"', '<']).unwrap_or(0) + 1;
                return self.complete_path(directive, path_start..offset);
            }
            _ if line_before.contains("//") || typed.starts_with(|first: char| first.is_ascii_digit()) => Vec::new(),
            _ if self.is_in_block_comment(offset) => Vec::new(),
            _ if line_before.ends_with('.') => self.member_items(replaced.start - 1, typed),
            _ => self.name_items(replaced.start),
        };
        Completions { replaced, items }
    }

    /// Returns whether the text before `offset` ends inside a `/* */` comment.
    fn is_in_block_comment(&self, offset: usize) -> bool {
        let before = &self.text[..offset];
        // Most cursors are ruled out without reading the file's tokens.
        if before.rfind("/*") <= before.rfind("*/") {
            return false;
        }
        let tokens = tokenize(before, self.language(), self.file);
        tokens.iter().any(|token| token.kind == TokenKind::UnterminatedComment)
    }

    /// Completes the path argument of a directive. `directive` is the text after the `#`, and `typed` is the range of
    /// the text after the opening quote or `<`.
    ///
    /// After `<`, the items are the library's modules. Otherwise they are the entries of the folder typed so far, and
    /// for a channel also the special sources and the stock media.
    fn complete_path(&self, directive: &str, typed: Range<usize>) -> Completions {
        let mut items = Vec::new();
        if directive.contains('<') {
            for module in builtin::library_modules() {
                items.push(Item::new(format!("halfshade/{module}"), ItemKind::Module, Rank::Local));
            }
            return Completions { replaced: typed, items };
        }

        let path = &self.text[typed.clone()];
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        let is_channel = directive.starts_with("iChannel");
        items.extend(self.folder_items(folder, is_channel));
        if is_channel && folder.is_empty() {
            items.extend(keyword_items(CHANNEL_SOURCES));
            for media in stock::all().iter() {
                items.push(Item::new(
                    format!("stock:{}", media.name),
                    ItemKind::Constant,
                    Rank::Library,
                ));
            }
        }
        Completions {
            replaced: typed.start + folder.len()..typed.end,
            items,
        }
    }

    /// Returns an item for each subfolder and shader file in `folder`, which is relative to this file. With
    /// `includes_all_files`, other kinds of file are listed too. Hidden entries are left out.
    fn folder_items(&self, folder: &str, includes_all_files: bool) -> Vec<Item> {
        let Origin::Disk(path) = &self.project.sources[self.file].origin else {
            return Vec::new();
        };
        let Ok(entries) = std::fs::read_dir(path.with_file_name("").join(folder)) else {
            return Vec::new();
        };
        let mut items = Vec::new();
        for entry in entries.flatten().take(MAX_FOLDER_ENTRIES) {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') {
                continue;
            }
            if entry.path().is_dir() {
                items.push(Item::new(name + "/", ItemKind::File, Rank::Local));
            } else if includes_all_files || Language::is_shader_path(&entry.path()) {
                items.push(Item::new(name, ItemKind::File, Rank::Local));
            }
        }
        items
    }

    /// Returns the members of the expression before the dot at `dot_offset`: a struct's fields, a vector's swizzles, or
    /// `length()` for a GLSL array. `typed` is the text between the dot and the cursor.
    fn member_items(&self, dot_offset: usize, typed: &str) -> Vec<Item> {
        let ty = self.type_before_dot(dot_offset);
        if ty.array_depth > 0 {
            return match self.language() {
                Language::Glsl => keyword_items("length()"),
                Language::Wgsl => Vec::new(),
            };
        }
        if let BaseType::Struct(index) = ty.base {
            let tree = self.code.tree();
            let fields = tree.structs[index].fields.iter().flat_map(|field| &field.variables);
            return fields.map(|field| self.describe_symbol(&tree[field.symbol])).collect();
        }

        let Some((scalar, width @ 2..)) = ty.as_vector() else {
            return Vec::new();
        };
        let mut items = Vec::new();
        for swizzle in swizzle_candidates(width.into(), typed) {
            items.push(Item {
                detail: self.code.type_name(Type::vector(scalar, swizzle.len() as u8)),
                ..Item::new(swizzle, ItemKind::Field, Rank::Local)
            });
        }
        items
    }

    /// Returns the type of the expression that ends just before the dot at `dot_offset`, which may be unknown.
    fn type_before_dot(&self, dot_offset: usize) -> Type {
        let dot_span = self.span(dot_offset..dot_offset + 1);
        let Some(dot) = self.code.iter().position(|token| token.span == dot_span) else {
            return Type::UNKNOWN;
        };
        // The tree lists inner expressions first, so in `a + b.` this finds `b`.
        let mut expressions = self.code.tree().expressions.iter();
        let base = expressions
            .find(|expression| expression.tokens.end == dot && !matches!(expression.kind, ExpressionKind::Missing));
        base.map_or(Type::UNKNOWN, |base| base.ty)
    }

    /// Returns every name that can be used at `offset`: the shader's own, the built-in ones, the keywords, and the
    /// shader library's. Each name appears once.
    fn name_items(&self, offset: usize) -> Vec<Item> {
        let language = self.language();
        let mut items = self.declared_items(offset);

        let table = predeclared::table(language);
        for name in table.variables.keys().chain(table.functions.keys()) {
            if let Some(item) = self.describe_predeclared(name)
                && !item.summary.starts_with(DEPRECATED_SUMMARY_PREFIX)
            {
                items.push(item);
            }
        }
        items.extend(keyword_items(COMMON_KEYWORDS));
        items.extend(keyword_items(match language {
            Language::Glsl => GLSL_KEYWORDS,
            Language::Wgsl => WGSL_KEYWORDS,
        }));
        items.extend(self.library_items(offset));

        // The first item of each name wins. So an inner declaration shadows an outer one, and a library function that
        // is already included does not add its `#include` again.
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.label.clone()));
        items
    }

    /// Returns the names that the shader declares and that are in scope at `offset`, in this order: locals from the
    /// innermost outwards, globals, macros, and parameters that a directive declares.
    fn declared_items(&self, offset: usize) -> Vec<Item> {
        let cursor = self.cursor_token_index(offset);
        let symbols = self.code.tree().symbols.iter().rev();
        let in_scope = symbols.filter(|symbol| symbol.kind != SymbolKind::Field && symbol.scope.contains(&cursor));
        let (globals, locals): (Vec<_>, Vec<_>) = in_scope.partition(|symbol| symbol.is_global);

        let mut items = Vec::new();
        for symbol in locals.into_iter().chain(globals) {
            items.push(self.describe_symbol(symbol));
        }
        for name in &self.pass.preprocessing.macro_definitions {
            items.push(self.describe_macro(name));
        }
        for parameter in &self.project.parameters {
            let mut declarations = parameter.declarations.iter();
            if declarations.any(|declaration| matches!(declaration.kind, DeclarationKind::Directive { .. })) {
                items.push(Item::new(&parameter.name, ItemKind::Constant, Rank::Global));
            }
        }
        items
    }

    /// Returns the shader library's functions and constants, each with the `#include` line that it needs when it is
    /// used at `offset`.
    fn library_items(&self, offset: usize) -> Vec<Item> {
        let include_offset = self.offset_for_new_include(offset);
        let mut items = Vec::new();
        for entry in library::items(self.language()) {
            let kind = if entry.is_function {
                ItemKind::Function
            } else {
                ItemKind::Constant
            };
            let include = Insertion {
                offset: include_offset,
                text: format!("#include <halfshade/{}>\n", entry.module),
            };
            items.push(Item {
                detail: entry.declaration.clone(),
                summary: entry.summary.clone(),
                include: Some(include),
                ..Item::new(&entry.name, kind, Rank::Library)
            });
        }
        items
    }

    /// Returns the byte offset at which to insert a new `#include` line: after the directives at the top of the file,
    /// because those may configure the library, but outside any `#if` and before `cursor`.
    fn offset_for_new_include(&self, cursor: usize) -> usize {
        let tokens = tokenize(&self.text[..cursor], self.language(), self.file);
        let lines = tokens.chunk_by(|_, next| !next.starts_line);
        let mut if_depth = 0;
        let mut offset = 0;
        for line in lines.take_while(|line| line[0].is("#")) {
            let directive = line.get(1).map_or("", |name| &name.text);
            if directive.starts_with("if") {
                if_depth += 1;
            } else if directive == "endif" {
                if_depth -= 1;
            }
            let last_token_end = line[line.len() - 1].span.end as usize;
            if if_depth == 0
                && let Some(distance) = self.text[last_token_end..cursor].find('\n')
            {
                offset = last_token_end + distance + 1;
            }
        }
        offset
    }
}

/// Returns a keyword item for each word of a space-separated list.
fn keyword_items(list: &str) -> Vec<Item> {
    list.split_whitespace()
        .map(|word| Item::new(word, ItemKind::Keyword, Rank::Keyword))
        .collect()
}

/// Returns whether the cursor is in the path argument of a directive such as `#include`, `#iChannel0` or `#iPass`.
/// `directive` is the text from after the `#` up to the word at the cursor.
fn is_in_path_argument(directive: &str) -> bool {
    let can_take_path = directive.starts_with('i') && !directive.starts_with("if");
    let is_channel_setting = directive.contains("::");
    can_take_path && !is_channel_setting && directive.contains(['"', '<'])
}

/// Returns the sorted swizzles to offer for a vector with `width` components, in `xyzw` and `rgba` letters.
///
/// Listing every swizzle would be too long. So these are the single components, the prefixes such as `xy` and `xyz`,
/// and, if `typed` is a valid swizzle, `typed` itself and with one more letter.
fn swizzle_candidates(width: usize, typed: &str) -> Vec<String> {
    let mut swizzles = Vec::new();
    for set in &SWIZZLE_SETS[..2] {
        let letters = &set[..width];
        swizzles.extend(letters.chars().map(String::from));
        swizzles.extend((2..=width).map(|length| letters[..length].to_owned()));
        let is_valid = typed.chars().all(|letter| letters.contains(letter));
        if is_valid && (1..MAX_SWIZZLE_LENGTH).contains(&typed.len()) {
            swizzles.push(typed.to_owned());
            swizzles.extend(letters.chars().map(|letter| format!("{typed}{letter}")));
        }
    }
    swizzles.sort();
    swizzles.dedup();
    swizzles
}

/// Returns whether `label` contains the letters of `typed` in order, ignoring case.
pub fn matches_fuzzily(label: &str, typed: &str) -> bool {
    let mut letters = label.chars();
    typed
        .chars()
        .all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
