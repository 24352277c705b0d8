//! Spells out the mathematics that GLSL has and naga, or one of its writers, lacks.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{GlslStd450Op as Std, Op, Word};

use super::{Globals, id_at, ids, rewrite};

/// Functions that naga takes for vectors only, with how many of their arguments are vectors.
const VECTORS_ONLY: [(Std, usize); 4] = [
    (Std::Normalize, 1),
    (Std::Reflect, 2),
    (Std::Refract, 2),
    (Std::FaceForward, 3),
];

pub(super) fn spell_out(module: &mut Module, globals: &mut Globals) {
    for function in &mut module.functions {
        rewrite(function, |instruction, code| {
            match (instruction.class.opcode, instruction.result_type) {
                (Op::OuterProduct, Some(matrix)) => outer_product(&instruction, matrix, globals, code),
                (Op::ExtInst, Some(ty)) => {
                    let is_it =
                        |row: &&(Std, usize)| instruction.operands[1] == Operand::LiteralExtInstInteger(row.0 as u32);
                    let is_scalar = |_: &_| globals.get(ty).is_some_and(|ty| ty.class.opcode == Op::TypeFloat);
                    match VECTORS_ONLY.iter().find(is_it).filter(is_scalar) {
                        Some(&(_, vectors)) => through_a_vector(instruction, ty, vectors, globals, code),
                        None => code.push(instruction),
                    }
                }
                _ => code.push(instruction),
            }
        });
    }
}

fn component(ty: Word, result: Option<Word>, vector: Word, index: u32) -> Instruction {
    Instruction::new(
        Op::CompositeExtract,
        Some(ty),
        result,
        vec![Operand::IdRef(vector), Operand::LiteralBit32(index)],
    )
}

/// Works with (x, 0) in place of each x.
fn through_a_vector(
    mut call: Instruction,
    float: Word,
    vectors: usize,
    globals: &mut Globals,
    code: &mut Vec<Instruction>,
) {
    let vector = globals.intern(Op::TypeVector, None, &[Operand::IdRef(float), Operand::LiteralBit32(2)]);
    let zero = globals.intern(Op::ConstantNull, Some(float), &[]);
    for at in 2..2 + vectors {
        call.operands[at] =
            Operand::IdRef(globals.emit(code, Op::CompositeConstruct, vector, &[id_at(&call, at), zero]));
    }
    let wide = globals.new_id();
    code.push(Instruction::new(Op::ExtInst, Some(vector), Some(wide), call.operands));
    code.push(component(float, call.result_id, wide, 0));
}

fn outer_product(product: &Instruction, matrix: Word, globals: &mut Globals, code: &mut Vec<Instruction>) {
    let shape = globals
        .get(matrix)
        .map(|ty| (id_at(ty, 0), ty.operands[1].unwrap_literal_bit32()));
    let (column, count) = shape.unwrap_or_default();
    let float = globals.get(column).map_or(0, |ty| id_at(ty, 0));
    let scaled = |index| {
        let factor = globals.new_id();
        code.push(component(float, Some(factor), id_at(product, 1), index));
        globals.emit(code, Op::VectorTimesScalar, column, &[id_at(product, 0), factor])
    };
    let columns: Vec<_> = (0..count).map(scaled).collect();
    code.push(Instruction::new(
        Op::CompositeConstruct,
        Some(matrix),
        product.result_id,
        ids(&columns),
    ));
}
