//! Reports calls that match no overload, and constructors with too few or too many components.

use super::Checker;
use crate::diagnose::finding::Finding;
use crate::syntax::predeclared::Signature;
use crate::syntax::tree::{ExpressionId, SymbolKind};
use crate::syntax::types::{BaseType, Scalar, Type};

/// The most overloads that an error lists.
const MAX_LISTED_OVERLOADS: usize = 4;
/// A hint quotes a constructor's arguments only if they have fewer tokens than this.
const QUOTED_ARGUMENTS_LIMIT: usize = 12;

/// A signature that a call might match.
struct Overload {
    signature: Signature,
    /// The position of the name in the user's declaration, or None for a built-in function.
    declared_at: Option<usize>,
}

/// How badly an overload matches a call. The fields are compared in order, and the smallest value is the closest match.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Mismatch {
    argument_count_difference: usize,
    wrong_type_count: usize,
    wrong_width_count: usize,
    /// Whether the overload returns integers or booleans. Most shaders compute with floats.
    returns_non_float: bool,
    /// Whether each argument has the wrong type. An overload whose first wrong argument comes later sorts first.
    is_argument_wrong: Vec<bool>,
}

/// Returns `count` followed by `noun`, in the plural unless the count is 1.
fn pluralize(count: usize, noun: &str) -> String {
    if count == 1 {
        format!("1 {noun}")
    } else {
        format!("{count} {noun}s")
    }
}

