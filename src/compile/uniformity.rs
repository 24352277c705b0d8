//! Proves that all invocations of a workgroup arrive together at each operation that makes them wait for one another.
//!
//! A quad operation whose neighbours have left the loop, or taken another branch, can hang a GPU. The rules are those
//! of WGSL's uniformity analysis, but that a private variable is uniform if all that is stored in it is. It runs on the
//! finished module, so it sees the guard's exits and the glue as it sees the user's code.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::{BitOr, BitOrAssign};

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, GlobalVariable, Handle, Module, Span, Statement,
    StorageAccess,
};

use super::ir::{for_each_statement, operands};

/// Real code settles in three or four sweeps. Code that takes more than this is not proved.
const MOST_SWEEPS: usize = 64;

/// Fails with the place of an operation that some invocations might not reach. `is_users` tells which functions have
/// places that mean something to the user.
pub fn prove(module: &Module, is_users: impl Fn(Handle<Function>) -> bool) -> Result<(), Span> {
    let entries: Vec<_> = module.entry_points.iter().map(|entry| &entry.function).collect();
    Program { module, summaries: Vec::new(), varying_globals: HashSet::new(), sites: None }.settle(&entries, is_users)
}

/// Expressions, each with its function.
pub type Sites = HashSet<(Handle<Function>, Handle<Expression>)>;

/// Whether `main` comes to the same `sites` with the same operands, and runs the same loops, whatever their results are.
/// It is the same proof, with those results as all that varies.
pub fn ignores_results_of(sites: &Sites, module: &Module, main: Handle<Function>) -> bool {
    let mut program = Program { module, summaries: Vec::new(), varying_globals: HashSet::new(), sites: Some(sites) };
    program.settle(&[&module.functions[main]], |_| false).is_ok()
}

/// Something that a value or a branch inside a function can depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source(u32);

impl Source {
    /// Anything that differs between invocations, whoever the caller is.
    const VARYING: Self = Self(0);
    /// Whether the caller has come to the call.
    const CALLER: Self = Self(1);
    const FIRST_ARGUMENT: u32 = 2;

    /// An argument, with what it points to if it is a pointer.
    fn argument(index: u32) -> Self {
        if index < u128::BITS - Self::FIRST_ARGUMENT { Self(Self::FIRST_ARGUMENT + index) } else { Self::VARYING }
    }
}

/// A set of sources. What depends on none is uniform.
#[derive(Clone, Copy, Default, PartialEq)]
struct Sources(u128);

impl Sources {
    const NONE: Self = Self(0);

    fn has(self, source: Source) -> bool {
        self.0 >> source.0 & 1 == 1
    }

    fn iter(self) -> impl Iterator<Item = Source> {
        (0..u128::BITS - self.0.leading_zeros()).map(Source).filter(move |&source| self.has(source))
    }
}

impl From<Source> for Sources {
    fn from(source: Source) -> Self {
        Self(1 << source.0)
    }
}

impl BitOr for Sources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// All that a caller needs to know of a function.
#[derive(Default)]
struct Summary {
    result: Sources,
    /// By argument: what a pointer's target depends on after the call.
    pointees: Vec<Sources>,
    /// What it stores in private variables.
    globals: HashMap<Handle<GlobalVariable>, Sources>,
    /// Each with the first operation that needs it so.
    must_be_uniform: BTreeMap<Source, Span>,
}

struct Program<'a> {
    module: &'a Module,
    /// By function. Callees come first in a module.
    summaries: Vec<Summary>,
    varying_globals: HashSet<Handle<GlobalVariable>>,
    sites: Option<&'a Sites>,
}

impl Program<'_> {
    fn settle(&mut self, entries: &[&Function], is_users: impl Fn(Handle<Function>) -> bool) -> Result<(), Span> {
        for _ in 0..MOST_SWEEPS {
            self.summaries.clear();
            for (handle, function) in self.module.functions.iter() {
                let summary = self.summarise(function, Some(handle), is_users(handle))?;
                self.summaries.push(summary);
            }
            let known = self.varying_globals.len();
            for entry in entries {
                let summary = self.summarise(entry, None, false)?;
                if let Some(&span) = summary.must_be_uniform.get(&Source::VARYING) {
                    return Err(span);
                }
                let varying = summary.globals.iter().filter(|(_, sources)| sources.has(Source::VARYING));
                self.varying_globals.extend(varying.map(|(global, _)| *global));
            }
            if self.varying_globals.len() == known {
                return Ok(());
            }
        }
        Err(Span::UNDEFINED)
    }

    /// An entry point has no handle.
    fn summarise(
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
            summary: Summary { pointees: vec![Sources::NONE; arguments.len()], ..Summary::default() },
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
            let exits = sweep.block(&function.body, State { control: Source::CALLER.into(), variables });
            if let Some(end) = exits.next {
                sweep.leave(&end);
            }
        }
        Err(first_span(&function.body))
    }
}

