//! The `#iStorage` directive, which declares a storage buffer.

use super::counts::CountEvaluator;
use crate::diagnostic::Result;
use crate::formats::LoadContext;
use crate::limits;
use crate::plan::{Binding, Extent, Formula, Storage};
use crate::project::Pass;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::{Code, Language};

/// The parts of the line `#iStorage TYPE NAME[COUNT] cleared`.
struct StorageDirective<'a> {
    element_type: &'a [Token],
    name: &'a Token,
    /// The expression in the brackets. If it is empty, the buffer has one element for each pixel.
    count: &'a [Token],
    is_cleared: bool,
}

impl<'a> StorageDirective<'a> {
    /// Splits an `#iStorage` line into its parts, or returns a message that shows the correct syntax.
    fn parse(line: &'a [Token]) -> Result<Self, &'static str> {
        let last = line.len() - 1;
        let is_cleared = line[last].is("cleared");
        let declaration = if is_cleared || line[last].is(";") {
            &line[1..last]
        } else {
            &line[1..]
        };

        let open = declaration.iter().position(|token| token.is("[")).unwrap_or(0);
        let ([element_type @ .., name], [_, count @ .., close]) = declaration.split_at(open) else {
            return Err("write #iStorage TYPE NAME[COUNT], or NAME[] for one element per pixel");
        };
        if element_type.is_empty() || !name.is_word() || !close.is("]") {
            return Err("write #iStorage TYPE NAME[COUNT], and after it `cleared` or nothing");
        }
        Ok(Self {
            element_type,
            name,
            count,
            is_cleared,
        })
    }

    /// Returns the shader code that declares the buffer as an array without a length, in the storage slot `slot`.
    fn to_declaration(&self, language: Language, slot: usize) -> Vec<Token> {
        let generate = |text: &str| tokenize_generated(text, language, self.name.span);
        match language {
            Language::Glsl => [self.element_type, std::slice::from_ref(self.name), &generate("[];")].concat(),
            Language::Wgsl => {
                let array_type = [&generate("array<"), self.element_type, &generate(">")].concat();
                wgsl_storage_declaration(slot, self.name, &array_type)
            }
        }
    }
}

/// Adds the storage buffer of an `#iStorage TYPE NAME[COUNT]` line to `pass`, and declares it in the pass's code.
pub fn declare_storage(loading: &mut LoadContext, pass: &mut Pass, line: &[Token]) -> Result<()> {
    let error = |message: String| loading.files.sources.error(line[0].span, message);
    let directive = StorageDirective::parse(line).map_err(|usage| error(usage.into()))?;
    let name = directive.name;
    if pass.storages.iter().any(|storage| name.is(&storage.name)) {
        return Err(error(format!("`{}` is declared twice", name.text)));
    }
    let limit = limits::STORAGE_BUFFERS;
    if pass.storages.len() == limit {
        let message = format!("this is one storage buffer more than the limit of {limit} a pass");
        return Err(error(message));
    }

    let count = if directive.count.is_empty() {
        Formula::canvas_area()
    } else {
        let code = &pass.code;
        CountEvaluator { loading, code }.count(directive.count)?
    };

    let declaration = directive.to_declaration(pass.language(), pass.storages.len());
    pass.code = insert_declaration(&pass.code, &declaration);
    pass.original_code = insert_declaration(&pass.original_code, &declaration);

    let location = Some(loading.files.sources.locate(name.span));
    pass.storages.push(Storage {
        is_cleared: directive.is_cleared,
        ..Storage::new(&name.text, Extent::Elements(count), location)
    });
    Ok(())
}

/// Returns the WGSL that declares a read-write storage buffer `name` of the type `ty`, with the binding number of the
/// storage slot `slot`.
pub fn wgsl_storage_declaration(slot: usize, name: &Token, ty: &[Token]) -> Vec<Token> {
    let generate = |text: &str| tokenize_generated(text, Language::Wgsl, name.span);
    let binding = Binding::storage_number(slot);
    let qualifiers = generate(&format!("@group(0) @binding({binding}) var<storage, read_write>"));
    [
        &qualifiers,
        std::slice::from_ref(name),
        &generate(":"),
        ty,
        &generate(";"),
    ]
    .concat()
}

/// Returns `code` with a storage buffer's `declaration` added. GLSL needs it before its first use, so there it goes at
/// the top, or directly after the struct that is its element type. In WGSL it goes last, and so after any `enable`.
fn insert_declaration(code: &Code, declaration: &[Token]) -> Code {
    let position = match code.language() {
        Language::Glsl => position_after_struct(code, &declaration[0].text).unwrap_or(0),
        Language::Wgsl => code.len(),
    };
    code.edited(|edits| {
        edits.insert_tokens(position, declaration.to_vec());
    })
}

/// Returns the index of the token after the global declaration of the struct `name`, or None if there is none.
fn position_after_struct(code: &Code, name: &str) -> Option<usize> {
    let tree = code.tree();
    let mut name_positions = tree.structs.iter().filter_map(|structure| structure.name);
    let name_position = name_positions.find(|&position| code[position].is(name))?;
    let global = tree.globals.iter().find(|global| global.ty.contains(&name_position))?;
    Some((global.end + 1).min(code.len()))
}
