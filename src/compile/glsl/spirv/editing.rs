//! Helpers for reading and editing a SPIR-V module.

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

/// The number of words in a SPIR-V binary before its first instruction.
pub const HEADER_WORDS: usize = 5;

/// Returns the opcode in the first word of an instruction, or `None` if it is unknown.
pub fn decode_opcode(first_word: u32) -> Option<Op> {
    Op::from_u32(first_word & 0xffff)
}

/// Returns the number of words in an instruction, given its first word.
pub fn decode_word_count(first_word: u32) -> usize {
    (first_word >> 16) as usize
}

/// A module's types, constants and global variables, and its allocator of ids. These are kept apart from the module, so
/// that they can be extended while a function is being edited.
pub struct Globals {
    /// The lowest id that is not yet in use.
    pub next_id: Word,
    pub instructions: Vec<Instruction>,
}

impl Globals {
    /// Allocates an unused id.
    pub fn new_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Returns the instruction that defines `id`, if that is a type, a constant or a global variable.
    pub fn get(&self, id: Word) -> Option<&Instruction> {
        self.instructions
            .iter()
            .find(|instruction| instruction.result_id == Some(id))
    }

    /// Returns the id of the type or constant with this opcode, result type and operands. Adds it if the module lacks
    /// it.
    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: &[Operand]) -> Word {
        let existing = self.instructions.iter().find(|instruction| {
            instruction.class.opcode == op && instruction.result_type == ty && instruction.operands == operands
        });
        if let Some(id) = existing.and_then(|instruction| instruction.result_id) {
            return id;
        }
        let id = self.new_id();
        self.instructions
            .push(Instruction::new(op, ty, Some(id), operands.to_vec()));
        id
    }

    pub fn bool_type(&mut self) -> Word {
        self.intern(Op::TypeBool, None, &[])
    }

    pub fn uint_type(&mut self) -> Word {
        self.intern(Op::TypeInt, None, &[32, 0].map(Operand::LiteralBit32))
    }

    pub fn int_type(&mut self) -> Word {
        self.intern(Op::TypeInt, None, &[32, 1].map(Operand::LiteralBit32))
    }

    /// Returns the id of the constant of the 32-bit scalar type `ty` that has the given `bits`.
    pub fn constant(&mut self, ty: Word, bits: u32) -> Word {
        self.intern(Op::Constant, Some(ty), &[Operand::LiteralBit32(bits)])
    }

    /// Returns the id of the zero value of the type `ty`.
    pub fn zero(&mut self, ty: Word) -> Word {
        self.intern(Op::ConstantNull, Some(ty), &[])
    }

    /// Appends an instruction with result type `ty`, whose operands are all ids, to `code`. Returns the id of its
    /// result.
    pub fn emit(&mut self, code: &mut Vec<Instruction>, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.new_id();
        code.push(Instruction::new(op, Some(ty), Some(id), id_operands(operands)));
        id
    }
}

/// Converts `ids` to the operands of an instruction.
pub fn id_operands(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

/// Returns the id in operand number `index` of `instruction`. If there is no such operand or it is not an id, returns
/// 0, which is never a valid id.
pub fn operand_id(instruction: &Instruction, index: usize) -> Word {
    let operand = instruction.operands.get(index);
    operand.and_then(Operand::id_ref_any).unwrap_or(0)
}

/// Returns the ids among the operands of `instruction`.
pub fn used_ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// Rebuilds each block of `function`. `replace` receives each old instruction, and pushes whatever should take its
/// place to the block's new instructions.
pub fn rewrite_instructions(function: &mut Function, mut replace: impl FnMut(Instruction, &mut Vec<Instruction>)) {
    for block in &mut function.blocks {
        for instruction in std::mem::take(&mut block.instructions) {
            replace(instruction, &mut block.instructions);
        }
    }
}

/// Returns every instruction in the bodies of the module's functions.
pub fn body_instructions(module: &Module) -> impl Iterator<Item = &Instruction> {
    module
        .functions
        .iter()
        .flat_map(|function| &function.blocks)
        .flat_map(|block| &block.instructions)
}
