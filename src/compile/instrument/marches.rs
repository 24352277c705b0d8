//! Finds the ray marches of a shader, and the distance functions that they call.
//!
//! A march is a loop that moves a point by the result of the function that it calls with that point. It is recognised
//! by its data flow within the loop, so names, macros and the language do not matter: a float is taken from the call's
//! result, is added to something, and becomes part of a 3D or 4D vector that leads back to one of the call's arguments.

use std::collections::{HashMap, HashSet};

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    BinaryOperator, Block, Expression, Function, Handle, MathFunction, Module, ScalarKind, Statement, TypeInner,
};

use super::queries::{is_supplied, root_pointer, scalar_and_width};
use crate::compile::ir::{child_blocks, for_each_statement, operands};

/// A loop that is a ray march.
#[derive(Debug)]
pub struct March {
    /// The function that has the loop.
    pub function: Handle<Function>,
    /// The index of the loop among the function's loops. Inner loops are counted before the loop around them.
    pub loop_index: usize,
    /// The calls whose results move the point. There is at least one.
    pub distance_calls: Vec<Call>,
}

/// A function call statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Handle<Function>,
    pub arguments: Vec<Handle<Expression>>,
    pub result: Option<Handle<Expression>>,
}

impl Call {
    /// Returns None if the statement is not a function call.
    pub fn from_statement(statement: &Statement) -> Option<Self> {
        match statement {
            Statement::Call {
                function,
                arguments,
                result,
            } => Some(Self {
                callee: *function,
                arguments: arguments.clone(),
                result: *result,
            }),
            _ => None,
        }
    }
}

/// Returns the ray marches in `functions`: the loops that move a point by the result of a function that they call with
/// it. In nested loops, each such call belongs only to the innermost loop in which it moves its point.
pub fn find_marches(module: &Module, info: &ModuleInfo, functions: &[Handle<Function>]) -> Vec<March> {
    let mut marches: Vec<March> = Vec::new();
    for &handle in functions {
        let function = &module.functions[handle];
        let mut loops = Vec::new();
        collect_loops(&function.body, &mut loops);
        let mut claimed = Vec::new();
        for (loop_index, statement) in loops.into_iter().enumerate() {
            let flow = DataFlow::analyze(module, function, &info[handle], statement);
            let mut distance_calls = flow.distance_calls();
            distance_calls.retain(|call| !claimed.contains(call));
            if !distance_calls.is_empty() {
                claimed.extend(distance_calls.iter().cloned());
                marches.push(March {
                    function: handle,
                    loop_index,
                    distance_calls,
                });
            }
        }
    }
    marches
}

/// Appends all loops in `block` to `loops`, with inner loops before the loop around them. This is the order in which
/// [`March::loop_index`] counts.
pub fn collect_loops<'a>(block: &'a Block, loops: &mut Vec<&'a Statement>) {
    for statement in block {
        for child in child_blocks(statement) {
            collect_loops(child, loops);
        }
        if matches!(statement, Statement::Loop { .. }) {
            loops.push(statement);
        }
    }
}

/// A node of the data flow graph: a value, or a variable. A variable is identified by the pointer to the whole of it.
type Node = Handle<Expression>;

/// An edge of the data flow graph, which says that a value is used to compute `to`.
struct Edge {
    to: Node,
    operation: Operation,
    /// The index of the call that the value passes through.
    call: Option<usize>,
}

/// What an edge of the data flow graph does to a distance.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    /// A copy, a selection, a component or a multiple. A distance inside a vector or a struct survives it.
    Preserves,
    Adds,
    Other,
}

/// How far a call's result has come on its way to the point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Progress {
    /// The value is the vector or the struct that the call returned.
    Whole,
    /// The value is a single float that was taken from the call's result.
    Distance,
    /// The distance has been added to something.
    Sum,
    /// The sum is part of a vector of three or four floats.
    Point,
}

/// A graph of which values are computed from which inside one loop. It ignores the order of statements.
struct DataFlow<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    edges: HashMap<Node, Vec<Edge>>,
    calls: Vec<Call>,
    /// The first pointer expression of each variable, since WGSL's front end makes several.
    variables: Vec<Node>,
}

