//! Splits GLSL's combined image samplers, which naga does not support.
//!
//! Each variable or parameter of such a type becomes a texture, and is followed by a new one for its sampler.

use std::collections::HashMap;

use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::editing::{Globals, id_operands, operand_id, rewrite_instructions};

/// Replaces every combined image sampler in `module`, such as a `sampler2D`, by a separate texture and sampler. The
/// sampler's binding number is one higher than the texture's.
pub(super) fn split_combined_samplers(module: &mut Module, globals: &mut Globals) {
    let image_types: HashMap<_, _> = globals
        .instructions
        .iter()
        .filter(|instruction| instruction.class.opcode == Op::TypeSampledImage)
        .filter_map(|combined_type| Some((combined_type.result_id?, operand_id(combined_type, 0))))
        .collect();
    if image_types.is_empty() {
        return;
    }
    let mut splitter = Splitter {
        sampler_type: globals.new_id(),
        sampler_pointer_type: globals.new_id(),
        pointer_types: HashMap::new(),
        textures: HashMap::new(),
    };

    splitter.split_globals(globals, &image_types);
    for function in &mut module.functions {
        for parameter in std::mem::take(&mut function.parameters) {
            splitter.push_with_sampler(parameter, &mut function.parameters, globals);
        }
    }
    let sampler_decorations: Vec<_> = module
        .annotations
        .iter()
        .filter_map(|decoration| splitter.sampler_decoration(decoration))
        .collect();
    module.annotations.extend(sampler_decorations);
    for function in &mut module.functions {
        splitter.update_uses(function, globals);
        bypass_image_instructions(function);
    }
}

/// The type of a combined image sampler, and the type of the texture in it.
#[derive(Clone, Copy)]
struct SplitType {
    combined: Word,
    image: Word,
}

/// A variable or parameter that was a combined image sampler, and is now a texture.
struct SplitTexture {
    /// The new variable or parameter for the sampler.
    sampler: Word,
    ty: SplitType,
}

struct Splitter {
    sampler_type: Word,
    sampler_pointer_type: Word,
    /// The pointer types that pointed to a combined image sampler, and now point to its texture.
    pointer_types: HashMap<Word, SplitType>,
    textures: HashMap<Word, SplitTexture>,
}

impl Splitter {
    /// Declares the sampler types, makes pointers to combined image samplers point to textures instead, and adds a
    /// sampler after each affected global variable and each affected parameter of a function type.
    ///
    /// `image_types` maps each combined type to the type of its texture.
    fn split_globals(&mut self, globals: &mut Globals, image_types: &HashMap<Word, Word>) {
        let pointer_operands = vec![
            Operand::StorageClass(StorageClass::UniformConstant),
            Operand::IdRef(self.sampler_type),
        ];
        let mut declarations = vec![
            Instruction::new(Op::TypeSampler, None, Some(self.sampler_type), Vec::new()),
            Instruction::new(Op::TypePointer, None, Some(self.sampler_pointer_type), pointer_operands),
        ];
        for mut instruction in std::mem::take(&mut globals.instructions) {
            match instruction.class.opcode {
                Op::TypePointer => {
                    let combined = operand_id(&instruction, 1);
                    if let Some(id) = instruction.result_id
                        && let Some(&image) = image_types.get(&combined)
                    {
                        self.pointer_types.insert(id, SplitType { combined, image });
                        instruction.operands[1] = Operand::IdRef(image);
                    }
                }
                Op::TypeFunction => insert_after_operands(&mut instruction, |ty| {
                    self.pointer_types
                        .contains_key(&ty)
                        .then_some(self.sampler_pointer_type)
                }),
                _ => {}
            }
            self.push_with_sampler(instruction, &mut declarations, globals);
        }
        globals.instructions = declarations;
    }

    /// Appends `declaration` to `list`. If it declares a variable or parameter that was a combined image sampler, also
    /// appends the declaration of a sampler for it.
    fn push_with_sampler(&mut self, declaration: Instruction, list: &mut Vec<Instruction>, globals: &mut Globals) {
        let split_type = declaration.result_type.and_then(|ty| self.pointer_types.get(&ty));
        let (Some(&ty), Some(texture)) = (split_type, declaration.result_id) else {
            list.push(declaration);
            return;
        };
        let sampler = globals.new_id();
        self.textures.insert(texture, SplitTexture { sampler, ty });
        let sampler_declaration = Instruction::new(
            declaration.class.opcode,
            Some(self.sampler_pointer_type),
            Some(sampler),
            declaration.operands.clone(),
        );
        list.push(declaration);
        list.push(sampler_declaration);
    }

    /// If `decoration` applies to a texture that was split from a combined image sampler, returns a copy that applies
    /// to the sampler. A binding number is increased by one.
    fn sampler_decoration(&self, decoration: &Instruction) -> Option<Instruction> {
        let texture = self.textures.get(&operand_id(decoration, 0))?;
        let mut copy = decoration.clone();
        copy.operands[0] = Operand::IdRef(texture.sampler);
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

    /// Updates the code of `function` for the split samplers. A load of a combined image sampler now loads the texture
    /// and the sampler and combines them, and a call that passes a texture also passes its sampler.
    fn update_uses(&self, function: &mut Function, globals: &mut Globals) {
        rewrite_instructions(function, |mut instruction, code| {
            let pointer = operand_id(&instruction, 0);
            if instruction.class.opcode == Op::Load
                && let Some(texture) = self.textures.get(&pointer)
            {
                let image = globals.emit(code, Op::Load, texture.ty.image, &[pointer]);
                let sampler = globals.emit(code, Op::Load, self.sampler_type, &[texture.sampler]);
                let operands = id_operands(&[image, sampler]);
                let combined_type = Some(texture.ty.combined);
                instruction = Instruction::new(Op::SampledImage, combined_type, instruction.result_id, operands);
            } else if instruction.class.opcode == Op::FunctionCall {
                insert_after_operands(&mut instruction, |argument| {
                    self.textures.get(&argument).map(|texture| texture.sampler)
                });
            }
            code.push(instruction);
        });
    }
}

/// After each operand of `instruction`, inserts the id that `companion` returns for it, if any. All operands must be
/// ids.
fn insert_after_operands(instruction: &mut Instruction, companion: impl Fn(Word) -> Option<Word>) {
    let old_operands = std::mem::take(&mut instruction.operands);
    for id in old_operands.iter().filter_map(Operand::id_ref_any) {
        instruction.operands.push(Operand::IdRef(id));
        if let Some(companion_id) = companion(id) {
            instruction.operands.push(Operand::IdRef(companion_id));
        }
    }
}

/// Removes each `OpImage`, which extracts the texture from an `OpSampledImage`, and makes the instructions that used
/// its result use that texture directly.
fn bypass_image_instructions(function: &mut Function) {
    let mut texture_of_combined = HashMap::new();
    let mut texture_of_extracted = HashMap::new();
    rewrite_instructions(function, |mut instruction, code| {
        let first_operand = operand_id(&instruction, 0);
        match (instruction.class.opcode, instruction.result_id) {
            (Op::SampledImage, Some(id)) => {
                texture_of_combined.insert(id, first_operand);
            }
            (Op::Image, Some(id)) if texture_of_combined.contains_key(&first_operand) => {
                texture_of_extracted.insert(id, texture_of_combined[&first_operand]);
                return;
            }
            _ => {
                if let Some(&texture) = texture_of_extracted.get(&first_operand) {
                    instruction.operands[0] = Operand::IdRef(texture);
                }
            }
        }
        code.push(instruction);
    });
}
