//! Finds the keys that a pass can read. A screenshot records the state of the keyboard so that its frame can be
//! rendered again, but only for these keys, so that it does not reveal what the user typed.
//!
//! The x coordinate of each lookup in the keyboard texture is traced back through arithmetic, variables, arrays, calls
//! and counting loops. The answer may have too many keys, but never too few: a coordinate that cannot be traced, such
//! as one that depends on the pixel, counts as every key.
//!
//! Start at [`readable_keys`]. `literals` has the operations on constants and on sets of possible values.

mod literals;

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{
    AddressSpace, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable, Module,
    Statement, TypeInner,
};

use self::literals::{Index, Path, ROUNDING_MARGIN, constant_values, convert, select_components, union, zero_value};
use super::builtins::is_shared_with_glue;
use super::ir::{child_blocks, for_each_statement};
use super::rewrite::possible_values::{ExpressionRef, PossibleValues, fold_arithmetic};
use super::rewrite::trip_count::TripCounter;
use crate::plan::{Binding, KeySet};
use crate::project::{Input, Pass};

const KEY_COUNT: u16 = 256;
const BYTES_PER_SCALAR: u8 = 4;
/// The most expressions that the trace of one coordinate may visit.
const MAX_STEPS: u32 = 20_000;
/// The deepest that a trace may recurse. This also ends the trace of a variable that depends on itself.
const MAX_DEPTH: u32 = 64;

/// Returns the keys that `pass` can read from a keyboard channel. The result may include keys that are never read.
///
/// `functions` lists the functions that the entry point reaches, with callees before their callers.
pub fn readable_keys(pass: &Pass, module: &Module, info: &ModuleInfo, functions: &[Handle<Function>]) -> KeySet {
    let mut keyboard_bindings = Vec::new();
    for (number, channel) in pass.channels.iter().enumerate() {
        if channel
            .as_ref()
            .is_some_and(|channel| matches!(channel.input, Input::Keyboard { .. }))
        {
            // The sampler's binding follows the texture's.
            keyboard_bindings.extend([Binding::channel_number(number), Binding::channel_number(number) + 1]);
        }
    }
    if keyboard_bindings.is_empty() {
        return KeySet::default();
    }

    let mut tracer = Tracer::new(module, info, functions);
    let mut keys = KeySet::default();
    for &function in functions {
        for (_, expression) in module.functions[function].expressions.iter() {
            let lookup_keys = tracer.keys_of_expression(function, expression, &keyboard_bindings);
            keys = keys.union(lookup_keys.unwrap_or(KeySet::ALL));
        }
    }
    keys
}

/// Something that can be stored to. An argument counts if it is a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(Handle<Function>, Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
    Argument(Handle<Function>, u32),
}

/// A write to a variable, or to the part of it at `path`.
#[derive(Clone)]
struct Store {
    path: Path,
    /// This is `None` where a callee writes through a pointer.
    value: Option<ExpressionRef>,
}

/// A read of a texture.
struct Lookup {
    coordinate: ExpressionRef,
    sampler: Option<ExpressionRef>,
    /// Whether the read gathers four texels, or has an offset.
    reads_neighbors: bool,
}

/// Finds the values that an expression can have, by following the data flow of a module backwards.
struct Tracer<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    stores: HashMap<Variable, Vec<Store>>,
    /// What each call passes for a function's argument. The calls of a function have the same order in all of its
    /// lists.
    arguments: HashMap<(Handle<Function>, u32), Vec<ExpressionRef>>,
    /// For each function that the keyboard texture is being followed through, the index of the call that passes it.
    chosen_calls: HashMap<Handle<Function>, usize>,
    returns: HashMap<Handle<Function>, Vec<ExpressionRef>>,
    /// The values that the step of a counting loop, such as `i + 1`, takes inside that loop.
    loop_steps: HashMap<ExpressionRef, Vec<Literal>>,
    steps_left: u32,
    depth: u32,
}

