//! Computes derivatives in a compute shader where a quad operation is not allowed: in branches and loops that only some
//! pixels of a quad may enter.
//!
//! The shader runs twice. The first run, the pre-pass, only stores the operand of each derivative in a slot. Then all
//! pixels of a quad exchange their slots, at the top level of the entry point, and the second run reads its derivatives
//! from there. The driver optimises away whatever the pre-pass does not need.

use std::collections::HashMap;
use std::fmt::Write;

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, Literal, Module, Span, Statement,
};

use super::possible_values::PossibleValues;
use super::trip_count::TripCounter;
use crate::compile::glue::LinkedModule;
use crate::compile::ir::{Builder, child_blocks, child_blocks_mut};
use crate::compile::uniformity::{self, ExpressionSet};

/// The most derivatives that one pixel may evaluate.
const MAX_SLOTS: u32 = 64;

/// The assignment of slots to the derivatives of a pass.
///
/// Every evaluation of a derivative has its own slot, which is determined by the calls and loop iterations that lead to
/// it. So a pixel that skips a derivative still uses the same slots as its neighbours for the later ones.
pub struct DerivativePrepass {
    derivatives: ExpressionSet,
    main: Handle<Function>,
    functions: HashMap<Handle<Function>, FunctionSlots>,
    /// The private variables that the pre-pass may change, which must be reset before the second run.
    written_globals: Vec<Handle<GlobalVariable>>,
}

struct FunctionSlots {
    /// The number of slots that one call of the function needs.
    slot_count: u32,
    /// The most iterations of each loop in the function, with outer loops first.
    loop_iterations: Vec<u32>,
}

impl DerivativePrepass {
    /// Assigns slots to `derivatives`. `functions` lists callees before their callers, with the entry point last.
    ///
    /// Returns None if a pre-pass cannot be used: either a pixel may evaluate too many derivatives, or the results of
    /// the derivatives may affect more than the colour, so that the two runs could differ.
    pub fn analyze(
        module: &Module,
        info: &ModuleInfo,
        functions: &[Handle<Function>],
        derivatives: ExpressionSet,
    ) -> Option<Self> {
        let main = *functions.last()?;
        let mut written_globals = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            if global.space == AddressSpace::Private && GlobalUse::contains(&info[main][handle], GlobalUse::WRITE) {
                written_globals.push(handle);
            }
        }
        let mut prepass = Self {
            derivatives,
            main,
            functions: HashMap::new(),
            written_globals,
        };

