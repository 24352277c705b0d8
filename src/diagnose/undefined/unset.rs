//! Finds GLSL variables that are read before anything can have given them a value.
//!
//! A read is reported if no write can run before it: none stands earlier in the code, in the same expression, or in a
//! loop around it. For a global, no write may stand anywhere. A write to one component counts for the whole variable.
//! A write that needs the old value, such as `x += 1.` or `x = max(x, y)`, does not count.
//!
//! Where a read may do no harm, it is treated as a write, which ends the search. That goes for a plain copy, and for the
//! ways in which golfed code clears a variable: `x *= 0.`, `x -= x` and `x += y - x`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::built_in_name;
use super::constants::Constants;
use crate::diagnose::Finding;
use crate::syntax::Code;
use crate::syntax::tree::{Declaration, ExpressionId, ExpressionKind, SymbolId};

/// What is done with the value of an expression.
#[derive(Clone, Copy)]
struct Usage {
    /// Whether it is, or may be, assigned to without being read.
    is_write: bool,
    /// The first token of the target of the `=` that always needs this value.
    assigned_to: Option<usize>,
    /// The end of the outermost expression around it.
    full_end: usize,
}

/// The mentions of one variable, each with its position.
type Mentions = Vec<(usize, Usage)>;

pub fn find(code: &Code, constants: &Constants) -> Vec<Finding> {
    let tree = code.tree();
    let loops = outermost_loops(code);
    let mut findings = Vec::new();
    for (variable, mentions) in mentions_of(&variables_without_value(code), code, constants) {
        let reads = mentions.iter().filter(|(_, usage)| !usage.is_write);
        // The reader of a global may be a shared function that only the shaders which set it call.
        let is_reached = |at: usize| !tree[variable].is_global || is_in_entry_point(at, code);
        let reached = reads.clone().filter(|(at, _)| is_reached(*at));
        let Some(&(read, usage)) = reached.min_by_key(|(at, _)| *at) else {
            continue;
        };
        let horizon = if tree[variable].is_global {
            code.len()
        } else {
            let around = loops.iter().find(|tokens| tokens.contains(&read));
            around.map_or(usage.full_end, |tokens| tokens.end)
        };
        let needing_old_value: HashSet<usize> = reads.filter_map(|(_, usage)| usage.assigned_to).collect();
        let may_be_set = mentions
            .iter()
            .any(|(at, usage)| usage.is_write && *at < horizon && !needing_old_value.contains(at));
        if !may_be_set {
            findings.push(finding(read, tree[variable].name, code));
        }
    }
    findings
}

fn is_in_entry_point(at: usize, code: &Code) -> bool {
    let function = code.tree().enclosing_function(at);
    function.is_some_and(|function| matches!(code.text(function.name), "mainImage" | "main"))
}

fn finding(read: usize, declared: usize, code: &Code) -> Finding {
    let name = code.text(read);
    let message = format!("`{name}` is read before it is set, so its value is undefined");
    let mut finding = Finding::new("unset-variable", read..read + 1, message);
    finding
        .notes
        .push((format!("`{name}` is declared"), code[declared].span));
    finding.hint("give it a value first; halfshade and browsers start it at zero, but other viewers need not")
}

/// Returns the scalars, vectors and matrices that start with no value: plain variables and `out` parameters.
/// Structs and arrays are left out, because correct code copies them while they are partly set.
fn variables_without_value(code: &Code) -> HashSet<SymbolId> {
    let tree = code.tree();
    let is_plain = |declaration: &&Declaration| {
        let mut qualifiers = declaration.qualifiers.clone();
        qualifiers.all(|at| matches!(code.text(at), "highp" | "mediump" | "lowp"))
    };
    let parameters = tree.functions.iter().flat_map(|function| &function.parameters);
    let out_parameters =
        parameters.filter(|parameter| parameter.has_qualifier(code, "out") && !parameter.has_qualifier(code, "in"));
    let declarations = tree.declarations().filter(is_plain).chain(out_parameters);
    declarations
        .flat_map(|declaration| &declaration.variables)
        .filter(|variable| variable.initializer.is_none() && tree[variable.symbol].ty.component_count().is_some())
        .map(|variable| variable.symbol)
        .collect()
}

