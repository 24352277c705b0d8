//! Calls that no signature takes, and constructors with too few components or too many.

use super::{Checker, Finding};
use crate::syntax::predeclared::Signature;
use crate::syntax::tree::{ExpressionId, SymbolKind};
use crate::syntax::types::{BaseType, Type};

/// How many signatures a message lists.
const MOST_LISTED: usize = 4;

fn count(number: usize, what: &str) -> String {
    format!("{number} {what}{}", if number == 1 { "" } else { "s" })
}

impl Checker<'_> {
    pub(super) fn check_call(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Finding> {
        let (at, built) = (self.tree[callee].tokens.start, self.tree[callee].ty);
        let name = self.code.text(at);
        match (self.code.symbol_at(at).map(|symbol| symbol.kind), built.base) {
            _ if self.code[at].generated => None,
            (Some(SymbolKind::Function(_)), _) | (None, BaseType::Unknown) if self.tree[callee].tokens.len() == 1 => {
                let signatures = self.code.signatures(name).into_iter();
                self.check_signatures(
                    at,
                    arguments,
                    signatures
                        .map(|(signature, function)| (signature, function.map(|one| one.name)))
                        .collect(),
                )
            }
            // The last is a built-in function that the code has overloads of.
            _ if built.array_depth > 0 || arguments.is_empty() || !self.code.signatures(name).is_empty() => None,
            (_, BaseType::Struct(index)) => {
                let fields = self.tree.structs[index]
                    .fields
                    .iter()
                    .flat_map(|field| &field.variables);
                let parameters = fields
                    .map(|field| (self.tree[field.symbol].ty, self.code[field.name].text.clone()))
                    .collect();
                self.check_signatures(
                    at,
                    arguments,
                    vec![(
                        Signature {
                            result: built,
                            parameters,
                        },
                        self.tree.structs[index].name,
                    )],
                )
            }
            _ => self.check_constructor(callee, arguments),
        }
    }

    /// Each signature comes with where it is declared.
    fn check_signatures(
        &self,
        at: usize,
        arguments: &[ExpressionId],
        mut signatures: Vec<(Signature, Option<usize>)>,
    ) -> Option<Finding> {
        let given: Vec<Type> = arguments.iter().map(|&argument| self.tree[argument].ty).collect();
        let misfits = |signature: &Signature| {
            signature
                .types()
                .zip(&given)
                .map(|(wanted, given)| !self.fits(*given, wanted))
                .collect::<Vec<_>>()
        };
        // The fewest wrong arguments, then those whose widths agree, and then the latest first wrong one.
        let distance = |signature: &Signature| {
            let wrong = misfits(signature);
            let widths = signature
                .types()
                .zip(&given)
                .filter(|(wanted, given)| wanted.component_count() != given.component_count())
                .count();
            let is_whole = |ty: Type| {
                ty.as_vector()
                    .is_some_and(|(scalar, _)| scalar != crate::syntax::types::Scalar::Float)
            };
            let count = wrong.iter().filter(|is_wrong| **is_wrong).count();
            (
                signature.parameters.len().abs_diff(given.len()),
                count,
                widths,
                is_whole(signature.result),
                wrong,
            )
        };
        signatures.sort_by_cached_key(|(signature, _)| distance(signature));
        let (nearest, declared) = signatures.first()?;
        let (name, wrong) = (
            self.code.text(at),
            misfits(nearest).iter().position(|is_wrong| *is_wrong),
        );
        let types: Vec<_> = given.iter().map(|ty| self.name_of(*ty)).collect();
        let mut finding = Finding::new(
            "wrong-arguments",
            at..at + 1,
            format!("no `{name}` takes ({})", types.join(", ")),
        );
        if nearest.parameters.len() != given.len() {
            let were = if given.len() == 1 { "is" } else { "are" };
            finding.message = format!(
                "`{name}` takes {}, but {} {were} given: ({})",
                count(nearest.parameters.len(), "argument"),
                given.len(),
                types.join(", ")
            );
            let missing = nearest.parameters.get(given.len()).filter(|_| wrong.is_none());
            finding
                .hints
                .extend(missing.map(|(ty, name)| format!("`{}` is missing", self.code.format_variable(name, *ty))));
        } else {
            let index = wrong?;
            let (wanted, parameter) = &nearest.parameters[index];
            finding.message += &format!(
                ": argument {}, `{parameter}`, is {} and has to be {}",
                index + 1,
                self.a(given[index]),
                self.a(*wanted)
            );
            let is_alone = misfits(nearest).iter().filter(|is_wrong| **is_wrong).count() == 1;
            finding = self.converting(finding, arguments[index], *wanted);
            finding.fix.take_if(|_| !is_alone);
        }
        // Desktop GLSL has further overloads.
        finding.needs_confirmation = declared.is_none() && self.converts;
        finding
            .notes
            .extend(declared.map(|declared| (format!("`{name}` is declared"), self.code[declared].span)));
        let listed = signatures
            .iter()
            .take(MOST_LISTED)
            .map(|(signature, _)| format!("there is `{}`", self.code.format_signature(name, signature)));
        finding.hints.extend(listed);
        Some(finding)
    }

    fn check_constructor(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Finding> {
        let (built, tokens) = (self.tree[callee].ty, self.tree[callee].tokens.clone());
        let (needed, name) = (built.component_count()?, self.code.joined_text(tokens.clone()));
        let sizes = arguments
            .iter()
            .map(|&argument| self.tree[argument].ty.component_count().map(usize::from))
            .collect::<Option<Vec<_>>>()?;
        let (needed, total, first) = (
            usize::from(needed),
            sizes.iter().sum::<usize>(),
            self.tree[arguments[0]].ty,
        );
        // GLSL drops what is left over of the last argument, and makes any matrix of any other.
        let is_enough = if self.is_glsl() {
            total >= needed && total - sizes[sizes.len() - 1] < needed
        } else {
            total == needed
        };
        let is_matrix = |ty: Type| matches!(ty.base, BaseType::Matrix { .. });
        if is_enough || total == 1 || sizes.len() == 1 && is_matrix(built) && is_matrix(first) {
            return self.check_components(built, arguments);
        }
        let types: Vec<_> = arguments
            .iter()
            .map(|&argument| self.name_of(self.tree[argument].ty))
            .collect();
        let given = if sizes.len() == 1 {
            format!("{} has", self.a(first))
        } else {
            format!("({}) have", types.join(", "))
        };
        if total > needed {
            return Some(Finding::new(
                "wrong-components",
                tokens,
                format!("`{name}` takes {}, but {given} {total}", count(needed, "component")),
            ));
        }
        let finding = Finding::new(
            "wrong-components",
            tokens,
            format!("{given} {total} of the {needed} components of a `{name}`"),
        );
        let inside = self.tree[arguments[0]].tokens.start..self.tree[arguments[arguments.len() - 1]].tokens.end;
        Some(match (needed, total) {
            (4, 3) if !is_matrix(built) && inside.len() < 12 => {
                let whole = format!("{}, 1.0", self.code.spaced_text(inside.clone()));
                self.replacing(
                    finding.hint(format!("add the fourth, as in `{name}({whole})`")),
                    inside,
                    &whole,
                )
            }
            _ => finding.hint(format!("add {} more", needed - total)),
        })
    }

    /// WGSL converts a whole vector, and never its parts.
    fn check_components(&self, built: Type, arguments: &[ExpressionId]) -> Option<Finding> {
        let (scalar, width) = built
            .as_vector()
            .filter(|_| !self.is_glsl() && built == built.concrete())?;
        let is_conversion = arguments.len() == 1 && self.tree[arguments[0]].ty.component_count() == Some(width);
        let mut parts = arguments.iter().filter(|_| !is_conversion);
        parts.find_map(|&part| {
            self.check_value(
                part,
                self.tree[part].ty.with_scalar(scalar),
                &format!("a component of a `{}`", self.name_of(built)),
            )
        })
    }
}
