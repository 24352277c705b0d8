//! Collects a shader's attribution, such as its author and licence, for outputs that do not keep the source's comments.

use crate::project::{Credit, Project};
use crate::syntax::source::Origin;

/// The licence notice for every output that contains code from the shader library.
pub const LIBRARY_LICENCE: &str = "The hs names are from halfshade's library, which is under MIT or Apache-2.0.";

/// Returns the title and the attribution text of `project`. The text is the credit from Shadertoy's JSON, if there is
/// one, followed by the opening comment of each of the user's top-level source files. Duplicates are left out.
pub fn collect(project: &Project) -> Credit {
    let mut paragraphs = Vec::new();
    if let Some(credit) = &project.credit {
        paragraphs.push(credit.text.trim().to_owned());
    }
    // In reverse order, the image pass's own file comes first.
    for &file in project.passes.iter().rev().flat_map(|pass| pass.roots.iter().rev()) {
        let source = &project.sources[file];
        let comment = opening_comment(&source.text);
        let paragraph = isf_header_credit(&comment).unwrap_or(comment);
        if source.origin != Origin::Generated && !paragraph.is_empty() && !paragraphs.contains(&paragraph) {
            paragraphs.push(paragraph);
        }
    }
    let title = project.credit.as_ref().map_or(project.name(), |credit| &credit.title);
    Credit {
        title: title.to_owned(),
        text: paragraphs.join("\n\n"),
    }
}

/// Formats `text` as `//` comment lines.
///
/// The text is untrusted, and must not be able to escape from the comment. So every kind of line break starts a new
/// comment line, and NUL characters and trailing backslashes are removed.
pub fn as_comment(text: &str) -> String {
    const LINE_BREAKS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let mut comment = String::new();
    for line in text.trim_end().split(LINE_BREAKS) {
        let line = format!("// {line}").replace('\0', "");
        comment += line.trim_end_matches(|character: char| character == '\\' || character.is_whitespace());
        comment.push('\n');
    }
    comment
}

/// Returns the text of the comment at the top of a shader's `source`, without the comment markers.
///
/// Blank lines and directives before the comment are skipped. The comment ends at the end of a `/* */` block, or at the
/// first line that is not a comment.
fn opening_comment(source: &str) -> String {
    let mut lines = source
        .lines()
        .map(str::trim)
        .skip_while(|line| line.is_empty() || line.starts_with('#'));
    let mut comment = Vec::new();
    while let Some(line) = lines.next() {
        if let Some(text) = line.strip_prefix("//") {
            comment.push(text.trim_start_matches('/').trim());
            continue;
        }
        if let Some(first_line) = line.strip_prefix("/*") {
            for line in std::iter::once(first_line).chain(lines.by_ref()) {
                let before_end = line.split_once("*/").map(|(text, _)| text);
                comment.push(before_end.unwrap_or(line).trim_matches('*').trim());
                if before_end.is_some() {
                    break;
                }
            }
        }
        break;
    }
    comment.join("\n").trim().to_owned()
}

/// Returns the `CREDIT` and `DESCRIPTION` fields of an ISF header, on separate lines. Returns None if `comment` is not
/// a JSON header.
fn isf_header_credit(comment: &str) -> Option<String> {
    if !comment.starts_with('{') {
        return None;
    }
    let fields: Vec<_> = ["CREDIT", "DESCRIPTION"]
        .into_iter()
        .filter_map(|key| json_string_field(comment, key))
        .filter(|text| !text.is_empty())
        .collect();
    Some(fields.join("\n"))
}

/// Returns the string that follows the first `"key":` in `json`. Only that string is parsed, because ISF headers are
/// often not valid JSON as a whole.
fn json_string_field(json: &str, key: &str) -> Option<String> {
    let (_, after_key) = json.split_once(&format!("\"{key}\""))?;
    let value = after_key.trim_start().strip_prefix(':')?;
    let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
    strings.next()?.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_comment_is_found_in_each_of_its_forms() {
        assert_eq!(
            opening_comment("#version 300 es\n\n/// By Ada\n//\n// MIT\n\n// Helpers\nint a;"),
            "By Ada\n\nMIT"
        );
        assert_eq!(opening_comment("/**\n * By Ada\n */ int a; /* no */"), "By Ada");
        assert_eq!(opening_comment("int a; // no"), "");
        let header = opening_comment("/*{\n\"DESCRIPTION\": \"Waves\", \"CREDIT\" : \"by Ada\",\n}*/");
        assert_eq!(isf_header_credit(&header).as_deref(), Some("by Ada\nWaves"));
    }
}
