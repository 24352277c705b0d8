//! glslang writes a list of any length as one instruction, whose count of words then overflows. Such a list is read
//! apart from the rest, and has to be gone before the module is written again.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Module};
use rspirv::spirv::{Op, Word};

use super::{Globals, HEADER_WORDS, code, ids, used_ids};
use crate::compile::usage::list_too_long;
use crate::limits::LIST_ELEMENTS;

/// The words before a list's elements: the opcode, the type and the result.
const HEAD: usize = 3;

pub(super) fn load(words: &[u32]) -> Result<Module, String> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let (mut kept, mut long) = (header.to_vec(), HashMap::new());
    let (mut numbers, mut lengths) = (HashMap::new(), HashMap::<Word, usize>::new());
    while let [first, operands @ ..] = rest {
        let (op, mut count) = (Op::from_u32(first & 0xffff), (first >> 16) as usize);
        let mut kept_count = count;
        match (op, operands) {
            (Some(Op::Constant), &[_, id, value, ..]) => _ = numbers.insert(id, value as usize),
            (Some(Op::TypeArray), &[id, _, length, ..]) => {
                lengths.extend(numbers.get(&length).map(|&length| (id, length)))
            }
            (Some(Op::ConstantComposite | Op::CompositeConstruct), [ty, id, elements @ ..]) => {
                if let Some(&length) = lengths.get(ty).filter(|&&length| length > LIST_ELEMENTS) {
                    long.insert(*id, elements.get(..length).ok_or_else(list_too_long)?);
                    (count, kept_count) = (HEAD + length, HEAD);
                }
            }
            _ => {}
        }
        let instruction = rest
            .split_off(..count)
            .filter(|_| count > 0)
            .ok_or("glslang's output is cut short")?;
        kept.push((kept_count as u32) << 16 | instruction[0] & 0xffff);
        kept.extend(&instruction[1..kept_count]);
    }
    let mut module =
        rspirv::dr::load_words(kept).map_err(|cause| format!("glslang's output is unreadable: {cause}"))?;
    for instruction in module.all_inst_iter_mut() {
        if let Some(elements) = instruction.result_id.and_then(|id| long.get(&id)) {
            instruction.operands = ids(elements);
        }
    }
    Ok(module)
}

/// Drops those that have moved into the buffer of tables, and refuses any other.
pub(super) fn remove(module: &Module, globals: &mut Globals) -> Result<(), String> {
    let is_long = |instruction: &Instruction| instruction.operands.len() > LIST_ELEMENTS;
    let removed: HashSet<_> = globals
        .instructions
        .extract_if(.., |one| is_long(one))
        .filter_map(|one| one.result_id)
        .collect();
    let needs_one = |one: &Instruction| is_long(one) || used_ids(one).any(|id| removed.contains(&id));
    if code(module).chain(&globals.instructions).any(needs_one) {
        Err(list_too_long())
    } else {
        Ok(())
    }
}
