//! Converts GLSL interface blocks. An `in` block contains varyings, as in KodeLife's template, and is given values. All
//! other kinds of block are rejected.

use super::adapter::Adapter;
use super::glsl_viewer;
use super::uniform_value::CANVAS_UV;
use crate::diagnostic::Result;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::tree::{Declaration, Struct, Variable};

/// The name of the block in KodeLife's template.
const KODELIFE_BLOCK: &str = "VertexData";
/// The sampler on which KodeLife puts the previous frame.
pub const KODELIFE_PREVIOUS_FRAME: &str = "prevFrame";

/// A global declaration of an interface block.
struct Block<'a> {
    declaration: &'a Declaration,
    body: &'a Struct,
    /// The token index of the block's name.
    name: usize,
}

/// Returns the interface blocks that `code` declares.
fn find_blocks(code: &Code) -> impl Iterator<Item = Block<'_>> {
    let tree = code.tree();
    tree.structs.iter().filter(|body| body.is_block).filter_map(|body| {
        let name = body.name?;
        let declaration = tree.globals.iter().find(|global| global.ty.start == name)?;
        Some(Block {
            declaration,
            body,
            name,
        })
    })
}

/// Whether `code` declares the interface block of KodeLife's template.
pub fn is_for_kodelife(code: &Code) -> bool {
    find_blocks(code).any(|block| code[block.name].is(KODELIFE_BLOCK))
}

/// Replaces each `in` block of the pass with ordinary variables, which have the values that a fullscreen quad would
/// give them. Any other kind of block is an error, and so is a block with an array member.
pub(super) fn replace_input_blocks(adapter: &mut Adapter) -> Result<()> {
    let code = &adapter.pass.code;
    let mut edits = code.edits();
    for block in find_blocks(code) {
        let has_array = block.members().any(|(_, member)| !member.brackets.is_empty());
        if has_array || !block.declaration.has_qualifier(code, "in") {
            let message = "halfshade cannot provide values for this block; declare its members one by one";
            return Err(adapter.files.sources.error(code[block.name].span, message));
        }
        match block.declaration.variables.first() {
            Some(instance) => block.convert_to_struct(instance, code, &mut edits),
            None => block.convert_to_globals(code, &mut edits),
        }
    }
    let edited = edits.apply();
    adapter.set_code_if_edited(edited);
    Ok(())
}

impl Block<'_> {
    /// Returns each member of the block, together with the declaration that gives its type.
    fn members(&self) -> impl Iterator<Item = (&Declaration, &Variable)> {
        let fields = self.body.fields.iter();
        fields.flat_map(|field| field.variables.iter().map(move |member| (field, member)))
    }

    /// Converts a block that has an instance name into a struct variable: `in Name { vec2 uv; } data;` becomes
    /// `struct Name { vec2 uv; } data = Name(vec2(...));`.
    fn convert_to_struct(&self, instance: &Variable, code: &Code, edits: &mut Edits) {
        edits.remove(self.declaration.qualifiers.clone());
        edits.insert(self.name, "struct");
        for field in &self.body.fields {
            edits.remove(field.qualifiers.clone());
        }

        let values: Vec<_> = self
            .members()
            .map(|(field, member)| member_value(field, member, code))
            .collect();
        let end = instance.brackets.end;
        edits.insert(end, "=");
        edits.insert_copy(end, self.name..self.name + 1);
        edits.insert(end, &format!("({})", values.join(", ")));
    }

    /// Converts a block that has no instance name into global variables: `in Name { vec2 uv; };` becomes
    /// `vec2 uv = vec2(...);`.
    fn convert_to_globals(&self, code: &Code, edits: &mut Edits) {
        let start = self.declaration.qualifiers.start;
        edits.remove(start..self.declaration.end + 1);
        for (field, member) in self.members() {
            edits.insert_copy(start, field.ty.clone());
            edits.insert_copy(start, member.name..member.name + 1);
            edits.insert(start, &format!("= {};", member_value(field, member, code)));
        }
    }
}

/// Returns the GLSL expression for a member of an `in` block. KodeLife's quad has the same varyings as glslViewer's,
/// and any other member gets the pixel's position from 0 to 1.
fn member_value(field: &Declaration, member: &Variable, code: &Code) -> String {
    let vector = glsl_viewer::varying_value(code.text(member.name)).unwrap_or(CANVAS_UV);
    format!("{}({vector})", code.text(field.ty.start))
}
