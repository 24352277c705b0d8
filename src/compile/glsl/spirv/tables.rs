//! Moves long arrays of constants into a buffer. As variables, they would be filled anew for every pixel, and some
//! drivers take minutes to compile that.

use std::collections::{HashMap, HashSet};

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op, StorageClass, Word};

use super::{Globals, id_at, ids, rewrite, used_ids};
use crate::plan::Binding;

/// A shorter array is better left where a driver can fold it into unrolled loops.
const SHORTEST: usize = 17;
const UNIFORM: Operand = Operand::StorageClass(StorageClass::Uniform);

/// An instruction that uses an id, and the indices of its function and its block.
type Use<'a> = (&'a Instruction, usize, usize);

/// Returns the buffer's words.
pub(super) fn move_to_buffer(module: &mut Module, globals: &mut Globals) -> Vec<u32> {
    let is_long = |one: &Instruction| one.class.opcode == Op::ConstantComposite && one.operands.len() >= SHORTEST;
    if !globals.instructions.iter().any(is_long) {
        return Vec::new();
    }
    let constants: HashMap<_, _> = globals
        .instructions
        .iter()
        .filter_map(|one| Some((one.result_id?, one.clone())))
        .collect();
    let (mut words, mut members, mut member_of) = (Vec::new(), Vec::new(), HashMap::new());
    for (variable, constant) in read_only_arrays(module, |id| constants.get(&id).is_some_and(is_long)) {
        let known = members.iter().position(|&(other, _)| other == constant);
        let Some(member) = known.or_else(|| {
            let (offset, table) = (words.len() * 4, laid_out(constant, &constants)?);
            words.extend(table);
            words.resize(words.len().next_multiple_of(4), 0);
            members.push((constant, offset));
            Some(members.len() - 1)
        }) else {
            continue;
        };
        member_of.insert(variable, (member as u32, constants[&constant].operands.len() as u32));
    }
    if !members.is_empty() {
        let members: Vec<_> = members
            .iter()
            .filter_map(|(id, offset)| Some((constants[id].result_type?, *offset as u32)))
            .collect();
        let buffer = declare_buffer(module, globals, &members);
        redirect(module, globals, buffer, &member_of);
    }
    words
}

/// Variables, with their constants, that are given their value once and afterwards only have elements read.
fn read_only_arrays(module: &Module, is_table: impl Fn(Word) -> bool) -> Vec<(Word, Word)> {
    let (mut uses, mut stores): (HashMap<Word, Vec<Use>>, _) = (HashMap::new(), Vec::new());
    for (function_index, function) in module.functions.iter().enumerate() {
        for (block_index, block) in function.blocks.iter().enumerate() {
            for instruction in &block.instructions {
                let usage = (instruction, function_index, block_index);
                used_ids(instruction).for_each(|id| uses.entry(id).or_default().push(usage));
                stores.extend(
                    (instruction.class.opcode == Op::Store && is_table(id_at(instruction, 1))).then_some(usage),
                );
            }
        }
    }
    let is_only_loaded = |(chain, ..): &Use| {
        let users = chain.result_id.and_then(|id| uses.get(&id));
        chain.class.opcode == Op::AccessChain
            && users
                .into_iter()
                .flatten()
                .all(|(user, ..)| user.class.opcode == Op::Load)
    };
    let read_only = |&(store, function, block): &Use| {
        let variable = id_at(store, 0);
        let (first, reads) = uses[&variable].split_first()?;
        let is_variable = |function: &Function| {
            function.blocks[0]
                .instructions
                .iter()
                .any(|one| one.result_id == Some(variable))
        };
        // glslang gives globals their values at the start of the first function, which is `main`.
        let comes_first = if is_variable(&module.functions[function]) {
            let bypassing = reached_without(&module.functions[function], block);
            reads.iter().all(|(.., block)| !bypassing.contains(block))
        } else {
            (function, block) == (0, 0)
        };
        (std::ptr::eq(first.0, store) && comes_first && reads.iter().all(is_only_loaded))
            .then(|| (variable, id_at(store, 1)))
    };
    stores.iter().filter_map(read_only).collect()
}

/// The blocks that can run although block number `avoided` has not.
fn reached_without(function: &Function, avoided: usize) -> HashSet<usize> {
    let by_label: HashMap<_, _> = function
        .blocks
        .iter()
        .enumerate()
        .map(|(index, block)| (block.label_id(), index))
        .collect();
    let (mut reached, mut next) = (HashSet::new(), vec![0]);
    while let Some(block) = next.pop() {
        if block != avoided && reached.insert(block) {
            let targets = function.blocks[block]
                .instructions
                .last()
                .into_iter()
                .flat_map(used_ids);
            next.extend(targets.filter_map(|id| by_label.get(&Some(id))));
        }
    }
    reached
}