fn outermost_loops(code: &Code) -> Vec<Range<usize>> {
    let mut loops: Vec<Range<usize>> = Vec::new();
    // Backwards, a statement comes before those inside it.
    for statement in code.tree().statements.iter().rev() {
        let start = statement.tokens.start;
        let is_nested = loops.last().is_some_and(|outer| outer.contains(&start));
        if matches!(code.text(start), "for" | "while" | "do") && !is_nested {
            loops.push(statement.tokens.clone());
        }
    }
    loops
}

fn mentions_of(variables: &HashSet<SymbolId>, code: &Code, constants: &Constants) -> HashMap<SymbolId, Mentions> {
    let tree = code.tree();
    let mut usages: HashMap<ExpressionId, Usage> = HashMap::new();
    let mut mentions: HashMap<SymbolId, Mentions> = HashMap::new();
    let initial_values: HashSet<ExpressionId> = tree.symbols.iter().filter_map(|symbol| symbol.initializer).collect();
    let expressions: Vec<ExpressionId> = tree.expression_ids().collect();
    // Backwards, an expression comes before its operands, and hands its usage down to them.
    for &id in expressions.iter().rev() {
        let expression = &tree[id];
        let usage = usages.remove(&id).unwrap_or(Usage {
            is_write: initial_values.contains(&id) && is_name(id, code),
            assigned_to: None,
            full_end: expression.tokens.end,
        });
        let at = expression.tokens.start;
        if is_name(id, code)
            && let Some(symbol) = tree.identifiers[at].and_then(|mention| mention.symbol())
            && variables.contains(&symbol)
        {
            mentions.entry(symbol).or_default().push((at, usage));
        }
        usages.extend(operand_usages(&expression.kind, usage, code, constants));
    }
    mentions
}

fn is_name(expression: ExpressionId, code: &Code) -> bool {
    matches!(code.tree()[expression].kind, ExpressionKind::Name)
}

/// Returns the usage of each operand of an expression of this `kind`, which itself has the usage `outer`.
fn operand_usages(
    kind: &ExpressionKind,
    outer: Usage,
    code: &Code,
    constants: &Constants,
) -> Vec<(ExpressionId, Usage)> {
    let tree = code.tree();
    let read = Usage {
        is_write: false,
        ..outer
    };
    let write = Usage {
        is_write: true,
        ..outer
    };
    let conditional_read = Usage {
        assigned_to: None,
        ..read
    };
    match *kind {
        ExpressionKind::Parenthesized(inner) => vec![(inner, outer)],
        // `.length()` does not read its vector.
        ExpressionKind::Member { base, name } if code.text(name) == "length" => vec![(base, write)],
        ExpressionKind::Member { base, .. } => vec![(base, outer)],
        ExpressionKind::Index { base, index } => vec![(base, outer), (index, read)],
        ExpressionKind::Conditional {
            condition,
            accept,
            reject,
        } => {
            vec![
                (condition, read),
                (accept, conditional_read),
                (reject, conditional_read),
            ]
        }
        // Any argument of the user's function may be for an `out` parameter, or for one that is never read.
        ExpressionKind::Call { callee, ref arguments }
            if built_in_name(code, callee).is_none_or(|name| name == "modf") =>
        {
            let maybe_read = Usage {
                assigned_to: None,
                ..write
            };
            arguments.iter().map(|&argument| (argument, maybe_read)).collect()
        }
        ExpressionKind::Binary { operator, left, right } => {
            let is_zero = |operand| {
                constants
                    .get(operand)
                    .is_some_and(|value| value.iter().all(|&one| one == 0.0))
            };
            let left_start = tree[left].tokens.start;
            let right_names_left = || tree[right].tokens.clone().any(|at| code[at].is(code.text(left_start)));
            match code.text(operator) {
                "=" if is_name(right, code) => vec![(left, write), (right, write)],
                "=" => {
                    let assigned_to = Some(left_start);
                    vec![(left, write), (right, Usage { assigned_to, ..read })]
                }
                "*=" | "*" if is_zero(left) || is_zero(right) => vec![(left, write), (right, write)],
                "+=" | "-=" if right_names_left() => vec![(left, write), (right, read)],
                "-" if is_name(right, code) && right_names_left() => vec![(left, write), (right, read)],
                "&&" | "||" => vec![(left, read), (right, conditional_read)],
                _ => vec![(left, read), (right, read)],
            }
        }
        _ => kind.operands().into_iter().map(|operand| (operand, read)).collect(),
    }
}
