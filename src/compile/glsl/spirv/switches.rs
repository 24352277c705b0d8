//! naga puts `default` last and lets nothing fall out of it. So a default with cases after it, or one that shares its
//! code with a case, becomes a plain case, and every selector that matches no other is sent there.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::{Globals, code, id_at, ids, rewrite};

pub(super) fn make_defaults_plain(module: &mut Module, globals: &mut Globals) {
    if !code(module).any(|instruction| instruction.class.opcode == Op::Switch) {
        return;
    }
    let values = code(module)
        .chain(&globals.instructions)
        .chain(module.functions.iter().flat_map(|one| &one.parameters));
    let types: HashMap<_, _> = values
        .filter_map(|value| value.result_id.zip(value.result_type))
        .collect();
    for function in &mut module.functions {
        // glslang numbers the labels of a switch in the order of the source.
        rewrite(function, |switch, code| {
            let is_switch = switch.class.opcode == Op::Switch;
            let merge = code
                .iter()
                .rposition(|one| is_switch && one.class.opcode == Op::SelectionMerge);
            let (Some(merge), Some(&ty)) = (merge, types.get(&id_at(&switch, 0))) else {
                return code.push(switch);
            };
            let (selector, default, end) = (id_at(&switch, 0), id_at(&switch, 1), id_at(&code[merge], 0));
            let pairs = switch.operands[2..].chunks(2);
            let mut cases: Vec<(u32, Word)> = pairs
                .map(|pair| (pair[0].unwrap_literal_bit32(), pair[1].unwrap_id_ref()))
                .collect();
            if default == end || cases.iter().all(|&(_, label)| label < default) {
                return code.push(switch);
            }

            let spare = (0..)
                .find(|value| cases.iter().all(|case| case.0 != *value))
                .unwrap_or_default();
            let mut choice = Vec::new();
            let mut chosen = globals.intern(Op::Constant, Some(ty), &[Operand::LiteralBit32(spare)]);
            for &(value, _) in &cases {
                let (boolean, value) = (
                    globals.boolean(),
                    globals.intern(Op::Constant, Some(ty), &[Operand::LiteralBit32(value)]),
                );
                let matches = globals.emit(&mut choice, Op::IEqual, boolean, &[selector, value]);
                chosen = globals.emit(&mut choice, Op::Select, ty, &[matches, value, chosen]);
            }
            code.splice(merge..merge, choice);

            cases.push((spare, default));
            cases.sort_by_key(|&(_, label)| label);
            let mut operands = ids(&[chosen, end]);
            operands.extend(
                cases
                    .into_iter()
                    .flat_map(|(value, label)| [Operand::LiteralBit32(value), Operand::IdRef(label)]),
            );
            code.push(Instruction::new(Op::Switch, None, None, operands));
        });
    }
}
