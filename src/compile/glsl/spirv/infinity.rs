//! naga rejects infinite and NaN constants, so each is instead built from its bits in the functions that use it.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::editing::{Globals, operand_id, used_ids};

/// Replaces every constant that is or contains an infinity or a NaN by instructions that compute it at run time.
pub(super) fn build_at_run_time(module: &mut Module, globals: &mut Globals) {
    let removed = remove_non_finite_constants(globals);
    if removed.is_empty() {
        return;
    }
    module
        .debug_names
        .retain(|name| !removed.contains_key(&operand_id(name, 0)));
    for function in &mut module.functions {
        rebuild_in_function(function, &removed, globals);
    }
}

/// Removes the infinite and NaN constants from `globals`, along with composites that contain them, and returns them by
/// id.
fn remove_non_finite_constants(globals: &mut Globals) -> HashMap<Word, Instruction> {
    let float_types: HashSet<_> = globals
        .instructions
        .iter()
        .filter(|instruction| instruction.class.opcode == Op::TypeFloat)
        .map(|float_type| float_type.result_id)
        .collect();
    let mut removed = HashMap::new();
    globals.instructions.retain(|instruction| {
        let is_non_finite = match (instruction.class.opcode, instruction.operands.as_slice()) {
            (Op::Constant, [Operand::LiteralBit32(bits)]) => {
                float_types.contains(&instruction.result_type) && !f32::from_bits(*bits).is_finite()
            }
            (Op::ConstantComposite, _) => used_ids(instruction).any(|component| removed.contains_key(&component)),
            _ => false,
        };
        if is_non_finite && let Some(id) = instruction.result_id {
            removed.insert(id, instruction.clone());
        }
        !is_non_finite
    });
    removed
}

/// Makes `function` compute each of the `removed` constants that it uses. The new instructions go at the start of its
/// first block, after the variable declarations, so that they come before every use.
fn rebuild_in_function(function: &mut Function, removed: &HashMap<Word, Instruction>, globals: &mut Globals) {
    let mut builder = ConstantBuilder {
        removed,
        globals,
        code: Vec::new(),
        built: HashMap::new(),
    };
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
            *id = builder.replacement_for(*id);
        }
    }
    if let Some(first_block) = function.blocks.first_mut() {
        let instructions = &mut first_block.instructions;
        let last_variable = instructions
            .iter()
            .rposition(|instruction| instruction.class.opcode == Op::Variable);
        let at = last_variable.map_or(0, |index| index + 1);
        instructions.splice(at..at, builder.code);
    }
}

/// Generates the instructions that compute removed constants in one function.
struct ConstantBuilder<'a> {
    /// The definitions of the removed constants, by id.
    removed: &'a HashMap<Word, Instruction>,
    globals: &'a mut Globals,
    code: Vec<Instruction>,
    /// Maps each constant that `code` computes to the id of the computed value.
    built: HashMap<Word, Word>,
}

impl ConstantBuilder<'_> {
    /// Returns the id to use instead of `id`. A removed scalar constant is bit-cast from an integer, and a removed
    /// composite is constructed from its components, once per function. Any other id is returned unchanged.
    fn replacement_for(&mut self, id: Word) -> Word {
        let Some(constant) = self.removed.get(&id) else {
            return id;
        };
        let Some(ty) = constant.result_type else {
            return id;
        };
        if let Some(&value) = self.built.get(&id) {
            return value;
        }
        let value = if constant.class.opcode == Op::Constant {
            let uint_type = self.globals.uint_type();
            let bits = self.globals.intern(Op::Constant, Some(uint_type), &constant.operands);
            self.globals.emit(&mut self.code, Op::Bitcast, ty, &[bits])
        } else {
            let components: Vec<_> = used_ids(constant).map(|part| self.replacement_for(part)).collect();
            self.globals
                .emit(&mut self.code, Op::CompositeConstruct, ty, &components)
        };
        self.built.insert(id, value);
        value
    }
}
