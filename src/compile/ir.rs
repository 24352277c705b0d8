//! Helpers for traversing and editing naga's functions.
//!
//! Nothing can be inserted into the middle of a naga arena, but a statement may use an expression from anywhere in its
//! function's arena. A rewrite therefore appends the expressions that it needs and calls a function of the glue, so
//! that no arena has to be rebuilt.

use std::collections::HashMap;

use naga::{
    Arena, AtomicFunction, Block, Expression, Function, GatherMode, Handle, ImageQuery, Literal, Module, SampleLevel,
    Span, Statement,
};

/// Returns the blocks that are directly nested in `statement`, such as the two branches of an `if`.
pub fn child_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Returns mutable references to the blocks that are directly nested in `statement`.
pub fn child_blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Returns the expressions that `expression` is computed from.
pub fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    let mut copy = expression.clone();
    operands_mut(&mut copy).into_iter().map(|operand| *operand).collect()
}

/// Returns mutable references to the handles of the expressions that `expression` is computed from.
pub fn operands_mut(expression: &mut Expression) -> Vec<&mut Handle<Expression>> {
    use Expression as E;
    let optional = match expression {
        E::Compose { components, .. } => return components.iter_mut().collect(),
        E::AccessIndex { base: operand, .. }
        | E::Splat { value: operand, .. }
        | E::Swizzle { vector: operand, .. }
        | E::Load { pointer: operand }
        | E::Unary { expr: operand, .. }
        | E::Derivative { expr: operand, .. }
        | E::Relational { argument: operand, .. }
        | E::As { expr: operand, .. }
        | E::ArrayLength(operand) => return vec![operand],
        E::Access {
            base: left,
            index: right,
        }
        | E::Binary { left, right, .. } => return vec![left, right],
        E::Select {
            condition,
            accept,
            reject,
        } => return vec![condition, accept, reject],
        E::Math {
            arg, arg1, arg2, arg3, ..
        } => vec![Some(arg), arg1.as_mut(), arg2.as_mut(), arg3.as_mut()],
        E::ImageLoad {
            image,
            coordinate,
            array_index,
            sample,
            level,
        } => {
            vec![
                Some(image),
                Some(coordinate),
                array_index.as_mut(),
                sample.as_mut(),
                level.as_mut(),
            ]
        }
        E::ImageQuery {
            image,
            query: ImageQuery::Size { level },
        } => vec![Some(image), level.as_mut()],
        E::ImageQuery { image, .. } => return vec![image],
        E::ImageSample {
            image,
            sampler,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            ..
        } => {
            let [first, second] = match level {
                SampleLevel::Auto | SampleLevel::Zero => [None, None],
                SampleLevel::Exact(operand) | SampleLevel::Bias(operand) => [Some(operand), None],
                SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
            };
            vec![
                Some(image),
                Some(sampler),
                Some(coordinate),
                array_index.as_mut(),
                offset.as_mut(),
                depth_ref.as_mut(),
                first,
                second,
            ]
        }
        // Constants, variables and results have no operands. Validation rejects ray queries and cooperative matrices.
        _ => Vec::new(),
    };
    optional.into_iter().flatten().collect()
}

/// Returns the expressions that `statement` itself uses or defines, apart from those in an `Emit`.
fn expressions_mut(statement: &mut Statement) -> Vec<&mut Handle<Expression>> {
    use Statement as S;
    let optional = match statement {
        S::If { condition: operand, .. } | S::Switch { selector: operand, .. } => return vec![operand],
        S::Loop { break_if: operand, .. } | S::Return { value: operand } => vec![operand.as_mut()],
        S::Store { pointer, value } => return vec![pointer, value],
        S::WorkGroupUniformLoad { pointer, result } => return vec![pointer, result],
        S::SubgroupCollectiveOperation { argument, result, .. } => return vec![argument, result],
        S::SubgroupBallot { result, predicate } => vec![Some(result), predicate.as_mut()],
        S::Call { arguments, result, .. } => return arguments.iter_mut().chain(result).collect(),
        S::ImageStore {
            image,
            coordinate,
            array_index,
            value,
        }
        | S::ImageAtomic {
            image,
            coordinate,
            array_index,
            value,
            ..
        } => {
            vec![Some(image), Some(coordinate), array_index.as_mut(), Some(value)]
        }
        S::Atomic {
            pointer,
            fun,
            value,
            result,
        } => {
            let compare = match fun {
                AtomicFunction::Exchange { compare } => compare.as_mut(),
                _ => None,
            };
            vec![Some(pointer), compare, Some(value), result.as_mut()]
        }
        S::SubgroupGather { mode, argument, result } => {
            let lane = match mode {
                GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => None,
                GatherMode::Broadcast(lane)
                | GatherMode::Shuffle(lane)
                | GatherMode::ShuffleDown(lane)
                | GatherMode::ShuffleUp(lane)
                | GatherMode::ShuffleXor(lane)
                | GatherMode::QuadBroadcast(lane) => Some(lane),
            };
            vec![lane, Some(argument), Some(result)]
        }
        // Jumps and barriers use no expressions. Validation rejects ray queries and cooperative matrices.
        _ => Vec::new(),
    };
    optional.into_iter().flatten().collect()
}

