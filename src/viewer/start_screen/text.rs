//! Prepares names and paths for display.

use std::path::Path;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::diagnostic::printable;

/// The name of the key that starts shortcuts.
pub const COMMAND_KEY: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

/// The mark for text that is left out. The built-in font has no ellipsis character.
const ELLIPSIS: &str = "...";
/// The width of a character of the built-in font, as a fraction of the font's size.
const CHARACTER_WIDTH: f32 = 0.605;

/// The end of a text that is left out if the text is too long.
#[derive(Clone, Copy)]
pub enum Elide {
    /// Keeps the end, which says the most about a path.
    Start,
    End,
}

/// Shortens `text` so that it fits into `width` points at this font size.
pub fn fit(text: &str, width: f32, font_size: f32, elide: Elide) -> String {
    let max_columns = (width / (font_size * CHARACTER_WIDTH)) as usize;
    if text.width() <= max_columns {
        return text.to_owned();
    }
    let mut columns = ELLIPSIS.len();
    let fits = |character: &char| {
        columns += character.width().unwrap_or(0);
        columns <= max_columns
    };
    match elide {
        Elide::End => text.chars().take_while(fits).chain(ELLIPSIS.chars()).collect(),
        Elide::Start => {
            let kept: Vec<char> = text.chars().rev().take_while(fits).collect();
            ELLIPSIS.chars().chain(kept.into_iter().rev()).collect()
        }
    }
}

/// Returns `path` in printable form, with the user's home folder written as `~`.
pub fn display_path(path: &Path) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    let shortened = match path.strip_prefix(&home) {
        Ok(rest) if cfg!(unix) && home.parent().is_some() => Path::new("~").join(rest),
        _ => path.to_owned(),
    };
    printable(&shortened.to_string_lossy())
}

/// Returns the last component of `path` in printable form.
pub fn display_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_loses_one_end_and_wide_characters_count_twice() {
        let eight_columns = |text, elide| fit(text, 50.0, 10.0, elide);
        assert_eq!(eight_columns("fog.glsl", Elide::End), "fog.glsl");
        assert_eq!(eight_columns("clouds.glsl", Elide::End), "cloud...");
        assert_eq!(eight_columns("/a/b/c/d/e", Elide::Start), "...c/d/e");
        assert_eq!(eight_columns("云云云云云", Elide::End), "云云...");
        assert_eq!(fit("fog.glsl", -5.0, 10.0, Elide::End), "...");
    }

    #[test]
    fn control_characters_in_a_name_are_escaped() {
        assert_eq!(display_name(Path::new("a/b\n\u{202e}.glsl")), "b\\n\\u{202e}.glsl");
    }
}
