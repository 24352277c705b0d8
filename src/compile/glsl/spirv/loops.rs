//! Carries each loop's line to naga, which gives a loop no span, in an idle expression at the top of its body.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::Op;

use super::{Globals, rewrite};

/// `keyword_line` is given the first line within each loop, in order.
pub(super) fn mark(module: &mut Module, globals: &mut Globals, mut keyword_line: impl FnMut(u32) -> u32) {
    for function in &mut module.functions {
        let (mut first_lines, mut next_line) = (Vec::new(), None);
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions).rev() {
            match instruction.class.opcode {
                Op::Line => next_line = Some(instruction),
                Op::LoopMerge => first_lines.push(next_line.cloned()),
                _ => {}
            }
        }
        rewrite(function, |instruction, code: &mut Vec<Instruction>| {
            if instruction.class.opcode == Op::LoopMerge
                && let Some(mut line) = first_lines.pop().flatten()
            {
                line.operands[1] = Operand::LiteralBit32(keyword_line(line.operands[1].unwrap_literal_bit32()));
                code.push(line);
                let boolean = globals.boolean();
                let truth = globals.intern(Op::ConstantTrue, Some(boolean), &[]);
                globals.emit(code, Op::LogicalNot, boolean, &[truth]);
            }
            code.push(instruction);
        });
    }
}
