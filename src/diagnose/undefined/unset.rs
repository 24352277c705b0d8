//! Finds GLSL variables that are read before anything can have assigned to them.
//!
//! A read is reported if no write can run before it: there is none earlier in the code, in the same expression, or in a
//! loop around it. For a global, there must be no write anywhere. A write to one component counts for the whole
//! variable. A write that needs the old value, such as `x += 1.` or `x = max(x, y)`, does not count.
//!
//! A read that may be harmless is treated as a write, which suppresses the warning. That applies to a plain copy, and
//! to the ways in which size-optimised code clears a variable: `x *= 0.`, `x -= x` and `x += y - x`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::built_ins::built_in_name;
use super::constants::Constants;
use crate::diagnose::finding::Finding;
use crate::syntax::Code;
use crate::syntax::tree::{Declaration, ExpressionId, ExpressionKind, Identifier, SymbolId};

/// How the code around an expression uses it.
#[derive(Clone, Copy)]
struct Usage {
    /// Whether the expression is, or may be, assigned to without being read.
    is_write: bool,
    /// If the value is always needed by the right side of an `=`, the position of the first token of that assignment's
    /// target.
    assignment_target: Option<usize>,
    /// The position after the outermost expression that contains this one.
    full_expression_end: usize,
}

impl Usage {
    /// Returns the usage of an operand that is read, inside an expression with this usage.
    fn read(self) -> Self {
        Self {
            is_write: false,
            ..self
        }
    }

    /// Returns the usage of an operand that is written, inside an expression with this usage.
    fn write(self) -> Self {
        Self { is_write: true, ..self }
    }

    /// Returns this usage for an operand that may not be evaluated, so that an assignment around it does not always
    /// need it.
    fn optional(self) -> Self {
        Self {
            assignment_target: None,
            ..self
        }
    }
}

/// One occurrence of a variable in an expression.
struct Access {
    /// The position of the variable's name.
    at: usize,
    usage: Usage,
}

/// Returns a warning for each GLSL variable or `out` parameter that is read before any write to it can have run. The
/// warning marks the first such read.
pub fn find_unset_variables(code: &Code, constants: &Constants) -> Vec<Finding> {
    let tree = code.tree();
    let loops = outermost_loops(code);
    let mut findings = Vec::new();
    for (variable, accesses) in collect_accesses(&uninitialized_variables(code), code, constants) {
        let is_global = tree[variable].is_global;
        let reads = accesses.iter().filter(|access| !access.usage.is_write);
        // A global may be read by a shared function that is only called in the shaders that set it.
        let first_read = reads
            .clone()
            .filter(|read| !is_global || is_in_entry_point(read.at, code))
            .min_by_key(|read| read.at);
        let Some(first_read) = first_read else { continue };

        // Only a write before this position can run before the read.
        let search_end = if is_global {
            code.len()
        } else if let Some(enclosing_loop) = loops.iter().find(|tokens| tokens.contains(&first_read.at)) {
            enclosing_loop.end
        } else {
            first_read.usage.full_expression_end
        };
        let writes_needing_old_value: HashSet<usize> = reads.filter_map(|read| read.usage.assignment_target).collect();
        let may_be_set = accesses.iter().any(|access| {
            access.usage.is_write && access.at < search_end && !writes_needing_old_value.contains(&access.at)
        });
        if !may_be_set {
            findings.push(unset_variable_warning(first_read.at, tree[variable].name, code));
        }
    }
    findings
}

/// Whether the token at position `at` is inside the function `mainImage` or `main`.
fn is_in_entry_point(at: usize, code: &Code) -> bool {
    let function = code.tree().enclosing_function(at);
    function.is_some_and(|function| matches!(code.text(function.name), "mainImage" | "main"))
}

/// Returns the warning for an unset variable that is read at token position `read_at` and declared at `declared_at`.
fn unset_variable_warning(read_at: usize, declared_at: usize, code: &Code) -> Finding {
    let name = code.text(read_at);
    let message = format!("`{name}` is read before it is set, so its value is undefined");
    Finding::new("unset-variable", read_at..read_at + 1, message)
        .note_declaration(name, code[declared_at].span)
        .hint("give it a value first; halfshade and browsers start it at zero, but other viewers need not")
}

/// Returns the scalars, vectors and matrices that start without a value: plain variables with no initializer, and `out`
/// parameters. Structs and arrays are left out, because correct code copies them while they are only partly set.
fn uninitialized_variables(code: &Code) -> HashSet<SymbolId> {
    let tree = code.tree();
    let has_only_precision_qualifiers = |declaration: &&Declaration| {
        let mut qualifiers = declaration.qualifiers.clone();
        qualifiers.all(|at| matches!(code.text(at), "highp" | "mediump" | "lowp"))
    };
    let out_parameters = tree
        .functions
        .iter()
        .flat_map(|function| &function.parameters)
        .filter(|parameter| parameter.has_qualifier(code, "out") && !parameter.has_qualifier(code, "in"));
    tree.declarations()
        .filter(has_only_precision_qualifiers)
        .chain(out_parameters)
        .flat_map(|declaration| &declaration.variables)
        .filter(|variable| variable.initializer.is_none() && tree[variable.symbol].ty.component_count().is_some())
        .map(|variable| variable.symbol)
        .collect()
}

