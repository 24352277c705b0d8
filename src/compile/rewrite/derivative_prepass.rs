//! Derivatives in branches and loops, where no quad operation may stand.
//!
//! The shader runs twice. A rehearsal only notes each operand in a slot. Then all pixels exchange their slots, at the top
//! of the entry point, and the second run finds its differences there. A driver drops what the rehearsal does not need.

use std::collections::HashMap;
use std::fmt::Write;

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{Arena, Block, Expression, Function, Handle, Literal, Module, Span, Statement};

use super::possible_values::PossibleValues;
use super::trip_count::TripCounter;
use crate::compile::glue::LinkedModule;
use crate::compile::ir::{Builder, child_blocks, child_blocks_mut};
use crate::compile::uniformity::{self, ExpressionSet};

/// Derivatives that one pixel may take.
const MOST_SLOTS: u32 = 64;

/// Every run of a derivative has a slot of its own, which follows from its place in calls and rounds. So a pixel that
/// skips one stays in step with its neighbours.
pub struct DerivativePrepass {
    sites: ExpressionSet,
    main: Handle<Function>,
    /// For each function, how many slots it takes, and the most rounds of each of its loops, outer ones first.
    functions: HashMap<Handle<Function>, (u32, Vec<u32>)>,
    /// The private variables that the first run would leave changed.
    written: Vec<Handle<naga::GlobalVariable>>,
}

impl DerivativePrepass {
    /// None if there may be too many derivatives, or if the two runs may differ in more than their colour.
    pub fn analyze(
        module: &Module,
        info: &ModuleInfo,
        functions: &[Handle<Function>],
        sites: ExpressionSet,
    ) -> Option<Self> {
        let (main, values) = (*functions.last()?, PossibleValues::analyze(module, functions));
        let is_written = |&(handle, global): &(_, &naga::GlobalVariable)| {
            global.space == naga::AddressSpace::Private && GlobalUse::contains(&info[main][handle], GlobalUse::WRITE)
        };
        let written = module
            .global_variables
            .iter()
            .filter(is_written)
            .map(|(handle, _)| handle)
            .collect();
        let mut rehearsal = Self {
            sites,
            main,
            functions: HashMap::new(),
            written,
        };
        for &handle in functions {
            let (counter, mut rounds) = (
                TripCounter {
                    values: &values,
                    handle,
                    function: &module.functions[handle],
                },
                Vec::new(),
            );
            let slots = rehearsal.count(&counter, &counter.function.body, true, &mut rounds)?;
            rehearsal.functions.insert(handle, (slots, rounds));
        }
        uniformity::ignores_results_of(&rehearsal.sites, module, main).then_some(rehearsal)
    }

    fn count(&self, counter: &TripCounter, block: &Block, runs_once: bool, rounds: &mut Vec<u32>) -> Option<u32> {
        block.iter().enumerate().try_fold(0, |before, (index, statement)| {
            let (is_loop, own) = (matches!(statement, Statement::Loop { .. }), rounds.len());
            rounds.extend(is_loop.then_some(1));
            let inner = child_blocks(statement)
                .into_iter()
                .map(|child| self.count(counter, child, runs_once && !is_loop, rounds));
            let inner: u32 = inner.sum::<Option<u32>>()?;
            let slots = match statement {
                Statement::Emit(range) => range
                    .clone()
                    .filter(|&at| self.sites.contains(&(counter.handle, at)))
                    .count() as u32,
                Statement::Call { function, .. } => self.functions[function].0,
                _ if is_loop && inner > 0 => {
                    // The round that fails the test may have come to some of them.
                    rounds[own] += counter.max_trips(&block[..index], statement, runs_once, MOST_SLOTS.into())? as u32;
                    rounds[own] * inner
                }
                _ => inner,
            };
            Some(before + slots).filter(|&slots| slots <= MOST_SLOTS)
        })
    }

    /// In the place of the functions that take differences by quad operations.
    pub fn glue(&self) -> String {
        let slots = self.functions[&self.main].0.max(1);
        let mut text = include_str!("rehearsal.wgsl").replace("SLOTS", &slots.to_string());
        for (width, ty) in (1..).zip(["f32", "vec2f", "vec3f", "vec4f"]) {
            let (padding, parts) = (", 0.0".repeat(4 - width), &"xyzw"[..width]);
            for axis in ["x", "y"] {
                let _ = writeln!(
                    text,
                    "fn d{axis}{width}(v: {ty}) -> {ty} {{ note(vec4f(v{padding})); return along_{axis}[slot].{parts}; }}"
                );
            }
        }
        let exchanges: String = (0..slots).map(|slot| format!("exchange({slot}u);")).collect();
        text + &format!("fn exchange_all() {{ {exchanges} }}\n")
    }

