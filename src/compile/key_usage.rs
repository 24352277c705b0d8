//! Finds the keys that a pass can read. A screenshot records keys so that its frame can be drawn again, and only these,
//! so that it does not tell what was typed.
//!
//! The x coordinate of each lookup in the keyboard texture is traced back through arithmetic, variables, arrays, calls
//! and counting loops. The answer may have too many keys, but never too few: a coordinate that cannot be traced, such
//! as one that depends on the pixel, counts as every key.

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{
    AddressSpace, BinaryOperator, Block, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable, Module,
    ScalarKind, Statement, TypeInner,
};

use super::builtins::is_shared_with_glue;
use super::ir::{child_blocks, for_each_statement};
use super::rewrite::possible_values::{ExpressionRef, PossibleValues, fold_arithmetic};
use super::rewrite::trip_count::TripCounter;
use crate::plan::{Binding, KeySet};
use crate::project::{Input, Pass};

const KEY_COUNT: u16 = 256;
const BYTES_PER_SCALAR: u8 = 4;
/// More possible values than this count as unknown.
const MAX_VALUES: usize = 1024;
/// How many expressions the trace of one coordinate may visit, and how deep it may go. The depth ends a cycle.
const MAX_STEPS: u32 = 20_000;
const MAX_DEPTH: u32 = 64;
/// How far a GPU's rounding may move a sampling coordinate, in texels.
const ROUNDING_MARGIN: f32 = 1.0 / 128.0;

/// Returns the keys that `functions` can read. `functions` lists those that the entry point reaches, callees first.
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

/// The index of a component, an element or a field. `None` stands for any index.
type Index = Option<u32>;

/// The indices that lead from a value to one of its scalars, outermost first. Indices that are left over at a scalar are
/// ignored, which is how a scalar applies to every component of a vector.
type Path = Vec<Index>;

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
    /// Whether it gathers four texels, or has an offset.
    reads_neighbours: bool,
}

struct Tracer<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    stores: HashMap<Variable, Vec<Store>>,
    /// What each call passes for a function's argument. The calls of a function have the same order in all of its lists.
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
            for_each_statement(&function.body, &mut |statement, _| tracer.record(handle, statement));
            let counter = TripCounter {
                values: &values,
                handle,
                function,
            };
            tracer.record_loops(&counter, &function.body, true);
        }
        tracer
    }

    fn record(&mut self, function: Handle<Function>, statement: &Statement) {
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
        let lookup = Lookup {
            coordinate: (function, coordinate),
            sampler,
            reads_neighbours: matches!(expression, Expression::ImageSample { gather, offset, .. } if gather.is_some() || offset.is_some()),
        };
        self.steps_left = MAX_STEPS;
        self.chosen_calls.clear();
        self.keys_of_lookup((function, image), &lookup, keyboard)
    }

    /// Follows the texture `image` back through each chain of calls, since one function may look up several textures.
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
            if has_other_sampler || lookup.reads_neighbours {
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

    /// Returns the keys whose columns `coordinate` can lead to.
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

    /// Returns what the chosen call of `function` passes for an argument or, if none is chosen, what any call does.
    fn passed_values(&self, function: Handle<Function>, index: u32) -> Option<Vec<ExpressionRef>> {
        let all = self.arguments.get(&(function, index))?;
        match self.chosen_calls.get(&function) {
            Some(&call) => Some(vec![all[call]]),
            None => Some(all.clone()),
        }
    }

    /// Runs `trace` with no call chosen, for a value that may come from any call of a function.
    fn across_all_calls<T>(&mut self, trace: impl FnOnce(&mut Self) -> T) -> T {
        let chosen_calls = std::mem::take(&mut self.chosen_calls);
        let values = trace(self);
        self.chosen_calls = chosen_calls;
        values
    }

    /// Returns every value that the scalar at `path` of an expression can have. A pointer stands for what it points to.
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
                    None => zero(module, local.ty, path),
                };
                union([initial, self.trace_stores(Variable::Local(function, handle), path)])
            }
            Expression::GlobalVariable(handle) => {
                let global = &module.global_variables[handle];
                if global.space != AddressSpace::Private || is_shared_with_glue(global) {
                    return None;
                }
                let initial = match global.init {
                    Some(init) => constant(module, &module.global_expressions[init], path),
                    None => zero(module, global.ty, path),
                };
                let stored = self.across_all_calls(|tracer| tracer.trace_stores(Variable::Global(handle), path));
                union([initial, stored])
            }
            Expression::FunctionArgument(index) => {
                let passed = self.trace_all(&self.passed_values(function, index)?, path);
                union([passed, self.trace_stores(Variable::Argument(function, index), path)])
            }
            ref other => constant(module, other, path),
        }
    }

    fn trace_all(&mut self, sites: &[ExpressionRef], path: &[Index]) -> Option<Vec<Literal>> {
        union(sites.iter().map(|&site| self.trace(site, path)))
    }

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

