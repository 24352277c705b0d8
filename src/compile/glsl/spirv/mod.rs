//! Rewrites what naga cannot read in glslang's SPIR-V, or would read wrongly.

mod infinity;
mod instructions;
mod long_lists;
mod math;
mod operands;
mod samplers;
mod switches;
mod tables;

use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, Word};

use super::TablePlacement;

const HEADER_WORDS: usize = 5;

/// Byte offsets into the words, ascending, each with the source line that applies from there on.
pub type Lines = Vec<(u32, u32)>;

pub struct Cleaned {
    pub words: Vec<u32>,
    pub lines: Lines,
    /// The contents of the buffer of constant arrays.
    pub tables: Vec<u32>,
}

pub fn clean(words: &[u32], tables: TablePlacement) -> Result<Cleaned, String> {
    let mut module = long_lists::load(words)?;
    let mut globals = Globals {
        bound: module.header.as_ref().map_or(0, |header| header.bound),
        instructions: std::mem::take(&mut module.types_global_values),
    };
    module.execution_modes.clear();
    operands::read_late(&mut module, globals.bound);
    let tables = match tables {
        TablePlacement::InBuffer => tables::move_to_buffer(&mut module, &mut globals),
        TablePlacement::InCode => Vec::new(),
    };
    long_lists::remove(&module, &mut globals)?;
    samplers::split(&mut module, &mut globals);
    infinity::build_at_run_time(&mut module, &mut globals);
    math::spell_out(&mut module, &mut globals);
    instructions::mend(&mut module, &mut globals);
    switches::make_defaults_plain(&mut module, &mut globals);
    module.types_global_values = globals.instructions;
    module.header.iter_mut().for_each(|header| header.bound = globals.bound);
    let (words, lines) = extract_lines(&module.assemble());
    Ok(Cleaned { words, lines, tables })
}

/// naga drops or rejects OpLine, but keeps byte offsets. So the lines move into a table.
fn extract_lines(words: &[u32]) -> (Vec<u32>, Lines) {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let (mut kept, mut lines) = (header.to_vec(), Lines::new());
    let mut counted = HEADER_WORDS;
    while let Some(instruction) = rest
        .first()
        .copied()
        .and_then(|first| rest.split_off(..(first >> 16) as usize))
    {
        match Op::from_u32(instruction[0] & 0xffff) {
            Some(Op::Line) => lines.push((counted as u32 * 4, instruction[2])),
            Some(Op::NoLine | Op::String | Op::Source | Op::SourceExtension | Op::ModuleProcessed) => {}
            op => {
                kept.extend_from_slice(instruction);
                // naga reads a function type's parameters and an entry point's variables without counting them.
                counted += match op {
                    Some(Op::TypeFunction) => 3,
                    Some(Op::EntryPoint) => 3 + size_of_val(b"main\0").div_ceil(4),
                    _ => instruction.len(),
                };
            }
        }
    }
    (kept, lines)
}

/// The module's types, constants and global variables, and its supply of ids.
struct Globals {
    bound: Word,
    instructions: Vec<Instruction>,
}

impl Globals {
    fn new_id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    fn get(&self, id: Word) -> Option<&Instruction> {
        self.instructions
            .iter()
            .find(|instruction| instruction.result_id == Some(id))
    }

    /// The id of a type or a constant, which is added if the module lacks it.
    fn intern(&mut self, op: Op, ty: Option<Word>, operands: &[Operand]) -> Word {
        let same = |one: &&Instruction| one.class.opcode == op && one.result_type == ty && one.operands == operands;
        self.instructions
            .iter()
            .find(same)
            .and_then(|found| found.result_id)
            .unwrap_or_else(|| {
                let id = self.new_id();
                self.instructions
                    .push(Instruction::new(op, ty, Some(id), operands.to_vec()));
                id
            })
    }

    fn boolean(&mut self) -> Word {
        self.intern(Op::TypeBool, None, &[])
    }

    fn unsigned(&mut self) -> Word {
        self.intern(
            Op::TypeInt,
            None,
            &[Operand::LiteralBit32(32), Operand::LiteralBit32(0)],
        )
    }

    /// Appends an instruction whose operands are all ids to `code`, and returns its result.
    fn emit(&mut self, code: &mut Vec<Instruction>, op: Op, ty: Word, operands: &[Word]) -> Word {
        let id = self.new_id();
        code.push(Instruction::new(op, Some(ty), Some(id), ids(operands)));
        id
    }
}

fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}

/// The id in an operand, or 0, which is never an id.
fn id_at(instruction: &Instruction, operand: usize) -> Word {
    instruction
        .operands
        .get(operand)
        .and_then(Operand::id_ref_any)
        .unwrap_or(0)
}

fn used_ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// Replaces each instruction in a function by whatever `emit` pushes for it.
fn rewrite(function: &mut rspirv::dr::Function, mut emit: impl FnMut(Instruction, &mut Vec<Instruction>)) {
    for block in &mut function.blocks {
        for instruction in std::mem::take(&mut block.instructions) {
            emit(instruction, &mut block.instructions);
        }
    }
}

/// Every instruction of the module's functions.
fn code(module: &Module) -> impl Iterator<Item = &Instruction> {
    module
        .functions
        .iter()
        .flat_map(|function| &function.blocks)
        .flat_map(|block| &block.instructions)
}
