//! Follows one function's statements until its summary settles.

use std::collections::HashMap;
use std::ops::BitOr;

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, GlobalVariable, Handle, Span, Statement, StorageAccess,
};

use super::flow::{Exits, State, join};
use super::sources::{Source, Sources};
use super::{MOST_SWEEPS, Program, Summary};
use crate::compile::ir::{for_each_statement, operands};

impl Program<'_> {
    /// An entry point has no handle.
    pub(super) fn summarise(
        &self,
        function: &Function,
        handle: Option<Handle<Function>>,
        is_users: bool,
    ) -> Result<Summary, Span> {
        let is_entry = handle.is_none();
        // A GLSL shader's globals get their values in `main`, which may so have sites of its own.
        let handle = handle.or_else(|| self.module.functions.fetch_if(|other| std::ptr::eq(other, function)));
        let argument = |(index, argument): (u32, &naga::FunctionArgument)| match argument.binding {
            _ if !is_entry => Source::argument(index).into(),
            Some(Binding::BuiltIn(
                BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::SubgroupSize | BuiltIn::NumSubgroups,
            )) => Sources::NONE,
            _ => Source::VARYING.into(),
        };
        let arguments: Vec<Sources> = (0..).zip(&function.arguments).map(argument).collect();
        let mut sweep = Sweep {
            program: self,
            function,
            handle,
            is_users,
            summary: Summary {
                pointees: vec![Sources::NONE; arguments.len()],
                ..Summary::default()
            },
            values: vec![Sources::NONE; function.expressions.len()],
            loop_starts: HashMap::new(),
            has_grown: true,
            arguments,
        };
        for _ in 0..MOST_SWEEPS {
            if !std::mem::take(&mut sweep.has_grown) {
                return Ok(sweep.summary);
            }
            let mut variables = sweep.arguments.clone();
            variables.resize(variables.len() + function.local_variables.len(), Sources::NONE);
            let exits = sweep.block(
                &function.body,
                State {
                    control: Source::CALLER.into(),
                    variables,
                },
            );
            if let Some(end) = exits.next {
                sweep.leave(&end);
            }
        }
        Err(first_span(&function.body))
    }
}

fn first_span(block: &Block) -> Span {
    let mut first = Span::UNDEFINED;
    for_each_statement(block, &mut |_, span| {
        first = if first.is_defined() { first } else { span }
    });
    first
}

/// What a pointer leads into.
#[derive(PartialEq)]
enum Root {
    /// An index into `State::variables`.
    Variable(usize),
    Global(Handle<GlobalVariable>),
}

/// One walk through a function. It is repeated until no loop starts with more than it did in the last.
struct Sweep<'a> {
    program: &'a Program<'a>,
    function: &'a Function,
    handle: Option<Handle<Function>>,
    is_users: bool,
    arguments: Vec<Sources>,
    summary: Summary,
    /// By expression. For a pointer, it is what its indices depend on.
    values: Vec<Sources>,
    /// What earlier rounds hand to each loop.
    loop_starts: HashMap<*const Statement, State>,
    has_grown: bool,
}

