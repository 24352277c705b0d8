//! The GLSL front end, which turns a pass's tokens into a naga module.
//!
//! Start at [`parse_with_tables`]. It first edits the tokens so that glslang accepts what a browser accepts (`legacy`,
//! `constants`, `names`, `zeroing`), and adds the declarations in `prelude`. glslang then compiles the text to SPIR-V,
//! usually in a child process (`worker`). Finally `spirv` cleans that up for naga's SPIR-V reader.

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

use naga::Module;

pub use self::legacy::canonical_name;
pub use self::spirv::TablePlacement;
use super::frontend::{ParsedPass, SourceMap};
use crate::diagnostic::{Error, Result};
use crate::project::Pass;
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;
use crate::syntax::{Code, GlslProfile, Language};

/// Returns whether `code` must be compiled as desktop GLSL instead of GLSL ES, and so converts `int` to `float`
/// implicitly.
///
/// That is the case if the pass was written for desktop OpenGL, or does something that browsers allow but glslang
/// rejects in GLSL ES. The result is false for WGSL.
pub fn needs_desktop_glsl(code: &Code, pass: &Pass) -> bool {
    code.language() == Language::Glsl
        && (pass.version == Some(GlslProfile::Desktop)
            || names::overloads_built_in(code)
            || names::calls_function_in_global_initializer(code))
}

/// Compiles the GLSL code of `pass` to a naga module, with its long constant arrays in a storage buffer.
pub fn parse(pass: &Pass, sources: &Sources) -> Result<ParsedPass> {
    parse_with_tables(pass, sources, TablePlacement::InBuffer)
}

/// Compiles the GLSL code of `pass` to a naga module, by way of glslang and SPIR-V. `table_placement` says where its
/// long constant arrays are stored.
pub fn parse_with_tables(pass: &Pass, sources: &Sources, table_placement: TablePlacement) -> Result<ParsedPass> {
    let code = normalize(pass, sources)?;
    let tokens = tokens_for_glslang(&code, pass, sources);

    // Each token gets a line of its own, so a line number from glslang identifies a token, and thereby a source
    // location.
    let mut text = prelude::declarations(&tokens, pass, needs_desktop_glsl(&code, pass));
    let first_token_line = text.lines().count() + 1;
    for token in &tokens {
        text += &token.text;
        text.push('\n');
    }
    let token_on_line = |line: usize| {
        let index = line.checked_sub(first_token_line)?;
        Some(index.min(tokens.len() - 1))
    };

    let words = match worker::compile(&text)? {
        Ok(words) => words,
        Err(log) => return Err(messages::error_from_log(&log, token_on_line, &tokens, pass, sources)),
    };
    let cleaned = spirv::clean(&words, table_placement).map_err(Error::new)?;
    let mut locations = Vec::new();
    for start in cleaned.lines {
        let span = token_on_line(start.line as usize).map(|index| tokens[index].span);
        locations.push((start.offset, span));
    }

    let module = read_spirv(cleaned.words)?;
    let main = module
        .functions
        .fetch_if(|function| function.name.as_deref() == Some("main"))
        .ok_or_else(|| Error::new("naga lost the entry point"))?;
    Ok(ParsedPass {
        module,
        main,
        map: SourceMap(locations),
        tables: cleaned.tables,
        text,
    })
}

/// Returns the code of `pass` with legacy syntax replaced, and with the constants rewritten that glslang would evaluate
/// differently from a browser. Fails if a variable is obviously too large.
fn normalize(pass: &Pass, sources: &Sources) -> Result<Code> {
    let code = pass.code.edited(|edits| legacy::remove_precision(&pass.code, edits));
    sizes::check(&code, sources)?;
    let code = code.edited(|edits| legacy::replace_uniforms(&code, edits, pass));
    let code = code.edited(|edits| legacy::replace_old_names(&code, edits));
    let code = code.edited(|edits| constants::defer_hashes(&code, edits));
    Ok(code.edited(|edits| constants::keep_largest_floats(&code, edits)))
}

/// Returns the tokens to give to glslang: `code` with its names prefixed and the last edits applied, followed by
/// `main`.
fn tokens_for_glslang(code: &Code, pass: &Pass, sources: &Sources) -> Vec<Token> {
    // Renaming moves no token, so the positions in the syntax tree of `code` remain valid for these edits.
    let renamed = names::rename(code, pass);
    let mut edits = Edits::new(&renamed, code.language());
    prelude::declare_entry_point(code, &mut edits, pass.role);
    prelude::wrap_storage_in_blocks(code, &mut edits, pass);
    constants::demote_to_variables(code, &mut edits);
    zeroing::zero_variables(code, &mut edits);
    unused_library::discard_unused_functions(code, &mut edits, pass.role, sources);

    let mut tokens = edits.apply().unwrap_or(renamed);
    tokens.extend(prelude::main_function(code, pass.role));
    tokens
}

/// Parses a SPIR-V binary with naga. The entry point is dropped, because the glue supplies the real one.
fn read_spirv(words: Vec<u32>) -> Result<Module> {
    let options = naga::front::spv::Options {
        adjust_coordinate_space: false,
        ..Default::default()
    };
    let mut module = naga::front::spv::Frontend::new(words.into_iter(), &options)
        .parse()
        .map_err(|cause| Error::new(format!("naga cannot translate this shader: {cause}")))?;
    module.entry_points.clear();
    Ok(module)
}