impl<'a> Tracer<'a> {
    /// Creates a tracer, and indexes the stores, calls, returns and counting loops of `functions` for it.
    fn new(module: &'a Module, info: &'a ModuleInfo, functions: &[Handle<Function>]) -> Self {
        let mut tracer = Self {
            module,
            info,
            stores: HashMap::new(),
            arguments: HashMap::new(),
            chosen_calls: HashMap::new(),
            returns: HashMap::new(),
            loop_steps: HashMap::new(),
            steps_left: 0,
            depth: 0,
        };
        let values = PossibleValues::analyze(module, functions);
        for &handle in functions {
            let function = &module.functions[handle];
            for_each_statement(&function.body, &mut |statement, _| {
                tracer.record_statement(handle, statement)
            });
            let counter = TripCounter {
                values: &values,
                handle,
                function,
            };
            tracer.record_loops(&counter, &function.body, true);
        }
        tracer
    }

    /// Adds `statement` to the tracer's index if it is a store, a return or a call. A callee's store through a pointer
    /// argument counts as a store of an unknown value in the caller.
    fn record_statement(&mut self, function: Handle<Function>, statement: &Statement) {
        match *statement {
            Statement::Store { pointer, value } => self.record_store((function, pointer), Some((function, value))),
            Statement::Return { value: Some(value) } => {
                self.returns.entry(function).or_default().push((function, value));
            }
            Statement::Call {
                function: callee,
                ref arguments,
                ..
            } => {
                for (index, &argument) in (0..).zip(arguments) {
                    let site = (function, argument);
                    self.arguments.entry((callee, index)).or_default().push(site);
                    if self.stores.contains_key(&Variable::Argument(callee, index)) {
                        self.record_store(site, None);
                    }
                }
            }
            _ => {}
        }
    }

    /// Records a store of `value` under the variable that `pointer` leads into, with the path to the part that is
    /// written. `value` is `None` if it is unknown.
    fn record_store(&mut self, (function, mut pointer): ExpressionRef, value: Option<ExpressionRef>) {
        let mut path = Path::new();
        let variable = loop {
            let (base, index) = match self.module.functions[function].expressions[pointer] {
                Expression::AccessIndex { base, index } => (base, Some(index)),
                Expression::Access { base, .. } => (base, None),
                Expression::LocalVariable(local) => break Variable::Local(function, local),
                Expression::GlobalVariable(global) => break Variable::Global(global),
                Expression::FunctionArgument(index) => break Variable::Argument(function, index),
                _ => return,
            };
            path.insert(0, index);
            pointer = base;
        };
        self.stores.entry(variable).or_default().push(Store { path, value });
    }

    /// Records the values that the counter takes in each counting loop in `block`, including nested ones. `runs_once`
    /// is false if `block` is itself inside a loop.
    fn record_loops(&mut self, counter: &TripCounter, block: &Block, runs_once: bool) {
        for (index, statement) in block.iter().enumerate() {
            if let Some((step, values)) = counter.step_values(&block[..index], statement, runs_once, KEY_COUNT.into()) {
                self.loop_steps.insert((counter.handle, step), values);
            }
            let is_loop = matches!(statement, Statement::Loop { .. });
            for child in child_blocks(statement) {
                self.record_loops(counter, child, runs_once && !is_loop);
            }
        }
    }

    /// Returns the keys that `expression` reads, which is none unless it is a lookup in the keyboard texture. Returns
    /// `None` if they are unknown. `keyboard` has the bindings of that texture and its sampler.
    fn keys_of_expression(
        &mut self,
        function: Handle<Function>,
        expression: &Expression,
        keyboard: &[u32],
    ) -> Option<KeySet> {
        let (image, coordinate, sampler) = match *expression {
            Expression::ImageLoad { image, coordinate, .. } => (image, coordinate, None),
            Expression::ImageSample {
                image,
                coordinate,
                sampler,
                ..
            } => (image, coordinate, Some((function, sampler))),
            _ => return Some(KeySet::default()),
        };
        let reads_neighbors = match expression {
            Expression::ImageSample { gather, offset, .. } => gather.is_some() || offset.is_some(),
            _ => false,
        };
        let lookup = Lookup {
            coordinate: (function, coordinate),
            sampler,
            reads_neighbors,
        };
        self.steps_left = MAX_STEPS;
        self.chosen_calls.clear();
        self.keys_of_lookup((function, image), &lookup, keyboard)
    }

