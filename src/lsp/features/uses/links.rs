//! Groups the occurrences of one name in one shader by what they mean.
//!
//! Where the meaning is in doubt, as in a dead branch, an occurrence joins everything that it could mean. Renaming more
//! than is needed keeps a shader working, and renaming less does not.

use std::collections::{HashMap, HashSet};

use super::fixed;
use super::occurrences::{Context, Occurrence};
use super::unit::Unit;
use crate::lsp::features::navigation::declared_at;
use crate::project::Project;
use crate::project::parameters::{DeclarationKind, ParameterDeclaration};
use crate::syntax::Code;
use crate::syntax::source::{Origin, SourceSpan};
use crate::syntax::tree::{NameResolution, NameRole, Symbol, SymbolKind};
use crate::syntax::types::{BaseType, parse_swizzle};

/// ISF declares `_NAME` with each of these after it for every image.
const IMAGE_SUFFIXES: [&str; 3] = ["_imgSize", "_imgRect", "_flip"];

/// What the occurrences of one name in one shader have to do with each other.
#[derive(Default)]
pub struct Links {
    /// Places that must keep one name. Two groups that share a place are one.
    pub groups: Vec<Vec<SourceSpan>>,
    pub declarations: Vec<SourceSpan>,
    /// The places that cannot be renamed, each with the reason.
    pub fixed: Vec<(SourceSpan, String)>,
}

/// What the members of a group have in common within one unit.
#[derive(Clone, PartialEq, Eq, Hash)]
enum UnitKey {
    /// They mean the symbol that is declared at this place.
    Symbol(SourceSpan),
    /// They mean nothing that the code declares.
    Free,
    Macro,
    /// They are one parameter of the macro whose name is at this place.
    MacroParameter(SourceSpan),
    /// With the dead branches put back in, they mean something that is declared in this scope.
    Scope(Scope),
    /// They could mean any global of that name.
    AnyGlobal,
    /// They could mean any field of that name.
    AnyField,
}

/// Where a name may be declared once, apart from overloads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Scope {
    Global,
    /// A block, by the position of its end.
    Block(usize),
    /// A struct, by its name.
    Struct(String),
}

/// What the members of a group have in common across the units of a shader.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ShaderKey {
    /// They declare the storage of that name, which passes share.
    Storage,
    /// They declare a field of the elements of this storage.
    StorageField(String),
    /// They declare the parameter with this index.
    Parameter(usize),
    /// They declare a varying in a vertex shader or in its fragment shader.
    Varying,
    /// They spell an ISF input or buffer.
    Header,
}

impl Scope {
    pub fn of(code: &Code, symbol: &Symbol) -> Self {
        if symbol.kind == SymbolKind::Field {
            let owner = struct_of(code, symbol).and_then(|index| code.tree().structs[index].name);
            Self::Struct(owner.map_or("", |name| code.text(name)).to_owned())
        } else if symbol.is_global {
            Self::Global
        } else {
            Self::Block(symbol.scope.end)
        }
    }
}

/// The index of the struct that has `field`.
fn struct_of(code: &Code, field: &Symbol) -> Option<usize> {
    code.tree().structs.iter().position(|one| {
        let mut variables = one.fields.iter().flat_map(|declaration| &declaration.variables);
        variables.any(|variable| variable.name == field.name)
    })
}