        let values = PossibleValues::analyze(module, functions);
        for &handle in functions {
            let function = &module.functions[handle];
            let counter = TripCounter {
                values: &values,
                handle,
                function,
            };
            let mut loop_iterations = Vec::new();
            let slot_count = prepass.count_slots(&counter, &function.body, true, &mut loop_iterations)?;
            prepass.functions.insert(
                handle,
                FunctionSlots {
                    slot_count,
                    loop_iterations,
                },
            );
        }
        uniformity::ignores_results_of(&prepass.derivatives, module, main).then_some(prepass)
    }

    /// Returns how many slots the derivatives in `block` need, and appends the iteration count of each of its loops to
    /// `loop_iterations`. `runs_once` says that the block is not inside a loop of this function.
    ///
    /// Returns None if that is more than [`MAX_SLOTS`], or if a loop with a derivative has no provable bound.
    fn count_slots(
        &self,
        counter: &TripCounter,
        block: &Block,
        runs_once: bool,
        loop_iterations: &mut Vec<u32>,
    ) -> Option<u32> {
        let mut total = 0;
        for (index, statement) in block.iter().enumerate() {
            let is_loop = matches!(statement, Statement::Loop { .. });
            let loop_index = loop_iterations.len();
            if is_loop {
                // The iteration that fails the loop's test may still reach some of the derivatives.
                loop_iterations.push(1);
            }
            let mut inner_slots = 0;
            for child in child_blocks(statement) {
                inner_slots += self.count_slots(counter, child, runs_once && !is_loop, loop_iterations)?;
            }

            total += match statement {
                Statement::Emit(range) => {
                    let is_derivative = |&value: &_| self.derivatives.contains(&(counter.handle, value));
                    range.clone().filter(is_derivative).count() as u32
                }
                Statement::Call { function, .. } => self.functions[function].slot_count,
                Statement::Loop { .. } if inner_slots > 0 => {
                    let trips = counter.max_trips(&block[..index], statement, runs_once, MAX_SLOTS.into())?;
                    loop_iterations[loop_index] += trips as u32;
                    loop_iterations[loop_index] * inner_slots
                }
                _ => inner_slots,
            };
            if total > MAX_SLOTS {
                return None;
            }
        }
        Some(total)
    }

    /// Returns the WGSL that the pre-pass needs. It defines `exchange_all`, and versions of the derivative functions
    /// `dx1` to `dy4` that use slots instead of quad operations.
    pub fn glue(&self) -> String {
        let slot_count = self.functions[&self.main].slot_count.max(1);
        let mut text = include_str!("derivative_prepass.wgsl").replace("SLOTS", &slot_count.to_string());
        for (width, ty) in (1..).zip(["f32", "vec2f", "vec3f", "vec4f"]) {
            let padding = ", 0.0".repeat(4 - width);
            let swizzle = &"xyzw"[..width];
            for axis in ["x", "y"] {
                let body = format!("record_operand(vec4f(v{padding})); return along_{axis}[slot].{swizzle};");
                let _ = writeln!(text, "fn d{axis}{width}(v: {ty}) -> {ty} {{ {body} }}");
            }
        }
        let exchanges: String = (0..slot_count).map(|slot| format!("exchange({slot}u);")).collect();
        text + &format!("fn exchange_all() {{ {exchanges} }}\n")
    }

    /// Prepares the shader to run twice: once to record the operand of each derivative in an array slot, and once to
    /// use the results. Inserts the code that selects a slot before each derivative, and that resets the shader's
    /// globals before each run.
    ///
    /// This must be the first rewrite that is applied, because it relies on the loops that were analysed.
    pub fn apply(&self, linked: &mut LinkedModule) {
        let get_slot = linked.glue_function("slot_now");
        let set_slot = linked.glue_function("slot_set");
        let slots_per_call = self
            .functions
            .iter()
            .map(|(unlinked, slots)| (linked.user_functions[unlinked.index()], slots.slot_count))
            .collect();

        for (&unlinked, slots) in &self.functions {
            if slots.slot_count == 0 {
                continue;
            }
            let function = &mut linked.module.functions[linked.user_functions[unlinked.index()]];
            let mut numbering = SlotNumbering {
                expressions: &mut function.expressions,
                is_derivative: &|value| self.derivatives.contains(&(unlinked, value)),
                slots_per_call: &slots_per_call,
                loop_iterations: slots.loop_iterations.iter(),
                get_slot,
                set_slot,
            };
            numbering.number_scope(&mut function.body, None);
        }
        self.reset_globals_on_entry(linked);
    }

    /// Makes the user's entry point start by restoring the initial value of each private variable that it writes, so
    /// that the second run does not see what the pre-pass left behind.
    fn reset_globals_on_entry(&self, linked: &mut LinkedModule) {
        let module = &mut linked.module;
        let main = &mut module.functions[linked.user_functions[self.main.index()]];
        let mut stores = Vec::new();
        for &global in &self.written_globals {
            let GlobalVariable { ty, init, .. } = module.global_variables[global];
            let initial_value = match init {
                Some(init) => {
                    let constant = naga::Constant { name: None, ty, init };
                    Expression::Constant(module.constants.append(constant, Span::UNDEFINED))
                }
                None => Expression::ZeroValue(ty),
            };
            let pointer = main
                .expressions
                .append(Expression::GlobalVariable(global), Span::UNDEFINED);
            let value = main.expressions.append(initial_value, Span::UNDEFINED);
            stores.push(Statement::Store { pointer, value });
        }
        main.body.splice(0..0, Block::from_vec(stores));
    }
}

