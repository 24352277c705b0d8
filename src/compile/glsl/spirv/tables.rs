//! Moves long constant arrays ("tables") into a storage buffer. As variables they would be filled again for every
//! pixel, and some drivers take minutes to compile that.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word};

use super::editing::{Globals, id_operands, operand_id, rewrite_instructions, used_ids};
use crate::plan::Binding;

/// The shortest array that moves into the buffer. A shorter one is better left in the code, where a driver can fold it
/// into unrolled loops.
const MIN_TABLE_LENGTH: usize = 17;
/// In SPIR-V 1.0, a storage buffer has the `Uniform` storage class and the `BufferBlock` decoration.
const BUFFER_CLASS: Operand = Operand::StorageClass(StorageClass::Uniform);
/// Each table starts at a multiple of this many words, which is the alignment of a `vec4`.
const TABLE_ALIGNMENT: usize = 4;

/// A constant array in the buffer. Each is one member of the buffer's struct.
struct Table {
    constant: Word,
    ty: Word,
    length: u32,
    byte_offset: u32,
}

/// A variable that always has the value of a constant array.
struct ReadOnlyArray {
    variable: Word,
    constant: Word,
}

/// An instruction that uses an id, with the indices of its function and its block.
#[derive(Clone, Copy)]
struct Use<'a> {
    instruction: &'a Instruction,
    function: usize,
    block: usize,
}

/// Replaces the read-only variables in `module` that hold long constant arrays by reads from a new storage buffer.
/// Returns the contents of that buffer, which are empty if nothing was moved.
pub(super) fn move_to_buffer(module: &mut Module, globals: &mut Globals) -> Vec<u32> {
    if !globals.instructions.iter().any(is_long_constant) {
        return Vec::new();
    }
    let definitions: HashMap<_, _> = globals
        .instructions
        .iter()
        .filter_map(|instruction| Some((instruction.result_id?, instruction.clone())))
        .collect();

    let mut words = Vec::new();
    let mut tables: Vec<Table> = Vec::new();
    let mut table_of_variable = HashMap::new();
    for array in read_only_arrays(module, |id| definitions.get(&id).is_some_and(is_long_constant)) {
        if let Some(index) = tables.iter().position(|table| table.constant == array.constant) {
            table_of_variable.insert(array.variable, index);
        } else if let Some(table) = append_table(array.constant, &definitions, &mut words) {
            table_of_variable.insert(array.variable, tables.len());
            tables.push(table);
        }
    }
    if !tables.is_empty() {
        let buffer = declare_buffer(module, globals, &tables);
        redirect_reads(module, globals, buffer, &tables, &table_of_variable);
    }
    words
}

fn is_long_constant(instruction: &Instruction) -> bool {
    instruction.class.opcode == Op::ConstantComposite && instruction.operands.len() >= MIN_TABLE_LENGTH
}

/// Appends the constant array with the id `constant` to `words`, the contents of the buffer. Returns `None`, and
/// appends nothing, if the array contains a `bool` or a struct.
fn append_table(constant: Word, definitions: &HashMap<Word, Instruction>, words: &mut Vec<u32>) -> Option<Table> {
    let definition = definitions.get(&constant)?;
    let table = Table {
        constant,
        ty: definition.result_type?,
        length: definition.operands.len() as u32,
        byte_offset: (words.len() * size_of::<u32>()) as u32,
    };
    words.extend(std430_words(constant, definitions)?);
    words.resize(words.len().next_multiple_of(TABLE_ALIGNMENT), 0);
    Some(table)
}