fn first_span(block: &Block) -> Span {
    let mut first = Span::UNDEFINED;
    for_each_statement(block, &mut |_, span| first = if first.is_defined() { first } else { span });
    first
}

/// What is known at one point of a function.
#[derive(Clone, PartialEq)]
struct State {
    /// What decides whether an invocation is here.
    control: Sources,
    /// The targets of the arguments, and then the local variables.
    variables: Vec<Sources>,
}

/// The state where two ways meet. None is a way that nothing takes.
fn join(one: Option<State>, other: Option<State>) -> Option<State> {
    match (one, other) {
        (Some(mut one), Some(other)) => {
            one.control |= other.control;
            one.variables.iter_mut().zip(other.variables).for_each(|(own, other)| *own |= other);
            Some(one)
        }
        (one, other) => one.or(other),
    }
}

/// The ways out of a statement.
#[derive(Default)]
struct Exits {
    next: Option<State>,
    breaks: Option<State>,
    continues: Option<State>,
    /// What decides on a return, if there is one.
    returns: Option<Sources>,
}

impl Exits {
    fn add(&mut self, other: Self) {
        self.next = join(self.next.take(), other.next);
        self.breaks = join(self.breaks.take(), other.breaks);
        self.continues = join(self.continues.take(), other.continues);
        self.returns = [self.returns, other.returns].into_iter().flatten().reduce(BitOr::bitor);
    }

    /// What decides whether an invocation jumps out.
    fn jumps(&self) -> Sources {
        let controls = [&self.breaks, &self.continues].into_iter().flatten().map(|state| state.control);
        controls.chain(self.returns).fold(Sources::NONE, BitOr::bitor)
    }

