//! A browser reads a variable when the operation that takes it is carried out, after all operands are worked out.
//! glslang reads it in its turn. It shows in `x * f(x)`, where `f` changes `x`.

use std::collections::BTreeMap;

use rspirv::dr::{Instruction, Module};
use rspirv::spirv::{Op, Word};

use super::used_ids;

/// Moves each load that has one user, in its own block, down to that user. The old value of `x++` has two.
pub(super) fn read_late(module: &mut Module, bound: Word) {
    // By id: how many users it has, and the last one's block and operation.
    let mut users = vec![(0, 0, Op::Nop); bound as usize];
    for function in &mut module.functions {
        for (index, block) in function.blocks.iter().enumerate() {
            for user in &block.instructions {
                used_ids(user).for_each(|id| users[id as usize] = (users[id as usize].0 + 1, index, user.class.opcode));
            }
        }
        for (index, block) in function.blocks.iter_mut().enumerate() {
            // Browsers disagree on an index, and a terminator cannot be parted from the merge before it.
            let can_wait = |id: &Word| {
                let (count, block, op) = users[*id as usize];
                (count, block) == (1, index)
                    && !matches!(op, Op::AccessChain | Op::Phi | Op::BranchConditional | Op::Switch)
            };
            let mut waiting: BTreeMap<Word, Instruction> = BTreeMap::new();
            for instruction in std::mem::take(&mut block.instructions) {
                block
                    .instructions
                    .extend(used_ids(&instruction).filter_map(|id| waiting.remove(&id)));
                match instruction
                    .result_id
                    .filter(|id| instruction.class.opcode == Op::Load && can_wait(id))
                {
                    Some(id) => drop(waiting.insert(id, instruction)),
                    None => block.instructions.push(instruction),
                }
            }
        }
    }
}
