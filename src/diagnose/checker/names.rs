//! Reports names that are not declared, or not in scope where they are used.

use std::collections::HashMap;

use super::Checker;
use super::suggestions::{closest_spelling, common_type_names, porting_hint, translate_name};
use crate::diagnose::finding::{Finding, MAX_FINDINGS};
use crate::diagnose::hidden_causes::find_commented_out_code;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{Function, Identifier, NameResolution, NameRole, Symbol, SymbolKind};
use crate::syntax::types::BaseType;
use crate::syntax::{GlslProfile, library, predeclared};

/// How many further uses of one undeclared name are recorded. It bounds the work of removing their statements.
const MAX_REPEATS: usize = 1000;

impl<'a> Checker<'a> {
    /// Reports the undeclared names in the user's code. One declaration fixes every use of a name, so only its first
    /// use is reported. A typo has to be fixed at each use, so a name that has a suggested replacement is reported each
    /// time.
    pub(super) fn check_names(&mut self) {
        let code = self.code;
        // For each undeclared name, the index of its first finding.
        let mut first_findings: HashMap<&str, usize> = HashMap::new();
        for (at, identifier) in code.identifiers() {
            if identifier.role == NameRole::Field || code[at].generated || !self.is_undeclared(at, identifier) {
                continue;
            }
            let name = code.text(at);
            let first = first_findings.get(name).copied();
            let needs_finding = first.is_none_or(|first| self.is_fixed_in_place(&self.findings[first]));
            if needs_finding && self.findings.len() < MAX_FINDINGS {
                first_findings.entry(name).or_insert(self.findings.len());
                self.findings.push(self.describe_undeclared(at, identifier.role));
            } else if let Some(first) = first
                && self.findings[first].repeats.len() < MAX_REPEATS
            {
                self.findings[first].repeats.push(at);
            }
        }
    }

    /// Whether the `identifier` at token position `at` refers to nothing. That includes a channel that the pass does
    /// not have. Two cases are excluded: a missing entry point has its own error, and uses of Shadertoy's `iCh0` to
    /// `iCh3` are rewritten before compiling.
    fn is_undeclared(&self, at: usize, identifier: Identifier) -> bool {
        let name = self.code.text(at);
        match identifier.resolves_to {
            NameResolution::Unknown => {
                name != self.pass.role.entry_point() && !matches!(name, "iCh0" | "iCh1" | "iCh2" | "iCh3")
            }
            NameResolution::Predeclared => channel_number(name)
                .is_some_and(|channel| self.pass.channel_shapes().all(|(declared, _)| declared != channel)),
            NameResolution::Symbol(_) => false,
        }
    }

    /// Whether the quick fix of `finding` replaces the very token that the finding marks.
    fn is_fixed_in_place(&self, finding: &Finding) -> bool {
        let token_span = self.code[finding.tokens.start].span;
        finding.fix.as_ref().is_some_and(|fix| fix.span == token_span)
    }

    /// Returns the error for the undeclared name at token position `at`, which is used in `role`. It looks for a cause
    /// in this order: an undeclared channel, a declaration that is out of scope, a declaration hidden in a comment, and
    /// a function that the library expects from the user. Otherwise it suggests another name.
    fn describe_undeclared(&self, at: usize, role: NameRole) -> Finding {
        let name = self.code.text(at);
        let noun = match role {
            NameRole::Call => "function",
            NameRole::Type => "type",
            _ => "variable",
        };
        let mut finding = Finding::new("undeclared", at..at + 1, format!("there is no {noun} `{name}`"));
        // The compilers know more built-in names than our table does.
        let looks_built_in = name.starts_with("gl_") || name.contains("sampler") || name.starts_with("texture_");
        let may_be_desktop_built_in = role != NameRole::Value && self.pass.version == Some(GlslProfile::Desktop);
        finding.needs_confirmation = looks_built_in || may_be_desktop_built_in;

        if let Some(channel) = channel_number(name) {
            return finding.hint(match channel {
                ..=9 => format!("declare the channel first, as in #iChannel{channel} \"image.png\""),
                _ => "channels are iChannel0 to iChannel9".into(),
            });
        }
        if let Some(symbol) = self.find_out_of_scope_symbol(at, role) {
            return self.explain_out_of_scope(finding, symbol);
        }
        if let Some(comment_finding) = find_commented_out_code(self.code, self.sources, 0..at, name) {
            return Finding {
                tokens: at..at + 1,
                ..comment_finding
            };
        }
        if self.sources.is_library(self.code[at].span.file) {
            return match self.library_callback_signature(name) {
                Some(signature) => finding.hint(format!("write a function `{signature}`")),
                None => finding,
            };
        }
        self.suggest_name(finding, at, role)
    }

