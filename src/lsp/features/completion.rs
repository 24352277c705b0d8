//! What could stand at the cursor, in code that is usually broken there.

use std::collections::HashSet;
use std::ops::Range;

use super::{Item, ItemKind, Snapshot};
use crate::media::stock;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::Origin;
use crate::syntax::tree::{ExpressionKind, SymbolKind};
use crate::syntax::types::{BaseType, SWIZZLE_SETS, Type};
use crate::syntax::{Language, builtin, library, predeclared};

const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif include error iChannel0 iChannel1 iChannel2 iChannel3 iPass iUniform iKeyboard iRestart iStorage iCompute iSize";
const CHANNEL_SETTINGS: &str = "WrapMode MinFilter MagFilter Type Flip ColorSpace Alpha";
const KEYWORDS: &str = "if else for while switch case default break continue return discard struct const true false";
const GLSL_WORDS: &str = "do in out inout uniform void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 \
    bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D sampler3D samplerCube";
const WGSL_WORDS: &str = "fn let var loop continuing alias override array ptr bool i32 u32 f32 vec2f vec3f vec4f vec2i vec3i \
    vec4i vec2u vec3u vec4u mat2x2f mat3x3f mat4x4f";
/// Entries of one folder that are offered.
const MOST_FILES: usize = 500;

fn keywords(list: &str) -> impl Iterator<Item = Item> {
    list.split_whitespace()
        .map(|word| Item::new(word, ItemKind::Keyword, 3))
}