/// As std430 has it. None for what holds a bool or a struct.
fn laid_out(constant: Word, globals: &HashMap<Word, Instruction>) -> Option<Vec<u32>> {
    let constant = globals.get(&constant)?;
    let kind = globals.get(&constant.result_type?)?.class.opcode;
    match (constant.class.opcode, constant.operands.as_slice()) {
        (Op::Constant, &[Operand::LiteralBit32(bits)]) => Some(vec![bits]),
        (Op::ConstantComposite, parts) if kind != Op::TypeStruct => {
            let mut words = used_ids(constant)
                .map(|part| laid_out(part, globals))
                .collect::<Option<Vec<_>>>()?
                .concat();
            words.extend((kind == Op::TypeVector && parts.len() == 3).then_some(0));
            Some(words)
        }
        _ => None,
    }
}

/// `members` are types and their offsets.
fn declare_buffer(module: &mut Module, globals: &mut Globals, members: &[(Word, u32)]) -> Word {
    let (block, buffer) = (globals.new_id(), globals.new_id());
    let types: Vec<_> = members.iter().map(|(ty, _)| *ty).collect();
    globals
        .instructions
        .push(Instruction::new(Op::TypeStruct, None, Some(block), ids(&types)));
    let pointer = globals.intern(Op::TypePointer, None, &[UNIFORM, Operand::IdRef(block)]);
    globals.instructions.push(Instruction::new(
        Op::Variable,
        Some(pointer),
        Some(buffer),
        vec![UNIFORM],
    ));
    let mut decorate = |id: Word, member: Option<u32>, decoration: Decoration, value: Option<u32>| {
        let operands = [
            Some(Operand::IdRef(id)),
            member.map(Operand::LiteralBit32),
            Some(decoration.into()),
            value.map(Operand::LiteralBit32),
        ];
        let op = if member.is_some() {
            Op::MemberDecorate
        } else {
            Op::Decorate
        };
        module.annotations.push(Instruction::new(
            op,
            None,
            None,
            operands.into_iter().flatten().collect(),
        ));
    };
    decorate(block, None, Decoration::BufferBlock, None);
    decorate(buffer, None, Decoration::NonWritable, None);
    decorate(buffer, None, Decoration::DescriptorSet, Some(0));
    decorate(buffer, None, Decoration::Binding, Some(Binding::TABLES_NUMBER));
    (0..)
        .zip(members)
        .for_each(|(member, &(_, offset))| decorate(block, Some(member), Decoration::Offset, Some(offset)));
    buffer
}

/// `member_of` has each variable's member and length.
fn redirect(module: &mut Module, globals: &mut Globals, buffer: Word, member_of: &HashMap<Word, (u32, u32)>) {
    let library = module
        .ext_inst_imports
        .first()
        .and_then(|import| import.result_id)
        .unwrap_or_default();
    let (unsigned, signed) = (
        globals.unsigned(),
        globals.intern(
            Op::TypeInt,
            None,
            &[Operand::LiteralBit32(32), Operand::LiteralBit32(1)],
        ),
    );
    let number =
        |globals: &mut Globals, ty, value| globals.intern(Op::Constant, Some(ty), &[Operand::LiteralBit32(value)]);
    for function in &mut module.functions {
        rewrite(function, |mut instruction, code| {
            match (instruction.class.opcode, member_of.get(&id_at(&instruction, 0))) {
                (Op::Store, Some(_)) => {}
                (Op::AccessChain, Some(&(member, length))) => {
                    // A browser clamps an index, where a buffer might read zero.
                    let (index, clamped) = (
                        globals.emit(code, Op::Bitcast, signed, &[id_at(&instruction, 1)]),
                        globals.new_id(),
                    );
                    let mut operands = ids(&[
                        library,
                        index,
                        number(globals, signed, 0),
                        number(globals, signed, length - 1),
                    ]);
                    operands.insert(1, Operand::LiteralExtInstInteger(GlslStd450Op::SClamp as u32));
                    code.push(Instruction::new(Op::ExtInst, Some(signed), Some(clamped), operands));
                    instruction
                        .operands
                        .splice(..2, ids(&[buffer, number(globals, unsigned, member), clamped]));
                    code.push(instruction);
                }
                _ => code.push(instruction),
            }
        });
    }
}
