//! The shown file as the playing scene has it. Probes, values and draggable numbers belong to that version, so they
//! are shown only on the lines that have not been edited since.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::formats::parameters::undeclared::EditableNumber;
use crate::plan::trace::LineLocation;
use crate::project::inspection::{Inspection, Line, View};
use crate::syntax::source::{FileId, SourceSpan};
use crate::viewer::editor::text::{Buffer, is_same_code};
use crate::viewer::editor::{FileTab, file_of};
use crate::{Project, threads};

pub struct BuiltSource {
    pub project: Arc<Project>,
    pub file: FileId,
    name: String,
    lines: Vec<SourceSpan>,
    /// The numbers that can be dragged, in order. A thread finds them, because in a long file that takes longer than
    /// a keystroke may.
    numbers: Arc<OnceLock<Vec<EditableNumber>>>,
}

impl BuiltSource {
    /// Returns None if the project does not have the source of `tab`.
    pub fn new(project: &Arc<Project>, tab: &FileTab) -> Option<Self> {
        let file = file_of(project, tab)?;
        let numbers = Arc::new(OnceLock::new());
        let result = Arc::clone(&numbers);
        let searched = Arc::clone(project);
        threads::spawn("find numbers", move || {
            result.get_or_init(|| searched.editable_numbers(file));
        });
        Some(Self {
            project: Arc::clone(project),
            file,
            name: tab.origin.name(),
            lines: project.sources.lines(file),
            numbers,
        })
    }

    pub fn is_finding_numbers(&self) -> bool {
        self.numbers.get().is_none()
    }

    /// Returns whether this was made from this very project, for this tab.
    pub fn is_of(&self, project: &Arc<Project>, tab: &FileTab) -> bool {
        Arc::ptr_eq(&self.project, project) && project.sources[self.file].origin == tab.origin
    }

    /// Returns whether `line` of the buffer, which counts from 0, has the code that the scene has there.
    pub fn has_line(&self, buffer: &Buffer, line: usize) -> bool {
        let built_line = self.lines.get(line);
        built_line.is_some_and(|&span| is_same_code(self.project.sources.text(span), buffer.line(line)))
    }

    /// Returns whether a measurement's location is this file's `line`, which counts from 0.
    pub fn is_at(&self, location: &LineLocation, line: usize) -> bool {
        location.line == line + 1 && location.source_name() == self.name
    }

    /// Returns the draggable numbers in `line`, each with its range in the buffer.
    pub fn numbers_in(&self, buffer: &Buffer, line: usize) -> Vec<(Range<usize>, &EditableNumber)> {
        let (Some(built_line), Some(all_numbers)) = (self.lines.get(line), self.numbers.get()) else {
            return Vec::new();
        };
        if self.project.sources.text(*built_line) != buffer.line(line) {
            return Vec::new();
        }
        let first = all_numbers.partition_point(|number| number.span.start < built_line.start);
        let numbers = all_numbers[first..].iter();
        let in_buffer = |offset: u32| buffer.line_range(line).start + (offset - built_line.start) as usize;
        numbers
            .take_while(|number| number.span.end <= built_line.end)
            .map(|number| (in_buffer(number.span.start)..in_buffer(number.span.end), number))
            .collect()
    }

    /// Returns the line that is probed, from 0, if it is in this file.
    pub fn probed_line(&self, inspection: &Inspection) -> Option<usize> {
        match &inspection.view {
            View::Probe(line) if self.project.find_source_file(&line.file) == Some(self.file) => {
                line.number.checked_sub(1)
            }
            _ => None,
        }
    }

    /// Probes `line`, which counts from 0, or ends the probe if it is on that line already.
    pub fn toggle_probe(&self, inspection: &mut Inspection, line: usize) {
        if self.probed_line(inspection) == Some(line) {
            inspection.view = View::Plain;
        } else {
            inspection.view = View::Probe(Line {
                file: self.name.clone(),
                number: line + 1,
            });
        }
        inspection.field = None;
        inspection.requires_march = false;
        // The line may be in another pass than the one that was shown.
        if let Some(subject_name) = &inspection.subject
            && !self.is_read_by_subject(subject_name)
        {
            inspection.subject = None;
        }
    }

    /// Returns whether the subject of this name is a pass that has this file in its code.
    fn is_read_by_subject(&self, subject_name: &str) -> bool {
        let Some(inspected) = &self.project.inspected else {
            return false;
        };
        let namesakes = inspected.subjects.iter().filter(|subject| subject.name == subject_name);
        let mut passes = namesakes.filter_map(|subject| subject.pass);
        passes.any(|pass| self.project.passes[pass].reads_file(self.file))
    }
}