/// Updates a function's statements, variables and names after its expressions have moved to another arena.
///
/// `new_handles` has each expression's new handle, by its old index. Expressions that are emitted together must stay
/// adjacent.
pub fn renumber_expressions(function: &mut Function, new_handles: &[Handle<Expression>]) {
    for_each_statement_mut(&mut function.body, &mut |statement| {
        if let Statement::Emit(range) = statement
            && let Some((first, last)) = range.first_and_last()
        {
            *range = naga::Range::new_from_bounds(new_handles[first.index()], new_handles[last.index()]);
        }
        for handle in expressions_mut(statement) {
            *handle = new_handles[handle.index()];
        }
    });
    for (_, local) in function.local_variables.iter_mut() {
        local.init = local.init.map(|init| new_handles[init.index()]);
    }
    for (handle, name) in std::mem::take(&mut function.named_expressions) {
        function.named_expressions.insert(new_handles[handle.index()], name);
    }
}

/// Calls `visit` for every statement in `block` and its nested blocks. A statement is visited before those inside it.
pub fn for_each_statement<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement, Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        for child in child_blocks(statement) {
            for_each_statement(child, visit);
        }
    }
}

/// Lets `visit` modify every statement in `block` and its nested blocks. A statement is visited before those inside it.
pub fn for_each_statement_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        for child in child_blocks_mut(statement) {
            for_each_statement_mut(child, visit);
        }
    }
}

/// Rebuilds `block` and its nested blocks, innermost first. `replace` receives each old statement with its span, and
/// pushes whatever should take its place to the new block.
pub fn rewrite_statements(block: &mut Block, replace: &mut impl FnMut(Statement, Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for child in child_blocks_mut(&mut statement) {
            rewrite_statements(child, replace);
        }
        replace(statement, span, block);
    }
}

/// Returns the statement that evaluates just `expression`.
pub fn emit_one(expression: Handle<Expression>) -> Statement {
    Statement::Emit(naga::Range::new_from_bounds(expression, expression))
}

/// An expression to replace, the function to call instead, and the arguments of that call.
pub type Call = (Handle<Expression>, Handle<Function>, Vec<Handle<Expression>>);

/// Replaces expressions of `function` by the results of `calls`. Each call is made at the point where the expression
/// that it replaces was evaluated.
pub fn turn_into_calls(function: &mut Function, calls: Vec<Call>) {
    let mut call_statements = HashMap::new();
    for (expression, callee, arguments) in calls {
        function.expressions[expression] = Expression::CallResult(callee);
        let call = Statement::Call {
            function: callee,
            arguments,
            result: Some(expression),
        };
        call_statements.insert(expression, call);
    }
    rewrite_statements(&mut function.body, &mut |statement, span, block| match statement {
        Statement::Emit(range) if range.clone().any(|handle| call_statements.contains_key(&handle)) => {
            for handle in range {
                let replacement = call_statements.remove(&handle).unwrap_or(emit_one(handle));
                block.push(replacement, function.expressions.get_span(handle));
            }
        }
        other => block.push(other, span),
    });
}

/// Returns `main` and every function that it calls, directly or indirectly. Callees come before their callers.
pub fn reachable_functions(module: &Module, main: Handle<Function>) -> Vec<Handle<Function>> {
    let mut is_reachable = vec![false; module.functions.len()];
    is_reachable[main.index()] = true;
    // A callee always comes before its callers in the arena, so one pass from the end finds them all.
    for (handle, function) in module.functions.iter().rev() {
        if is_reachable[handle.index()] {
            for_each_statement(&function.body, &mut |statement, _| {
                if let Statement::Call { function: callee, .. } = statement {
                    is_reachable[callee.index()] = true;
                }
            });
        }
    }
    let handles = module.functions.iter().map(|(handle, _)| handle);
    handles.filter(|handle| is_reachable[handle.index()]).collect()
}

/// Appends a `return` of zero to a function that has a result but does not end with a `return`. This is needed after a
/// rewrite has made the end of the function reachable.
pub fn ensure_return(function: &mut Function) {
    if let Some(result) = &function.result
        && !matches!(function.body.last(), Some(Statement::Return { .. }))
    {
        let zero = Expression::ZeroValue(result.ty);
        let value = Some(function.expressions.append(zero, Span::UNDEFINED));
        function.body.push(Statement::Return { value }, Span::UNDEFINED);
    }
}

/// Appends generated code to a function, given the function's expression arena. The code has no source spans.
pub struct Builder<'a>(pub &'a mut Arena<Expression>);

impl Builder<'_> {
    /// Adds the literal `value` to the function. A literal needs no statement to evaluate it.
    pub fn literal(&mut self, value: Literal) -> Handle<Expression> {
        self.0.append(Expression::Literal(value), Span::UNDEFINED)
    }

    /// Adds `expression` to the function, and appends the statement that evaluates it to `block`.
    pub fn emit(&mut self, block: &mut Block, expression: Expression) -> Handle<Expression> {
        let handle = self.0.append(expression, Span::UNDEFINED);
        block.push(emit_one(handle), Span::UNDEFINED);
        handle
    }

    /// Appends a call of `function`, which must return nothing, to `block`.
    pub fn call(&mut self, block: &mut Block, function: Handle<Function>, arguments: &[Handle<Expression>]) {
        let call = Statement::Call {
            function,
            arguments: arguments.to_vec(),
            result: None,
        };
        block.push(call, Span::UNDEFINED);
    }

    /// Appends a call of `function`, which must take no arguments, to `block`. Returns the expression for its result.
    pub fn call_for_result(&mut self, block: &mut Block, function: Handle<Function>) -> Handle<Expression> {
        let result = self.0.append(Expression::CallResult(function), Span::UNDEFINED);
        let call = Statement::Call {
            function,
            arguments: Vec::new(),
            result: Some(result),
        };
        block.push(call, Span::UNDEFINED);
        result
    }
}
