//! Mends single instructions.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::{Globals, id_at, ids, rewrite, used_ids};

pub(super) fn mend(module: &mut Module, globals: &mut Globals) {
    let as_op = |op: Op, old: Instruction| Instruction::new(op, old.result_type, old.result_id, old.operands);
    for function in &mut module.functions {
        let result = function.def.as_ref().and_then(|definition| definition.result_type);
        let result = result.filter(|&ty| globals.get(ty).is_some_and(|ty| ty.class.opcode != Op::TypeVoid));
        rewrite(function, |mut instruction, code| {
            hide_zero_divisor(&mut instruction, globals, code);
            match (instruction.class.opcode, instruction.result_type) {
                // naga works out OpSMod in floats. OpSRem is exact, and truncates as browsers do.
                (Op::SMod, _) => code.push(as_op(Op::SRem, instruction)),
                // naga negates only what is signed.
                (Op::SNegate, Some(ty)) if is_unsigned(ty, globals) => {
                    let zero = globals.intern(Op::ConstantNull, Some(ty), &[]);
                    code.push(Instruction::new(
                        Op::ISub,
                        Some(ty),
                        instruction.result_id,
                        ids(&[zero, id_at(&instruction, 0)]),
                    ));
                }
                // naga would make `x != x` false for a NaN.
                (Op::FUnordNotEqual, Some(ty)) => {
                    let equal = globals.emit(
                        code,
                        Op::FOrdEqual,
                        ty,
                        &[id_at(&instruction, 0), id_at(&instruction, 1)],
                    );
                    code.push(Instruction::new(
                        Op::LogicalNot,
                        Some(ty),
                        instruction.result_id,
                        ids(&[equal]),
                    ));
                }
                // What a function returns when it falls off its end.
                (Op::Undef, _) => globals.instructions.push(as_op(Op::ConstantNull, instruction)),
                (Op::Unreachable, _) => code.push(match result {
                    Some(ty) => {
                        let zero = globals.intern(Op::ConstantNull, Some(ty), &[]);
                        Instruction::new(Op::ReturnValue, None, None, ids(&[zero]))
                    }
                    None => Instruction::new(Op::Return, None, None, Vec::new()),
                }),
                // naga gives a loop no span. This idle expression carries the keyword's line to the top of its body.
                (Op::LoopMerge, _) => {
                    let boolean = globals.boolean();
                    let truth = globals.intern(Op::ConstantTrue, Some(boolean), &[]);
                    globals.emit(code, Op::LogicalNot, boolean, &[truth]);
                    code.push(instruction);
                }
                _ => code.push(instruction),
            }
        });
    }
}

/// naga refuses an integer division by a constant zero. GLSL only leaves its result undefined, and it may stand in a
/// branch that never runs. So the divisor becomes a sum, which naga does not evaluate.
fn hide_zero_divisor(instruction: &mut Instruction, globals: &mut Globals, code: &mut Vec<Instruction>) {
    let (Op::SDiv | Op::UDiv | Op::SMod | Op::UMod, Some(ty)) = (instruction.class.opcode, instruction.result_type)
    else {
        return;
    };
    let divisor = id_at(instruction, 1);
    if has_zero(divisor, globals) {
        let zero = globals.intern(Op::ConstantNull, Some(ty), &[]);
        instruction.operands[1] = Operand::IdRef(globals.emit(code, Op::IAdd, ty, &[divisor, zero]));
    }
}

/// Whether `id` is a constant with a component that is zero.
fn has_zero(id: Word, globals: &Globals) -> bool {
    globals.get(id).is_some_and(|constant| match constant.class.opcode {
        Op::Constant => constant.operands == [Operand::LiteralBit32(0)],
        Op::ConstantComposite => used_ids(constant).any(|component| has_zero(component, globals)),
        _ => false,
    })
}

fn is_unsigned(ty: Word, globals: &Globals) -> bool {
    globals.get(ty).is_some_and(|ty| match ty.class.opcode {
        Op::TypeVector => is_unsigned(id_at(ty, 0), globals),
        _ => ty.operands.get(1) == Some(&Operand::LiteralBit32(0)),
    })
}