impl Links {
    pub fn of(project: &Project, name: &str) -> Self {
        let mut links = Self::default();
        let mut shared: HashMap<ShaderKey, Vec<SourceSpan>> = HashMap::new();
        for unit in Unit::all(project) {
            let mut linker = Linker {
                project,
                unit: &unit,
                name,
                occurrences: unit.occurrences(name),
                groups: HashMap::new(),
                shared: &mut shared,
                links: &mut links,
            };
            linker.link_live_code();
            linker.note_pasted_uses();
            linker.link_dead_code();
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

/// Finds the groups of one unit.
struct Linker<'a> {
    project: &'a Project,
    unit: &'a Unit<'a>,
    name: &'a str,
    occurrences: Vec<Occurrence>,
    groups: HashMap<UnitKey, Vec<SourceSpan>>,
    shared: &'a mut HashMap<ShaderKey, Vec<SourceSpan>>,
    links: &'a mut Links,
}

impl<'a> Linker<'a> {
    fn add(&mut self, key: UnitKey, place: SourceSpan) {
        self.groups.entry(key).or_default().push(place);
    }

    fn share(&mut self, key: ShaderKey, place: SourceSpan) {
        self.shared.entry(key).or_default().push(place);
    }

    /// The positions of the name in `code`. A token that `##` or a viewer's macro made is spelt nowhere, and is left out.
    fn positions_in(&self, code: &Code) -> Vec<usize> {
        let is_spelt = |at: &usize| code[*at].is(self.name) && self.unit.sources.text(code[*at].span) == self.name;
        (0..code.len()).filter(is_spelt).collect()
    }

    /// The symbols of that name which the live code declares.
    fn symbols(&self) -> Vec<&'a Symbol> {
        let code = self.unit.written_code();
        let is_spelt = |symbol: &&Symbol| self.unit.sources.text(code[symbol.name].span) == self.name;
        let named = code.tree().symbols.iter().filter(|one| code[one.name].is(self.name));
        named.filter(is_spelt).collect()
    }

    fn live_places(&self) -> HashSet<SourceSpan> {
        let code = self.unit.written_code();
        self.positions_in(code).into_iter().map(|at| code[at].span).collect()
    }

    fn link_live_code(&mut self) {
        let code = self.unit.written_code();
        let mut declarations = HashMap::new();
        for at in self.positions_in(code) {
            let Some(mention) = code.tree().identifiers[at] else {
                continue;
            };
            let key = match (mention.resolves_to, mention.role) {
                (NameResolution::Symbol(id), _) => {
                    let declared = declarations
                        .entry(id)
                        .or_insert_with(|| declared_at(code, &code.tree()[id]));
                    UnitKey::Symbol(*declared)
                }
                (NameResolution::Unknown, NameRole::Field) if parse_swizzle(self.name).is_none() => UnitKey::AnyField,
                (_, NameRole::Field) => continue,
                _ => UnitKey::Free,
            };
            self.add(key, code[at].span);
        }
    }

    /// A symbol cannot be renamed if `##` puts its name together somewhere.
    fn note_pasted_uses(&mut self) {
        let code = self.unit.written_code();
        let sources = self.unit.sources;
        for (at, token) in code.iter().enumerate().filter(|(_, token)| token.is(self.name)) {
            // A pasted token has the place of its first part.
            let spelling = sources.text(token.span);
            let is_pasted = !spelling.is_empty() && spelling != self.name && self.name.starts_with(spelling);
            if is_pasted && let Some(symbol) = code.symbol_at(at) {
                let reason = format!(
                    "`{}` is also put together by `##`, where no edit can reach it",
                    self.name
                );
                self.links.fixed.push((declared_at(code, symbol), reason));
            }
        }
    }

    /// A dead branch may declare the name again, or use it, so a scope with a dead occurrence is linked as a whole.
    fn link_dead_code(&mut self) {
        let live = self.live_places();
        let is_dead = |place: &SourceSpan| !live.contains(place);
        let in_code = self.occurrences.iter().filter(|one| one.context == Context::Code);
        if !in_code.map(|one| one.place).any(|place| is_dead(&place)) {
            return;
        }
        let code = self.unit.with_dead_branches();
        let mut scopes: HashMap<Scope, Vec<SourceSpan>> = HashMap::new();
        for at in self.positions_in(&code) {
            let place = code[at].span;
            let mention = code.tree().identifiers[at];
            if let Some(symbol) = code.symbol_at(at) {
                scopes.entry(Scope::of(&code, symbol)).or_default().push(place);
                if symbol.name == at && is_dead(&place) {
                    self.links.declarations.push(place);
                }
            } else if is_dead(&place) && mention.is_none_or(|mention| mention.resolves_to == NameResolution::Unknown) {
                self.link_by_name(place, at > 0 && code[at - 1].is("."));
            }
        }
        for (scope, places) in scopes {
            if places.iter().any(is_dead) {
                self.groups.insert(UnitKey::Scope(scope), places);
            }
        }
    }

    /// Links an occurrence that no tree explains.
    fn link_by_name(&mut self, place: SourceSpan, follows_dot: bool) {
        if !follows_dot {
            self.add(UnitKey::AnyGlobal, place);
        } else if parse_swizzle(self.name).is_none() {
            self.add(UnitKey::AnyField, place);
        }
    }

    /// Links the occurrences that the preprocessor consumed.
    fn link_directives(&mut self) {
        let live = self.live_places();
        let survey = &self.unit.pass.survey;
        let definitions = survey.macro_definitions.iter().filter(|defined| defined.is(self.name));
        let definitions: Vec<_> = definitions.map(|defined| defined.span).collect();
        let is_macro = !definitions.is_empty();
        // A viewer's prelude defines macros too, and is not among the unit's files.
        for place in definitions {
            self.add(UnitKey::Macro, place);
            self.links.declarations.push(place);
            self.note_if_fixed(place);
        }
        for occurrence in self.occurrences.clone() {
            let place = occurrence.place;
            match (occurrence.context, occurrence.within_macro) {
                _ if live.contains(&place) => {}
                (Context::MacroParameter, Some(owner)) => {
                    if !self.groups.contains_key(&UnitKey::MacroParameter(owner)) {
                        self.links.declarations.push(place);
                    }
                    self.add(UnitKey::MacroParameter(owner), place);
                }
                (Context::MacroDefinition, _) if !is_macro => {
                    // With that branch live, the macro would stand in for a global of its name.
                    self.add(UnitKey::Macro, place);
                    self.add(UnitKey::AnyGlobal, place);
                    self.links.declarations.push(place);
                }
                (Context::Uniform, _) => {
                    self.add(UnitKey::Free, place);
                    self.add(UnitKey::AnyGlobal, place);
                    self.links.declarations.push(place);
                }
                (Context::Operand, _) if !is_macro => self.link_by_name(place, occurrence.follows_dot),
                (Context::Code, _) if !is_macro => {}
                _ => self.add(UnitKey::Macro, place),
            }
        }
    }

    /// Links the declarations that are matched by name with those of other units.
    fn link_declarations(&mut self) {
        let pass = self.unit.pass;
        let code = self.unit.written_code();
        let has_vertex_shader = self.project.passes.iter().any(|one| one.vertex_shader.is_some());
        for symbol in self.symbols() {
            let place = code[symbol.name].span;
            self.links.declarations.push(place);
            self.note_if_fixed(place);
            match Scope::of(code, symbol) {
                Scope::Block(_) => {}
                Scope::Struct(_) => self.link_storage_field(symbol),
                Scope::Global if pass.storages.iter().any(|storage| storage.name == self.name) => {
                    self.share(ShaderKey::Storage, place);
                }
                Scope::Global if has_vertex_shader && fixed::is_varying(code, symbol) => {
                    self.share(ShaderKey::Varying, place);
                }
                Scope::Global => {
                    let reason = fixed::reason_for_global(self.project, pass, symbol);
                    self.links.fixed.extend(reason.map(|reason| (place, reason)));
                }
            }
        }
    }

    /// Passes that share a storage must agree on the fields of its elements.
    fn link_storage_field(&mut self, field: &Symbol) {
        let code = self.unit.written_code();
        let Some(owner) = struct_of(code, field) else { return };
        for storage in &self.unit.pass.storages {
            let mut globals = code.tree().symbols.iter().filter(|symbol| symbol.is_global);
            if globals.any(|symbol| code[symbol.name].is(&storage.name) && symbol.ty.base == BaseType::Struct(owner)) {
                self.share(ShaderKey::StorageField(storage.name.clone()), code[field.name].span);
            }
        }
    }

    /// The places in the shader's header that spell the name.
    fn header_places(&self) -> Vec<SourceSpan> {
        let all = self.unit.pass.header_names.iter().copied();
        all.filter(|&place| self.unit.sources.text(place) == self.name)
            .collect()
    }

    fn note_if_fixed(&mut self, declaration: SourceSpan) {
        let is_in_prelude = self.unit.sources[declaration.file].origin == Origin::Generated;
        if is_in_prelude && self.header_places().is_empty() {
            self.links.fixed.push((declaration, fixed::supplied(self.name)));
        }
    }

    /// Links an ISF input's or buffer's spellings in the header with the declaration that the prelude has for it.
    fn link_header(&mut self) {
        let code = self.unit.written_code();
        let mut places = self.header_places();
        let Some(&first) = places.first() else { return };
        self.links.declarations.push(first);
        let declared = self.symbols().into_iter().filter(|symbol| symbol.is_global);
        let declared = declared.map(|symbol| code[symbol.name].span);
        places.extend(declared.filter(|place| self.unit.sources[place.file].origin == Origin::Generated));
        for suffix in IMAGE_SUFFIXES {
            for derived in self.unit.occurrences(&format!("_{}{suffix}", self.name)) {
                places.push(SourceSpan {
                    start: derived.place.start + 1,
                    end: derived.place.end - suffix.len() as u32,
                    ..derived.place
                });
            }
        }
        self.shared.entry(ShaderKey::Header).or_default().extend(places);
    }

    /// Declarations that agree in their name and their default are one parameter.
    fn link_parameters(&mut self) {
        let sources = self.unit.sources;
        for (index, parameter) in self.project.parameters.iter().enumerate() {
            if parameter.declarations.len() < 2 || declared_name(&parameter.name) != self.name {
                continue;
            }
            for site in parameter.declarations.iter().filter_map(end_of_site) {
                let line = sources.line_containing(site);
                let is_on_line =
                    |place: &SourceSpan| place.file == line.file && (line.start..site.end).contains(&place.start);
                let name = self.occurrences.iter().map(|one| one.place).rfind(is_on_line);
                if let Some(place) = name {
                    self.share(ShaderKey::Parameter(index), place);
                }
            }
        }
    }

    /// Joins the occurrences that are known only by name to all that they could mean, and hands the groups over.
    fn finish(mut self) {
        let code = self.unit.written_code();
        for symbol in self.symbols() {
            let key = match Scope::of(code, symbol) {
                Scope::Global => UnitKey::AnyGlobal,
                Scope::Struct(_) => UnitKey::AnyField,
                Scope::Block(_) => continue,
            };
            if let Some(group) = self.groups.get_mut(&key) {
                group.push(code[symbol.name].span);
            }
        }
        self.links.groups.extend(self.groups.into_values());
    }
}

/// A parameter's name in the code. The second parameter of one name is called `NAME.2`.
pub fn declared_name(parameter: &str) -> &str {
    parameter.split('.').next().unwrap_or_default()
}

/// A place in a parameter's declaration that ends after its name.
fn end_of_site(site: &ParameterDeclaration) -> Option<SourceSpan> {
    match site.kind {
        DeclarationKind::Directive { line: whole, .. } | DeclarationKind::Uniform(Some(whole)) => Some(whole),
        _ => site.literals.first().copied(),
    }
}
