//! Runs the uniformity analysis over the statements of one function, to produce its summary.

use std::collections::HashMap;

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, FunctionArgument, GlobalVariable, Handle, ImageClass,
    Span, Statement, StorageAccess, SwitchCase, TypeInner,
};

use super::dependencies::{Dependencies, Dependency};
use super::flow::{Exits, State, join};
use super::summary::{MAX_ITERATIONS, ModuleAnalysis, Summary};
use crate::compile::ir::{for_each_statement, operands};

/// Analyses `function`, whose callees must already have summaries in `analysis`. `handle` is `None` for an entry point.
///
/// The body is walked repeatedly, until the state at the start of each loop stops changing. If that takes too long, the
/// error is the first span in the function.
pub(super) fn summarize(
    analysis: &ModuleAnalysis,
    function: &Function,
    handle: Option<Handle<Function>>,
    is_user_function: bool,
) -> Result<Summary, Span> {
    let mut arguments = Vec::new();
    for (index, argument) in (0..).zip(&function.arguments) {
        arguments.push(match handle {
            Some(_) => Dependency::argument(index).into(),
            None => entry_argument_dependencies(argument),
        });
    }
    let mut start = State {
        control: Dependency::CALLER.into(),
        variables: arguments.clone(),
    };
    let variable_count = arguments.len() + function.local_variables.len();
    start.variables.resize(variable_count, Dependencies::NONE);

    // An ordinary function that serves as the entry point still needs its handle. GLSL initialises its globals in
    // `main`, which may therefore contain tainted expressions itself.
    let functions = &analysis.module.functions;
    let handle = handle.or_else(|| functions.fetch_if(|other| std::ptr::eq(other, function)));
    let mut walker = Walker {
        analysis,
        function,
        handle,
        is_user_function,
        summary: Summary {
            pointees: vec![Dependencies::NONE; arguments.len()],
            ..Summary::default()
        },
        arguments,
        values: vec![Dependencies::NONE; function.expressions.len()],
        loop_starts: HashMap::new(),
        needs_another_walk: true,
    };
    for _ in 0..MAX_ITERATIONS {
        if !walker.needs_another_walk {
            return Ok(walker.summary);
        }
        walker.needs_another_walk = false;
        let exits = walker.walk_block(&function.body, start.clone());
        if let Some(end) = exits.next {
            walker.record_return(&end);
        }
    }
    Err(first_span(&function.body))
}

/// Returns the dependencies of an entry point's `argument`. Only the built-in values that are the same throughout a
/// workgroup are uniform.
fn entry_argument_dependencies(argument: &FunctionArgument) -> Dependencies {
    match argument.binding {
        Some(Binding::BuiltIn(
            BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::SubgroupSize | BuiltIn::NumSubgroups,
        )) => Dependencies::NONE,
        _ => Dependencies::NON_UNIFORM,
    }
}

/// Returns the span of the first statement in `block` that has one.
fn first_span(block: &Block) -> Span {
    let mut first = Span::UNDEFINED;
    for_each_statement(block, &mut |_, span| {
        if !first.is_defined() {
            first = span;
        }
    });
    first
}

/// The variable that a pointer points into.
#[derive(PartialEq)]
enum PointerRoot {
    /// A local variable or the target of an argument, by its index in `State::variables`.
    Variable(usize),
    Global(Handle<GlobalVariable>),
}

/// Walks through the statements of one function, and tracks what its values and its control flow depend on.
struct Walker<'a> {
    analysis: &'a ModuleAnalysis<'a>,
    function: &'a Function,
    handle: Option<Handle<Function>>,
    /// Whether the function's spans point into the user's code.
    is_user_function: bool,
    arguments: Vec<Dependencies>,
    summary: Summary,
    /// The dependencies of each expression. For a pointer, they are those of its indices.
    values: Vec<Dependencies>,
    /// For each loop, the state that earlier walks found at the start of an iteration.
    loop_starts: HashMap<*const Statement, State>,
    /// Whether this walk has added a dependency to the start of a loop.
    needs_another_walk: bool,
}

