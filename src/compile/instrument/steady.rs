//! Finds the values that are the same for every pixel and every round. Drivers fold those, or move them out of loops.

use std::collections::HashMap;

use naga::{Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement};

use super::root_of;
use crate::compile::ir::{for_each_statement, operands};

/// The globals by which pixels, or the invocations of a compute pass, differ.
const VARYING: [&str; 9] = [
    "hs_FragCoord",
    "hs_direction",
    "hs_global_invocation_id",
    "hs_invocation_number",
    "hs_local_invocation_id",
    "hs_local_invocation_index",
    "hs_workgroup_id",
    "hs_subgroup_invocation_id",
    "hs_subgroup_id",
];

/// Anything that has a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expression(Handle<Function>, Handle<Expression>),
    Local(Handle<Function>, Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
    Parameter(Handle<Function>, u32),
    Result(Handle<Function>),
    /// What is never steady.
    Pixel,
}

pub struct Steady {
    /// For each node, how many of those that it is made from are not known to be steady.
    open: HashMap<Node, usize>,
}

impl Steady {
    /// `functions` has callees first.
    pub fn of(module: &Module, functions: &[Handle<Function>]) -> Self {
        let (mut made_from, mut stores) = (vec![(Node::Pixel, Node::Pixel)], Vec::new());
        for &handle in functions {
            let (function, value) = (&module.functions[handle], |one| Node::Expression(handle, one));
            let variable = |pointer| match function.expressions[root_of(function, pointer)] {
                Expression::LocalVariable(local) => Node::Local(handle, local),
                Expression::GlobalVariable(global) => Node::Global(global),
                Expression::FunctionArgument(index) => Node::Parameter(handle, index),
                _ => Node::Pixel,
            };
            for (one, expression) in function.expressions.iter() {
                let is_varying = |global: Handle<_>| {
                    VARYING.contains(&module.global_variables[global].name.as_deref().unwrap_or_default())
                };
                let sources = match *expression {
                    Expression::GlobalVariable(global) if is_varying(global) => vec![Node::Pixel],
                    Expression::LocalVariable(_) | Expression::GlobalVariable(_) | Expression::FunctionArgument(_) => {
                        vec![variable(one)]
                    }
                    Expression::CallResult(callee) => vec![Node::Result(callee)],
                    _ => operands(expression).into_iter().map(value).collect(),
                };
                made_from.extend(sources.into_iter().map(|source| (value(one), source)));
            }
            for_each_statement(&function.body, &mut |statement, _| match *statement {
                Statement::Store { pointer, value: stored } => stores.push((variable(pointer), value(stored))),
                Statement::Return { value: Some(result) } => stores.push((Node::Result(handle), value(result))),
                Statement::Call {
                    function: callee,
                    ref arguments,
                    ..
                } => {
                    for (parameter, &argument) in (0..).map(|index| Node::Parameter(callee, index)).zip(arguments) {
                        made_from.push((parameter, value(argument)));
                        if stores.iter().any(|(written, _)| *written == parameter) {
                            stores.push((variable(argument), Node::Pixel));
                        }
                    }
                }
                _ => {}
            });
        }
        // Which of several stores comes last may depend on the pixel.
        let mut stored = std::collections::HashSet::new();
        made_from.extend(
            stores
                .into_iter()
                .map(|(to, from)| (to, if stored.insert(to) { from } else { Node::Pixel })),
        );
        Self::settle(&made_from)
    }

    /// What lies on a cycle, such as a loop's counter, is never settled.
    fn settle(made_from: &[(Node, Node)]) -> Self {
        let (mut open, mut users) = (HashMap::new(), HashMap::<Node, Vec<Node>>::new());
        for &(user, source) in made_from {
            *open.entry(user).or_insert(0) += 1;
            users.entry(source).or_default().push(user);
        }
        let mut settled: Vec<Node> = users.keys().copied().filter(|node| !open.contains_key(node)).collect();
        while let Some(node) = settled.pop() {
            for user in users.remove(&node).unwrap_or_default() {
                let left = open.entry(user).or_insert(1);
                *left -= 1;
                settled.extend((*left == 0).then_some(user));
            }
        }
        Self { open }
    }

    pub fn has(&self, function: Handle<Function>, expression: Handle<Expression>) -> bool {
        self.open
            .get(&Node::Expression(function, expression))
            .is_none_or(|&left| left == 0)
    }
}