/// Returns the variables that are assigned once, from a constant that `is_table` accepts, and afterwards only have
/// their elements read.
fn read_only_arrays(module: &Module, is_table: impl Fn(Word) -> bool) -> Vec<ReadOnlyArray> {
    let mut uses: HashMap<Word, Vec<Use>> = HashMap::new();
    let mut table_stores = Vec::new();
    for (function_index, function) in module.functions.iter().enumerate() {
        for (block_index, block) in function.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                let this_use = Use {
                    instruction,
                    function: function_index,
                    block: block_index,
                };
                for id in used_ids(instruction) {
                    uses.entry(id).or_default().push(this_use);
                }
                if instruction.class.opcode == Op::Store && is_table(operand_id(instruction, 1)) {
                    table_stores.push(this_use);
                }
            }
        }
    }

    let mut arrays = Vec::new();
    for store in table_stores {
        let variable = operand_id(store.instruction, 0);
        if let Some((first_use, reads)) = uses[&variable].split_first()
            && std::ptr::eq(first_use.instruction, store.instruction)
            && runs_before_all(module, store, reads)
            && reads.iter().all(|read| only_loads_element(read.instruction, &uses))
        {
            arrays.push(ReadOnlyArray {
                variable,
                constant: operand_id(store.instruction, 1),
            });
        }
    }
    arrays
}

/// Returns whether `instruction` is an access chain whose resulting pointer is only loaded from. `uses` has every use
/// of each id.
fn only_loads_element(instruction: &Instruction, uses: &HashMap<Word, Vec<Use>>) -> bool {
    if instruction.class.opcode != Op::AccessChain {
        return false;
    }
    let pointer_uses = instruction.result_id.and_then(|id| uses.get(&id));
    pointer_uses.is_none_or(|uses| uses.iter().all(|user| user.instruction.class.opcode == Op::Load))
}

/// Returns whether `store`, the first use of a variable, is certain to have run before each of the variable's `reads`.
fn runs_before_all(module: &Module, store: Use, reads: &[Use]) -> bool {
    let function = &module.functions[store.function];
    let variable = operand_id(store.instruction, 0);
    let mut declarations = function.blocks[0].instructions.iter();
    let is_local = declarations.any(|declaration| declaration.result_id == Some(variable));
    if !is_local {
        // glslang initialises globals at the start of the first function, which is `main`.
        return store.function == 0 && store.block == 0;
    }
    let blocks_without_store = blocks_reachable_without(function, store.block);
    reads.iter().all(|read| !blocks_without_store.contains(&read.block))
}

/// Returns the indices of the blocks of `function` that control can reach without passing through block number
/// `avoided`.
fn blocks_reachable_without(function: &Function, avoided: usize) -> HashSet<usize> {
    let index_of_label: HashMap<_, _> = function
        .blocks
        .iter()
        .enumerate()
        .map(|(index, block)| (block.label_id(), index))
        .collect();
    let mut reached = HashSet::new();
    let mut pending = vec![0];
    while let Some(block) = pending.pop() {
        if block == avoided || !reached.insert(block) {
            continue;
        }
        if let Some(terminator) = function.blocks[block].instructions.last() {
            pending.extend(used_ids(terminator).filter_map(|id| index_of_label.get(&Some(id))));
        }
    }
    reached
}

/// Returns the value of the constant with the id `constant` in the std430 layout, or `None` if it contains a `bool` or
/// a struct. `definitions` has the module's types and constants by id.
fn std430_words(constant: Word, definitions: &HashMap<Word, Instruction>) -> Option<Vec<u32>> {
    let constant = definitions.get(&constant)?;
    let type_op = definitions.get(&constant.result_type?)?.class.opcode;
    match (constant.class.opcode, constant.operands.as_slice()) {
        (Op::Constant, &[Operand::LiteralBit32(bits)]) => Some(vec![bits]),
        (Op::ConstantComposite, components) if type_op != Op::TypeStruct => {
            let mut words = Vec::new();
            for component in used_ids(constant) {
                words.extend(std430_words(component, definitions)?);
            }
            // A vector of three components is padded to four.
            if type_op == Op::TypeVector && components.len() == 3 {
                words.push(0);
            }
            Some(words)
        }
        _ => None,
    }
}

