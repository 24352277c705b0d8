//! naga has no combined samplers. Each variable or parameter that is one becomes a texture, with a sampler after it.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::{Globals, id_at, ids, rewrite};

/// What a pointer to a combined sampler pointed to, and what it points to now.
#[derive(Clone, Copy)]
struct Types {
    combined: Word,
    image: Word,
}

pub(super) fn split(module: &mut Module, globals: &mut Globals) {
    let combined = globals
        .instructions
        .iter()
        .filter(|one| one.class.opcode == Op::TypeSampledImage);
    let images: HashMap<_, _> = combined
        .filter_map(|one| Some((one.result_id?, id_at(one, 0))))
        .collect();
    if images.is_empty() {
        return;
    }
    let storage = Operand::StorageClass(StorageClass::UniformConstant);
    let (sampler, sampler_pointer) = (globals.new_id(), globals.new_id());
    let mut declarations = vec![
        Instruction::new(Op::TypeSampler, None, Some(sampler), Vec::new()),
        Instruction::new(
            Op::TypePointer,
            None,
            Some(sampler_pointer),
            vec![storage, Operand::IdRef(sampler)],
        ),
    ];
    let mut pointers: HashMap<Word, Types> = HashMap::new();
    // For each texture, its sampler.
    let mut partners: HashMap<Word, (Word, Types)> = HashMap::new();
    let mut add_partner = |original: &Instruction, pointers: &HashMap<Word, Types>, globals: &mut Globals| {
        let (types, id) = (*pointers.get(&original.result_type?)?, globals.new_id());
        partners.insert(original.result_id?, (id, types));
        Some(Instruction::new(
            original.class.opcode,
            Some(sampler_pointer),
            Some(id),
            original.operands.clone(),
        ))
    };

    for mut instruction in std::mem::take(&mut globals.instructions) {
        let pointee = id_at(&instruction, 1);
        match (instruction.class.opcode, instruction.result_id, images.get(&pointee)) {
            (Op::TypePointer, Some(id), Some(&image)) => {
                pointers.insert(
                    id,
                    Types {
                        combined: pointee,
                        image,
                    },
                );
                instruction.operands[1] = Operand::IdRef(image);
            }
            (Op::TypeFunction, ..) => with_partners(&mut instruction, |ty| pointers.get(&ty).map(|_| sampler_pointer)),
            _ => {}
        }
        let partner = add_partner(&instruction, &pointers, globals);
        declarations.extend([instruction].into_iter().chain(partner));
    }
    globals.instructions = declarations;
    for function in &mut module.functions {
        for parameter in std::mem::take(&mut function.parameters) {
            let partner = add_partner(&parameter, &pointers, globals);
            function.parameters.extend([parameter].into_iter().chain(partner));
        }
    }
    let decorations: Vec<_> = module
        .annotations
        .iter()
        .filter_map(|one| sampler_decoration(one, &partners))
        .collect();
    module.annotations.extend(decorations);

    for function in &mut module.functions {
        rewrite(function, |mut instruction, code| {
            match (instruction.class.opcode, partners.get(&id_at(&instruction, 0))) {
                (Op::Load, Some(&(partner, types))) => {
                    let image = globals.emit(code, Op::Load, types.image, &[id_at(&instruction, 0)]);
                    let lookup = globals.emit(code, Op::Load, sampler, &[partner]);
                    code.push(Instruction::new(
                        Op::SampledImage,
                        Some(types.combined),
                        instruction.result_id,
                        ids(&[image, lookup]),
                    ));
                }
                (op, _) => {
                    if op == Op::FunctionCall {
                        with_partners(&mut instruction, |argument| {
                            partners.get(&argument).map(|partner| partner.0)
                        });
                    }
                    code.push(instruction);
                }
            }
        });
        bypass_image_instructions(function);
    }
}

/// Puts after each operand the id that `partner` gives for it, if any.
fn with_partners(instruction: &mut Instruction, partner: impl Fn(Word) -> Option<Word>) {
    let old = instruction.operands.iter().filter_map(Operand::id_ref_any);
    instruction.operands = old
        .flat_map(|id| [Some(id), partner(id)])
        .flatten()
        .map(Operand::IdRef)
        .collect();
}

fn sampler_decoration(decoration: &Instruction, partners: &HashMap<Word, (Word, Types)>) -> Option<Instruction> {
    let mut copy = decoration.clone();
    copy.operands[0] = Operand::IdRef(partners.get(&id_at(decoration, 0))?.0);
    if let [
        _,
        Operand::Decoration(Decoration::Binding),
        Operand::LiteralBit32(binding),
    ] = &mut copy.operands[..]
    {
        *binding += 1;
    }
    Some(copy)
}

/// OpImage takes the texture back out of a combination. Its users get the texture itself.
fn bypass_image_instructions(function: &mut rspirv::dr::Function) {
    let (mut combined, mut extracted) = (HashMap::new(), HashMap::new());
    rewrite(function, |mut instruction, code| {
        let first = id_at(&instruction, 0);
        match (
            instruction.class.opcode,
            instruction.result_id,
            combined.get(&first).copied(),
        ) {
            (Op::SampledImage, Some(id), _) => _ = combined.insert(id, first),
            (Op::Image, Some(id), Some(image)) => {
                extracted.insert(id, image);
                return;
            }
            _ => extracted
                .get(&first)
                .into_iter()
                .for_each(|&image| instruction.operands[0] = Operand::IdRef(image)),
        }
        code.push(instruction);
    });
}
