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

use super::{is_supplied, root_of, scalar_and_width};
use crate::compile::ir::{child_blocks, for_each_statement, operands};

#[derive(Debug)]
pub struct March {
    /// The function that has the loop.
    pub function: Handle<Function>,
    /// Which of that function's loops it is. Inner loops are counted before the loop around them.
    pub loop_index: usize,
    /// The calls whose results move the point. There is at least one.
    pub distance_calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Handle<Function>,
    pub arguments: Vec<Handle<Expression>>,
    pub result: Option<Handle<Expression>>,
}

impl Call {
    /// Returns None for a statement that is no call.
    pub fn of(statement: &Statement) -> Option<Self> {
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

/// Returns the marches in `functions`. A call belongs to the innermost loop in which it moves its point.
pub fn find(module: &Module, info: &ModuleInfo, functions: &[Handle<Function>]) -> Vec<March> {
    let mut marches: Vec<March> = Vec::new();
    for &handle in functions {
        let function = &module.functions[handle];
        let mut loops = Vec::new();
        collect_loops(&function.body, &mut loops);
        let mut claimed = Vec::new();
        for (loop_index, statement) in loops.into_iter().enumerate() {
            let flow = DataFlow::of(module, function, &info[handle], statement);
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

/// Adds the loops of `block` to `loops`, in the order that [`March::loop_index`] counts them.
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

/// A value, or the contents of a variable. A variable is known by the expression that points to all of it.
type Node = Handle<Expression>;

struct Edge {
    to: Node,
    operation: Operation,
    /// The index of the call that the value passes through.
    call: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    /// A copy, a choice, a component or a multiple. A distance inside a vector or a struct is still one after it.
    Keeps,
    Adds,
    Other,
}

/// How far a call's result has come on its way to the point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Progress {
    /// It is the vector or the struct that the call gave.
    Whole,
    Distance,
    /// The distance has been added to something.
    Sum,
    /// The sum is part of a vector of three or four floats.
    Point,
}

/// Which values are computed from which inside one loop, in any order.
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
    fn of(module: &'a Module, function: &'a Function, info: &'a FunctionInfo, loop_statement: &Statement) -> Self {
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
            Statement::Store { pointer, value } => self.connect(value, pointer, Operation::Keeps, None),
            _ => {
                if let Some(call) = Call::of(statement) {
                    self.add_call(call);
                }
            }
        }
    }

    /// Lets each argument flow into the call's result and into its pointer arguments.
    fn add_call(&mut self, call: Call) {
        let mut outputs: Vec<Node> = call.arguments.clone();
        outputs.retain(|&argument| self.is_pointer(argument));
        outputs.extend(call.result);
        for &argument in &call.arguments {
            for &output in &outputs {
                // A union of two shapes has the type of its arguments.
                let operation = if self.value_type(argument) == self.value_type(output) {
                    Operation::Keeps
                } else {
                    Operation::Other
                };
                self.connect(argument, output, operation, Some(self.calls.len()));
            }
        }
        self.calls.push(call);
    }

    fn connect(&mut self, from: Handle<Expression>, to: Handle<Expression>, operation: Operation, call: Option<usize>) {
        // A loop that only tests a result, as one with fixed steps does, is no march.
        if self.value_type(to).scalar_kind() == Some(ScalarKind::Bool) {
            return;
        }
        let from = self.add_node(from);
        let to = self.add_node(to);
        self.edges.entry(from).or_default().push(Edge { to, operation, call });
    }

    fn add_node(&mut self, expression: Handle<Expression>) -> Node {
        let node = self.node(expression);
        if self.is_pointer(node) && !self.variables.contains(&node) {
            self.variables.push(node);
        }
        node
    }

    fn node(&self, expression: Handle<Expression>) -> Node {
        if !self.is_pointer(expression) {
            return expression;
        }
        let expressions = &self.function.expressions;
        let root = root_of(self.function, expression);
        let mut known = self.variables.iter().copied();
        known.find(|&one| expressions[one] == expressions[root]).unwrap_or(root)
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

    fn distance_calls(&self) -> Vec<Call> {
        let indices = (0..self.calls.len()).filter(|&index| self.moves_its_point(index));
        indices.map(|index| self.calls[index].clone()).collect()
    }

    fn moves_its_point(&self, index: usize) -> bool {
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
        // In `p = fold(p)`, the result is the point itself and no distance.
        let is_transform = call.result.is_some_and(|result| {
            self.value_type(result) == self.value_type(point) && reached.contains(&(self.node(point), Progress::Whole))
        });
        !is_transform
    }

    /// Returns all that the outputs of a call flow into, other than through that call itself.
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
            pending.push((result, self.on_arrival(Progress::Whole, result)));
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
                pending.push((edge.to, self.on_arrival(next, edge.to)));
            }
        }
        reached
    }

    /// Returns the progress that a value has made once it has the type of `node`.
    fn on_arrival(&self, progress: Progress, node: Node) -> Progress {
        match (progress, self.float_count(node)) {
            (Progress::Whole, 1) => Progress::Distance,
            (Progress::Sum, 3 | 4) => Progress::Point,
            _ => progress,
        }
    }
}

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
        } => Operation::Keeps,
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
