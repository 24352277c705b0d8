//! Saves a shader from the clipboard as a new file, with the extension that its text calls for.

use std::path::{Path, PathBuf};

use super::new_files;
use crate::diagnostic::{Diagnostic, Result};
use crate::{disk, limits};

/// Saves `text` in `folder` under a name such as `pasted.glsl`, or `pasted-2.glsl` if that is taken, and returns the
/// path. Text that is not a shader is rejected, because it may be private and must not reach the disk.
pub fn save(text: &str, folder: &Path) -> Result<PathBuf> {
    let Some(extension) = extension_for(text) else {
        let hint = "copy a shader's code, with its mainImage or main, or Shadertoy's JSON; halfshade never downloads";
        return Err(Diagnostic::error("the clipboard holds no shader").hint(hint).into());
    };
    let max_bytes = if extension == "json" {
        limits::DATA_BYTES
    } else {
        limits::SOURCE_BYTES
    };
    if text.len() as u64 > max_bytes {
        return Err(disk::too_large_error("the clipboard".as_ref(), max_bytes));
    }
    new_files::write(folder, "pasted", extension, text)
}

/// Returns the file extension for `text`, or `None` if it does not look like GLSL, WGSL or Shadertoy's JSON.
fn extension_for(text: &str) -> Option<&'static str> {
    let content = text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']);
    if content.starts_with(['{', '[']) {
        let is_shadertoy_json = text.contains("\"renderpass\"");
        return is_shadertoy_json.then_some("json");
    }

    let functions = function_heads(text);
    if functions.iter().any(FunctionHead::is_glsl_entry_point) || text.contains("#define mainImage") {
        return Some("glsl");
    }
    let has_wgsl_function = functions.iter().any(|function| function.previous_word == "fn");
    if has_wgsl_function && text.contains("vec") {
        return Some("wgsl");
    }
    None
}

/// The last two words before an opening parenthesis, as in `void mainImage(` or `fn mainImage(`.
struct FunctionHead<'a> {
    /// The return type in a GLSL definition, or `fn` in a WGSL one.
    previous_word: &'a str,
    name: &'a str,
}

impl FunctionHead<'_> {
    /// Whether this starts a function such as `main`, `mainImage` or `mainSound`, or a gl-transition's `transition`.
    fn is_glsl_entry_point(&self) -> bool {
        match self.previous_word {
            "void" | "vec2" => self.name.starts_with("main"),
            "vec4" => self.name == "transition",
            _ => false,
        }
    }
}

/// Finds everything in `text` that may be the start of a function definition, outside line comments.
fn function_heads(text: &str) -> Vec<FunctionHead<'_>> {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let mut heads = Vec::new();
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        for piece in code.split_inclusive('(') {
            let Some(before_parenthesis) = piece.strip_suffix('(') else {
                continue;
            };
            let mut words_backwards = before_parenthesis.rsplit(is_separator).filter(|word| !word.is_empty());
            if let Some(name) = words_backwards.next()
                && let Some(previous_word) = words_backwards.next()
            {
                heads.push(FunctionHead { previous_word, name });
            }
        }
    }
    heads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_tells_its_kind() {
        for (text, extension) in [
            (
                "// fn old(vec2f)\nvoid mainImage ( out vec4 O, vec2 P) {}",
                Some("glsl"),
            ),
            ("float fn(vec2 p) { return 1.; } void main() {}", Some("glsl")),
            ("/*{ \"INPUTS\": [] }*/ void main() {}", Some("glsl")),
            (
                "// was: void mainImage(\nfn mainImage(P: vec2f) -> vec4f {}",
                Some("wgsl"),
            ),
            ("\n[{\"info\": {}, \"renderpass\": []}]", Some("json")),
            ("{\"token\": \"void main()\"}", None),
            ("https://www.shadertoy.com/view/abcdef", None),
            ("", None),
        ] {
            assert_eq!(extension_for(text), extension, "{text}");
        }
    }
}
