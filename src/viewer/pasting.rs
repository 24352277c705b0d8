//! Saves the clipboard's text as a new file of the right kind.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::export::output::Output;
use crate::{disk, limits};

/// Whatever else a clipboard holds may be private, and is not written to the disk.
fn extension_for(text: &str) -> Option<&'static str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
    let heads = code
        .flat_map(|line| line.split_inclusive('('))
        .filter_map(|part| part.strip_suffix('('));
    // The two words before each bracket, as in `void mainImage(`.
    let functions: Vec<_> = heads
        .filter_map(|head| {
            let mut words = head
                .trim_end()
                .rsplit(|letter| !is_in_word(letter))
                .filter(|word| !word.is_empty());
            words.next().zip(words.next())
        })
        .collect();
    let is_glsl = |&(name, before): &(&str, &str)| {
        name.starts_with("main") && ["void", "vec2"].contains(&before) || (before, name) == ("vec4", "transition")
    };
    if text
        .trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
        .starts_with(['{', '['])
    {
        text.contains("\"renderpass\"").then_some("json")
    } else if functions.iter().any(is_glsl) || text.contains("#define mainImage") {
        Some("glsl")
    } else {
        (functions.iter().any(|(_, before)| *before == "fn") && text.contains("vec")).then_some("wgsl")
    }
}

/// As `pasted.glsl` in `folder`, with a number if that name is taken.
pub fn save(text: &str, folder: &Path) -> Result<PathBuf> {
    let Some(extension) = extension_for(text) else {
        let hint = "copy a shader's code, with its mainImage or main, or Shadertoy's JSON; halfshade never downloads";
        return Err(Diagnostic::error("the clipboard holds no shader").hint(hint).into());
    };
    let number = |copy| if copy == 1 { String::new() } else { format!("-{copy}") };
    let names = (1..).map(|copy| folder.join(format!("pasted{}.{extension}", number(copy))));
    let name = names
        .clone()
        .find(|name| name.symlink_metadata().is_err())
        .unwrap_or_default();
    let limit = if extension == "json" {
        limits::DATA_BYTES
    } else {
        limits::SOURCE_BYTES
    };
    if text.len() as u64 > limit {
        return Err(disk::too_large("the clipboard".as_ref(), limit));
    }
    let mut output = Output::create(&name)?;
    output.write(|file| file.write_all(text.as_bytes()))?;
    output.keep_as_new(names)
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