/// Returns the token ranges of the GLSL loops that are not inside another loop, from last to first.
fn outermost_loops(code: &Code) -> Vec<Range<usize>> {
    let mut loops: Vec<Range<usize>> = Vec::new();
    // In reverse order, a statement comes before those nested in it.
    for statement in code.tree().statements.iter().rev() {
        let start = statement.tokens.start;
        let is_nested = loops.last().is_some_and(|outer| outer.contains(&start));
        if matches!(code.text(start), "for" | "while" | "do") && !is_nested {
            loops.push(statement.tokens.clone());
        }
    }
    loops
}

/// Returns every occurrence of each of `variables` in an expression, classified as a read or a write.
fn collect_accesses(
    variables: &HashSet<SymbolId>,
    code: &Code,
    constants: &Constants,
) -> HashMap<SymbolId, Vec<Access>> {
    let tree = code.tree();
    let initializers: HashSet<ExpressionId> = tree.symbols.iter().filter_map(|symbol| symbol.initializer).collect();
    let expressions: Vec<ExpressionId> = tree.expression_ids().collect();
    let mut pending_usages: HashMap<ExpressionId, Usage> = HashMap::new();
    let mut accesses: HashMap<SymbolId, Vec<Access>> = HashMap::new();

    // In reverse order, an expression comes before its operands, and passes its usage down to them.
    for &id in expressions.iter().rev() {
        let expression = &tree[id];
        let usage = pending_usages.remove(&id).unwrap_or(Usage {
            // `float b = a;` is a plain copy, which may be harmless.
            is_write: initializers.contains(&id) && is_name(id, code),
            assignment_target: None,
            full_expression_end: expression.tokens.end,
        });
        let at = expression.tokens.start;
        if is_name(id, code)
            && let Some(symbol) = tree.identifiers[at].and_then(Identifier::symbol)
            && variables.contains(&symbol)
        {
            accesses.entry(symbol).or_default().push(Access { at, usage });
        }
        pending_usages.extend(operand_usages(&expression.kind, usage, code, constants));
    }
    accesses
}

/// Whether `expression` is just a name.
fn is_name(expression: ExpressionId, code: &Code) -> bool {
    matches!(code.tree()[expression].kind, ExpressionKind::Name)
}

/// Classifies each operand of an expression of this `kind` as a read or a write. `outer` is the usage of the expression
/// itself, which a member access or an index passes on to its base.
fn operand_usages(
    kind: &ExpressionKind,
    outer: Usage,
    code: &Code,
    constants: &Constants,
) -> Vec<(ExpressionId, Usage)> {
    let read = outer.read();
    match *kind {
        ExpressionKind::Parenthesized(inner) => vec![(inner, outer)],
        // `.length()` does not read its vector.
        ExpressionKind::Member { base, name } if code.text(name) == "length" => vec![(base, outer.write())],
        ExpressionKind::Member { base, .. } => vec![(base, outer)],
        ExpressionKind::Index { base, index } => vec![(base, outer), (index, read)],
        ExpressionKind::Conditional {
            condition,
            accept,
            reject,
        } => vec![(condition, read), (accept, read.optional()), (reject, read.optional())],
        // Any argument of the user's function may go to an `out` parameter, or to one that is never read.
        ExpressionKind::Call { callee, ref arguments }
            if built_in_name(code, callee).is_none_or(|name| name == "modf") =>
        {
            let maybe_written = outer.write().optional();
            arguments.iter().map(|&argument| (argument, maybe_written)).collect()
        }
        ExpressionKind::Binary { operator, left, right } => {
            let (left_usage, right_usage) = binary_usages(code.text(operator), left, right, outer, code, constants);
            vec![(left, left_usage), (right, right_usage)]
        }
        _ => kind.operands().into_iter().map(|operand| (operand, read)).collect(),
    }
}

/// Classifies the left and the right operand of a binary `operator` as reads or writes. `outer` is the usage of the
/// whole expression. A read that may be harmless, as in `a = b`, `x *= 0.` or `x -= x`, counts as a write so that it
/// gets no warning.
fn binary_usages(
    operator: &str,
    left: ExpressionId,
    right: ExpressionId,
    outer: Usage,
    code: &Code,
    constants: &Constants,
) -> (Usage, Usage) {
    let tree = code.tree();
    let read = outer.read();
    let write = outer.write();
    let left_start = tree[left].tokens.start;
    let right_repeats_left = || tree[right].tokens.clone().any(|at| code[at].is(code.text(left_start)));
    match operator {
        "=" if is_name(right, code) => (write, write),
        "=" => {
            let assigned_value = Usage {
                assignment_target: Some(left_start),
                ..read
            };
            (write, assigned_value)
        }
        "*=" | "*" if constants.is_zero(left) || constants.is_zero(right) => (write, write),
        "+=" | "-=" if right_repeats_left() => (write, read),
        "-" if is_name(right, code) && right_repeats_left() => (write, read),
        "&&" | "||" => (read, read.optional()),
        _ => (read, read),
    }
}
