//! Rewrites the parts of glslang's SPIR-V that naga cannot read, or would read with the wrong meaning.
//!
//! [`clean`] runs the passes, each of which has a file of its own. `editing` has the helpers that they share.

mod editing;
mod infinity;
mod load_order;
mod long_lists;
mod math;
mod samplers;
mod switches;
mod tables;
mod workarounds;

use rspirv::binary::Assemble;
use rspirv::spirv::Op;

use self::editing::{Globals, HEADER_WORDS, decode_opcode, decode_word_count};

/// Where a shader's long constant arrays are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TablePlacement {
    /// In a storage buffer, which compiles and runs faster.
    InBuffer,
    /// In the shader's code, for hosts that have no storage buffers.
    InCode,
}

/// The point in a SPIR-V binary at which the code for a line of glslang's input begins.
pub struct LineStart {
    /// The offset in bytes, as naga's spans count them.
    pub offset: u32,
    pub line: u32,
}

/// SPIR-V that naga can read.
pub struct CleanedSpirv {
    pub words: Vec<u32>,
    /// The line information that was removed from `words`, in ascending order of offset.
    pub lines: Vec<LineStart>,
    /// The contents of the storage buffer of constant arrays.
    pub tables: Vec<u32>,
}

/// Rewrites the SPIR-V binary `words` from glslang so that naga can read it, and so that it behaves as in a browser.
pub fn clean(words: &[u32], table_placement: TablePlacement) -> Result<CleanedSpirv, String> {
    let mut module = long_lists::load_module(words)?;
    let mut globals = Globals {
        next_id: module.header.as_ref().map_or(0, |header| header.bound),
        instructions: std::mem::take(&mut module.types_global_values),
    };
    module.execution_modes.clear();

    load_order::delay_loads(&mut module, globals.next_id);
    let tables = match table_placement {
        TablePlacement::InBuffer => tables::move_to_buffer(&mut module, &mut globals),
        TablePlacement::InCode => Vec::new(),
    };
    long_lists::remove(&module, &mut globals)?;
    samplers::split_combined_samplers(&mut module, &mut globals);
    infinity::build_at_run_time(&mut module, &mut globals);
    math::expand_unsupported(&mut module, &mut globals);
    workarounds::apply(&mut module, &mut globals);
    switches::turn_defaults_into_cases(&mut module, &mut globals);

    module.types_global_values = globals.instructions;
    if let Some(header) = &mut module.header {
        header.bound = globals.next_id;
    }
    let (words, lines) = extract_lines(&module.assemble());
    Ok(CleanedSpirv { words, lines, tables })
}

/// Removes the debug instructions from a SPIR-V binary. Returns the remaining words, and a table of the `OpLine`s.
///
/// naga drops or rejects `OpLine`, but its spans keep byte offsets into the binary, which the table maps back to lines.
fn extract_lines(words: &[u32]) -> (Vec<u32>, Vec<LineStart>) {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut kept = header.to_vec();
    let mut lines = Vec::new();
    let mut words_counted_by_naga = HEADER_WORDS;
    while let Some(&first_word) = rest.first()
        && let Some(instruction) = rest.split_off(..decode_word_count(first_word))
    {
        match decode_opcode(first_word) {
            Some(Op::Line) => lines.push(LineStart {
                offset: words_counted_by_naga as u32 * 4,
                line: instruction[2],
            }),
            Some(Op::NoLine | Op::String | Op::Source | Op::SourceExtension | Op::ModuleProcessed) => {}
            op => {
                kept.extend_from_slice(instruction);
                // naga's offsets leave out a function type's parameters and an entry point's variables.
                words_counted_by_naga += match op {
                    Some(Op::TypeFunction) => 3,
                    Some(Op::EntryPoint) => 3 + size_of_val(b"main\0").div_ceil(4),
                    _ => instruction.len(),
                };
            }
        }
    }
    (kept, lines)
}