impl Snapshot<'_> {
    /// The text that a choice takes the place of, and the choices.
    pub fn completions(&self, offset: usize) -> (Range<usize>, Vec<Item>) {
        let typed = self.word_at(offset).start..offset;
        let line =
            &self.text[self.project.sources.line_containing(self.place(offset..offset)).start as usize..typed.start];
        let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
        let items = match directive {
            Some("") => keywords(DIRECTIVES).collect(),
            Some(start) if start.ends_with("::") => keywords(CHANNEL_SETTINGS).collect(),
            Some(start)
                if start.starts_with('i')
                    && !start.starts_with("if")
                    && !start.contains("::")
                    && start.contains(['"', '<']) =>
            {
                return self.paths(
                    start,
                    offset - line.len() - typed.len() + line.rfind(['"', '<']).unwrap_or(0) + 1..offset,
                );
            }
            _ if line.contains("//") || self.text[typed.clone()].starts_with(|first: char| first.is_ascii_digit()) => {
                Vec::new()
            }
            _ if line.ends_with('.') => self.members(typed.start - 1, &self.text[typed.clone()]),
            _ => self.names(typed.start),
        };
        (typed, items)
    }

    /// `typed` is what stands after the quote.
    fn paths(&self, directive: &str, typed: Range<usize>) -> (Range<usize>, Vec<Item>) {
        let written = &self.text[typed.clone()];
        if directive.contains('<') {
            let modules = builtin::library_modules().into_iter();
            return (
                typed,
                modules
                    .map(|module| Item::new(format!("halfshade/{module}"), ItemKind::Module, 0))
                    .collect(),
            );
        }
        let folder = &written[..written.rfind('/').map_or(0, |slash| slash + 1)];
        let (is_channel, mut items) = (directive.starts_with("iChannel"), Vec::new());
        if let Origin::Disk(path) = &self.project.sources[self.file].origin {
            for entry in std::fs::read_dir(path.with_file_name("").join(folder))
                .into_iter()
                .flatten()
                .flatten()
                .take(MOST_FILES)
            {
                let (name, is_folder) = (entry.file_name().to_string_lossy().into_owned(), entry.path().is_dir());
                if !name.starts_with('.') && (is_folder || is_channel || Language::is_shader_path(&entry.path())) {
                    items.push(Item::new(if is_folder { name + "/" } else { name }, ItemKind::File, 0));
                }
            }
        }
        if is_channel && folder.is_empty() {
            items.extend(keywords("self input input2 keyboard microphone webcam"));
            items.extend(
                stock::all()
                    .iter()
                    .map(|stock| Item::new(format!("stock:{}", stock.name), ItemKind::Constant, 4)),
            );
        }
        (typed.start + folder.len()..typed.end, items)
    }

    fn members(&self, dot: usize, typed: &str) -> Vec<Item> {
        let (code, tree) = (self.code, self.code.tree());
        let at = code.iter().position(|token| token.span == self.place(dot..dot + 1));
        // The innermost comes first, so of `a + b.` it is `b`.
        let base = tree
            .expressions
            .iter()
            .find(|one| Some(one.tokens.end) == at && !matches!(one.kind, ExpressionKind::Missing));
        let ty = base.map_or(Type::UNKNOWN, |base| base.ty);
        match (ty.base, ty.as_vector()) {
            _ if ty.array_depth > 0 => keywords(if self.language() == Language::Glsl {
                "length()"
            } else {
                ""
            })
            .collect(),
            (BaseType::Struct(index), _) => {
                let fields = tree.structs[index].fields.iter().flat_map(|field| &field.variables);
                fields.map(|field| self.describe_symbol(&tree[field.symbol])).collect()
            }
            (_, Some((scalar, width @ 2..))) => {
                let mut names = Vec::new();
                for letters in SWIZZLE_SETS[..2].iter().map(|set| &set[..width.into()]) {
                    names.extend(
                        letters
                            .chars()
                            .map(String::from)
                            .chain((2..=letters.len()).map(|length| letters[..length].to_owned())),
                    );
                    // Any other is offered one letter at a time.
                    if (1..4).contains(&typed.len()) && typed.chars().all(|letter| letters.contains(letter)) {
                        names.extend(
                            letters
                                .chars()
                                .map(|letter| format!("{typed}{letter}"))
                                .chain([typed.to_owned()]),
                        );
                    }
                }
                names.sort();
                names.dedup();
                let item = |name: String| Item {
                    detail: code.type_name(Type::vector(scalar, name.len() as u8)),
                    ..Item::new(name, ItemKind::Field, 0)
                };
                names.into_iter().map(item).collect()
            }
            _ => Vec::new(),
        }
    }

    fn names(&self, offset: usize) -> Vec<Item> {
        let (code, language, at) = (self.code, self.language(), self.tokens_before(offset));
        let visible = code
            .tree()
            .symbols
            .iter()
            .rev()
            .filter(|symbol| symbol.kind != SymbolKind::Field && symbol.scope.contains(&at));
        let (globals, locals): (Vec<_>, Vec<_>) = visible.partition(|symbol| symbol.is_global);
        let mut items: Vec<_> = locals
            .into_iter()
            .chain(globals)
            .map(|symbol| self.describe_symbol(symbol))
            .collect();
        items.extend(
            self.pass
                .survey
                .macro_definitions
                .iter()
                .map(|name| self.describe_macro(name)),
        );
        items.extend(
            self.project
                .parameters
                .iter()
                .filter(|one| {
                    one.declarations
                        .iter()
                        .any(|site| matches!(site.kind, crate::project::parameters::DeclarationKind::Directive { .. }))
                })
                .map(|one| Item::new(&one.name, ItemKind::Constant, 1)),
        );
        let table = predeclared::table(language);
        items.extend(
            table
                .variables
                .keys()
                .chain(table.functions.keys())
                .filter_map(|name| self.describe_predeclared(name))
                .filter(|item| !item.summary.starts_with("An older")),
        );
        items.extend(keywords(KEYWORDS).chain(keywords(if language == Language::Glsl {
            GLSL_WORDS
        } else {
            WGSL_WORDS
        })));
        let include_at = self.offset_for_include(offset);
        items.extend(library::items(language).iter().map(|entry| Item {
            detail: entry.declaration.clone(),
            summary: entry.summary.clone(),
            include: Some((include_at, format!("#include <halfshade/{}>\n", entry.module))),
            ..Item::new(
                &entry.name,
                if entry.is_function {
                    ItemKind::Function
                } else {
                    ItemKind::Constant
                },
                4,
            )
        }));
        // The innermost of a name hides the others, and what is included already needs no line.
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(item.label.clone()));
        items
    }

    /// After the directives at the top of the file, among which the library's settings are.
    fn offset_for_include(&self, cursor: usize) -> usize {
        let tokens = tokenize(&self.text[..cursor], self.language(), self.file);
        let (mut depth, mut end) = (0, 0);
        for line in tokens
            .chunk_by(|_, next| !next.starts_line)
            .take_while(|line| line[0].is("#"))
        {
            let name = line.get(1).map_or("", |name| &name.text);
            depth += i32::from(name.starts_with("if")) - i32::from(name == "endif");
            let last = line[line.len() - 1].span.end as usize;
            if let Some(length) = self.text[last..cursor].find('\n').filter(|_| depth == 0) {
                end = last + length + 1;
            }
        }
        end
    }
}