impl Sweep<'_> {
    fn block(&mut self, block: &Block, start: State) -> Exits {
        let mut exits = Exits {
            next: Some(start),
            ..Exits::default()
        };
        for (statement, &span) in block.span_iter() {
            let Some(state) = exits.next.take() else { break };
            let own = self.statement(statement, span, state);
            exits.add(own);
        }
        exits
    }

    fn statement(&mut self, statement: &Statement, span: Span, mut state: State) -> Exits {
        let before = state.control;
        match statement {
            Statement::Emit(range) => {
                for handle in range.clone() {
                    self.values[handle.index()] = self.evaluate(handle, &state);
                    if self
                        .program
                        .sites
                        .zip(self.handle)
                        .is_some_and(|(sites, own)| sites.contains(&(own, handle)))
                    {
                        let operands = operands(&self.function.expressions[handle])
                            .into_iter()
                            .map(|one| self.value(one));
                        self.require(operands.fold(state.control, BitOr::bitor), Span::UNDEFINED, span);
                        self.values[handle.index()] = Source::VARYING.into();
                    }
                }
            }
            Statement::Block(block) => return self.block(block, state),
            Statement::If {
                condition,
                accept,
                reject,
            } => {
                state.control |= self.value(*condition);
                let mut exits = self.block(accept, state.clone());
                exits.add(self.block(reject, state));
                return exits.reconverge(before);
            }
            Statement::Switch { selector, cases } => {
                state.control |= self.value(*selector);
                return self.switch(cases, &state).reconverge(before);
            }
            Statement::Loop {
                body,
                continuing,
                break_if,
            } => {
                return self
                    .repeat(statement, [body, continuing], *break_if, state)
                    .reconverge(before);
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
                self.summary.result |= state.control | value.map_or(Sources::NONE, |value| self.value(value));
                self.leave(&state);
                return Exits {
                    returns: Some(state.control),
                    ..Exits::default()
                };
            }
            Statement::Store { pointer, value } => self.store(*pointer, self.value(*value), &mut state),
            Statement::Call {
                function,
                arguments,
                result,
            } => {
                let returned = self.call(*function, arguments, span, &mut state);
                if let Some(result) = result {
                    self.values[result.index()] = returned;
                }
            }
            Statement::Kill
            | Statement::ControlBarrier(_)
            | Statement::WorkGroupUniformLoad { .. }
            | Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => self.require(state.control, Span::UNDEFINED, span),
            // The rest write only to memory that is taken to vary anyway.
            _ => {}
        }
        Exits {
            next: Some(state),
            ..Exits::default()
        }
    }

    fn switch(&mut self, cases: &[naga::SwitchCase], start: &State) -> Exits {
        let (mut exits, mut fallen) = (Exits::default(), None);
        for case in cases {
            let Some(state) = join(Some(start.clone()), fallen.take()) else {
                continue;
            };
            let mut own = self.block(&case.body, state);
            if case.fall_through {
                fallen = own.next.take();
            }
            exits.add(own);
        }
        exits.next = join(join(exits.next, fallen), exits.breaks.take());
        exits
    }

    fn repeat(
        &mut self,
        key: *const Statement,
        [body, continuing]: [&Block; 2],
        break_if: Option<Handle<Expression>>,
        entry: State,
    ) -> Exits {
        let Some(start) = join(Some(entry), self.loop_starts.remove(&key)) else {
            return Exits::default();
        };
        if self.program.sites.is_some() {
            self.require(start.control, Span::UNDEFINED, Span::UNDEFINED);
        }
        let mut exits = self.block(body, start.clone());
        let jumps = exits.jumps();
        let end_of_body = join(exits.next.take(), exits.continues.take());
        let mut end = end_of_body.and_then(|state| self.block(continuing, state).next);
        if let Some(end) = &mut end {
            end.control |= jumps;
            if let Some(condition) = break_if {
                end.control |= self.value(condition);
                exits.breaks = join(exits.breaks.take(), Some(end.clone()));
            }
        }
        if let Some(next_start) = join(Some(start.clone()), end) {
            self.has_grown |= next_start != start;
            self.loop_starts.insert(key, next_start);
        }
        Exits {
            next: exits.breaks,
            returns: exits.returns,
            ..Exits::default()
        }
    }

    fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        span: Span,
        state: &mut State,
    ) -> Sources {
        let summary = &self.program.summaries[callee.index()];
        // A summary takes each pointer to have a target of its own.
        let roots: Vec<_> = arguments.iter().map(|&argument| self.root(argument)).collect();
        let is_shared = |root: &Option<Root>| {
            matches!(root, Some(Root::Variable(_))) && roots.iter().filter(|other| *other == root).count() > 1
        };
        let given = arguments
            .iter()
            .zip(&roots)
            .map(|(&argument, root)| match is_shared(root) {
                true => Source::VARYING.into(),
                false => self.value(argument) | self.load(argument, state),
            });
        let meanings: Vec<Sources> = [Source::VARYING.into(), state.control]
            .into_iter()
            .chain(given)
            .collect();
        let here = |sources: Sources| {
            sources
                .iter()
                .fold(Sources::NONE, |all, one| all | meanings[one.0 as usize])
        };

        for (&source, &inner) in &summary.must_be_uniform {
            self.require(here(source.into()), inner, span);
        }
        for (&global, &sources) in &summary.globals {
            *self.summary.globals.entry(global).or_default() |= here(sources);
        }
        for (&argument, &sources) in arguments.iter().zip(&summary.pointees) {
            self.store(argument, here(sources), state);
        }
        here(summary.result)
    }

    /// `inner` is the operation's place in a callee, if it has one there.
    fn require(&mut self, sources: Sources, inner: Span, here: Span) {
        let span = if self.is_users && !inner.is_defined() {
            here
        } else {
            inner
        };
        for source in sources.iter() {
            self.summary.must_be_uniform.entry(source).or_insert(span);
        }
    }

    fn leave(&mut self, state: &State) {
        self.summary
            .pointees
            .iter_mut()
            .zip(&state.variables)
            .for_each(|(pointee, &sources)| *pointee |= sources);
    }

    fn value(&self, handle: Handle<Expression>) -> Sources {
        match self.function.expressions[handle] {
            Expression::FunctionArgument(index) if self.root(handle).is_none() => self.arguments[index as usize],
            Expression::AtomicResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. } => Source::VARYING.into(),
            _ => self.values[handle.index()],
        }
    }

    fn evaluate(&self, handle: Handle<Expression>, state: &State) -> Sources {
        let expression = &self.function.expressions[handle];
        let own = match *expression {
            Expression::Load { pointer } => self.load(pointer, state),
            Expression::ImageLoad { image, .. } if self.is_writable_image(image) => Source::VARYING.into(),
            Expression::Derivative { .. } => Source::VARYING.into(),
            _ => Sources::NONE,
        };
        operands(expression)
            .into_iter()
            .fold(own, |all, operand| all | self.value(operand))
    }

    fn is_writable_image(&self, image: Handle<Expression>) -> bool {
        let module = self.program.module;
        let ty = match self.function.expressions[image] {
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            Expression::FunctionArgument(index) => self.function.arguments[index as usize].ty,
            _ => return true,
        };
        matches!(
            module.types[ty].inner,
            naga::TypeInner::Image {
                class: naga::ImageClass::Storage { .. },
                ..
            }
        )
    }

    /// None for what is no pointer.
    fn root(&self, mut pointer: Handle<Expression>) -> Option<Root> {
        let module = self.program.module;
        loop {
            match self.function.expressions[pointer] {
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
                Expression::LocalVariable(local) => return Some(Root::Variable(self.arguments.len() + local.index())),
                Expression::GlobalVariable(global) => return Some(Root::Global(global)),
                Expression::FunctionArgument(index) => {
                    let ty = &module.types[self.function.arguments[index as usize].ty].inner;
                    return ty.pointer_space().map(|_| Root::Variable(index as usize));
                }
                _ => return None,
            }
        }
    }

    fn load(&self, pointer: Handle<Expression>, state: &State) -> Sources {
        let global = match self.root(pointer) {
            Some(Root::Variable(index)) => return state.variables[index],
            Some(Root::Global(global)) => global,
            None => return Sources::NONE,
        };
        let varies = match self.program.module.global_variables[global].space {
            AddressSpace::Uniform | AddressSpace::Handle => false,
            AddressSpace::Storage { access } => access.contains(StorageAccess::STORE),
            AddressSpace::Private => self.program.varying_globals.contains(&global),
            _ => true,
        };
        if varies { Source::VARYING.into() } else { Sources::NONE }
    }

    fn store(&mut self, pointer: Handle<Expression>, value: Sources, state: &mut State) {
        let stored = value | state.control | self.value(pointer);
        let is_whole = matches!(self.function.expressions[pointer], Expression::LocalVariable(_));
        match self.root(pointer) {
            Some(Root::Variable(index)) if is_whole => state.variables[index] = stored,
            Some(Root::Variable(index)) => state.variables[index] |= stored,
            Some(Root::Global(global)) => *self.summary.globals.entry(global).or_default() |= stored,
            None => {}
        }
    }
}