impl<'a> DataFlow<'a> {
    /// Builds the data flow graph of all statements inside a loop.
    fn analyze(module: &'a Module, function: &'a Function, info: &'a FunctionInfo, loop_statement: &Statement) -> Self {
        let mut flow = Self {
            module,
            function,
            info,
            edges: HashMap::new(),
            calls: Vec::new(),
            variables: Vec::new(),
        };
        for block in child_blocks(loop_statement) {
            for_each_statement(block, &mut |statement, _| flow.add_statement(statement));
        }
        flow
    }

    /// Adds the edges of one statement: from operands to results, from a stored value to its variable, or through a
    /// call.
    fn add_statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Emit(ref range) => {
                for value in range.clone() {
                    let expression = &self.function.expressions[value];
                    if !self.is_pointer(value) {
                        for operand in operands(expression) {
                            self.connect(operand, value, operation_of(expression), None);
                        }
                    }
                }
            }
            Statement::Store { pointer, value } => self.connect(value, pointer, Operation::Preserves, None),
            _ => {
                if let Some(call) = Call::from_statement(statement) {
                    self.add_call(call);
                }
            }
        }
    }

    /// Adds an edge from each argument of a call to its result and to each of its pointer arguments, which may be
    /// outputs.
    fn add_call(&mut self, call: Call) {
        let mut outputs: Vec<Node> = call.arguments.clone();
        outputs.retain(|&argument| self.is_pointer(argument));
        outputs.extend(call.result);
        for &argument in &call.arguments {
            for &output in &outputs {
                // A function that returns its argument's type, such as the union of two shapes, passes a distance on.
                let operation = if self.value_type(argument) == self.value_type(output) {
                    Operation::Preserves
                } else {
                    Operation::Other
                };
                self.connect(argument, output, operation, Some(self.calls.len()));
            }
        }
        self.calls.push(call);
    }

    /// Adds an edge to the data flow graph, unless it leads to a boolean. `call` is the index of the call that it
    /// passes through, if any.
    fn connect(&mut self, from: Handle<Expression>, to: Handle<Expression>, operation: Operation, call: Option<usize>) {
        // A loop that only tests a result, as one with fixed steps does, is not a march.
        if self.value_type(to).scalar_kind() == Some(ScalarKind::Bool) {
            return;
        }
        let from = self.add_node(from);
        let to = self.add_node(to);
        self.edges.entry(from).or_default().push(Edge { to, operation, call });
    }

    /// Returns the graph node of an expression, and registers it if it is a variable that has not been seen before.
    fn add_node(&mut self, expression: Handle<Expression>) -> Node {
        let node = self.node(expression);
        if self.is_pointer(node) && !self.variables.contains(&node) {
            self.variables.push(node);
        }
        node
    }

    /// Returns the graph node of an expression. A value is its own node, and all pointers into one variable share a
    /// node.
    fn node(&self, expression: Handle<Expression>) -> Node {
        if !self.is_pointer(expression) {
            return expression;
        }
        let expressions = &self.function.expressions;
        let root = root_pointer(self.function, expression);
        let mut known = self.variables.iter().copied();
        known
            .find(|&variable| expressions[variable] == expressions[root])
            .unwrap_or(root)
    }

    fn is_pointer(&self, expression: Handle<Expression>) -> bool {
        let ty = self.info[expression].ty.inner_with(&self.module.types);
        ty.pointer_space().is_some()
    }

    /// Returns the type of a value, or of what a pointer points to.
    fn value_type(&self, expression: Handle<Expression>) -> TypeInner {
        let ty = self.info[expression].ty.inner_with(&self.module.types);
        match ty.pointer_base_type() {
            Some(base) => base.inner_with(&self.module.types).clone(),
            None => ty.clone(),
        }
    }

    /// Returns the number of components of a float or a vector of floats, and 0 for any other type.
    fn float_count(&self, expression: Handle<Expression>) -> usize {
        match scalar_and_width(&self.value_type(expression)) {
            Some((scalar, width)) if scalar.kind == ScalarKind::Float => width,
            _ => 0,
        }
    }

    /// Returns the calls in the loop whose result moves the point that they are called with.
    fn distance_calls(&self) -> Vec<Call> {
        let indices = (0..self.calls.len()).filter(|&index| self.is_distance_call(index));
        indices.map(|index| self.calls[index].clone()).collect()
    }

    /// Returns whether the call with this index is a call to a ray march's distance function: its result must flow
    /// back, as a distance that is added to a point, into exactly one of its vector arguments.
    fn is_distance_call(&self, index: usize) -> bool {
        let call = &self.calls[index];
        // A heightfield takes two components of the point.
        let mut vectors = call.arguments.clone();
        vectors.retain(|&argument| self.float_count(argument) >= 2);
        if vectors.is_empty() || is_supplied(&self.module.functions[call.callee]) {
            return false;
        }
        let reached = self.follow_result(index);
        vectors.retain(|&argument| reached.contains(&(self.node(argument), Progress::Point)));
        // A path tracer's loop changes both the origin and the direction that it passes.
        let [point] = vectors[..] else {
            return false;
        };
        // In `p = fold(p)`, the result is the point itself and not a distance.
        let is_transform = call.result.is_some_and(|result| {
            self.value_type(result) == self.value_type(point) && reached.contains(&(self.node(point), Progress::Whole))
        });
        !is_transform
    }

    /// Follows the outputs of the call with this index through the data flow graph. Returns each node that they reach,
    /// with how far they have come there towards being a point. Edges through the call itself are not followed.
    fn follow_result(&self, index: usize) -> HashSet<(Node, Progress)> {
        let call = &self.calls[index];
        let mut pending: Vec<(Node, Progress)> = Vec::new();
        for &argument in &call.arguments {
            // The distance may come back through an `out` parameter. A `vec3` there is a point or a colour.
            if self.is_pointer(argument) && self.float_count(argument) != 3 {
                pending.push((self.node(argument), Progress::Whole));
            }
        }
        if let Some(result) = call.result {
            pending.push((result, self.progress_at(Progress::Whole, result)));
        }

        let mut reached = HashSet::new();
        while let Some((node, progress)) = pending.pop() {
            if !reached.insert((node, progress)) {
                continue;
            }
            for edge in self.edges.get(&node).into_iter().flatten() {
                let next = match (progress, edge.operation) {
                    _ if edge.call == Some(index) => continue,
                    (Progress::Whole, Operation::Adds | Operation::Other) => continue,
                    (Progress::Distance, Operation::Adds) => Progress::Sum,
                    _ => progress,
                };
                pending.push((edge.to, self.progress_at(next, edge.to)));
            }
        }
        reached
    }

    /// Advances `progress` according to the type of the `node` that a value has reached: a call's result becomes a
    /// distance in a single float, and a sum becomes a point in a vector of three or four floats.
    fn progress_at(&self, progress: Progress, node: Node) -> Progress {
        match (progress, self.float_count(node)) {
            (Progress::Whole, 1) => Progress::Distance,
            (Progress::Sum, 3 | 4) => Progress::Point,
            _ => progress,
        }
    }
}

/// Classifies an expression by what it does to a distance that is one of its operands.
fn operation_of(expression: &Expression) -> Operation {
    match *expression {
        Expression::Load { .. }
        | Expression::Access { .. }
        | Expression::AccessIndex { .. }
        | Expression::Swizzle { .. }
        | Expression::Compose { .. }
        | Expression::Select { .. }
        | Expression::Binary {
            op: BinaryOperator::Multiply | BinaryOperator::Divide,
            ..
        } => Operation::Preserves,
        Expression::Binary {
            op: BinaryOperator::Add | BinaryOperator::Subtract,
            ..
        }
        | Expression::Math {
            fun: MathFunction::Fma, ..
        } => Operation::Adds,
        _ => Operation::Other,
    }
}