/// Returns the components of a constructor that `path` can lead into, and the rest of the path.
fn select_components<'a, 'p>(
    ty: &TypeInner,
    components: &'a [Handle<Expression>],
    path: &'p [Index],
) -> Option<(&'a [Handle<Expression>], &'p [Index])> {
    let (&index, rest) = path.split_first()?;
    // A vector can be made of shorter ones, as in `vec3(xy, z)`.
    if matches!(*ty, TypeInner::Vector { size, .. } if components.len() != size as usize) {
        return (index == Some(0)).then_some((&components[..1], path));
    }
    match index {
        Some(index) => Some((std::slice::from_ref(components.get(index as usize)?), rest)),
        None => Some((components, rest)),
    }
}

/// Returns the values at `path` of a constant expression, whose operands are among the module's global expressions.
fn constant(module: &Module, expression: &Expression, path: &[Index]) -> Option<Vec<Literal>> {
    let of = |handle: Handle<Expression>, path| constant(module, &module.global_expressions[handle], path);
    match *expression {
        Expression::Literal(literal) => Some(vec![literal]),
        Expression::ZeroValue(ty) => zero(module, ty, path),
        Expression::Constant(named) => of(module.constants[named].init, path),
        Expression::Splat { value, .. } => of(value, path),
        Expression::Compose { ty, ref components } => {
            let (parts, rest) = select_components(&module.types[ty].inner, components, path)?;
            union(parts.iter().map(|&part| of(part, rest)))
        }
        _ => None,
    }
}

/// Returns the value at `path` of a variable that has no initial value.
fn zero(module: &Module, ty: Handle<naga::Type>, path: &[Index]) -> Option<Vec<Literal>> {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } => zero(module, base, path.get(1..)?),
        TypeInner::Struct { ref members, .. } => zero(module, members.get((*path.first()?)? as usize)?.ty, &path[1..]),
        ref other => Some(vec![Literal::zero(other.scalar()?)?]),
    }
}

/// Converts a number. A computed float that is nearly a whole number may become either of two on a GPU.
fn convert(value: Literal, kind: ScalarKind) -> Option<Vec<Literal>> {
    let candidates = match value {
        Literal::I32(number) => vec![f64::from(number)],
        Literal::U32(number) => vec![f64::from(number)],
        Literal::F32(number) if number.fract() == 0.0 || kind == ScalarKind::Float => vec![f64::from(number)],
        Literal::F32(number) => vec![f64::from(number - ROUNDING_MARGIN), f64::from(number + ROUNDING_MARGIN)],
        _ => return None,
    };
    let to_kind = |number: f64| match kind {
        ScalarKind::Float => Some(Literal::F32(number as f32)),
        ScalarKind::Sint => i32::try_from(number as i64).ok().map(Literal::I32),
        ScalarKind::Uint => u32::try_from(number as i64).ok().map(Literal::U32),
        _ => None,
    };
    candidates.into_iter().map(to_kind).collect()
}

/// Joins sets of values. The result is unknown if any of them is, or if there are too many values.
fn union(sets: impl IntoIterator<Item = Option<Vec<Literal>>>) -> Option<Vec<Literal>> {
    let mut all = Vec::new();
    for set in sets {
        for value in set? {
            if !all.contains(&value) {
                all.push(value);
            }
        }
        if all.len() > MAX_VALUES {
            return None;
        }
    }
    Some(all)
}
