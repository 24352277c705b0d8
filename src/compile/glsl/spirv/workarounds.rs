//! Replaces single instructions that naga rejects or translates with the wrong meaning.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::editing::{Globals, id_operands, operand_id, rewrite_instructions, used_ids};

/// Replaces the instructions in `module` that naga mishandles by equivalent ones.
pub(super) fn apply(module: &mut Module, globals: &mut Globals) {
    for function in &mut module.functions {
        let declared_type = function.def.as_ref().and_then(|definition| definition.result_type);
        let return_type = declared_type.filter(|&ty| globals.get(ty).is_some_and(|ty| ty.class.opcode != Op::TypeVoid));
        rewrite_instructions(function, |mut instruction, code| {
            hide_zero_divisor(&mut instruction, globals, code);
            push_replacement(instruction, return_type, globals, code);
        });
    }
}

/// Appends `instruction` to `code`, or an equivalent if naga would mishandle it. `return_type` is that of the enclosing
/// function, and is `None` for `void`.
fn push_replacement(
    instruction: Instruction,
    return_type: Option<Word>,
    globals: &mut Globals,
    code: &mut Vec<Instruction>,
) {
    let result = instruction.result_id;
    match (instruction.class.opcode, instruction.result_type) {
        // naga computes OpSMod in floats. OpSRem is exact, and truncates as browsers do.
        (Op::SMod, ty) => code.push(Instruction::new(Op::SRem, ty, result, instruction.operands)),
        // naga only negates signed integers, so `-x` becomes `0 - x`.
        (Op::SNegate, Some(ty)) if is_unsigned(ty, globals) => {
            let operands = id_operands(&[globals.zero(ty), operand_id(&instruction, 0)]);
            code.push(Instruction::new(Op::ISub, Some(ty), result, operands));
        }
        // naga would make `x != x` false for a NaN, so `a != b` becomes `!(a == b)`.
        (Op::FUnordNotEqual, Some(ty)) => {
            let operands = [operand_id(&instruction, 0), operand_id(&instruction, 1)];
            let equal = globals.emit(code, Op::FOrdEqual, ty, &operands);
            code.push(Instruction::new(
                Op::LogicalNot,
                Some(ty),
                result,
                id_operands(&[equal]),
            ));
        }
        // glslang returns an undefined value from a function that ends without `return`. We make that zero.
        (Op::Undef, ty) => {
            let zero = Instruction::new(Op::ConstantNull, ty, result, instruction.operands);
            globals.instructions.push(zero);
        }
        (Op::Unreachable, _) => code.push(match return_type {
            Some(ty) => Instruction::new(Op::ReturnValue, None, None, id_operands(&[globals.zero(ty)])),
            None => Instruction::new(Op::Return, None, None, Vec::new()),
        }),
        // naga gives a loop no span. This unused expression carries the line of the loop's keyword to the top of its
        // body.
        (Op::LoopMerge, _) => {
            let bool_type = globals.bool_type();
            let true_value = globals.intern(Op::ConstantTrue, Some(bool_type), &[]);
            globals.emit(code, Op::LogicalNot, bool_type, &[true_value]);
            code.push(instruction);
        }
        _ => code.push(instruction),
    }
}

/// If `instruction` is an integer division or remainder by a constant zero, replaces its divisor by `divisor + 0`.
///
/// naga rejects such a division, but does not evaluate the sum. GLSL only leaves the result undefined, and the division
/// may be in a branch that never runs.
fn hide_zero_divisor(instruction: &mut Instruction, globals: &mut Globals, code: &mut Vec<Instruction>) {
    let is_division = matches!(instruction.class.opcode, Op::SDiv | Op::UDiv | Op::SMod | Op::UMod);
    let divisor = operand_id(instruction, 1);
    if is_division
        && let Some(ty) = instruction.result_type
        && has_zero_component(divisor, globals)
    {
        let zero = globals.zero(ty);
        let sum = globals.emit(code, Op::IAdd, ty, &[divisor, zero]);
        instruction.operands[1] = Operand::IdRef(sum);
    }
}

/// Returns whether `id` is a constant zero, or a constant vector with a component that is zero.
fn has_zero_component(id: Word, globals: &Globals) -> bool {
    globals.get(id).is_some_and(|constant| match constant.class.opcode {
        Op::Constant => constant.operands == [Operand::LiteralBit32(0)],
        Op::ConstantComposite => used_ids(constant).any(|component| has_zero_component(component, globals)),
        _ => false,
    })
}

/// Returns whether the integer scalar or vector type `ty` is unsigned.
fn is_unsigned(ty: Word, globals: &Globals) -> bool {
    globals.get(ty).is_some_and(|ty| match ty.class.opcode {
        Op::TypeVector => is_unsigned(operand_id(ty, 0), globals),
        // The operands of OpTypeInt are its width and its signedness.
        _ => ty.operands.get(1) == Some(&Operand::LiteralBit32(0)),
    })
}