    /// Invocations that part in a branch or a loop meet again after it, unless some jump past that point.
    fn reconverge(mut self, before: Sources) -> Self {
        let control = before | self.jumps();
        if let Some(next) = &mut self.next {
            next.control = control;
        }
        self
    }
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
        let mut exits = Exits { next: Some(start), ..Exits::default() };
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
                    if self.program.sites.zip(self.handle).is_some_and(|(sites, own)| sites.contains(&(own, handle))) {
                        let operands =
                            operands(&self.function.expressions[handle]).into_iter().map(|one| self.value(one));
                        self.require(operands.fold(state.control, BitOr::bitor), Span::UNDEFINED, span);
                        self.values[handle.index()] = Source::VARYING.into();
                    }
                }
            }
            Statement::Block(block) => return self.block(block, state),
            Statement::If { condition, accept, reject } => {
                state.control |= self.value(*condition);
                let mut exits = self.block(accept, state.clone());
                exits.add(self.block(reject, state));
                return exits.reconverge(before);
            }
            Statement::Switch { selector, cases } => {
                state.control |= self.value(*selector);
                return self.switch(cases, &state).reconverge(before);
            }
            Statement::Loop { body, continuing, break_if } => {
                return self.repeat(statement, [body, continuing], *break_if, state).reconverge(before);
            }
            Statement::Break => return Exits { breaks: Some(state), ..Exits::default() },
            Statement::Continue => return Exits { continues: Some(state), ..Exits::default() },
            Statement::Return { value } => {
                self.summary.result |= state.control | value.map_or(Sources::NONE, |value| self.value(value));
                self.leave(&state);
                return Exits { returns: Some(state.control), ..Exits::default() };
            }
            Statement::Store { pointer, value } => self.store(*pointer, self.value(*value), &mut state),
            Statement::Call { function, arguments, result } => {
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
        Exits { next: Some(state), ..Exits::default() }
    }

    fn switch(&mut self, cases: &[naga::SwitchCase], start: &State) -> Exits {
        let (mut exits, mut fallen) = (Exits::default(), None);
        for case in cases {
            let Some(state) = join(Some(start.clone()), fallen.take()) else { continue };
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
        let Some(start) = join(Some(entry), self.loop_starts.remove(&key)) else { return Exits::default() };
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
        Exits { next: exits.breaks, returns: exits.returns, ..Exits::default() }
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
        let given = arguments.iter().zip(&roots).map(|(&argument, root)| match is_shared(root) {
            true => Source::VARYING.into(),
            false => self.value(argument) | self.load(argument, state),
        });
        let meanings: Vec<Sources> = [Source::VARYING.into(), state.control].into_iter().chain(given).collect();
        let here = |sources: Sources| sources.iter().fold(Sources::NONE, |all, one| all | meanings[one.0 as usize]);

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
        let span = if self.is_users && !inner.is_defined() { here } else { inner };
        for source in sources.iter() {
            self.summary.must_be_uniform.entry(source).or_insert(span);
        }
    }

    fn leave(&mut self, state: &State) {
        self.summary.pointees.iter_mut().zip(&state.variables).for_each(|(pointee, &sources)| *pointee |= sources);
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
        operands(expression).into_iter().fold(own, |all, operand| all | self.value(operand))
    }

    fn is_writable_image(&self, image: Handle<Expression>) -> bool {
        let module = self.program.module;
        let ty = match self.function.expressions[image] {
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            Expression::FunctionArgument(index) => self.function.arguments[index as usize].ty,
            _ => return true,
        };
        matches!(module.types[ty].inner, naga::TypeInner::Image { class: naga::ImageClass::Storage { .. }, .. })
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `quad()` in this body is proved. `lane` varies and `steady` does not.
    fn is_proved(functions: &str, body: &str) -> bool {
        let text = format!(
            "@group(0) @binding(0) var<uniform> steady: u32;
            @group(0) @binding(1) var<storage, read_write> shared_word: atomic<u32>;
            var<private> kept: u32;
            fn quad() {{ _ = quadSwapX(1.0); }}
            {functions}
            @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) lane: u32) {{ {body} }}"
        );
        let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|fault| panic!("{fault}: {body}"));
        prove(&module, |_| true).is_ok()
    }

    #[test]
    fn what_every_invocation_reaches_is_proved() {
        for (functions, body) in [
            ("", "if steady > 1 { quad(); }"),
            ("", "if lane > 1 { kept = 1; } quad();"),
            ("", "for (var i = 0u; i < lane; i++) { if i == 3 { break; } } quad();"),
            ("", "for (var i = 0u; i < steady; i++) { quad(); if i == 3 { break; } }"),
            ("", "for (var i = 0u; i < 9; i++) { for (var j = 0u; j < lane; j++) {} quad(); }"),
            ("", "var n = lane; n = steady; if n > 1 { quad(); }"),
            ("", "kept = steady; if kept > 1 { quad(); }"),
            ("", "switch lane { case 1: { break; } default: {} } quad();"),
            ("fn f(n: u32) -> u32 { if n > 1 { return 1; } return 2; }", "_ = f(lane); if f(steady) > 1 { quad(); }"),
            (
                "fn f(n: ptr<function, u32>) { *n += 1; }",
                "var a = lane; var b = 1u; f(&a); f(&b); if b > 1 { quad(); }",
            ),
        ] {
            assert!(is_proved(functions, body), "{body}");
        }
    }

    #[test]
    fn what_some_invocation_may_miss_is_not() {
        for (functions, body) in [
            ("", "if lane > 1 { quad(); }"),
            ("", "if lane > 1 { return; } quad();"),
            ("", "_ = lane > 1 && quadSwapX(lane) > 1;"),
            ("", "for (var i = 0u; i < 9; i++) { quad(); if i == lane { break; } }"),
            ("", "for (var i = 0u; i < 9; i++) { if i == lane { continue; } quad(); }"),
            ("", "for (var i = 0u; i < 9; i++) { if i == lane { return; } } quad();"),
            ("", "loop { quad(); continuing { break if lane > 1; } }"),
            ("", "var i = 0u; while i < lane { i++; } if i > 1 { quad(); }"),
            ("", "var n = 0u; if lane > 1 { n = 1; } if n == 1 { quad(); }"),
            ("", "var a = 0u; var b = 0u; for (var i = 0; i < 9; i++) { if b > 0 { quad(); } b = a; a = lane; }"),
            ("", "var a = array(0, 0); a[lane % 2] = 1; if a[0] > 0 { quad(); }"),
            ("", "var a = array(0, 1); if a[lane % 2] > 0 { quad(); }"),
            ("", "var v = vec2u(lane); v.x = 1; if v.y > 0 { quad(); }"),
            ("", "switch lane { case 1: { quad(); } default: {} }"),
            ("", "switch steady { default: { if lane > 1 { break; } quad(); } }"),
            ("", "if atomicLoad(&shared_word) == 0 { quad(); }"),
            ("", "if atomicAdd(&shared_word, 1) == 0 { quad(); }"),
            ("fn f() { kept = 1; }", "if lane > 1 { f(); } if kept == 1 { quad(); }"),
            ("fn f(n: u32) { if n > 1 { return; } quad(); }", "f(steady); f(lane);"),
            ("fn f(n: u32) -> u32 { if n > 1 { return 1; } return 2; }", "if f(lane) > 1 { quad(); }"),
            (
                "fn f(n: ptr<function, u32>, m: u32) { if m > 1 { *n = 1; } }",
                "var a = 0u; f(&a, lane); if a > 0 { quad(); }",
            ),
            (
                "fn f(a: ptr<function, u32>, b: ptr<function, u32>, m: u32) { *a = m; if *b > 0 { quad(); } }",
                "var a = 0u; f(&a, &a, lane);",
            ),
            ("fn f(n: ptr<private, u32>, m: u32) { *n = m; }", "f(&kept, lane); if kept > 0 { quad(); }"),
        ] {
            assert!(!is_proved(functions, body), "{body}");
        }
    }
}
