//! Expands the GLSL maths functions that naga, or one of its writers, does not support.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{GlslStd450Op, Op, Word};

use super::editing::{Globals, id_operands, operand_id, rewrite_instructions};

/// The functions that naga accepts only for vectors, each with the number of its leading arguments that are vectors.
const VECTOR_ONLY_FUNCTIONS: [(GlslStd450Op, usize); 4] = [
    (GlslStd450Op::Normalize, 1),
    (GlslStd450Op::Reflect, 2),
    (GlslStd450Op::Refract, 2),
    (GlslStd450Op::FaceForward, 3),
];
/// The operands of `OpExtInst` are the instruction set, the function's number, and from this index on its arguments.
const FIRST_ARGUMENT: usize = 2;

/// Replaces `outerProduct`, and the scalar forms of functions such as `normalize`, by instructions that naga supports.
pub(super) fn expand_unsupported(module: &mut Module, globals: &mut Globals) {
    for function in &mut module.functions {
        rewrite_instructions(function, |instruction, code| {
            match (instruction.class.opcode, instruction.result_type) {
                (Op::OuterProduct, Some(ty)) => expand_outer_product(&instruction, ty, globals, code),
                (Op::ExtInst, Some(ty)) => match vector_argument_count(&instruction) {
                    Some(count) if is_float(ty, globals) => widen_scalar_call(instruction, ty, count, globals, code),
                    _ => code.push(instruction),
                },
                _ => code.push(instruction),
            }
        });
    }
}

/// If the `OpExtInst` `call` is of a function that naga accepts only for vectors, returns how many arguments must be
/// vectors.
fn vector_argument_count(call: &Instruction) -> Option<usize> {
    let &(_, count) = VECTOR_ONLY_FUNCTIONS
        .iter()
        .find(|&&(function, _)| call.operands[1] == Operand::LiteralExtInstInteger(function as u32))?;
    Some(count)
}

fn is_float(ty: Word, globals: &Globals) -> bool {
    globals.get(ty).is_some_and(|ty| ty.class.opcode == Op::TypeFloat)
}

/// Returns the instruction that defines `result` as component number `index` of `vector`, which has components of type
/// `ty`.
fn extract_component(ty: Word, result: Option<Word>, vector: Word, index: u32) -> Instruction {
    let operands = vec![Operand::IdRef(vector), Operand::LiteralBit32(index)];
    Instruction::new(Op::CompositeExtract, Some(ty), result, operands)
}

/// Appends an equivalent of a scalar `call` to `code` that uses the function's vector form. Each `x` among the first
/// `vector_arguments` arguments becomes `vec2(x, 0)`, and the result is the first component of the vector result.
fn widen_scalar_call(
    mut call: Instruction,
    float_type: Word,
    vector_arguments: usize,
    globals: &mut Globals,
    code: &mut Vec<Instruction>,
) {
    let vec2_type = globals.intern(
        Op::TypeVector,
        None,
        &[Operand::IdRef(float_type), Operand::LiteralBit32(2)],
    );
    let zero = globals.zero(float_type);
    for index in FIRST_ARGUMENT..FIRST_ARGUMENT + vector_arguments {
        let vector = globals.emit(
            code,
            Op::CompositeConstruct,
            vec2_type,
            &[operand_id(&call, index), zero],
        );
        call.operands[index] = Operand::IdRef(vector);
    }
    let vector_result = globals.new_id();
    code.push(Instruction::new(
        Op::ExtInst,
        Some(vec2_type),
        Some(vector_result),
        call.operands,
    ));
    code.push(extract_component(float_type, call.result_id, vector_result, 0));
}

/// Appends an equivalent of `product`, which is `outerProduct(a, b)`, to `code`: the matrix whose column `i` is
/// `a * b[i]`.
fn expand_outer_product(product: &Instruction, matrix_type: Word, globals: &mut Globals, code: &mut Vec<Instruction>) {
    let matrix = globals.get(matrix_type);
    let column_type = matrix.map_or(0, |ty| operand_id(ty, 0));
    let column_count = matrix.map_or(0, |ty| ty.operands[1].unwrap_literal_bit32());
    let float_type = globals.get(column_type).map_or(0, |ty| operand_id(ty, 0));

    let left = operand_id(product, 0);
    let right = operand_id(product, 1);
    let mut columns = Vec::new();
    for index in 0..column_count {
        let factor = globals.new_id();
        code.push(extract_component(float_type, Some(factor), right, index));
        columns.push(globals.emit(code, Op::VectorTimesScalar, column_type, &[left, factor]));
    }
    let operands = id_operands(&columns);
    code.push(Instruction::new(
        Op::CompositeConstruct,
        Some(matrix_type),
        product.result_id,
        operands,
    ));
}
