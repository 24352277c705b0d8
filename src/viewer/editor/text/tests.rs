//! In these tests, `‸` marks the caret, and `«` marks the other end of a selection.

use proptest::prelude::*;

use super::*;
use crate::diagnostic::Location;

fn buffer_of(marked: &str) -> Buffer {
    let caret = marked.replace('«', "").find('‸').unwrap();
    let anchor = marked.replace('‸', "").find('«').unwrap_or(caret);
    let mut buffer = Buffer::new(marked.replace(['‸', '«'], ""));
    buffer.select(Selection { anchor, caret });
    buffer
}

fn marked(buffer: &Buffer) -> String {
    let mut marks = vec![(buffer.caret()..buffer.caret(), "‸".to_owned())];
    if !buffer.selection().is_empty() {
        let anchor = buffer.selection().anchor;
        marks.push((anchor..anchor, "«".to_owned()));
    }
    replace_ranges(buffer.text(), &marks)
}

#[track_caller]
fn check(before: &str, action: impl FnOnce(&mut Buffer), after: &str) {
    let mut buffer = buffer_of(before);
    action(&mut buffer);
    assert_eq!(marked(&buffer), after);
}

#[test]
fn a_new_line_keeps_the_indentation_in_the_files_own_style() {
    check("    a;‸", Buffer::insert_line_break, "    a;\n    ‸");
    check("f() {‸}", Buffer::insert_line_break, "f() {\n    ‸\n}");
    check(
        "f() {\n\tif (a) {‸",
        Buffer::insert_line_break,
        "f() {\n\tif (a) {\n\t\t‸",
    );
    check("f() {\n  g(‸", Buffer::insert_line_break, "f() {\n  g(\n    ‸");
    check("‸    a;", Buffer::insert_line_break, "\n‸    a;");
}

#[test]
fn a_closing_brace_and_backspace_take_one_level_away() {
    check("        ‸", |buffer| buffer.type_text("}"), "    }‸");
    check("    a ‸", |buffer| buffer.type_text("}"), "    a }‸");
    check("      ‸a", Buffer::backspace, "    ‸a");
    check("a\n‸b", Buffer::backspace, "a‸b");
    check("e\u{301}‸", Buffer::backspace, "‸");
}

#[test]
fn selected_lines_are_indented_and_commented() {
    check("a«a\n\nb\n‸c", Buffer::indent, "    a«a\n\n    b\n‸c");
    check("    a«\n  b‸", Buffer::unindent, "a«\nb‸");
    check("  a«\n\n    b‸", Buffer::toggle_comment, "  // a«\n\n  //   b‸");
    check("  // a«\n//b‸", Buffer::toggle_comment, "  a«\nb‸");
    check("// a«\nb‸", Buffer::toggle_comment, "// // a«\n// b‸");
}

#[test]
fn the_caret_moves_by_words_and_remembers_its_column() {
    let moved = |motion| move |buffer: &mut Buffer| buffer.move_caret(motion, false);
    check("‸ my_name.x", moved(Motion::WordRight), " my_name‸.x");
    check("a += ‸b", moved(Motion::WordLeft), "a ‸+= b");
    check("  ab‸", moved(Motion::LineStart), "  ‸ab");
    check("  ‸ab", moved(Motion::LineStart), "‸  ab");
    check("a«bc‸d", moved(Motion::Left), "a‸bcd");
    let mut buffer = buffer_of("abcd‸\na\n雾雾雾");
    buffer.move_caret(Motion::Lines(1), false);
    buffer.move_caret(Motion::Lines(1), true);
    assert_eq!(marked(&buffer), "abcd\na«\n雾雾‸雾");
}

#[test]
fn typing_is_undone_word_by_word() {
    let mut buffer = buffer_of("‸");
    for character in "one two".chars() {
        buffer.type_text(&character.to_string());
    }
    buffer.undo();
    assert_eq!(marked(&buffer), "one‸");
    buffer.redo();
    assert_eq!(marked(&buffer), "one two‸");
}

#[test]
fn a_search_wraps_around_and_replaces_in_one_step() {
    let mut search = Search {
        text: "ab".into(),
        matches_case: false,
    };
    check("AB ab ‸", |buffer| search.select_next(buffer, 6), "«AB‸ ab ");
    check("‸AB ab", |buffer| search.select_previous(buffer), "AB «ab‸");
    check("«AB‸ ab", |buffer| search.replace_next(buffer, "abab"), "abab «ab‸");
    search.matches_case = true;
    let mut buffer = buffer_of("ab AB ab‸");
    search.replace_all(&mut buffer, "x");
    assert_eq!(marked(&buffer), "x AB x‸");
    buffer.undo();
    assert_eq!(marked(&buffer), "ab AB ab‸");
}

#[test]
fn a_location_is_found_only_while_its_line_is_unchanged() {
    let location = Location {
        line: 2,
        column: 7,
        length: 3,
        text: "/*雾*/ bad;".into(),
        ..Location::default()
    };
    let buffer = Buffer::new("\n/*雾*/ bad;".into());
    assert_eq!(&buffer.text()[buffer.range_of(&location).unwrap()], "bad");
    assert_eq!(Buffer::new("\n/*雾*/ good;".into()).range_of(&location), None);
    assert_eq!(Buffer::new("/*雾*/ bad;".into()).range_of(&location), None);
}

proptest! {
    #[test]
    fn any_edits_can_be_undone_and_redone(
        text in "[a{}/ \t\n\u{e9}\u{e8}\u{301}雾]{0,30}",
        other_text in "[a\n\u{e9}\u{169}雾]{0,10}",
        actions in prop::collection::vec((0..12_u8, 0..40_usize, 0..40_usize), 0..20),
    ) {
        let mut buffer = Buffer::new(text.clone());
        for &(action, anchor, caret) in &actions {
            match action {
                0 | 1 => buffer.select(Selection { anchor, caret }),
                2 => buffer.type_text("}"),
                3 => buffer.insert_line_break(),
                4 => buffer.backspace(),
                5 => buffer.indent(),
                6 => buffer.unindent(),
                7 => buffer.toggle_comment(),
                8 => buffer.delete(Motion::WordRight),
                9 => buffer.move_caret(Motion::Lines(anchor as isize % 3 - 1), true),
                10 => buffer.select(Selection::of(buffer.word_at(buffer.caret()))),
                _ => {
                    buffer.set_text(&other_text, EditKind::Other);
                    prop_assert_eq!(buffer.text(), &other_text);
                }
            }
        }
        let edited = buffer.text().to_owned();
        for _ in &actions {
            buffer.undo();
        }
        prop_assert_eq!(buffer.text(), text);
        for _ in &actions {
            buffer.redo();
        }
        prop_assert_eq!(buffer.text(), edited);
    }
}