impl Walker<'_> {
    /// Analyses the statements of `block` in order, beginning in the state `start`, and returns how control can leave
    /// the block. Unreachable statements are skipped.
    fn walk_block(&mut self, block: &Block, start: State) -> Exits {
        let mut exits = Exits {
            next: Some(start),
            ..Exits::default()
        };
        for (statement, &span) in block.span_iter() {
            let Some(state) = exits.next.take() else { break };
            let statement_exits = self.walk_statement(statement, span, state);
            exits.merge(statement_exits);
        }
        exits
    }

    /// Analyses one `statement` that is reached in `state`, and returns the states in which control can leave it. An
    /// operation that synchronises invocations requires the control flow to be uniform.
    fn walk_statement(&mut self, statement: &Statement, span: Span, mut state: State) -> Exits {
        let control_before = state.control;
        match statement {
            Statement::Emit(range) => {
                for expression in range.clone() {
                    self.evaluate(expression, span, &state);
                }
            }
            Statement::Block(block) => return self.walk_block(block, state),
            Statement::If {
                condition,
                accept,
                reject,
            } => {
                state.control |= self.value_dependencies(*condition);
                let mut exits = self.walk_block(accept, state.clone());
                exits.merge(self.walk_block(reject, state));
                return exits.reconverge(control_before);
            }
            Statement::Switch { selector, cases } => {
                state.control |= self.value_dependencies(*selector);
                return self.walk_switch(cases, &state).reconverge(control_before);
            }
            Statement::Loop {
                body,
                continuing,
                break_if,
            } => {
                let exits = self.walk_loop(statement, body, continuing, *break_if, state);
                return exits.reconverge(control_before);
            }
            Statement::Break => {
                return Exits {
                    breaks: Some(state),
                    ..Exits::default()
                };
            }
            Statement::Continue => {
                return Exits {
                    continues: Some(state),
                    ..Exits::default()
                };
            }
            Statement::Return { value } => {
                self.summary.result |= state.control;
                if let Some(value) = value {
                    self.summary.result |= self.value_dependencies(*value);
                }
                self.record_return(&state);
                return Exits {
                    returns: Some(state.control),
                    ..Exits::default()
                };
            }
            Statement::Store { pointer, value } => self.store(*pointer, self.value_dependencies(*value), &mut state),
            Statement::Call {
                function,
                arguments,
                result,
            } => {
                let returned = self.apply_call(*function, arguments, span, &mut state);
                if let Some(result) = result {
                    self.values[result.index()] = returned;
                }
            }
            Statement::Kill
            | Statement::ControlBarrier(_)
            | Statement::WorkGroupUniformLoad { .. }
            | Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => {
                self.require_uniform(state.control, Span::UNDEFINED, span);
            }
            // The other statements write only to memory that always counts as non-uniform.
            _ => {}
        }
        Exits {
            next: Some(state),
            ..Exits::default()
        }
    }

    /// Analyses the `cases` of a switch, and returns how control can leave it. Each case is entered in the state
    /// `start`, or by falling through from the case before it. A `break` continues after the switch.
    fn walk_switch(&mut self, cases: &[SwitchCase], start: &State) -> Exits {
        let mut exits = Exits::default();
        let mut falling_through = None;
        for case in cases {
            let Some(state) = join(Some(start.clone()), falling_through.take()) else {
                continue;
            };
            let mut case_exits = self.walk_block(&case.body, state);
            if case.fall_through {
                falling_through = case_exits.next.take();
            }
            exits.merge(case_exits);
        }
        exits.next = join(exits.next, falling_through);
        exits.next = join(exits.next, exits.breaks.take());
        exits
    }

    /// Analyses one iteration of the loop `statement`, which is entered in the state `entry`, and returns how control
    /// can leave it.
    ///
    /// The state at the end of the iteration is saved, and joined into the loop's start on the next walk of the
    /// function. If it adds a dependency, another walk is requested.
    fn walk_loop(
        &mut self,
        statement: *const Statement,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        entry: State,
    ) -> Exits {
        let Some(start) = join(Some(entry), self.loop_starts.remove(&statement)) else {
            return Exits::default();
        };
        if self.analysis.tainted.is_some() {
            self.require_uniform(start.control, Span::UNDEFINED, Span::UNDEFINED);
        }

        let mut exits = self.walk_block(body, start.clone());
        let jump_dependencies = exits.jump_dependencies();
        let end_of_body = join(exits.next.take(), exits.continues.take());
        let mut end_of_iteration = end_of_body.and_then(|state| self.walk_block(continuing, state).next);
        if let Some(end) = &mut end_of_iteration {
            // Whether an invocation runs another iteration depends on whether it has jumped out of this one.
            end.control |= jump_dependencies;
            if let Some(condition) = break_if {
                end.control |= self.value_dependencies(condition);
                exits.breaks = join(exits.breaks.take(), Some(end.clone()));
            }
        }

        if let Some(next_start) = join(Some(start.clone()), end_of_iteration) {
            self.needs_another_walk |= next_start != start;
            self.loop_starts.insert(statement, next_start);
        }
        Exits {
            next: exits.breaks,
            returns: exits.returns,
            ..Exits::default()
        }
    }

    /// Applies the summary of `callee` to a call with `arguments`: takes over its uniformity requirements, and its
    /// stores to globals and through pointers. Returns the dependencies of the call's result.
    fn apply_call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        span: Span,
        state: &mut State,
    ) -> Dependencies {
        let summary = &self.analysis.summaries[callee.index()];
        let substitutions = self.call_substitutions(arguments, state);
        let in_caller = |callee_dependencies: Dependencies| {
            let mut dependencies = Dependencies::NONE;
            for dependency in callee_dependencies.iter() {
                dependencies |= substitutions[dependency.0 as usize];
            }
            dependencies
        };

        for (&dependency, &span_in_callee) in &summary.must_be_uniform {
            self.require_uniform(in_caller(dependency.into()), span_in_callee, span);
        }
        for (&global, &dependencies) in &summary.globals {
            *self.summary.globals.entry(global).or_default() |= in_caller(dependencies);
        }
        for (&argument, &dependencies) in arguments.iter().zip(&summary.pointees) {
            self.store(argument, in_caller(dependencies), state);
        }
        in_caller(summary.result)
    }

    /// Returns what each [`Dependency`] of a callee means in this function, for a call with `arguments` in `state`. The
    /// list is indexed by the dependency's number: non-uniform, the caller's control flow, and then each argument.
    fn call_substitutions(&self, arguments: &[Handle<Expression>], state: &State) -> Vec<Dependencies> {
        let roots: Vec<_> = arguments.iter().map(|&argument| self.pointer_root(argument)).collect();
        let mut substitutions = vec![Dependencies::NON_UNIFORM, state.control];
        for (&argument, root) in arguments.iter().zip(&roots) {
            // A summary assumes that pointers do not alias, so two pointers into one variable count as non-uniform.
            let is_local = matches!(root, Some(PointerRoot::Variable(_)));
            if is_local && roots.iter().filter(|other| *other == root).count() > 1 {
                substitutions.push(Dependencies::NON_UNIFORM);
            } else {
                substitutions.push(self.value_dependencies(argument) | self.target_dependencies(argument, state));
            }
        }
        substitutions
    }

    /// Records in the summary that `dependencies` must be uniform, with the span at which to report a violation. That
    /// is `span_in_callee` if the operation has a span inside a callee, and otherwise `span` if this is the user's
    /// function.
    fn require_uniform(&mut self, dependencies: Dependencies, span_in_callee: Span, span: Span) {
        let reported_span = if self.is_user_function && !span_in_callee.is_defined() {
            span
        } else {
            span_in_callee
        };
        for dependency in dependencies.iter() {
            self.summary.must_be_uniform.entry(dependency).or_insert(reported_span);
        }
    }

    /// Records in the summary what the targets of the pointer arguments depend on when the function returns in `state`.
    fn record_return(&mut self, state: &State) {
        for (pointee, &dependencies) in self.summary.pointees.iter_mut().zip(&state.variables) {
            *pointee |= dependencies;
        }
    }

    /// Returns the dependencies of an `expression` that has already been evaluated. For a pointer, these cover its
    /// indices, but not its target.
    fn value_dependencies(&self, expression: Handle<Expression>) -> Dependencies {
        match self.function.expressions[expression] {
            Expression::FunctionArgument(index) if self.pointer_root(expression).is_none() => {
                self.arguments[index as usize]
            }
            Expression::AtomicResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. } => Dependencies::NON_UNIFORM,
            _ => self.values[expression.index()],
        }
    }

    /// Computes and stores the dependencies of the expression `handle`, which are those of its operands and of any
    /// memory that it reads. A tainted expression instead requires its operands and the control flow to be uniform, and
    /// is itself non-uniform.
    fn evaluate(&mut self, handle: Handle<Expression>, span: Span, state: &State) {
        let expression = &self.function.expressions[handle];
        let mut operand_dependencies = Dependencies::NONE;
        for operand in operands(expression) {
            operand_dependencies |= self.value_dependencies(operand);
        }

        if let Some(tainted) = self.analysis.tainted
            && let Some(function) = self.handle
            && tainted.contains(&(function, handle))
        {
            self.require_uniform(state.control | operand_dependencies, Span::UNDEFINED, span);
            self.values[handle.index()] = Dependencies::NON_UNIFORM;
            return;
        }
        let own_dependencies = match *expression {
            Expression::Load { pointer } => self.target_dependencies(pointer, state),
            Expression::ImageLoad { image, .. } if self.is_storage_texture(image) => Dependencies::NON_UNIFORM,
            Expression::Derivative { .. } => Dependencies::NON_UNIFORM,
            _ => Dependencies::NONE,
        };
        self.values[handle.index()] = own_dependencies | operand_dependencies;
    }

    /// Returns whether `image` is a storage texture, which other invocations may write. If that is unknown, returns
    /// true.
    fn is_storage_texture(&self, image: Handle<Expression>) -> bool {
        let module = self.analysis.module;
        let ty = match self.function.expressions[image] {
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            Expression::FunctionArgument(index) => self.function.arguments[index as usize].ty,
            _ => return true,
        };
        matches!(
            module.types[ty].inner,
            TypeInner::Image {
                class: ImageClass::Storage { .. },
                ..
            }
        )
    }

    /// Returns the variable that `pointer` points into, or `None` if the expression is not a pointer.
    fn pointer_root(&self, mut pointer: Handle<Expression>) -> Option<PointerRoot> {
        loop {
            match self.function.expressions[pointer] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
                Expression::LocalVariable(local) => {
                    return Some(PointerRoot::Variable(self.arguments.len() + local.index()));
                }
                Expression::GlobalVariable(global) => return Some(PointerRoot::Global(global)),
                Expression::FunctionArgument(index) => {
                    let ty = self.function.arguments[index as usize].ty;
                    let is_pointer = self.analysis.module.types[ty].inner.pointer_space().is_some();
                    return is_pointer.then_some(PointerRoot::Variable(index as usize));
                }
                _ => return None,
            }
        }
    }

    /// Returns the dependencies of the memory that `pointer` points to in `state`. Read-only memory is uniform, and
    /// memory that other invocations can write is not.
    fn target_dependencies(&self, pointer: Handle<Expression>, state: &State) -> Dependencies {
        let global = match self.pointer_root(pointer) {
            Some(PointerRoot::Variable(index)) => return state.variables[index],
            Some(PointerRoot::Global(global)) => global,
            None => return Dependencies::NONE,
        };
        let is_uniform = match self.analysis.module.global_variables[global].space {
            AddressSpace::Uniform | AddressSpace::Handle => true,
            AddressSpace::Storage { access } => !access.contains(StorageAccess::STORE),
            AddressSpace::Private => !self.analysis.non_uniform_globals.contains(&global),
            _ => false,
        };
        if is_uniform {
            Dependencies::NONE
        } else {
            Dependencies::NON_UNIFORM
        }
    }

    /// Records a store through `pointer` of a value with the dependencies `value`. The target also comes to depend on
    /// the control flow and on the pointer's indices. Only a store to a whole local variable replaces its old
    /// dependencies.
    fn store(&mut self, pointer: Handle<Expression>, value: Dependencies, state: &mut State) {
        let stored = value | state.control | self.value_dependencies(pointer);
        let is_whole_local = matches!(self.function.expressions[pointer], Expression::LocalVariable(_));
        match self.pointer_root(pointer) {
            Some(PointerRoot::Variable(index)) if is_whole_local => state.variables[index] = stored,
            Some(PointerRoot::Variable(index)) => state.variables[index] |= stored,
            Some(PointerRoot::Global(global)) => *self.summary.globals.entry(global).or_default() |= stored,
            None => {}
        }
    }
}