    /// Adds a hint, and a fix where possible, to the `finding` for the unknown name at token position `at`. The name
    /// may belong to another language, to a library module that is not included, or to glslViewer, or it may be a typo.
    fn suggest_name(&self, finding: Finding, at: usize, role: NameRole) -> Finding {
        let name = self.code.text(at);
        let language = self.code.language();

        if let Some(hint) = porting_hint(name, language) {
            return finding.hint(hint);
        }
        if let Some(translation) = translate_name(name, language) {
            let hint = format!(
                "`{name}` is {}; in {}, write `{}`",
                translation.source_language,
                language.display_name(),
                translation.replacement
            );
            return self.with_replacement(finding.hint(hint), at..at + 1, translation.replacement);
        }
        // Every library name has this prefix. Testing it first avoids parsing the library for other names.
        if name.to_lowercase().starts_with("hs")
            && let Some(item) = library::items(language).iter().find(|item| item.name == name)
        {
            let line = format!("#include <halfshade/{}>", item.module);
            return finding
                .hint(format!("`{name}` is in the shader library; add `{line}`"))
                .with_fix(format!("Add `{line}`"), self.include_insertion_point(at), line + "\n");
        }
        if name.starts_with("u_") && role == NameRole::Value && self.is_glsl() && !self.declares_uniforms() {
            return finding.hint(format!(
                "a file for glslViewer declares its uniforms, as in `uniform float u_time;`; add one for {name}"
            ));
        }
        match closest_spelling(name, self.names_available_at(at, role)) {
            Some(intended) => self.with_spelling_fix(finding, at, intended),
            None => finding,
        }
    }

    /// Returns `finding` with a "did you mean" hint, and a fix that replaces the token at position `at` with
    /// `intended`.
    pub(super) fn with_spelling_fix(&self, finding: Finding, at: usize, intended: &str) -> Finding {
        self.with_replacement(
            finding.hint(format!("did you mean `{intended}`?")),
            at..at + 1,
            intended,
        )
    }

    /// Whether the code has any global `uniform` declaration.
    fn declares_uniforms(&self) -> bool {
        let mut globals = self.tree.globals.iter();
        globals.any(|global| global.has_qualifier(self.code, "uniform"))
    }

    /// Returns the user's symbols that a name in `role` could refer to, whatever their scope: variables for a value,
    /// and functions and types otherwise.
    fn symbols_for_role(&self, role: NameRole) -> impl Iterator<Item = &'a Symbol> + use<'a> {
        let needs_callable = role != NameRole::Value;
        self.tree
            .symbols
            .iter()
            .filter(move |symbol| symbol.kind != SymbolKind::Field && symbol.kind.is_callable() == needs_callable)
    }

