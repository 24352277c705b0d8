//! Walking and editing naga's functions.
//!
//! naga's arenas cannot insert, but a statement may use an expression from anywhere in the arena. So a rewrite appends
//! what it needs and calls a function of the glue, and no arena has to be rebuilt.

use naga::{
    Arena, AtomicFunction, Block, Expression, Function, GatherMode, Handle, ImageQuery, Literal, Module, SampleLevel,
    Span, Statement,
};

pub fn child_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

pub fn child_blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// The expressions that `expression` is worked out from.
pub fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    let mut copy = expression.clone();
    operands_mut(&mut copy).into_iter().map(|operand| *operand).collect()
}

pub fn operands_mut(expression: &mut Expression) -> Vec<&mut Handle<Expression>> {
    use Expression as E;
    let optional = match expression {
        E::Compose { components, .. } => return components.iter_mut().collect(),
        E::AccessIndex { base: one, .. }
        | E::Splat { value: one, .. }
        | E::Swizzle { vector: one, .. }
        | E::Load { pointer: one }
        | E::Unary { expr: one, .. }
        | E::Derivative { expr: one, .. }
        | E::Relational { argument: one, .. }
        | E::As { expr: one, .. }
        | E::ArrayLength(one) => return vec![one],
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
                SampleLevel::Exact(one) | SampleLevel::Bias(one) => [Some(one), None],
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
        // Constants, variables and results have none. Validation admits no ray query and no cooperative matrix.
        _ => Vec::new(),
    };
    optional.into_iter().flatten().collect()
}

/// Returns the expressions that `statement` itself uses or defines, apart from those in an `Emit`.
fn expressions_mut(statement: &mut Statement) -> Vec<&mut Handle<Expression>> {
    use Statement as S;
    let optional = match statement {
        S::If { condition: one, .. } | S::Switch { selector: one, .. } => return vec![one],
        S::Loop { break_if: one, .. } | S::Return { value: one } => vec![one.as_mut()],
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
        // Jumps and barriers have none. Validation admits no ray query and no cooperative matrix.
        _ => Vec::new(),
    };
    optional.into_iter().flatten().collect()
}

/// Updates a function's statements, variables and names after its expressions have moved to another arena.
///
/// `moved` has each expression's new handle, by its old index. Expressions that are emitted together must stay adjacent.
pub fn renumber_expressions(function: &mut Function, moved: &[Handle<Expression>]) {
    for_each_statement_mut(&mut function.body, &mut |statement| {
        if let Statement::Emit(range) = statement
            && let Some((first, last)) = range.first_and_last()
        {
            *range = naga::Range::new_from_bounds(moved[first.index()], moved[last.index()]);
        }
        for handle in expressions_mut(statement) {
            *handle = moved[handle.index()];
        }
    });
    for (_, local) in function.local_variables.iter_mut() {
        local.init = local.init.map(|init| moved[init.index()]);
    }
    for (handle, name) in std::mem::take(&mut function.named_expressions) {
        function.named_expressions.insert(moved[handle.index()], name);
    }
}

/// Visits every statement, outer ones first.
pub fn for_each_statement<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement, Span)) {
    for (statement, span) in block.span_iter() {
        visit(statement, *span);
        child_blocks(statement)
            .into_iter()
            .for_each(|child| for_each_statement(child, visit));
    }
}

pub fn for_each_statement_mut(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        child_blocks_mut(statement)
            .into_iter()
            .for_each(|child| for_each_statement_mut(child, visit));
    }
}

/// Replaces each statement, inner ones first, by whatever `emit` pushes for it.
pub fn rewrite_statements(block: &mut Block, emit: &mut impl FnMut(Statement, Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        child_blocks_mut(&mut statement)
            .into_iter()
            .for_each(|child| rewrite_statements(child, emit));
        emit(statement, span, block);
    }
}

/// An expression, the function whose result it is to be, and the arguments.
pub type Call = (Handle<Expression>, Handle<Function>, Vec<Handle<Expression>>);

/// Each call runs where its expression was worked out.
pub fn turn_into_calls(function: &mut Function, calls: Vec<Call>) {
    let mut statements = std::collections::HashMap::new();
    for (at, callee, arguments) in calls {
        function.expressions[at] = Expression::CallResult(callee);
        statements.insert(
            at,
            Statement::Call {
                function: callee,
                arguments,
                result: Some(at),
            },
        );
    }
    rewrite_statements(&mut function.body, &mut |statement, span, block| match statement {
        Statement::Emit(range) if range.clone().any(|at| statements.contains_key(&at)) => {
            for at in range {
                let one = statements
                    .remove(&at)
                    .unwrap_or(Statement::Emit(naga::Range::new_from_bounds(at, at)));
                block.push(one, function.expressions.get_span(at));
            }
        }
        other => block.push(other, span),
    });
}

/// `main` and the functions that it can reach, callees first.
pub fn reachable_functions(module: &Module, main: Handle<Function>) -> Vec<Handle<Function>> {
    let mut reached = vec![false; module.functions.len()];
    reached[main.index()] = true;
    for (handle, function) in module.functions.iter().rev() {
        if reached[handle.index()] {
            for_each_statement(&function.body, &mut |statement, _| {
                if let Statement::Call { function: callee, .. } = statement {
                    reached[callee.index()] = true;
                }
            });
        }
    }
    module
        .functions
        .iter()
        .map(|(handle, _)| handle)
        .filter(|handle| reached[handle.index()])
        .collect()
}

/// Ends a function with a return of zero, for when a rewrite has opened a way to its end.
pub fn ensure_return(function: &mut Function) {
    if let Some(result) = &function.result
        && !matches!(function.body.last(), Some(Statement::Return { .. }))
    {
        let value = Some(
            function
                .expressions
                .append(Expression::ZeroValue(result.ty), Span::UNDEFINED),
        );
        function.body.push(Statement::Return { value }, Span::UNDEFINED);
    }
}

/// Writes new code into a function.
pub struct Builder<'a>(pub &'a mut Arena<Expression>);

impl Builder<'_> {
    pub fn literal(&mut self, value: Literal) -> Handle<Expression> {
        self.0.append(Expression::Literal(value), Span::UNDEFINED)
    }

    pub fn emit(&mut self, block: &mut Block, expression: Expression) -> Handle<Expression> {
        let handle = self.0.append(expression, Span::UNDEFINED);
        block.push(
            Statement::Emit(naga::Range::new_from_bounds(handle, handle)),
            Span::UNDEFINED,
        );
        handle
    }

    pub fn call(&mut self, block: &mut Block, function: Handle<Function>, arguments: &[Handle<Expression>]) {
        block.push(
            Statement::Call {
                function,
                arguments: arguments.to_vec(),
                result: None,
            },
            Span::UNDEFINED,
        );
    }

    pub fn call_for_result(&mut self, block: &mut Block, function: Handle<Function>) -> Handle<Expression> {
        let result = self.0.append(Expression::CallResult(function), Span::UNDEFINED);
        block.push(
            Statement::Call {
                function,
                arguments: Vec::new(),
                result: Some(result),
            },
            Span::UNDEFINED,
        );
        result
    }
}