    /// Returns the keys that `lookup` reads from the texture `image`: none unless that is the keyboard texture, whose
    /// bindings are in `keyboard`, and `None` if they are unknown.
    ///
    /// If `image` is a function argument, each call is examined separately, since one function may read several
    /// textures.
    fn keys_of_lookup(
        &mut self,
        (function, image): ExpressionRef,
        lookup: &Lookup,
        keyboard: &[u32],
    ) -> Option<KeySet> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let Expression::FunctionArgument(index) = self.module.functions[function].expressions[image] else {
            if !keyboard.contains(&self.binding((function, image))?) {
                return Some(KeySet::default());
            }
            // The keyboard's own sampler reads one texel, but another channel's may blend several.
            let has_other_sampler = match lookup.sampler {
                Some(sampler) => !keyboard.contains(&self.binding(sampler)?),
                None => false,
            };
            if has_other_sampler || lookup.reads_neighbors {
                return None;
            }
            return self.keys_at(lookup.coordinate);
        };
        let mut keys = KeySet::default();
        for (call, passed_image) in self.arguments.get(&(function, index))?.clone().into_iter().enumerate() {
            self.chosen_calls.insert(function, call);
            keys = keys.union(self.keys_of_lookup(passed_image, lookup, keyboard)?);
        }
        self.chosen_calls.remove(&function);
        Some(keys)
    }

    /// Returns the keys that a lookup in the keyboard texture at `coordinate` can read, or `None` if that is unknown.
    /// The texture has one column for each key. An integer coordinate counts texels, and a float one goes from 0 to 1.
    fn keys_at(&mut self, coordinate: ExpressionRef) -> Option<KeySet> {
        let mut keys = KeySet::default();
        for x in self.trace(coordinate, &[Some(0)])? {
            let columns = match x {
                Literal::I32(column) => [column as f32; 2],
                Literal::U32(column) => [column as f32; 2],
                Literal::F32(x) => [-ROUNDING_MARGIN, ROUNDING_MARGIN].map(|error| x * f32::from(KEY_COUNT) + error),
                _ => return None,
            };
            for column in columns {
                // The cast clamps to the texture's edge, as the lookup does.
                keys.insert(column as u8);
            }
        }
        Some(keys)
    }

    /// Returns the binding number of a texture or a sampler, or `None` if that depends on the call.
    fn binding(&self, (function, resource): ExpressionRef) -> Option<u32> {
        match self.module.functions[function].expressions[resource] {
            Expression::GlobalVariable(global) => Some(self.module.global_variables[global].binding?.binding),
            Expression::FunctionArgument(index) => match self.passed_values(function, index)?[..] {
                [only] => self.binding(only),
                _ => None,
            },
            _ => None,
        }
    }

    /// Returns the expressions that callers pass as argument `index` of `function`. If the trace is following one
    /// particular call of the function, only that call counts.
    fn passed_values(&self, function: Handle<Function>, index: u32) -> Option<Vec<ExpressionRef>> {
        let all = self.arguments.get(&(function, index))?;
        match self.chosen_calls.get(&function) {
            Some(&call) => Some(vec![all[call]]),
            None => Some(all.clone()),
        }
    }

    /// Runs `trace` without the restriction to particular calls in `chosen_calls`, and then restores it. This is for
    /// values, such as a global variable's, that may come from any call of a function.
    fn across_all_calls<T>(&mut self, trace: impl FnOnce(&mut Self) -> T) -> T {
        let chosen_calls = std::mem::take(&mut self.chosen_calls);
        let values = trace(self);
        self.chosen_calls = chosen_calls;
        values
    }

    /// Returns every value that the scalar at `path` inside the expression `site` can have. A pointer is traced as the
    /// value that it points to. Returns `None` if the values are unknown, or if the trace has run out of steps or
    /// depth.
    fn trace(&mut self, site: ExpressionRef, path: &[Index]) -> Option<Vec<Literal>> {
        if let Some(values) = self.loop_steps.get(&site) {
            return Some(values.clone());
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let values = self.trace_operands(site, path);
        self.depth -= 1;
        values
    }

    /// Computes the possible values of the scalar at `path` inside an expression from those of the expression's
    /// operands. A variable can have its initial value or any value stored in it. Returns `None` if the values are
    /// unknown.
    fn trace_operands(&mut self, (function, expression): ExpressionRef, path: &[Index]) -> Option<Vec<Literal>> {
        let module = self.module;
        let within = |index: Option<u32>| [&[index], path].concat();
        match module.functions[function].expressions[expression] {
            Expression::Load { pointer: operand } | Expression::Splat { value: operand, .. } => {
                self.trace((function, operand), path)
            }
            Expression::AccessIndex { base, index } => self.trace((function, base), &within(Some(index))),
            Expression::Access { base, .. } => self.trace((function, base), &within(None)),
            Expression::Swizzle { vector, pattern, .. } => {
                let component = path.first()?.and_then(|index| pattern.get(index as usize));
                self.trace((function, vector), &[component.map(|&component| component as u32)])
            }
            Expression::Compose { ty, ref components } => {
                let (parts, rest) = select_components(&module.types[ty].inner, components, path)?;
                let sites: Vec<_> = parts.iter().map(|&part| (function, part)).collect();
                self.trace_all(&sites, rest)
            }
            Expression::Select { accept, reject, .. } => {
                self.trace_all(&[(function, accept), (function, reject)], path)
            }
            Expression::CallResult(callee) => {
                let returned = self.returns.get(&callee)?.clone();
                self.across_all_calls(|tracer| tracer.trace_all(&returned, path))
            }
            Expression::As {
                expr,
                kind,
                convert: Some(BYTES_PER_SCALAR),
            } => {
                let values = self.trace((function, expr), path)?;
                union(values.into_iter().map(|value| convert(value, kind)))
            }
            Expression::Binary { op, left, right } => self.trace_binary(op, (function, left), (function, right), path),
            Expression::LocalVariable(handle) => {
                let local = &module.functions[function].local_variables[handle];
                let initial = match local.init {
                    Some(init) => self.trace((function, init), path),
                    None => zero_value(module, local.ty, path),
                };
                union([initial, self.trace_stores(Variable::Local(function, handle), path)])
            }
            Expression::GlobalVariable(handle) => {
                let global = &module.global_variables[handle];
                if global.space != AddressSpace::Private || is_shared_with_glue(global) {
                    return None;
                }
                let initial = match global.init {
                    Some(init) => constant_values(module, &module.global_expressions[init], path),
                    None => zero_value(module, global.ty, path),
                };
                let stored = self.across_all_calls(|tracer| tracer.trace_stores(Variable::Global(handle), path));
                union([initial, stored])
            }
            Expression::FunctionArgument(index) => {
                let passed = self.trace_all(&self.passed_values(function, index)?, path);
                union([passed, self.trace_stores(Variable::Argument(function, index), path)])
            }
            ref other => constant_values(module, other, path),
        }
    }

    /// Returns every value that the scalar at `path` can have in any of the expressions `sites`, or `None` if one is
    /// unknown.
    fn trace_all(&mut self, sites: &[ExpressionRef], path: &[Index]) -> Option<Vec<Literal>> {
        union(sites.iter().map(|&site| self.trace(site, path)))
    }

    /// Returns every value that a store can write to the scalar at `path` inside `variable`, or `None` if one is
    /// unknown.
    fn trace_stores(&mut self, variable: Variable, path: &[Index]) -> Option<Vec<Literal>> {
        let mut stores = self.stores.get(&variable).cloned().unwrap_or_default();
        let may_be_equal = |(a, b): (&Option<u32>, &Option<u32>)| a.is_none() || b.is_none() || a == b;
        stores.retain(|store| store.path.iter().zip(path).all(may_be_equal));
        union(
            stores
                .iter()
                .map(|store| self.trace(store.value?, path.get(store.path.len()..)?)),
        )
    }

    /// Returns the results of `op` for every pair of values that its operands can have at `path`. Returns `None` for a
    /// matrix operand, because a matrix product does not work on each component separately.
    fn trace_binary(
        &mut self,
        op: BinaryOperator,
        left: ExpressionRef,
        right: ExpressionRef,
        path: &[Index],
    ) -> Option<Vec<Literal>> {
        for (function, operand) in [left, right] {
            let operand_type = self.info[function][operand].ty.inner_with(&self.module.types);
            if matches!(operand_type, TypeInner::Matrix { .. }) {
                return None;
            }
        }
        let lefts = self.trace(left, path)?;
        let rights = self.trace(right, path)?;
        let pairs = lefts
            .iter()
            .flat_map(|&left| rights.iter().map(move |&right| (left, right)));
        union(pairs.map(|(left, right)| Some(vec![fold_arithmetic(op, left, right)?])))
    }
}
