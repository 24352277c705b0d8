//! Makes variables be read at the same moment as in a browser.
//!
//! A browser reads a variable when the operation that uses it runs, after all other operands have been evaluated.
//! glslang reads the operands from left to right. The difference shows in `x * f(x)`, where `f` changes `x`.

use std::collections::BTreeMap;

use rspirv::dr::{Block, Instruction, Module};
use rspirv::spirv::{Op, Word};

use super::editing::used_ids;

/// How the instructions of a function use one id.
#[derive(Clone, Copy)]
struct Uses {
    count: u32,
    /// The index of the block with the last use.
    last_block: usize,
    /// The opcode of the last instruction that uses the id.
    last_op: Op,
}

/// Moves each load whose result is used once, in the same block, down to just before that use. `id_bound` is higher
/// than every id in the module.
///
/// The load of the old value in `x++` has two uses, so it stays where it is.
pub(super) fn delay_loads(module: &mut Module, id_bound: Word) {
    let unused = Uses {
        count: 0,
        last_block: 0,
        last_op: Op::Nop,
    };
    let mut uses_by_id = vec![unused; id_bound as usize];
    for function in &mut module.functions {
        for (block_index, block) in function.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                for id in used_ids(instruction) {
                    let uses = &mut uses_by_id[id as usize];
                    uses.count += 1;
                    uses.last_block = block_index;
                    uses.last_op = instruction.class.opcode;
                }
            }
        }
        for (block_index, block) in function.blocks.iter_mut().enumerate() {
            delay_loads_in_block(block, block_index, &uses_by_id);
        }
    }
}

/// Moves each load in `block` that has a single use there down to just before the instruction that uses it.
fn delay_loads_in_block(block: &mut Block, block_index: usize, uses_by_id: &[Uses]) {
    let can_delay = |id: Word| {
        let uses = uses_by_id[id as usize];
        // Browsers disagree on when an index is read, and nothing may come between a branch and the merge before it.
        let use_allows_delay = !matches!(
            uses.last_op,
            Op::AccessChain | Op::Phi | Op::BranchConditional | Op::Switch
        );
        uses.count == 1 && uses.last_block == block_index && use_allows_delay
    };
    let mut delayed_loads: BTreeMap<Word, Instruction> = BTreeMap::new();
    for instruction in std::mem::take(&mut block.instructions) {
        for id in used_ids(&instruction) {
            if let Some(load) = delayed_loads.remove(&id) {
                block.instructions.push(load);
            }
        }
        match instruction.result_id {
            Some(id) if instruction.class.opcode == Op::Load && can_delay(id) => {
                delayed_loads.insert(id, instruction);
            }
            _ => block.instructions.push(instruction),
        }
    }
}