/// A walk over one function that sets the current slot before each derivative, and before each call or loop that leads
/// to one.
struct SlotNumbering<'a> {
    expressions: &'a mut Arena<Expression>,
    is_derivative: &'a dyn Fn(Handle<Expression>) -> bool,
    slots_per_call: &'a HashMap<Handle<Function>, u32>,
    /// The most iterations of each loop that has not been visited yet.
    loop_iterations: std::slice::Iter<'a, u32>,
    get_slot: Handle<Function>,
    set_slot: Handle<Function>,
}

impl SlotNumbering<'_> {
    /// Numbers the derivatives in a function's body, or in a loop's `body` and `continuing` block, relative to the slot
    /// that is current when `body` starts. A loop's iteration ends by advancing past its slots, so that the next
    /// iteration gets new ones. Returns how many slots one call or one iteration uses.
    fn number_scope(&mut self, body: &mut Block, continuing: Option<&mut Block>) -> u32 {
        let mut prologue = Block::new();
        let base = Builder(self.expressions).call_for_result(&mut prologue, self.get_slot);
        let mut used = self.number_block(body, base, 0);
        body.splice(0..0, prologue);
        if let Some(continuing) = continuing {
            used = self.number_block(continuing, base, used);
            self.select_slot(continuing, base, used);
        }
        used
    }

    /// Inserts a slot selection before each derivative in `block`, and before each call or loop that has one. Slots are
    /// relative to `base`, and `used` of them are taken before the block. Returns how many are taken after it.
    fn number_block(&mut self, block: &mut Block, base: Handle<Expression>, mut used: u32) -> u32 {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            let needed = match &mut statement {
                Statement::Emit(range) if range.clone().any(self.is_derivative) => {
                    // The expressions are emitted one by one, so that a slot can be selected between them.
                    for value in range.clone() {
                        if (self.is_derivative)(value) {
                            self.select_slot(block, base, used);
                            used += 1;
                        }
                        block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), span);
                    }
                    continue;
                }
                Statement::Call { function, .. } => self.slots_per_call.get(function).copied().unwrap_or(0),
                Statement::Loop { body, continuing, .. } => self.number_loop(body, continuing, base),
                other => {
                    for child in child_blocks_mut(other) {
                        used = self.number_block(child, base, used);
                    }
                    0
                }
            };
            if needed > 0 {
                self.select_slot(block, base, used);
            }
            used += needed;
            block.push(statement, span);
        }
        used
    }

    /// Numbers the derivatives in a loop, and returns how many slots all of its iterations need together.
    fn number_loop(&mut self, body: &mut Block, continuing: &mut Block, base: Handle<Expression>) -> u32 {
        let iterations = self.loop_iterations.next().copied().unwrap_or(1);
        if self.has_derivative(body) || self.has_derivative(continuing) {
            return iterations * self.number_scope(body, Some(continuing));
        }
        // Nothing is inserted, but the entries of any inner loops must be taken from `loop_iterations`.
        self.number_block(body, base, 0);
        self.number_block(continuing, base, 0);
        0
    }

    /// Returns whether `block` evaluates a derivative, directly or in a function that it calls.
    fn has_derivative(&self, block: &Block) -> bool {
        block.iter().any(|statement| match statement {
            Statement::Emit(range) => range.clone().any(self.is_derivative),
            Statement::Call { function, .. } => self.slots_per_call.get(function).is_some_and(|&slots| slots > 0),
            other => child_blocks(other).into_iter().any(|child| self.has_derivative(child)),
        })
    }

    /// Appends a call that makes `base + offset` the current slot.
    fn select_slot(&mut self, block: &mut Block, base: Handle<Expression>, offset: u32) {
        let mut builder = Builder(self.expressions);
        let offset = builder.literal(Literal::U32(offset));
        builder.call(block, self.set_slot, &[base, offset]);
    }
}