/// Declares a read-only storage buffer in `module` with one member for each of `tables`, and returns the id of its
/// variable.
fn declare_buffer(module: &mut Module, globals: &mut Globals, tables: &[Table]) -> Word {
    let struct_type = globals.new_id();
    let buffer = globals.new_id();
    let member_types: Vec<_> = tables.iter().map(|table| table.ty).collect();
    let struct_declaration = Instruction::new(Op::TypeStruct, None, Some(struct_type), id_operands(&member_types));
    globals.instructions.push(struct_declaration);
    let pointer_type = globals.intern(Op::TypePointer, None, &[BUFFER_CLASS, Operand::IdRef(struct_type)]);
    let variable = Instruction::new(Op::Variable, Some(pointer_type), Some(buffer), vec![BUFFER_CLASS]);
    globals.instructions.push(variable);

    module.annotations.extend([
        decorate(struct_type, Decoration::BufferBlock, &[]),
        decorate(buffer, Decoration::NonWritable, &[]),
        decorate(buffer, Decoration::DescriptorSet, &[0]),
        decorate(buffer, Decoration::Binding, &[Binding::TABLES_NUMBER]),
    ]);
    for (member, table) in (0..).zip(tables) {
        let operands = vec![
            Operand::IdRef(struct_type),
            Operand::LiteralBit32(member),
            Decoration::Offset.into(),
            Operand::LiteralBit32(table.byte_offset),
        ];
        let member_offset = Instruction::new(Op::MemberDecorate, None, None, operands);
        module.annotations.push(member_offset);
    }
    buffer
}

/// Returns the `OpDecorate` instruction that applies `decoration`, with its literal `arguments`, to `id`.
fn decorate(id: Word, decoration: Decoration, arguments: &[u32]) -> Instruction {
    let mut operands = vec![Operand::IdRef(id), decoration.into()];
    operands.extend(arguments.iter().copied().map(Operand::LiteralBit32));
    Instruction::new(Op::Decorate, None, None, operands)
}

/// Makes the code read from the storage `buffer` instead of the array variables that were moved into it, and removes
/// the stores that initialised them. `table_of_variable` maps each of those variables to its index in `tables`.
fn redirect_reads(
    module: &mut Module,
    globals: &mut Globals,
    buffer: Word,
    tables: &[Table],
    table_of_variable: &HashMap<Word, usize>,
) {
    let first_import = module.ext_inst_imports.first();
    let glsl_std_450 = first_import.and_then(|import| import.result_id).unwrap_or_default();
    let uint_type = globals.uint_type();
    let int_type = globals.int_type();
    for function in &mut module.functions {
        rewrite_instructions(function, |mut instruction, code| {
            let table_index = table_of_variable.get(&operand_id(&instruction, 0));
            match (instruction.class.opcode, table_index) {
                (Op::Store, Some(_)) => {}
                // `variable[index]` becomes `buffer.member[clamp(index, 0, length - 1)]`. A browser clamps the index of
                // an array, whereas a read outside a buffer might give zero.
                (Op::AccessChain, Some(&member)) => {
                    let index = globals.emit(code, Op::Bitcast, int_type, &[operand_id(&instruction, 1)]);
                    let clamped_index = globals.new_id();
                    let clamp = vec![
                        Operand::IdRef(glsl_std_450),
                        Operand::LiteralExtInstInteger(GlslStd450Op::SClamp as u32),
                        Operand::IdRef(index),
                        Operand::IdRef(globals.constant(int_type, 0)),
                        Operand::IdRef(globals.constant(int_type, tables[member].length - 1)),
                    ];
                    code.push(Instruction::new(
                        Op::ExtInst,
                        Some(int_type),
                        Some(clamped_index),
                        clamp,
                    ));

                    let member = globals.constant(uint_type, member as u32);
                    let new_start = id_operands(&[buffer, member, clamped_index]);
                    instruction.operands.splice(..2, new_start);
                    code.push(instruction);
                }
                _ => code.push(instruction),
            }
        });
    }
}
