//! Lets a number in the source be dragged sideways.
//!
//! The drag sets the number's parameter, which shows without a compile. In a file that can be edited it also rewrites
//! the text, and the parameter is reset once the shader has been built from that.

use std::sync::Arc;

use crate::Project;
use crate::formats::parameters::undeclared::EditableNumber;
use crate::formats::parameters::write_back;
use crate::project::parameters::{Parameter, Scalar, Value};
use crate::viewer::command::ShaderCommand;
use crate::viewer::editor::Editor;
use crate::viewer::editor::text::{Buffer, EditKind, replace_ranges};

/// How many points of a drag change a whole number by one.
const POINTS_PER_INTEGER: f64 = 8.0;

pub struct NumberDrag {
    /// The project that the number belongs to.
    project: Arc<Project>,
    number: EditableNumber,
    start_value: Value,
    value: Value,
    /// The document's text when the drag began, which is what the project's spans refer to.
    start_text: Buffer,
    /// The revision that the document has if nothing but this drag has changed it.
    expected_revision: u64,
    has_written_text: bool,
}

impl NumberDrag {
    pub fn new(project: &Arc<Project>, number: &EditableNumber, value: &Value, buffer: &Buffer) -> Self {
        Self {
            project: Arc::clone(project),
            number: number.clone(),
            start_value: value.clone(),
            value: value.clone(),
            start_text: Buffer::new(buffer.text().to_owned()),
            expected_revision: buffer.revision(),
            has_written_text: false,
        }
    }

    pub fn parameter(&self) -> &Parameter {
        &self.number.parameter
    }

    pub fn has_written_text(&self) -> bool {
        self.has_written_text
    }

    /// Gives the number the value for a pointer that is `distance` points to the right of where the drag began. It does
    /// nothing once another text is shown, as after a save from outside.
    pub fn move_to(&mut self, distance: f32, editor: &mut Editor) {
        if editor.document().map(|document| document.buffer.revision()) != Some(self.expected_revision) {
            return;
        }
        let mut numbers = self.start_value.numbers.clone();
        let start = numbers[self.number.component.unwrap_or(0)];
        let dragged = dragged_number(start, f64::from(distance), self.start_value.scalar);
        match self.number.component {
            Some(component) => numbers[component] = dragged,
            None => numbers.fill(dragged),
        }
        match self.start_value.with_numbers(&numbers) {
            Some(value) if value != self.value => self.value = value,
            _ => return,
        }
        editor.send(ShaderCommand::SetParameter(
            Box::new(self.parameter().clone()),
            self.value.clone(),
        ));
        if let Some(document) = editor.document_mut()
            && document.file.is_some()
        {
            document.buffer.set_text(&self.rewritten_text(), EditKind::Dragging);
            self.expected_revision = document.buffer.revision();
            self.has_written_text = true;
            editor.hold_preview();
        }
    }

    /// Returns the text with the current value in place of the number.
    fn rewritten_text(&self) -> String {
        let parameter = Parameter {
            value: self.value.clone(),
            ..self.parameter().clone()
        };
        let mut edits = Vec::new();
        for declaration in &parameter.declarations {
            for (span, literal) in write_back::literal_edits(&parameter, declaration).unwrap_or_default() {
                if span.file == self.number.span.file
                    && let Some(range) = self.start_text.range_of(&self.project.sources.locate(span))
                {
                    edits.push((range, literal));
                }
            }
        }
        replace_ranges(self.start_text.text(), &edits)
    }
}

/// Returns what a drag of `distance` points makes of `start`. Each point moves about the third digit of a float.
fn dragged_number(start: f64, distance: f64, scalar: Scalar) -> f64 {
    if scalar != Scalar::Float {
        return start + (distance / POINTS_PER_INTEGER).round();
    }
    let step_exponent = if start == 0.0 {
        -2.0
    } else {
        (3.0 * start.abs()).log10().floor() - 2.0
    };
    let steps = (start / 10f64.powf(step_exponent) + distance).round();
    // Parsing gives the float nearest to the decimal, which a product would miss. Adding 0 turns -0 into 0.
    match format!("{steps}e{step_exponent}").parse::<f64>() {
        Ok(number) => number + 0.0,
        Err(_) => start,
    }
}
