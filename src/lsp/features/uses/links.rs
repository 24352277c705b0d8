//! Groups the occurrences of one name in one shader by what they refer to. A rename must change a whole group.
//!
//! Where the meaning is uncertain, as in an inactive `#if` branch, an occurrence is linked with everything that it
//! could refer to. Renaming too much keeps a shader working, and renaming too little does not.

use std::collections::{HashMap, HashSet};

use super::declaration_scope::{DeclarationScope, struct_containing};
use super::occurrences::{Occurrence, OccurrenceContext, declared_name};
use super::reserved;
use super::unit::TranslationUnit;
use crate::lsp::features::navigation::declaration_span;
use crate::project::Project;
use crate::project::parameters::{DeclarationKind, ParameterDeclaration};
use crate::syntax::Code;
use crate::syntax::source::{Origin, SourceSpan};
use crate::syntax::tree::{NameResolution, NameRole, Symbol};
use crate::syntax::types::{BaseType, parse_swizzle};

/// For each image input NAME, ISF also declares `_NAME` followed by each of these suffixes.
const IMAGE_SUFFIXES: [&str; 3] = ["_imgSize", "_imgRect", "_flip"];

/// The relations between the occurrences of one name in one shader.
#[derive(Default)]
pub struct Links {
    /// Sets of occurrences that must be renamed together. Groups that have a span in common count as one group.
    pub groups: Vec<Vec<SourceSpan>>,
    pub declarations: Vec<SourceSpan>,
    /// The occurrences that cannot be renamed, each with the reason.
    pub reserved: Vec<(SourceSpan, String)>,
}

/// Identifies a group of occurrences within one translation unit.
#[derive(Clone, PartialEq, Eq, Hash)]
enum UnitKey {
    /// The uses of the symbol that is declared at this span.
    Symbol(SourceSpan),
    /// The uses that refer to nothing that the code declares, such as a built-in.
    Undeclared,
    /// The definitions, tests and uses of the macro with this name.
    Macro,
    /// The uses of a parameter of the macro whose name is at this span.
    MacroParameter(SourceSpan),
    /// The uses that, with the inactive branches inserted again, refer to something declared in this scope.
    Scope(DeclarationScope),
    /// The uses that could refer to any global with this name.
    AnyGlobal,
    /// The uses that could refer to any struct field with this name.
    AnyField,
}

/// Identifies a group of declarations across the translation units of a shader.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ShaderKey {
    /// The declarations of the storage buffer with this name, which passes share.
    Storage,
    /// The declarations of a field in the elements of the named storage buffer.
    StorageField(String),
    /// The declarations of the parameter with this index.
    Parameter(usize),
    /// The declarations of a varying in a vertex shader and in its fragment shader.
    Varying,
    /// The occurrences of an ISF input or buffer in the JSON header, and the declarations that are generated from them.
    Header,
}

impl Links {
    /// Groups all occurrences of `name` in `project`, first within each translation unit and then across them.
    pub fn find(project: &Project, name: &str) -> Self {
        let mut links = Self::default();
        let mut shared: HashMap<ShaderKey, Vec<SourceSpan>> = HashMap::new();
        for unit in TranslationUnit::all(project) {
            let mut linker = Linker {
                project,
                unit: &unit,
                name,
                occurrences: unit.occurrences(name),
                groups: HashMap::new(),
                shared: &mut shared,
                links: &mut links,
            };
            linker.link_active_code();
            linker.reserve_pasted_names();
            linker.link_inactive_code();
            linker.link_directives();
            linker.link_declarations();
            linker.link_header();
            linker.link_parameters();
            linker.finish();
        }
        links.groups.extend(shared.into_values());
        links
    }
}

/// Builds the groups of one translation unit.
struct Linker<'a> {
    project: &'a Project,
    unit: &'a TranslationUnit<'a>,
    name: &'a str,
    occurrences: Vec<Occurrence>,
    groups: HashMap<UnitKey, Vec<SourceSpan>>,
    shared: &'a mut HashMap<ShaderKey, Vec<SourceSpan>>,
    links: &'a mut Links,
}

impl<'a> Linker<'a> {
    /// Adds an occurrence to a group of this translation unit.
    fn add(&mut self, key: UnitKey, span: SourceSpan) {
        self.groups.entry(key).or_default().push(span);
    }

