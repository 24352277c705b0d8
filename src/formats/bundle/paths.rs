//! Removes absolute paths from a bundle's directives, because they reveal the author's user name and folders.

use std::path::Path;

use super::edit::{Edit, directive_name, lines};
use crate::formats::directives::Quoted;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::Origin;

/// Returns an edit for each absolute path in the directives among `tokens`. A path inside the folder of the shader
/// `entry` becomes relative to it, and any other is reduced to the file's name.
pub fn relative_paths(tokens: &[Token], entry: &Origin) -> Vec<Edit> {
    let shader_folder = match entry {
        Origin::Disk(path) => std::path::absolute(path)
            .ok()
            .and_then(|path| Some(path.parent()?.to_owned())),
        _ => None,
    };
    let directives = lines(tokens).filter(|line| directive_name(line).is_some());
    let mut edits = Vec::new();
    for token in directives.flatten().filter(|token| token.kind == TokenKind::Quoted) {
        let quoted = Quoted::from_token(token);
        let path = quoted.path();
        if !is_absolute(path) {
            continue;
        }
        let in_folder = shader_folder
            .as_ref()
            .and_then(|folder| Path::new(path).strip_prefix(folder).ok());
        let relative = match in_folder {
            Some(relative) => relative.to_string_lossy().replace('\\', "/"),
            None => path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
        };
        let quote = &token.text[..1];
        edits.push(Edit::replace(token.span, format!("{quote}{relative}{quote}")));
    }
    edits
}

/// Returns whether `path` is absolute on either Unix or Windows. An inactive `#if` branch may be for the other system.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}
