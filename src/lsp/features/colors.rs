//! The values of `[color]` parameters, for an editor's colour picker.

use std::ops::Range;

use super::Snapshot;

impl Snapshot<'_> {
    /// Each with the range of its numbers.
    pub fn colors(&self) -> Vec<(Range<usize>, [f64; 4])> {
        let mut colors = Vec::new();
        for parameter in self
            .project
            .parameters
            .iter()
            .filter(|parameter| parameter.control.is_color)
        {
            let color = std::array::from_fn(|index| {
                parameter
                    .default
                    .numbers
                    .get(index)
                    .map_or(1.0, |number| number.clamp(0.0, 1.0))
            });
            let ends = parameter
                .declarations
                .iter()
                .filter_map(|site| site.literals.first().zip(site.literals.last()));
            let here = ends
                .filter(|(first, last)| first.file == self.file && last.file == self.file && first.start < last.end);
            colors.extend(here.map(|(first, last)| (first.start as usize..last.end as usize, color)));
        }
        colors
    }

    /// The numbers to put at `range`: three, or four if the value there has four.
    pub fn spell_color(&self, range: Range<usize>, color: [f64; 4]) -> String {
        let is_there = |site: &crate::project::parameters::ParameterDeclaration| {
            site.literals
                .first()
                .is_some_and(|first| first.file == self.file && first.start as usize == range.start)
        };
        let parameter = self
            .project
            .parameters
            .iter()
            .find(|parameter| parameter.declarations.iter().any(is_there));
        let width = parameter.map_or(3, |parameter| parameter.default.numbers.len());
        let numbers: Vec<_> = color[..width]
            .iter()
            .map(|number| format!("{:?}", (number * 1000.0).round() / 1000.0))
            .collect();
        numbers.join(", ")
    }
}