impl Checker<'_> {
    /// Checks the `arguments` of a call of `callee`, which is a function, a struct or a built-in type. Generated calls
    /// and array constructors are not checked.
    pub(super) fn check_call(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Finding> {
        let at = self.tree[callee].tokens.start;
        if self.code[at].generated {
            return None;
        }
        let callee_type = self.tree[callee].ty;
        let is_function = match self.code.symbol_at(at) {
            Some(symbol) => matches!(symbol.kind, SymbolKind::Function(_)),
            None => !callee_type.is_known(),
        };
        if is_function && self.tree[callee].tokens.len() == 1 {
            return self.check_overloads(at, arguments, self.function_overloads(at));
        }

        // A call of a built-in function that the user has overloaded has the type of the user's function at this point.
        if callee_type.array_depth > 0 || arguments.is_empty() || !self.function_overloads(at).is_empty() {
            return None;
        }
        match callee_type.base {
            BaseType::Struct(index) => {
                self.check_overloads(at, arguments, vec![self.struct_constructor(index, callee_type)])
            }
            _ => self.check_constructor(callee, arguments),
        }
    }

    /// Returns the user's and the built-in overloads of the function whose name is at token position `at`.
    fn function_overloads(&self, at: usize) -> Vec<Overload> {
        self.code
            .signatures(self.code.text(at))
            .into_iter()
            .map(|(signature, function)| Overload {
                signature,
                declared_at: function.map(|function| function.name),
            })
            .collect()
    }

    /// Returns the constructor of the struct with this `index` and type, which has one parameter for each field.
    fn struct_constructor(&self, index: usize, struct_type: Type) -> Overload {
        let definition = &self.tree.structs[index];
        let parameters = definition
            .field_variables()
            .map(|field| (self.tree[field.symbol].ty, self.code[field.name].text.clone()))
            .collect();
        Overload {
            signature: Signature {
                result: struct_type,
                parameters,
            },
            declared_at: definition.name,
        }
    }

    /// Measures how far `signature` is from accepting arguments of the types `given`.
    fn measure_mismatch(&self, signature: &Signature, given: &[Type]) -> Mismatch {
        let mut is_argument_wrong = Vec::new();
        let mut wrong_width_count = 0;
        for (expected, &argument) in signature.types().zip(given) {
            is_argument_wrong.push(!self.is_assignable(argument, expected));
            wrong_width_count += usize::from(expected.component_count() != argument.component_count());
        }
        let result = signature.result.as_vector();
        Mismatch {
            argument_count_difference: signature.parameters.len().abs_diff(given.len()),
            wrong_type_count: is_argument_wrong.iter().filter(|&&is_wrong| is_wrong).count(),
            wrong_width_count,
            returns_non_float: result.is_some_and(|(scalar, _)| scalar != Scalar::Float),
            is_argument_wrong,
        }
    }

    /// Returns an error if none of the `overloads` accepts the `arguments` of the call whose name is at token position
    /// `at`. The error explains what is wrong for the closest overload, and lists the best candidates.
    fn check_overloads(&self, at: usize, arguments: &[ExpressionId], mut overloads: Vec<Overload>) -> Option<Finding> {
        let name = self.code.text(at);
        let given = self.argument_types(arguments);
        overloads.sort_by_cached_key(|overload| self.measure_mismatch(&overload.signature, &given));
        let closest = overloads.first()?;

        let mut finding = if closest.signature.parameters.len() == given.len() {
            self.check_argument_types(at, arguments, &closest.signature)?
        } else {
            self.describe_argument_count(at, &given, &closest.signature)
        };
        // Desktop GLSL has built-in overloads that our table lacks.
        finding.needs_confirmation = closest.declared_at.is_none() && self.converts_ints;
        if let Some(declared_at) = closest.declared_at {
            finding = finding.note_declaration(name, self.code[declared_at].span);
        }
        for overload in overloads.iter().take(MAX_LISTED_OVERLOADS) {
            let signature = self.code.format_signature(name, &overload.signature);
            finding = finding.hint(format!("candidate: `{signature}`"));
        }
        Some(finding)
    }

    /// Returns the error for a call, with its name at token position `at`, that has more or fewer arguments than
    /// `signature`. If the `given` arguments are right but too few, a hint names the first missing parameter.
    fn describe_argument_count(&self, at: usize, given: &[Type], signature: &Signature) -> Finding {
        let verb = if given.len() == 1 { "is" } else { "are" };
        let message = format!(
            "`{}` takes {}, but {} {verb} given: ({})",
            self.code.text(at),
            pluralize(signature.parameters.len(), "argument"),
            given.len(),
            self.type_list(given)
        );
        let finding = Finding::new("wrong-arguments", at..at + 1, message);
        if self.measure_mismatch(signature, given).wrong_type_count == 0
            && let Some((ty, name)) = signature.parameters.get(given.len())
        {
            let parameter = self.code.format_variable(name, *ty);
            return finding.hint(format!("the argument `{parameter}` is missing"));
        }
        finding
    }

    /// Returns an error for the first of `arguments` whose type does not match `signature`, in the call whose name is
    /// at token position `at`. It has a quick fix only if no other argument is wrong.
    fn check_argument_types(&self, at: usize, arguments: &[ExpressionId], signature: &Signature) -> Option<Finding> {
        let given = self.argument_types(arguments);
        let mismatch = self.measure_mismatch(signature, &given);
        let index = mismatch.is_argument_wrong.iter().position(|&is_wrong| is_wrong)?;
        let (expected, parameter) = &signature.parameters[index];
        let message = format!(
            "no overload of `{}` takes ({}): argument {}, `{parameter}`, is {} but must be {}",
            self.code.text(at),
            self.type_list(&given),
            index + 1,
            self.type_with_article(given[index]),
            self.type_with_article(*expected)
        );
        let finding = Finding::new("wrong-arguments", at..at + 1, message);
        let mut finding = self.suggest_conversion(finding, arguments[index], *expected);
        if mismatch.wrong_type_count > 1 {
            finding.fix = None;
        }
        Some(finding)
    }

    fn argument_types(&self, arguments: &[ExpressionId]) -> Vec<Type> {
        arguments.iter().map(|&argument| self.tree[argument].ty).collect()
    }

    /// Returns the names of `types` separated by commas, such as `vec3, float`.
    fn type_list(&self, types: &[Type]) -> String {
        let names: Vec<_> = types.iter().map(|&ty| self.code.type_name(ty)).collect();
        names.join(", ")
    }

    /// Checks that the `arguments` of the scalar, vector or matrix constructor `callee` have the right number of
    /// components in total, and in WGSL the right component type. There must be at least one argument.
    fn check_constructor(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Finding> {
        let constructed = self.tree[callee].ty;
        let needed = usize::from(constructed.component_count()?);
        let given = self.argument_types(arguments);
        let mut total = 0;
        let mut total_before_last = 0;
        for argument in &given {
            total_before_last = total;
            total += usize::from(argument.component_count()?);
        }

        // GLSL drops the unused components of the last argument, as long as it uses at least one.
        let has_right_count = if self.is_glsl() {
            total >= needed && total_before_last < needed
        } else {
            total == needed
        };
        let is_matrix_conversion = given.len() == 1 && is_matrix(constructed) && is_matrix(given[0]);
        if has_right_count || total == 1 || is_matrix_conversion {
            return self.check_component_types(constructed, arguments);
        }
        Some(self.describe_component_count(callee, arguments, needed, total))
    }

    /// Returns the error for a constructor `callee` that needs `needed` components, but whose `arguments` have `total`.
    /// For the common case `vec4(rgb)`, it has a fix that appends an alpha of 1.0.
    fn describe_component_count(
        &self,
        callee: ExpressionId,
        arguments: &[ExpressionId],
        needed: usize,
        total: usize,
    ) -> Finding {
        let callee_tokens = self.tree[callee].tokens.clone();
        let name = self.code.joined_text(callee_tokens.clone());
        let arguments_have = match self.argument_types(arguments).as_slice() {
            [only] => format!("{} has", self.type_with_article(*only)),
            several => format!("({}) have", self.type_list(several)),
        };
        let components = pluralize(needed, "component");
        let message = format!("`{name}` takes {components}, but {arguments_have} {total}");
        let finding = Finding::new("wrong-components", callee_tokens, message);
        if total > needed {
            return finding;
        }

        let first = &self.tree[arguments[0]];
        let last = &self.tree[arguments[arguments.len() - 1]];
        let argument_tokens = first.tokens.start..last.tokens.end;
        let lacks_alpha = needed == 4 && total == 3 && !is_matrix(self.tree[callee].ty);
        if lacks_alpha && argument_tokens.len() < QUOTED_ARGUMENTS_LIMIT {
            let completed = format!("{}, 1.0", self.code.spaced_text(argument_tokens.clone()));
            let finding = finding.hint(format!("add a fourth component, as in `{name}({completed})`"));
            return self.with_replacement(finding, argument_tokens, &completed);
        }
        finding.hint(format!("add {}", pluralize(needed - total, "more component")))
    }

    /// Checks that the `arguments` of a WGSL vector constructor have the component type of the `constructed` vector.
    /// WGSL converts a single argument of the same width, as in `vec2f(vec2i())`, but never the parts of a vector.
    fn check_component_types(&self, constructed: Type, arguments: &[ExpressionId]) -> Option<Finding> {
        let is_type_inferred = constructed != constructed.concrete();
        if self.is_glsl() || is_type_inferred {
            return None;
        }
        let (scalar, width) = constructed.as_vector()?;
        let is_conversion = arguments.len() == 1 && self.tree[arguments[0]].ty.component_count() == Some(width);
        if is_conversion {
            return None;
        }
        let subject = format!("a component of a `{}`", self.code.type_name(constructed));
        arguments
            .iter()
            .find_map(|&argument| self.check_value_type(argument, self.tree[argument].ty.with_scalar(scalar), &subject))
    }
}

fn is_matrix(ty: Type) -> bool {
    matches!(ty.base, BaseType::Matrix { .. })
}
