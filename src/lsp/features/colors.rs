//! Reads and writes the values of `[color]` parameters, for an editor's colour picker.

use std::ops::Range;

use super::file_view::FileView;
use crate::project::parameters::ParameterDeclaration;

impl FileView<'_> {
    /// Returns, for each declaration of a `[color]` parameter in the file, the byte range from its first number to its
    /// last, and its RGBA value. Components are clamped to 0..=1, and a missing one is 1.
    pub fn colors(&self) -> Vec<(Range<usize>, [f64; 4])> {
        let mut colors = Vec::new();
        for parameter in &self.project.parameters {
            if !parameter.control.is_color {
                continue;
            }
            let mut color = [1.0; 4];
            for (component, number) in color.iter_mut().zip(&parameter.default.numbers) {
                *component = number.clamp(0.0, 1.0);
            }
            for declaration in &parameter.declarations {
                if let (Some(first), Some(last)) = (declaration.literals.first(), declaration.literals.last())
                    && first.file == self.file
                    && last.file == self.file
                    && first.start < last.end
                {
                    colors.push((first.start as usize..last.end as usize, color));
                }
            }
        }
        colors
    }

    /// Formats an RGBA colour as the comma-separated numbers that replace `range`, rounded to three decimal places. It
    /// writes as many components as the parameter declared at `range` has, or three if there is no such parameter.
    pub fn format_color(&self, range: Range<usize>, color: [f64; 4]) -> String {
        let starts_at_range = |declaration: &ParameterDeclaration| {
            let first = declaration.literals.first();
            first.is_some_and(|first| first.file == self.file && first.start as usize == range.start)
        };
        let mut parameters = self.project.parameters.iter();
        let parameter = parameters.find(|parameter| parameter.declarations.iter().any(starts_at_range));
        let component_count = parameter.map_or(3, |parameter| parameter.default.numbers.len());
        let numbers: Vec<_> = color[..component_count]
            .iter()
            .map(|number| format!("{:?}", (number * 1000.0).round() / 1000.0))
            .collect();
        numbers.join(", ")
    }
}
