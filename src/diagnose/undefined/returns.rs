//! Finds GLSL functions that can reach their end without returning a value.
//!
//! Conditions are not evaluated. Two of them may together cover every case, as in `if (x < 0.) return a;
//! if (x >= 0.) return b;`, and a loop or a `switch` may always return. So a function is reported only if at most one
//! condition has to be false for control to get past all of its `return` statements.

use std::collections::HashSet;

use crate::diagnose::finding::Finding;
use crate::syntax::Code;
use crate::syntax::tree::{ExpressionKind, NameRole, Statement, StatementKind};
use crate::syntax::types::BaseType;

/// A summary of the control flow through one statement.
struct Flow {
    /// The position of the statement's first token.
    start: usize,
    /// Whether the statement contains a `return` or a `discard`.
    has_exit: bool,
    /// The fewest conditions that must be false for control to reach the statement's end, or None if it may never get
    /// there.
    conditions_to_fall_through: Option<usize>,
}

/// Returns a warning for each GLSL function that can reach its end without returning a value when at most one condition
/// is false. Functions whose result is never used are skipped, and so are those with a token that `maybe_dead` marks as
/// guarded by a constant condition.
pub fn find_missing_returns(code: &Code, maybe_dead: &[bool]) -> Vec<Finding> {
    let tree = code.tree();
    let flows = top_level_flows(code);
    let ignored = functions_with_ignored_results(code);
    let mut findings = Vec::new();
    for function in &tree.functions {
        let Some(body) = function.body.clone() else { continue };
        let name = code.text(function.name);
        if tree[function.symbol].ty.base == BaseType::Void
            || ignored.contains(name)
            || maybe_dead[body.clone()].contains(&true)
        {
            continue;
        }

        let first = flows.partition_point(|flow| flow.start < body.start);
        let end = flows.partition_point(|flow| flow.start < body.end);
        if conditions_through_sequence(&flows[first..end]).is_some_and(|conditions| conditions <= 1) {
            let message = format!("`{name}` can reach its end without a `return`, and its result is then undefined");
            let finding = Finding::new("missing-return", function.name..function.name + 1, message)
                .note("the function ends", code[body.end].span)
                .hint("return a value after the last `if` too");
            findings.push(finding);
        }
    }
    findings
}

/// Returns the control-flow summary of each statement that is directly in the body of a function, in source order.
fn top_level_flows(code: &Code) -> Vec<Flow> {
    let mut stack: Vec<Flow> = Vec::new();
    // A statement comes after those nested in it, whose summaries are then at the top of the stack.
    for statement in &code.tree().statements {
        let children = stack.split_off(stack.partition_point(|flow| flow.start < statement.tokens.start));
        stack.push(statement_flow(statement, &children, code));
    }
    stack
}

/// Summarizes the control flow through `statement`, given the summaries of the statements directly inside it. A loop or
/// a `switch` that contains a `return` is assumed to always return.
fn statement_flow(statement: &Statement, children: &[Flow], code: &Code) -> Flow {
    let start = statement.tokens.start;
    let is_exit = matches!(statement.kind, StatementKind::Return(_) | StatementKind::Discard);
    let has_exit = is_exit || children.iter().any(|child| child.has_exit);
    let conditions_to_fall_through = match code.text(start) {
        _ if !has_exit => Some(0),
        "{" => conditions_through_sequence(children),
        "if" => conditions_through_if_chain(children, code),
        _ => None,
    };
    Flow {
        start,
        has_exit,
        conditions_to_fall_through,
    }
}

/// Returns the fewest conditions that must be false for control to get through all `statements` without returning, or
/// None if one of them may always return.
fn conditions_through_sequence(statements: &[Flow]) -> Option<usize> {
    statements.iter().map(|flow| flow.conditions_to_fall_through).sum()
}

/// Returns the fewest conditions that must be false for control to get through an `if` and `else` chain without
/// returning, or None if every path may return. `branches` are the bodies of the chain. Only the conditions of branches
/// that contain a `return` or a `discard` are counted.
fn conditions_through_if_chain(branches: &[Flow], code: &Code) -> Option<usize> {
    let mut paths = Vec::new();
    let mut skipped_exits = 0;
    for branch in branches {
        if let Some(inner_conditions) = branch.conditions_to_fall_through {
            paths.push(skipped_exits + inner_conditions);
        }
        skipped_exits += usize::from(branch.has_exit);
    }
    let has_else = branches.last().is_some_and(|last| code.text(last.start - 1) == "else");
    if !has_else {
        paths.push(skipped_exits);
    }
    paths.into_iter().min()
}

/// Returns the names of the functions that are called, but only as whole statements such as `f(x);`. An undefined
/// result does no harm there.
fn functions_with_ignored_results(code: &Code) -> HashSet<&str> {
    let tree = code.tree();
    let mut statement_calls = HashSet::new();
    for statement in &tree.statements {
        if let StatementKind::Expression(expression) = statement.kind
            && matches!(tree[expression].kind, ExpressionKind::Call { .. })
        {
            statement_calls.insert(statement.tokens.start);
        }
    }
    let mut names: HashSet<&str> = statement_calls.iter().map(|&at| code.text(at)).collect();
    for (at, identifier) in code.identifiers() {
        if identifier.role == NameRole::Call && !statement_calls.contains(&at) {
            names.remove(code.text(at));
        }
    }
    names
}
