//! The GLSL front end: token rewrites, glslang, a clean-up of its SPIR-V, and naga's reader.

mod constants;
mod glslang;
mod legacy;
mod messages;
mod names;
mod prelude;
mod sizes;
mod spirv;
pub mod worker;
mod zeroing;

use super::front::{Parsed, SourceMap};
use crate::diagnostic::{Error, Result};
use crate::project::outline::Outlined;
use crate::project::source::Sources;
use crate::project::{Pass, Version};

pub fn parse(pass: &Pass, sources: &Sources) -> Result<Parsed> {
    let code = Outlined::new(legacy::without_precision(pass.tokens.clone()));
    sizes::check(&code, sources)?;
    let code = code
        .edit(|tokens, outline, edits| legacy::settle_uniforms(tokens, outline, edits, pass))
        .edit(legacy::modernise)
        .edit(constants::defer_hashes)
        .edit(|tokens, outline, edits| {
            prelude::declare_entry_point(tokens, outline, edits, pass.role);
            constants::relax(tokens, outline, edits);
            zeroing::zero_variables(tokens, outline, edits);
        });
    let main = prelude::entry_point(&code.tokens, &code.outline, pass.role);
    let is_desktop = pass.version == Some(Version::Desktop)
        || names::overloads_built_in(&code)
        || names::calls_in_global_initialiser(&code);
    let mut tokens = names::rename(code, pass);
    tokens.extend(main);

    // Each token has a line of its own, so glslang's line numbers tell the token, and with it file, line and column.
    let mut text = prelude::text(&tokens, pass, is_desktop);
    let first_line = text.lines().count() + 1;
    text.extend(tokens.iter().flat_map(|token| [token.text.as_str(), "\n"]));
    let token_on = |line: usize| line.checked_sub(first_line).map(|index| index.min(tokens.len() - 1));

    let words = worker::compile(&text)?.map_err(|log| messages::explain(&log, token_on, &tokens, pass, sources))?;
    let spirv::Cleaned { words, lines, tables } = spirv::clean(&words).map_err(Error::new)?;
    let place_on = |line: u32| token_on(line as usize).map(|index| tokens[index].place);
    let map = SourceMap(lines.into_iter().map(|(offset, line)| (offset, place_on(line))).collect());

    let options = naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = naga::front::spv::Frontend::new(words.into_iter(), &options).parse();
    let mut module = module.map_err(|cause| Error::new(format!("naga cannot translate this shader: {cause}")))?;
    module.entry_points.clear();
    let main = module.functions.fetch_if(|function| function.name.as_deref() == Some("main"));
    Ok(Parsed { main: main.ok_or_else(|| Error::new("naga lost the entry point"))?, module, map, tables })
}
