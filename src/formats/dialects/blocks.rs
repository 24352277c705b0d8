//! Interface blocks. An `in` block holds varyings, as in KodeLife's template. Nothing fills any other kind.

use super::uniforms::ACROSS_THE_CANVAS;
use super::{Adapter, glsl_viewer};
use crate::diagnostic::Result;
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::tree::{Declaration, Struct, Variable};

/// The name of the block in KodeLife's template.
const KODELIFE_BLOCK: &str = "VertexData";
/// The sampler on which KodeLife puts the previous frame.
pub const KODELIFE_LAST_FRAME: &str = "prevFrame";

/// A global declaration of an interface block.
struct Block<'a> {
    declaration: &'a Declaration,
    body: &'a Struct,
    /// The position of the block's name.
    name: usize,
}

fn blocks(code: &Code) -> impl Iterator<Item = Block<'_>> {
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

/// Whether `code` has the block of KodeLife's template.
pub fn is_for_kodelife(code: &Code) -> bool {
    blocks(code).any(|block| code[block.name].is(KODELIFE_BLOCK))
}

/// Turns each `in` block into plain variables with the values of a quad over the canvas, and refuses other blocks.
pub(super) fn fill(adapter: &mut Adapter) -> Result<()> {
    let code = &adapter.pass.code;
    let mut edits = code.edits();
    for block in blocks(code) {
        let has_array = block.members().any(|(_, member)| !member.brackets.is_empty());
        if has_array || !block.declaration.has_qualifier(code, "in") {
            let message = "halfshade has no program to fill this block; declare its members one by one";
            return Err(adapter.files.sources.error(code[block.name].span, message));
        }
        match block.declaration.variables.first() {
            Some(instance) => block.turn_into_struct(instance, code, &mut edits),
            None => block.turn_into_globals(code, &mut edits),
        }
    }
    let edited = edits.apply();
    adapter.apply(edited);
    Ok(())
}

impl Block<'_> {
    fn members(&self) -> impl Iterator<Item = (&Declaration, &Variable)> {
        let fields = self.body.fields.iter();
        fields.flat_map(|field| field.variables.iter().map(move |member| (field, member)))
    }

    /// `in Name { vec2 uv; } data;` becomes `struct Name { vec2 uv; } data = Name(vec2(...));`.
    fn turn_into_struct(&self, instance: &Variable, code: &Code, edits: &mut Edits) {
        edits.remove(self.declaration.qualifiers.clone());
        edits.insert(self.name, "struct");
        for field in &self.body.fields {
            edits.remove(field.qualifiers.clone());
        }
        let values: Vec<_> = self
            .members()
            .map(|(field, member)| value(field, member, code))
            .collect();
        let end = instance.brackets.end;
        edits.insert(end, "=");
        edits.insert_copy(end, self.name..self.name + 1);
        edits.insert(end, &format!("({})", values.join(", ")));
    }

    /// `in Name { vec2 uv; };` becomes `vec2 uv = vec2(...);`.
    fn turn_into_globals(&self, code: &Code, edits: &mut Edits) {
        let start = self.declaration.qualifiers.start;
        edits.remove(start..self.declaration.end + 1);
        for (field, member) in self.members() {
            edits.insert_copy(start, field.ty.clone());
            edits.insert_copy(start, member.name..member.name + 1);
            edits.insert(start, &format!("= {};", value(field, member, code)));
        }
    }
}

/// Returns the code of a member's value. KodeLife's quad hands on the same values as glslViewer's.
fn value(field: &Declaration, member: &Variable, code: &Code) -> String {
    let vector = glsl_viewer::varying(code.text(member.name)).unwrap_or(ACROSS_THE_CANVAS);
    format!("{}({vector})", code.text(field.ty.start))
}
