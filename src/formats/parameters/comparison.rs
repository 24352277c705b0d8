//! Detects an edit that changed only numbers, which the window can apply to a running shader.

use smol_str::SmolStr;

use super::undeclared::EditableNumber;
use crate::project::Project;
use crate::project::parameters::Scalar;
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::FileId;

/// A part of a file in which the values of editable numbers are ignored.
#[derive(PartialEq)]
enum MaskedToken {
    /// An editable number of this type, including its sign.
    Number(Scalar),
    Other(SmolStr),
}

impl Project {
    /// Compares this project with a `newer` version, and returns each changed number as its old and new form. Returns
    /// None if anything else differs: the set of files, a media input, or any other token.
    pub(crate) fn edited_numbers(&self, newer: &Self) -> Option<Vec<(EditableNumber, EditableNumber)>> {
        if !self.has_same_files(newer) || !self.media_is_kept_in(newer) {
            return None;
        }
        let mut edited = Vec::new();
        for file in newer.source_files() {
            if self.sources[file].text == newer.sources[file].text {
                continue;
            }
            let language = newer.passes.iter().find(|pass| pass.reads_file(file))?.language();
            // Finding the numbers is slow, and most edits change a name, so the names are compared first.
            if words_in(self, file, language) != words_in(newer, file, language) {
                return None;
            }

            let old_numbers = self.editable_numbers(file);
            let new_numbers = newer.editable_numbers(file);
            if mask_numbers(self, file, language, &old_numbers) != mask_numbers(newer, file, language, &new_numbers) {
                return None;
            }
            let pairs = old_numbers.into_iter().zip(new_numbers);
            edited.extend(pairs.filter(|(old, new)| old.parameter.default != new.parameter.default));
        }
        Some(edited)
    }

    /// Returns whether both projects were loaded from the same source files, in the same order.
    fn has_same_files(&self, other: &Self) -> bool {
        let files = self.source_files();
        files == other.source_files()
            && files
                .iter()
                .all(|&file| self.sources[file].origin == other.sources[file].origin)
    }

    /// Returns whether `newer` still reads every channel input of this project, apart from render targets. An edited
    /// media file counts as a different input.
    fn media_is_kept_in(&self, newer: &Self) -> bool {
        self.channels()
            .filter(|old| old.input.target().is_none())
            .all(|old| newer.channels().any(|new| new.input == old.input))
    }
}

/// Returns the identifiers and keywords of a file in order, without the boolean literals.
fn words_in(project: &Project, file: FileId, language: Language) -> Vec<SmolStr> {
    let mut tokens = tokenize(&project.sources[file].text, language, file);
    tokens.retain(|token| token.is_word() && !token.is("true") && !token.is("false"));
    tokens.into_iter().map(|token| token.text).collect()
}

/// Returns the tokens of a file with each of its `numbers`, which are sorted by position, reduced to its type. Two
/// versions of a file give the same result if they differ only in the values of those numbers.
fn mask_numbers(project: &Project, file: FileId, language: Language, numbers: &[EditableNumber]) -> Vec<MaskedToken> {
    let mut masked = Vec::new();
    for token in tokenize(&project.sources[file].text, language, file) {
        let next_index = numbers.partition_point(|number| number.span.end < token.span.end);
        match numbers.get(next_index) {
            Some(number) if number.span.start <= token.span.start => {
                let is_sign = token.span.end < number.span.end;
                if !is_sign {
                    masked.push(MaskedToken::Number(number.parameter.default.scalar));
                }
            }
            _ => masked.push(MaskedToken::Other(token.text)),
        }
    }
    masked
}
