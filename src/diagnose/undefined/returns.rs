//! Finds GLSL functions that can reach their end without returning a value.
//!
//! Conditions are not evaluated. Two of them may cover every case between them, as in `if (x < 0.) return a;
//! if (x >= 0.) return b;`, and a loop or a `switch` may always return. So a function is reported only if it takes no
//! more than one false condition to get past all of its `return` statements.

use std::collections::HashSet;

use crate::diagnose::Finding;
use crate::syntax::Code;
use crate::syntax::tree::{ExpressionKind, NameRole, Statement, StatementKind};
use crate::syntax::types::BaseType;

/// How control passes through a statement.
struct Flow {
    /// The statement's first token.
    start: usize,
    /// Whether it has a `return` or a `discard` in it.
    has_exit: bool,
    /// The fewest conditions that have to be false for control to reach its end. None if it may never get there.
    conditions_to_pass: Option<usize>,
}

/// `maybe_dead` marks the tokens that a constant condition guards.
pub fn find(code: &Code, maybe_dead: &[bool]) -> Vec<Finding> {
    let tree = code.tree();
    let flows = outermost_flows(code);
    let ignored = names_with_ignored_results(code);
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
        if through_sequence(&flows[first..end]).is_some_and(|conditions| conditions <= 1) {
            let message = format!("`{name}` can reach its end without a `return`, and its result is then undefined");
            let mut finding = Finding::new("missing-return", function.name..function.name + 1, message);
            finding.notes.push(("the function ends".into(), code[body.end].span));
            findings.push(finding.hint("return a value after the last `if` too"));
        }
    }
    findings
}

/// Returns the flows of the statements that stand directly in a function's body, in the order of the code.
fn outermost_flows(code: &Code) -> Vec<Flow> {
    let mut stack: Vec<Flow> = Vec::new();
    // A statement comes after those inside it, which are then at the top of the stack.
    for statement in &code.tree().statements {
        let parts = stack.split_off(stack.partition_point(|flow| flow.start < statement.tokens.start));
        stack.push(flow_of(statement, &parts, code));
    }
    stack
}

fn flow_of(statement: &Statement, parts: &[Flow], code: &Code) -> Flow {
    let start = statement.tokens.start;
    let is_exit = matches!(statement.kind, StatementKind::Return(_) | StatementKind::Discard);
    let has_exit = is_exit || parts.iter().any(|part| part.has_exit);
    let conditions_to_pass = match code.text(start) {
        _ if !has_exit => Some(0),
        "{" => through_sequence(parts),
        "if" => through_branches(parts, code),
        _ => None,
    };
    Flow {
        start,
        has_exit,
        conditions_to_pass,
    }
}

fn through_sequence(statements: &[Flow]) -> Option<usize> {
    statements.iter().map(|flow| flow.conditions_to_pass).sum()
}

/// `branches` are those of one chain of `if` and `else`.
fn through_branches(branches: &[Flow], code: &Code) -> Option<usize> {
    let mut ways = Vec::new();
    let mut exits_passed = 0;
    for branch in branches {
        ways.extend(branch.conditions_to_pass.map(|inside| exits_passed + inside));
        exits_passed += usize::from(branch.has_exit);
    }
    let has_else = branches.last().is_some_and(|last| code.text(last.start - 1) == "else");
    if !has_else {
        ways.push(exits_passed);
    }
    ways.into_iter().min()
}

/// Returns the names of the functions that are called, but only as statements. An undefined result does no harm there.
fn names_with_ignored_results(code: &Code) -> HashSet<&str> {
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
    for (at, mention) in code.identifiers() {
        if mention.role == NameRole::Call && !statement_calls.contains(&at) {
            names.remove(code.text(at));
        }
    }
    names
}
