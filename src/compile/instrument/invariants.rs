//! Finds invariant values: those that are the same for every pixel and in every loop iteration.
//!
//! Drivers fold such values or hoist them out of loops, so the profiler charges almost nothing for them. The analysis
//! builds a graph of which values depend on which. A value is invariant if everything that it depends on is.

use std::collections::{HashMap, HashSet};

use naga::{Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement};

use super::queries::root_pointer;
use crate::compile::ir::{for_each_statement, operands};

/// The globals whose values differ between pixels, or between the invocations of a compute pass.
const VARYING_GLOBALS: [&str; 9] = [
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

/// A node of the dependency graph, which is anything that has a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Expression(Handle<Function>, Handle<Expression>),
    Local(Handle<Function>, Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
    Parameter(Handle<Function>, u32),
    Result(Handle<Function>),
    /// Stands for anything that varies. It depends on itself, so it is never invariant.
    Varying,
}

/// An edge of the dependency graph: the value of `dependent` comes from `source`.
#[derive(Clone, Copy)]
struct Dependency {
    dependent: Node,
    source: Node,
}

#[derive(Default)]
struct DependencyGraph {
    dependencies: Vec<Dependency>,
    /// The assignments to variables and function results, which become dependencies once all of them are known.
    stores: Vec<Dependency>,
}

pub struct Invariants {
    /// For each node, how many of its dependencies are not invariant.
    varying_dependencies: HashMap<Node, usize>,
}

impl Invariants {
    /// Finds the values in `functions` that are the same for every pixel and every loop iteration. `functions` must
    /// list callees before their callers.
    pub fn analyze(module: &Module, functions: &[Handle<Function>]) -> Self {
        let mut graph = DependencyGraph::default();
        graph.add(Node::Varying, Node::Varying);
        for &handle in functions {
            graph.add_expressions(module, handle);
            graph.add_statements(&module.functions[handle], handle);
        }

        // If a variable has several stores, which of them comes last may depend on the pixel.
        let mut stored = HashSet::new();
        for Dependency { dependent, source } in std::mem::take(&mut graph.stores) {
            let is_first_store = stored.insert(dependent);
            graph.add(dependent, if is_first_store { source } else { Node::Varying });
        }
        Self::propagate(&graph.dependencies)
    }

    /// Marks nodes as invariant in topological order, starting with those that depend on nothing. A node on a cycle,
    /// such as a loop counter, is never reached, and neither is anything that depends on it.
    fn propagate(dependencies: &[Dependency]) -> Self {
        let mut varying_dependencies = HashMap::new();
        let mut dependents: HashMap<Node, Vec<Node>> = HashMap::new();
        for &Dependency { dependent, source } in dependencies {
            *varying_dependencies.entry(dependent).or_insert(0) += 1;
            dependents.entry(source).or_default().push(dependent);
        }

        let sources = dependents.keys().copied();
        let mut invariant: Vec<Node> = sources
            .filter(|node| !varying_dependencies.contains_key(node))
            .collect();
        while let Some(node) = invariant.pop() {
            for dependent in dependents.remove(&node).unwrap_or_default() {
                let remaining = varying_dependencies.entry(dependent).or_insert(1);
                *remaining -= 1;
                if *remaining == 0 {
                    invariant.push(dependent);
                }
            }
        }
        Self { varying_dependencies }
    }

    /// Returns whether an expression has the same value for every pixel and in every loop iteration.
    pub fn contains(&self, function: Handle<Function>, expression: Handle<Expression>) -> bool {
        let node = Node::Expression(function, expression);
        self.varying_dependencies.get(&node).is_none_or(|&count| count == 0)
    }
}

impl DependencyGraph {
    fn add(&mut self, dependent: Node, source: Node) {
        self.dependencies.push(Dependency { dependent, source });
    }

    fn add_store(&mut self, dependent: Node, source: Node) {
        self.stores.push(Dependency { dependent, source });
    }

    /// Makes each expression of a function depend on its operands, or on the variable or call result that it refers to.
    fn add_expressions(&mut self, module: &Module, handle: Handle<Function>) {
        let function = &module.functions[handle];
        let is_varying = |global: Handle<GlobalVariable>| {
            VARYING_GLOBALS.contains(&module.global_variables[global].name.as_deref().unwrap_or_default())
        };
        for (value, expression) in function.expressions.iter() {
            let node = Node::Expression(handle, value);
            match *expression {
                Expression::GlobalVariable(global) if is_varying(global) => self.add(node, Node::Varying),
                Expression::LocalVariable(_) | Expression::GlobalVariable(_) | Expression::FunctionArgument(_) => {
                    self.add(node, variable_node(function, handle, value));
                }
                Expression::CallResult(callee) => self.add(node, Node::Result(callee)),
                _ => {
                    for operand in operands(expression) {
                        self.add(node, Node::Expression(handle, operand));
                    }
                }
            }
        }
    }

    /// Records the stores and returns of a function, and makes each callee's parameters depend on its arguments. A
    /// variable that a callee writes through a pointer counts as varying.
    fn add_statements(&mut self, function: &Function, handle: Handle<Function>) {
        for_each_statement(&function.body, &mut |statement, _| match *statement {
            Statement::Store { pointer, value } => {
                self.add_store(
                    variable_node(function, handle, pointer),
                    Node::Expression(handle, value),
                );
            }
            Statement::Return { value: Some(value) } => {
                self.add_store(Node::Result(handle), Node::Expression(handle, value))
            }
            Statement::Call {
                function: callee,
                ref arguments,
                ..
            } => {
                for (index, &argument) in (0..).zip(arguments) {
                    let parameter = Node::Parameter(callee, index);
                    self.add(parameter, Node::Expression(handle, argument));
                    if self.stores.iter().any(|store| store.dependent == parameter) {
                        self.add_store(variable_node(function, handle, argument), Node::Varying);
                    }
                }
            }
            _ => {}
        });
    }
}

/// Returns the graph node of the variable or parameter that `pointer` points into. `handle` is that of `function`.
fn variable_node(function: &Function, handle: Handle<Function>, pointer: Handle<Expression>) -> Node {
    match function.expressions[root_pointer(function, pointer)] {
        Expression::LocalVariable(local) => Node::Local(handle, local),
        Expression::GlobalVariable(global) => Node::Global(global),
        Expression::FunctionArgument(index) => Node::Parameter(handle, index),
        _ => Node::Varying,
    }
}