    /// Call it before any other rewrite.
    pub fn apply(&self, linked: &mut LinkedModule) {
        let [now, set] = ["slot_now", "slot_set"].map(|name| linked.glue_function(name));
        let slots_of = self
            .functions
            .iter()
            .map(|(old, (slots, _))| (linked.user_functions[old.index()], *slots))
            .collect();
        for (&old, (_, rounds)) in self.functions.iter().filter(|(_, (slots, _))| *slots > 0) {
            let Function { body, expressions, .. } = &mut linked.module.functions[linked.user_functions[old.index()]];
            let is_site = &|at| self.sites.contains(&(old, at));
            Numbering {
                expressions,
                is_site,
                slots_of: &slots_of,
                rounds: rounds.iter(),
                now,
                set,
            }
            .number_from_here([body]);
        }
        self.start_afresh(linked);
    }

    fn start_afresh(
        &self,
        LinkedModule {
            module, user_functions, ..
        }: &mut LinkedModule,
    ) {
        let main = &mut module.functions[user_functions[self.main.index()]];
        let stores = self.written.iter().map(|&handle| {
            let naga::GlobalVariable { ty, init, .. } = module.global_variables[handle];
            let named = init.map(|init| {
                module
                    .constants
                    .append(naga::Constant { name: None, ty, init }, Span::UNDEFINED)
            });
            let first = named.map_or(Expression::ZeroValue(ty), Expression::Constant);
            let [pointer, value] =
                [Expression::GlobalVariable(handle), first].map(|one| main.expressions.append(one, Span::UNDEFINED));
            Statement::Store { pointer, value }
        });
        let stores = Block::from_vec(stores.collect());
        main.body.splice(0..0, stores);
    }
}

/// Sets the slot before each derivative of one function, and before each call that leads to one.
struct Numbering<'a> {
    expressions: &'a mut Arena<Expression>,
    is_site: &'a dyn Fn(Handle<Expression>) -> bool,
    slots_of: &'a HashMap<Handle<Function>, u32>,
    rounds: std::slice::Iter<'a, u32>,
    now: Handle<Function>,
    set: Handle<Function>,
}

impl Numbering<'_> {
    /// For a function's body, or a loop's two blocks. They count on from the slot that they find, and leave the one after
    /// their last. Returns how many they take.
    fn number_from_here<const N: usize>(&mut self, mut blocks: [&mut Block; N]) -> u32 {
        let mut start = Block::new();
        let first = Builder(self.expressions).call_for_result(&mut start, self.now);
        let slots = blocks
            .iter_mut()
            .fold(0, |taken, block| self.number(block, first, taken));
        blocks[0].splice(0..0, start);
        if let [_, continuing] = &mut blocks[..] {
            self.set_slot(continuing, first, slots);
        }
        slots
    }

    /// Returns how many slots after `first` are taken at the block's end.
    fn number(&mut self, block: &mut Block, first: Handle<Expression>, mut taken: u32) -> u32 {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let slots = match &mut statement {
                Statement::Emit(range) if range.clone().any(self.is_site) => {
                    for at in range.clone() {
                        if (self.is_site)(at) {
                            self.set_slot(block, first, taken);
                            taken += 1;
                        }
                        block.push(Statement::Emit(naga::Range::new_from_bounds(at, at)), span);
                    }
                    continue;
                }
                Statement::Call { function, .. } => self.slots_of.get(function).copied().unwrap_or(0),
                Statement::Loop { body, continuing, .. } => match self.rounds.next().copied().unwrap_or(1) {
                    _ if !self.has_any(body) && !self.has_any(continuing) => {
                        [body, continuing]
                            .into_iter()
                            .for_each(|inner| _ = self.number(inner, first, taken));
                        0
                    }
                    rounds => rounds * self.number_from_here([body, continuing]),
                },
                other => {
                    taken = child_blocks_mut(other)
                        .into_iter()
                        .fold(taken, |taken, child| self.number(child, first, taken));
                    0
                }
            };
            if slots > 0 {
                self.set_slot(block, first, taken);
            }
            taken += slots;
            block.push(statement, span);
        }
        taken
    }

    fn has_any(&self, block: &Block) -> bool {
        block.iter().any(|statement| match statement {
            Statement::Emit(range) => range.clone().any(self.is_site),
            Statement::Call { function, .. } => self.slots_of.get(function).is_some_and(|&slots| slots > 0),
            other => child_blocks(other).into_iter().any(|child| self.has_any(child)),
        })
    }

    fn set_slot(&mut self, block: &mut Block, first: Handle<Expression>, taken: u32) {
        let mut new = Builder(self.expressions);
        let taken = new.literal(Literal::U32(taken));
        new.call(block, self.set, &[first, taken]);
    }
}
