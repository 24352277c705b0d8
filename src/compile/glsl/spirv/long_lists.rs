//! Handles array constructors that are too long for one SPIR-V instruction.
//!
//! glslang writes a constructor of any length as one instruction, whose 16-bit word count then overflows. The elements
//! of such a list are read separately from the rest, and the list must be gone before the module is written again.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Module};
use rspirv::spirv::{Op, Word};

use super::editing::{
    Globals, HEADER_WORDS, body_instructions, decode_opcode, decode_word_count, id_operands, used_ids,
};
use crate::compile::size_limits::list_too_long_message;
use crate::limits::LIST_ELEMENTS;

/// The number of words before a constructor's elements: the opcode, the type and the result id.
const WORDS_BEFORE_ELEMENTS: usize = 3;

/// Parses a SPIR-V binary from glslang, even if it has array constructors whose word counts have overflowed.
///
/// The true length of such a constructor comes from its array type. Its elements are cut out before rspirv parses the
/// binary, and put back into the parsed instruction afterwards.
pub(super) fn load_module(words: &[u32]) -> Result<Module, String> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut kept_words = header.to_vec();
    let mut constant_values = HashMap::new();
    let mut array_lengths: HashMap<Word, usize> = HashMap::new();
    let mut long_lists = HashMap::new();
    while let [first_word, operands @ ..] = rest {
        let mut word_count = decode_word_count(*first_word);
        let mut kept_count = word_count;
        match (decode_opcode(*first_word), operands) {
            (Some(Op::Constant), &[_, id, value, ..]) => {
                constant_values.insert(id, value as usize);
            }
            (Some(Op::TypeArray), &[id, _, length_id, ..]) => {
                if let Some(&length) = constant_values.get(&length_id) {
                    array_lengths.insert(id, length);
                }
            }
            (Some(Op::ConstantComposite | Op::CompositeConstruct), [ty, id, elements @ ..]) => {
                if let Some(&length) = array_lengths.get(ty)
                    && length > LIST_ELEMENTS
                {
                    long_lists.insert(*id, elements.get(..length).ok_or_else(list_too_long_message)?);
                    word_count = WORDS_BEFORE_ELEMENTS + length;
                    kept_count = WORDS_BEFORE_ELEMENTS;
                }
            }
            _ => {}
        }
        if word_count == 0 || word_count > rest.len() {
            return Err("glslang's output is truncated".into());
        }
        kept_words.push((kept_count as u32) << 16 | first_word & 0xffff);
        kept_words.extend(&rest[1..kept_count]);
        rest = &rest[word_count..];
    }

    let mut module =
        rspirv::dr::load_words(kept_words).map_err(|cause| format!("glslang's output is unreadable: {cause}"))?;
    for instruction in module.all_inst_iter_mut() {
        if let Some(elements) = instruction.result_id.and_then(|id| long_lists.get(&id)) {
            instruction.operands = id_operands(elements);
        }
    }
    Ok(module)
}

/// Removes the constant arrays that are too long for a SPIR-V instruction. They are unused if they have been moved into
/// the buffer of tables. Returns an error if one is still used, or if a function constructs such an array.
pub(super) fn remove(module: &Module, globals: &mut Globals) -> Result<(), String> {
    let is_too_long = |instruction: &Instruction| instruction.operands.len() > LIST_ELEMENTS;
    let removed: HashSet<_> = globals
        .instructions
        .extract_if(.., |instruction| is_too_long(instruction))
        .filter_map(|instruction| instruction.result_id)
        .collect();
    for instruction in body_instructions(module).chain(&globals.instructions) {
        if is_too_long(instruction) || used_ids(instruction).any(|id| removed.contains(&id)) {
            return Err(list_too_long_message());
        }
    }
    Ok(())
}
