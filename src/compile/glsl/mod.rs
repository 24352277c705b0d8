//! The GLSL front end: token rewrites, glslang, a clean-up of its SPIR-V, and naga's reader.

mod constants;
mod glslang;
mod legacy;
mod messages;
mod names;
mod prelude;
mod sizes;
mod spirv;
mod unused_library;
pub mod worker;
mod zeroing;

pub use self::legacy::current_name;
use super::frontend::{ParsedPass, SourceMap};
use crate::diagnostic::{Error, Result};
use crate::project::Pass;
use crate::syntax::edits::Edits;
use crate::syntax::source::Sources;
use crate::syntax::{Code, GlslProfile, Language};

/// Whether it has to be compiled as desktop GLSL, in which an int becomes a float by itself.
pub fn converts_ints(code: &Code, pass: &Pass) -> bool {
    let needs_desktop = || names::overloads_built_in(code) || names::calls_in_global_initialiser(code);
    code.language() == Language::Glsl && (pass.version == Some(GlslProfile::Desktop) || needs_desktop())
}

/// Where long arrays of constants go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TablePlacement {
    InBuffer,
    InCode,
}

pub fn parse(pass: &Pass, sources: &Sources) -> Result<ParsedPass> {
    parse_with_tables(pass, sources, TablePlacement::InBuffer)
}

pub fn parse_with_tables(pass: &Pass, sources: &Sources, tables: TablePlacement) -> Result<ParsedPass> {
    let code = pass.code.edited(|edits| legacy::drop_precision(&pass.code, edits));
    sizes::check(&code, sources)?;
    let code = code.edited(|edits| legacy::settle_uniforms(&code, edits, pass));
    let code = code.edited(|edits| legacy::modernise(&code, edits));
    let code = code.edited(|edits| constants::defer_hashes(&code, edits));
    let code = code.edited(|edits| constants::keep_largest_floats(&code, edits));
    let is_desktop = converts_ints(&code, pass);

    // Renaming moves no token, so the tree still serves for the last edits.
    let renamed = names::rename(&code, pass);
    let mut edits = Edits::new(&renamed, code.language());
    prelude::declare_entry_point(&code, &mut edits, pass.role);
    prelude::wrap_storage(&code, &mut edits, pass);
    constants::relax(&code, &mut edits);
    zeroing::zero_variables(&code, &mut edits);
    unused_library::discard_unused_functions(&code, &mut edits, pass.role, sources);
    let mut tokens = edits.apply().unwrap_or(renamed);
    tokens.extend(prelude::entry_point(&code, pass.role));

    // Each token has a line of its own, so glslang's line numbers tell the token, and with it file, line and column.
    let mut text = prelude::text(&tokens, pass, is_desktop);
    let first_line = text.lines().count() + 1;
    text.extend(tokens.iter().flat_map(|token| [token.text.as_str(), "\n"]));
    let token_on = |line: usize| line.checked_sub(first_line).map(|index| index.min(tokens.len() - 1));

    let words = worker::compile(&text)?.map_err(|log| messages::explain(&log, token_on, &tokens, pass, sources))?;
    let spirv::Cleaned { words, lines, tables } = spirv::clean(&words, tables).map_err(Error::new)?;
    let place_on = |line: u32| token_on(line as usize).map(|index| tokens[index].span);
    let map = SourceMap(
        lines
            .into_iter()
            .map(|(offset, line)| (offset, place_on(line)))
            .collect(),
    );

    let options = naga::front::spv::Options {
        adjust_coordinate_space: false,
        ..Default::default()
    };
    let module = naga::front::spv::Frontend::new(words.into_iter(), &options).parse();
    let mut module = module.map_err(|cause| Error::new(format!("naga cannot translate this shader: {cause}")))?;
    module.entry_points.clear();
    let main = module
        .functions
        .fetch_if(|function| function.name.as_deref() == Some("main"));
    Ok(ParsedPass {
        main: main.ok_or_else(|| Error::new("naga lost the entry point"))?,
        module,
        map,
        tables,
        text,
    })
}
