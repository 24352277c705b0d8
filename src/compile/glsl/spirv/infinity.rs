//! naga refuses an infinite or NaN constant, so each is built from its bits where it is used.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::Globals;

pub(super) fn build_at_run_time(module: &mut Module, globals: &mut Globals) {
    let floats = globals
        .instructions
        .iter()
        .filter(|one| one.class.opcode == Op::TypeFloat);
    let floats: HashSet<_> = floats.map(|float| float.result_id).collect();
    let mut refused: HashMap<Word, Instruction> = HashMap::new();
    globals.instructions.retain(|constant| {
        let is_refused = match (constant.class.opcode, constant.operands.as_slice()) {
            (Op::Constant, [Operand::LiteralBit32(bits)]) => {
                floats.contains(&constant.result_type) && !f32::from_bits(*bits).is_finite()
            }
            (Op::ConstantComposite, parts) => parts.iter().any(|part| refused.contains_key(&part.unwrap_id_ref())),
            _ => false,
        };
        refused.extend(
            constant
                .result_id
                .filter(|_| is_refused)
                .map(|id| (id, constant.clone())),
        );
        !is_refused
    });
    if refused.is_empty() {
        return;
    }
    module
        .debug_names
        .retain(|name| !refused.contains_key(&super::id_at(name, 0)));
    for function in &mut module.functions {
        // The function's first block comes before every use.
        let (mut code, mut built) = (Vec::new(), HashMap::new());
        let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        for id in instructions
            .flat_map(|one| &mut one.operands)
            .filter_map(Operand::id_ref_any_mut)
        {
            *id = build(*id, &refused, globals, &mut code, &mut built);
        }
        if let Some(first) = function.blocks.first_mut().map(|block| &mut block.instructions) {
            let after_variables = first
                .iter()
                .rposition(|one| one.class.opcode == Op::Variable)
                .map_or(0, |at| at + 1);
            first.splice(after_variables..after_variables, code);
        }
    }
}

fn build(
    id: Word,
    refused: &HashMap<Word, Instruction>,
    globals: &mut Globals,
    code: &mut Vec<Instruction>,
    built: &mut HashMap<Word, Word>,
) -> Word {
    let Some(
        constant @ &Instruction {
            result_type: Some(ty), ..
        },
    ) = refused.get(&id)
    else {
        return id;
    };
    if let Some(&value) = built.get(&id) {
        return value;
    }
    let value = if constant.class.opcode == Op::Constant {
        let unsigned = globals.unsigned();
        let bits = globals.intern(Op::Constant, Some(unsigned), &constant.operands);
        globals.emit(code, Op::Bitcast, ty, &[bits])
    } else {
        let parts = constant
            .operands
            .iter()
            .map(|part| build(part.unwrap_id_ref(), refused, globals, code, built));
        let parts: Vec<_> = parts.collect();
        globals.emit(code, Op::CompositeConstruct, ty, &parts)
    };
    built.insert(id, value);
    value
}
