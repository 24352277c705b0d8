//! What a shader says of its author, for the places where its comments do not go.

use crate::project::{Credit, Project};
use crate::syntax::source::Origin;

/// It goes wherever code of the library's does.
pub const LIBRARY_LICENCE: &str = "The hs names are from halfshade's library, which is under MIT or Apache-2.0.";

/// That of Shadertoy's JSON, and then the first comment of each text that the user's passes start from.
pub fn collect(project: &Project) -> Credit {
    let mut parts: Vec<_> = project
        .credit
        .iter()
        .map(|credit| credit.text.trim().to_owned())
        .collect();
    for &file in project.passes.iter().rev().flat_map(|pass| pass.roots.iter().rev()) {
        let source = &project.sources[file];
        let comment = opening_comment(&source.text);
        let part = from_isf_header(&comment).unwrap_or(comment);
        if source.origin != Origin::Generated && !part.is_empty() && !parts.contains(&part) {
            parts.push(part);
        }
    }
    let title = project.credit.as_ref().map_or(project.name(), |credit| &credit.title);
    Credit {
        title: title.to_owned(),
        text: parts.join("\n\n"),
    }
}

/// A line end or a trailing backslash in a stranger's text must not let it out of the comment.
pub fn as_comment(text: &str) -> String {
    const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
    let comment = |line: &str| {
        let line = format!("// {line}").replace('\0', "");
        line.trim_end_matches(|letter: char| letter == '\\' || letter.is_whitespace())
            .to_owned()
            + "\n"
    };
    text.trim_end().split(LINE_ENDS).map(comment).collect()
}

/// The comments before the first line of code, up to a blank line or a directive.
fn opening_comment(text: &str) -> String {
    let is_filler = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let (mut lines, mut comment) = (text.lines().skip_while(is_filler).map(str::trim), Vec::new());
    while let Some(line) = lines.next() {
        if let Some(words) = line.strip_prefix("//") {
            comment.push(words.trim_start_matches('/').trim());
        } else if let Some(first) = line.strip_prefix("/*") {
            for line in [first].into_iter().chain(lines.by_ref()) {
                let last = line.split_once("*/").map(|(inside, _)| inside);
                comment.push(last.unwrap_or(line).trim_matches('*').trim());
                if last.is_some() {
                    break;
                }
            }
            break;
        } else {
            break;
        }
    }
    comment.join("\n").trim().to_owned()
}

/// None if the comment is no such header.
fn from_isf_header(comment: &str) -> Option<String> {
    // Headers are often not quite JSON, so each field is read alone.
    let field = |key: &str| {
        let value = comment
            .split_once(&format!("\"{key}\""))?
            .1
            .trim_start()
            .strip_prefix(':')?;
        serde_json::Deserializer::from_str(value)
            .into_iter::<String>()
            .next()?
            .ok()
    };
    let fields = ["CREDIT", "DESCRIPTION"]
        .into_iter()
        .filter_map(field)
        .filter(|text| !text.is_empty());
    comment.starts_with('{').then(|| fields.collect::<Vec<_>>().join("\n"))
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
        assert_eq!(from_isf_header(&header).as_deref(), Some("by Ada\nWaves"));
    }
}