    /// Adds an occurrence to a group that spans the shader's translation units.
    fn share(&mut self, key: ShaderKey, span: SourceSpan) {
        self.shared.entry(key).or_default().push(span);
    }

    /// Returns the indices of the tokens in `code` that are the name. A token that `##` or a viewer's macro produced
    /// does not appear in the source text, and is left out.
    fn token_indices(&self, code: &Code) -> Vec<usize> {
        let is_in_source =
            |index: &usize| code[*index].is(self.name) && self.unit.sources.text(code[*index].span) == self.name;
        (0..code.len()).filter(is_in_source).collect()
    }

    /// Returns the symbols with this name that the active code declares, except those whose name a macro produced.
    fn symbols(&self) -> Vec<&'a Symbol> {
        let code = self.unit.active_code();
        let is_in_source = |symbol: &&Symbol| self.unit.sources.text(code[symbol.name].span) == self.name;
        let named = code
            .tree()
            .symbols
            .iter()
            .filter(|symbol| code[symbol.name].is(self.name));
        named.filter(is_in_source).collect()
    }

    /// Returns the source spans of the name's occurrences in the active (preprocessed) code.
    fn active_spans(&self) -> HashSet<SourceSpan> {
        let code = self.unit.active_code();
        self.token_indices(code)
            .into_iter()
            .map(|index| code[index].span)
            .collect()
    }

    /// Groups the occurrences in the active code by the declaration that each resolves to. A field that cannot be
    /// resolved may be any field, unless the name is a valid swizzle.
    fn link_active_code(&mut self) {
        let code = self.unit.active_code();
        let mut declarations = HashMap::new();
        for index in self.token_indices(code) {
            let Some(identifier) = code.tree().identifiers[index] else {
                continue;
            };
            let key = match (identifier.resolves_to, identifier.role) {
                (NameResolution::Symbol(id), _) => {
                    let declared = declarations
                        .entry(id)
                        .or_insert_with(|| declaration_span(code, &code.tree()[id]));
                    UnitKey::Symbol(*declared)
                }
                (NameResolution::Unknown, NameRole::Field) if parse_swizzle(self.name).is_none() => UnitKey::AnyField,
                (_, NameRole::Field) => continue,
                _ => UnitKey::Undeclared,
            };
            self.add(key, code[index].span);
        }
    }

    /// Marks a symbol as impossible to rename if one of its uses is produced by token pasting (`##`), since no edit can
    /// change that use.
    fn reserve_pasted_names(&mut self) {
        let code = self.unit.active_code();
        let sources = self.unit.sources;
        for (index, token) in code.iter().enumerate().filter(|(_, token)| token.is(self.name)) {
            // A pasted token has the span of its first part.
            let spelling = sources.text(token.span);
            let is_pasted = !spelling.is_empty() && spelling != self.name && self.name.starts_with(spelling);
            if is_pasted && let Some(symbol) = code.symbol_at(index) {
                let reason = format!(
                    "`{}` cannot be renamed, because a macro also builds it with `##`",
                    self.name
                );
                self.links.reserved.push((declaration_span(code, symbol), reason));
            }
        }
    }

    /// Groups the occurrences in inactive `#if` branches, by parsing the code with those branches inserted again.
    ///
    /// An inactive branch may use the name or declare it a second time. So if a scope has an inactive occurrence, all
    /// occurrences that resolve to that scope form one group.
    fn link_inactive_code(&mut self) {
        let active = self.active_spans();
        let is_inactive = |span: &SourceSpan| !active.contains(span);
        let in_code = self
            .occurrences
            .iter()
            .filter(|occurrence| occurrence.context == OccurrenceContext::Code);
        if !in_code.map(|occurrence| occurrence.span).any(|span| is_inactive(&span)) {
            return;
        }
        let code = self.unit.with_inactive_branches();
        let mut scopes: HashMap<DeclarationScope, Vec<SourceSpan>> = HashMap::new();
        for index in self.token_indices(&code) {
            let span = code[index].span;
            let identifier = code.tree().identifiers[index];
            if let Some(symbol) = code.symbol_at(index) {
                scopes
                    .entry(DeclarationScope::containing(&code, symbol))
                    .or_default()
                    .push(span);
                if symbol.name == index && is_inactive(&span) {
                    self.links.declarations.push(span);
                }
            } else if is_inactive(&span)
                && identifier.is_none_or(|identifier| identifier.resolves_to == NameResolution::Unknown)
            {
                self.link_by_name(span, index > 0 && code[index - 1].is("."));
            }
        }
        for (scope, spans) in scopes {
            if spans.iter().any(is_inactive) {
                self.groups.insert(UnitKey::Scope(scope), spans);
            }
        }
    }

    /// Links an occurrence that no syntax tree resolves. After a dot it may be any field of that name, unless it is a
    /// valid swizzle. Otherwise it may be any global.
    fn link_by_name(&mut self, span: SourceSpan, follows_dot: bool) {
        if !follows_dot {
            self.add(UnitKey::AnyGlobal, span);
        } else if parse_swizzle(self.name).is_none() {
            self.add(UnitKey::AnyField, span);
        }
    }

    /// Groups the occurrences that the preprocessor consumed: macro definitions, tests, parameters and uses, and the
    /// arguments of directives such as `#iUniform` and `#iCompute`.
    fn link_directives(&mut self) {
        let active = self.active_spans();
        let record = &self.unit.pass.preprocessing;
        let definitions = record.macro_definitions.iter().filter(|defined| defined.is(self.name));
        let definitions: Vec<_> = definitions.map(|defined| defined.span).collect();
        let is_macro = !definitions.is_empty();
        // A viewer's prelude defines macros too, and is not among the unit's files.
        for span in definitions {
            self.add(UnitKey::Macro, span);
            self.links.declarations.push(span);
            self.reserve_if_in_prelude(span);
        }
        for occurrence in self.occurrences.clone() {
            let span = occurrence.span;
            match (occurrence.context, occurrence.within_macro) {
                _ if active.contains(&span) => {}
                (OccurrenceContext::MacroParameter, Some(owner)) => {
                    if !self.groups.contains_key(&UnitKey::MacroParameter(owner)) {
                        self.links.declarations.push(span);
                    }
                    self.add(UnitKey::MacroParameter(owner), span);
                }
                (OccurrenceContext::MacroDefinition, _) if !is_macro => {
                    // The `#define` is in an inactive branch. If that were active, it would replace any such global.
                    self.add(UnitKey::Macro, span);
                    self.add(UnitKey::AnyGlobal, span);
                    self.links.declarations.push(span);
                }
                (OccurrenceContext::Uniform, _) => {
                    self.add(UnitKey::Undeclared, span);
                    self.add(UnitKey::AnyGlobal, span);
                    self.links.declarations.push(span);
                }
                (OccurrenceContext::Operand, _) if !is_macro => self.link_by_name(span, occurrence.follows_dot),
                (OccurrenceContext::Code, _) if !is_macro => {}
                _ => self.add(UnitKey::Macro, span),
            }
        }
    }

    /// Records the name's declarations in the active code. Storage buffers, their fields and varyings are matched by
    /// name with those of other translation units, so they join shared groups. Any other global may be reserved.
    fn link_declarations(&mut self) {
        let pass = self.unit.pass;
        let code = self.unit.active_code();
        let has_vertex_shader = self.project.passes.iter().any(|pass| pass.vertex_shader.is_some());
        for symbol in self.symbols() {
            let span = code[symbol.name].span;
            self.links.declarations.push(span);
            self.reserve_if_in_prelude(span);
            match DeclarationScope::containing(code, symbol) {
                DeclarationScope::Block(_) => {}
                DeclarationScope::Struct(_) => self.link_storage_field(symbol),
                DeclarationScope::Global if pass.storages.iter().any(|storage| storage.name == self.name) => {
                    self.share(ShaderKey::Storage, span);
                }
                DeclarationScope::Global if has_vertex_shader && reserved::is_varying(code, symbol) => {
                    self.share(ShaderKey::Varying, span);
                }
                DeclarationScope::Global => {
                    let reason = reserved::reason_for_global(self.project, pass, symbol);
                    self.links.reserved.extend(reason.map(|reason| (span, reason)));
                }
            }
        }
    }

    /// Links a struct field with the same field in other passes, if the struct is the element type of a storage buffer.
    /// Passes that share a storage buffer must agree on its fields.
    fn link_storage_field(&mut self, field: &Symbol) {
        let code = self.unit.active_code();
        let Some(owner) = struct_containing(code, field) else {
            return;
        };
        for storage in &self.unit.pass.storages {
            let mut globals = code.tree().symbols.iter().filter(|symbol| symbol.is_global);
            if globals.any(|symbol| code[symbol.name].is(&storage.name) && symbol.ty.base == BaseType::Struct(owner)) {
                self.share(ShaderKey::StorageField(storage.name.clone()), code[field.name].span);
            }
        }
    }

    /// Returns the spans at which the name appears in the shader's ISF header.
    fn header_spans(&self) -> Vec<SourceSpan> {
        let all = self.unit.pass.header_names.iter().copied();
        all.filter(|&span| self.unit.sources.text(span) == self.name).collect()
    }

    /// Marks a declaration as impossible to rename if it is in the prelude that halfshade generates for a viewer's
    /// dialect, unless it was generated from the shader's own header.
    fn reserve_if_in_prelude(&mut self, declaration: SourceSpan) {
        let is_in_prelude = self.unit.sources[declaration.file].origin == Origin::Generated;
        if is_in_prelude && self.header_spans().is_empty() {
            self.links
                .reserved
                .push((declaration, reserved::viewer_name_message(self.name)));
        }
    }

    /// Links the name of an ISF input or buffer in the JSON header with its declaration in the generated prelude, and
    /// with the NAME part of derived identifiers such as `_NAME_imgSize`.
    fn link_header(&mut self) {
        let code = self.unit.active_code();
        let mut spans = self.header_spans();
        let Some(&first) = spans.first() else { return };
        self.links.declarations.push(first);
        let declared = self.symbols().into_iter().filter(|symbol| symbol.is_global);
        let declared = declared.map(|symbol| code[symbol.name].span);
        spans.extend(declared.filter(|span| self.unit.sources[span.file].origin == Origin::Generated));
        for suffix in IMAGE_SUFFIXES {
            for derived in self.unit.occurrences(&format!("_{}{suffix}", self.name)) {
                spans.push(SourceSpan {
                    start: derived.span.start + 1,
                    end: derived.span.end - suffix.len() as u32,
                    ..derived.span
                });
            }
        }
        self.shared.entry(ShaderKey::Header).or_default().extend(spans);
    }

    /// Links the declarations of a parameter that is declared more than once. Declarations with the same name and
    /// default are one parameter, so renaming only some of them would split it.
    fn link_parameters(&mut self) {
        let sources = self.unit.sources;
        for (index, parameter) in self.project.parameters.iter().enumerate() {
            if parameter.declarations.len() < 2 || declared_name(&parameter.name) != self.name {
                continue;
            }
            for declaration in parameter.declarations.iter().filter_map(span_past_name) {
                let line = sources.line_containing(declaration);
                let is_on_line =
                    |span: &SourceSpan| span.file == line.file && (line.start..declaration.end).contains(&span.start);
                let name = self
                    .occurrences
                    .iter()
                    .map(|occurrence| occurrence.span)
                    .rfind(is_on_line);
                if let Some(span) = name {
                    self.share(ShaderKey::Parameter(index), span);
                }
            }
        }
    }

    /// Adds the name's global and field declarations to the groups of the occurrences that may refer to any global or
    /// any field. Then moves this unit's groups to the result.
    fn finish(mut self) {
        let code = self.unit.active_code();
        for symbol in self.symbols() {
            let key = match DeclarationScope::containing(code, symbol) {
                DeclarationScope::Global => UnitKey::AnyGlobal,
                DeclarationScope::Struct(_) => UnitKey::AnyField,
                DeclarationScope::Block(_) => continue,
            };
            if let Some(group) = self.groups.get_mut(&key) {
                group.push(code[symbol.name].span);
            }
        }
        self.links.groups.extend(self.groups.into_values());
    }
}

/// Returns a span in a parameter's declaration that ends after its name: the whole directive or uniform declaration, or
/// else the first number of its value.
fn span_past_name(declaration: &ParameterDeclaration) -> Option<SourceSpan> {
    match declaration.kind {
        DeclarationKind::Directive { line: whole, .. } | DeclarationKind::Uniform(Some(whole)) => Some(whole),
        _ => declaration.literals.first().copied(),
    }
}