    /// Returns the names that could be used in `role` at token position `at`: the user's symbols that are in scope, and
    /// the built-in names and macros that suit the role.
    fn names_available_at(&self, at: usize, role: NameRole) -> Vec<&'a str> {
        let language = self.code.language();
        let built_ins = predeclared::table(language);
        let mut names: Vec<&str> = self
            .symbols_for_role(role)
            .filter(|symbol| symbol.scope.contains(&at))
            .map(|symbol| self.code.text(symbol.name))
            .collect();
        match role {
            NameRole::Value => {
                names.extend(built_ins.variables.keys().copied());
                let macros = &self.pass.preprocessing.macro_definitions;
                names.extend(macros.iter().map(|name| name.text.as_str()));
            }
            NameRole::Call => {
                names.extend(built_ins.functions.keys().copied());
                names.extend(common_type_names(language));
            }
            _ => {
                names.extend(common_type_names(language));
                names.extend(["bool", "void"]);
            }
        }
        names
    }

    /// Returns a symbol with the same name as the unresolved identifier at token position `at`, if there is one that is
    /// global or is declared in the same function.
    fn find_out_of_scope_symbol(&self, at: usize, role: NameRole) -> Option<&'a Symbol> {
        let name = self.code.text(at);
        let function_tokens = self
            .tree
            .enclosing_function(at)
            .map_or(0..0, |function| function.tokens.clone());
        self.symbols_for_role(role).find(|symbol| {
            self.code[symbol.name].is(name) && (symbol.is_global || function_tokens.contains(&symbol.name))
        })
    }

    /// Returns the signature of the WGSL function `name` that the library calls and expects the user to define. WGSL
    /// has no prototypes, so the library gives such signatures in its comments.
    fn library_callback_signature(&self, name: &str) -> Option<&'a str> {
        let prefix = format!("fn {name}(");
        self.sources
            .iter()
            .filter(|(file, _)| self.sources.is_library(*file))
            .flat_map(|(_, source)| source.text.lines())
            .map(|line| line.trim_start_matches(['/', ' ']))
            .find(|line| line.starts_with(&prefix))
    }

    /// Rewords the `finding` for an undeclared name that `symbol` does declare, but in a block that has ended or later
    /// in the code.
    fn explain_out_of_scope(&self, finding: Finding, symbol: &Symbol) -> Finding {
        let name = self.code.text(symbol.name);
        let declared_at = self.code[symbol.name].span;
        let mut finding = finding.note_declaration(name, declared_at);
        if symbol.scope.end <= finding.tokens.start {
            finding.message = format!("`{name}` is declared in a block that has ended");
            return finding.hint("declare it before that block");
        }

        let line = self.sources.locate(declared_at).line;
        finding.code = "declared-later";
        finding.message = format!("`{name}` is used before its definition on line {line}");
        match symbol.kind {
            SymbolKind::Function(index) => self.suggest_prototype(finding, &self.tree.functions[index]),
            _ => finding.hint("move it above its first use"),
        }
    }

    /// Adds a hint with the prototype of `function` to the `finding` for a call before its definition, and a fix that
    /// inserts the prototype above the caller. There is no fix if the signature contains a struct, which may be
    /// declared later too.
    fn suggest_prototype(&self, finding: Finding, function: &Function) -> Finding {
        // The header ends before the `{` of a definition, or before the `;` of a prototype.
        let header_end = function.body.as_ref().map_or(function.tokens.end, |body| body.start) - 1;
        let header = self.code.spaced_text(function.tokens.start..header_end);
        let finding = finding.hint(format!("move it above its first use, or declare it there: `{header};`"));

        let signature = self.code.signature(function);
        let uses_struct = signature
            .types()
            .chain([signature.result])
            .any(|ty| matches!(ty.base, BaseType::Struct(_)));
        if !uses_struct
            && let Some(caller) = self.tree.enclosing_function(finding.tokens.start)
            && let Some(first_token) = self.source_span(caller.tokens.start..caller.tokens.start + 1)
        {
            let before_caller = SourceSpan {
                end: first_token.start,
                ..first_token
            };
            return finding.with_fix("Declare it first", before_caller, format!("{header};\n"));
        }
        finding
    }

    /// Returns where to insert an `#include` for the name at token position `at`: at the start of the first line of
    /// code in its file. That is below any `#define` lines at the top, which may configure the library.
    fn include_insertion_point(&self, at: usize) -> SourceSpan {
        let file = self.code[at].call_site().file;
        let first_code = self
            .code
            .iter()
            .filter(|token| !token.generated && token.parameter.is_none())
            .map(|token| token.call_site())
            .filter(|span| span.file == file)
            .min_by_key(|span| span.start)
            .unwrap_or(SourceSpan::start_of(file));
        let line = self.sources.line_containing(first_code);
        SourceSpan {
            end: line.start,
            ..line
        }
    }
}

/// Returns N for the names `iChannelN` and `iChannelNSampler`.
fn channel_number(name: &str) -> Option<usize> {
    name.strip_prefix("iChannel")?.trim_end_matches("Sampler").parse().ok()
}
