//! Turns a project into one that shows its own insides: a pass alone, its faults, its work, or one line's value.
//!
//! All of that is done by adding passes. So the window and every export draw it as they draw any shader.

mod following;

use crate::compile::ProbeTarget;
use crate::diagnostic::{Diagnostic, Error, Result, unknown_name_message};
use crate::limits;
use crate::media::Shape;
use crate::plan::PANORAMA_WGSL;
use crate::plan::trace::LineLocation;
use crate::project::inspection::{Inspected, Inspection, Instrument, Line, Subject, View};
use crate::project::{Channel, Input, Pass, Project, Role, Size};
use crate::syntax::Code;
use crate::syntax::source::{Origin, SourceSpan};

impl Project {
    /// With `raw`, the picture is the numbers themselves, with no colour scale and no legend.
    pub(crate) fn inspect(&self, inspection: &Inspection, raw: bool) -> Result<Self> {
        let mut subjects = self.subjects();
        let named = inspection
            .subject
            .as_ref()
            .map(|name| choose(&subjects, name))
            .transpose()?;
        // Where a pass of ours only shows what compute passes have made, the work is in the last of those.
        let last_users = subjects
            .iter()
            .rfind(|subject| subject.pass.is_some_and(|pass| self.is_users(&self.passes[pass])));
        let (subject, instrument) = match &inspection.view {
            View::Probe(line) => {
                let (pass, line) = self.find_line(line, named)?;
                let probe = Instrument::Probe {
                    line,
                    field: inspection.field.clone(),
                    requires_march: inspection.requires_march,
                };
                (subjects.iter().find(|subject| subject.pass == Some(pass)), Some(probe))
            }
            View::Cost => (
                named.or(last_users.filter(|last| self.is_compute(last))),
                Some(Instrument::LoopIterations),
            ),
            View::Work(function) => {
                let subject = function
                    .as_ref()
                    .map(|name| self.subject_with(name, named, &subjects))
                    .transpose()?;
                (
                    subject.or(named).or(last_users.filter(|last| self.is_compute(last))),
                    Some(Instrument::Work {
                        function: function.clone(),
                    }),
                )
            }
            View::Plain | View::Nan => (named, None),
        };
        let image = subjects
            .iter()
            .rfind(|subject| subject.pass.is_some() && subject.input.shape() == Shape::Flat)
            .unwrap_or(&subjects[0]);
        let image_name = image.name.clone();
        let Subject {
            name: shown,
            mut input,
            pass,
        } = subject.unwrap_or(image).clone();
        if instrument.is_some() && pass.is_none() {
            return Err(Diagnostic::error(format!("{shown} is a channel, and runs no code")).into());
        } else if instrument.is_none() && subject.is_some_and(|subject| self.is_compute(subject)) {
            let error = Diagnostic::error(format!("{shown} is a compute pass, and draws no picture"));
            return Err(error.hint("probe one of its lines, or look at its work").into());
        }

        let mut project = Self {
            passes: Vec::new(),
            ..self.clone()
        };
        let (is_whole, mut origins, mut positions) = (named.is_none(), Vec::new(), Vec::new());
        for (index, original) in self.passes.iter().enumerate() {
            let subject = subjects.iter().find(|subject| subject.pass == Some(index));
            // Just before the original, a copy reads what that reads.
            let mut measure = |instrument: Instrument| {
                let target = format!("{}measurement {}", Pass::INTERNAL_PREFIX, project.passes.len());
                let copy = Pass {
                    target,
                    instrument: Some(instrument),
                    ..original.clone()
                };
                let output = copy.output();
                project.passes.push(copy);
                output
            };
            let own = instrument.clone().filter(|_| pass == Some(index));
            if subject.is_some() && (self.is_users(original) || own.is_some()) {
                if inspection.view == View::Nan && (is_whole || pass == Some(index)) {
                    origins.push((measure(Instrument::NanOrigins), original));
                }
                if inspection.profiles && !matches!(own, Some(Instrument::Work { .. })) {
                    measure(Instrument::Work { function: None });
                }
                if inspection.watches && original.role != Role::Cube {
                    measure(Instrument::Values);
                }
                input = own.map_or(input, measure);
            }
            positions.push(project.passes.len());
            project.passes.push(original.clone());
        }
        subjects
            .iter_mut()
            .filter_map(|subject| subject.pass.as_mut())
            .for_each(|pass| *pass = positions[*pass]);
        if let Some(image) = project.passes.last_mut() {
            image.instrument = Some(Instrument::Unclamped);
        }

        let fills_canvas = |pass: &Pass| pass.size == Size::Canvas && pass.role != Role::Cube;
        if !pass.is_some_and(|pass| fills_canvas(&self.passes[pass])) {
            input = project.unwrapped(input);
        }
        let numbers = input.target().unwrap_or_default().to_owned();
        let mut inputs = vec![input];
        if matches!(inspection.view, View::Cost | View::Work(_)) && !raw {
            inputs.push(project.add_pass("range", include_str!("range.wgsl"), &inputs));
        }
        // The picture is marked with what arose at the same pixel of any pass.
        origins.retain(|(_, original)| !is_whole || fills_canvas(original));
        let mut arisen = String::from("vec4f()");
        for (marks, original) in origins.into_iter().rev().take(limits::CHANNELS - 1) {
            arisen += &format!(" + textureLoad(iChannel{}, vec2i(at), 0)", inputs.len());
            inputs.push(if fills_canvas(original) {
                marks
            } else {
                project.unwrapped(marks)
            });
        }
        let has_alpha = pass.is_none_or(|pass| self.passes[pass].role != Role::Image);
        let color = match inspection.view {
            View::Nan if !raw => &format!("show_faults(at, {arisen})"),
            View::Cost | View::Work(_) if !raw => "show_cost(at)",
            View::Probe(_) if !raw => "show_probe(at)",
            _ => "show_plain(at)",
        };
        let entry = format!("const HAS_ALPHA = {has_alpha}; fn mainImage(at: vec2f) -> vec4f {{ return {color}; }}");
        project.add_pass(
            "display",
            &[include_str!("display.wgsl"), include_str!("legend.wgsl"), &entry].concat(),
            &inputs,
        );
        if let Some(display) = project.passes.last_mut() {
            display.instrument = None;
        }
        project.inspected = Some(Inspected {
            inspection: inspection.clone(),
            subjects,
            image_subject: image_name,
            shown_subject: shown,
            values_target: numbers,
        });
        Ok(project)
    }

    /// With the picture that it works on to the left of the wipe. One that works on none stays as it is.
    pub(crate) fn with_comparison_wipe(mut self) -> Self {
        let Some((original, image)) = self.filter_state.original.clone().zip(self.passes.last_mut()) else {
            return self;
        };
        image.instrument = Some(Instrument::Unclamped);
        let inputs = [image.output(), original];
        self.passes.push(Pass::generated(
            "wipe",
            Role::Image,
            include_str!("wipe.wgsl"),
            &inputs,
            &mut self.sources,
        ));
        self
    }

    /// The last pass that calls a function of this name, or else has one.
    fn subject_with<'a>(&self, function: &str, only: Option<&Subject>, subjects: &'a [Subject]) -> Result<&'a Subject> {
        let allowed = subjects
            .iter()
            .filter(|subject| only.is_none_or(|only| only.name == subject.name));
        let codes = allowed.filter_map(|subject| {
            // The passes of a file with compute passes have the same text, and each keeps only its own functions.
            let pass = &self.passes[subject.pass?];
            let is_split = self
                .passes
                .iter()
                .any(|other| other.role == Role::Compute && other.file == pass.file);
            Some((subject, if is_split { &pass.code } else { &pass.original_code }))
        });
        let mentions = |code: &Code| code.identifiers().filter(|(at, _)| code[*at].is(function)).count();
        let found = codes
            .clone()
            .filter(|(_, code)| code.defines(function))
            .max_by_key(|(_, code)| mentions(code) > 1);
        let names = codes.flat_map(|(_, code)| code.tree().functions.iter().map(|one| code.text(one.name)));
        found
            .map(|(subject, _)| subject)
            .ok_or_else(|| Error::new(unknown_name_message("function", function, names)))
    }

    /// The code on a line.
    pub(crate) fn line_text(&self, spot: &LineLocation) -> &str {
        let line = self
            .find_source_file(spot.source_name())
            .and_then(|file| self.sources.lines(file).get(spot.line.wrapping_sub(1)).copied());
        line.map_or("", |line| self.sources.text(line).trim())
    }

    /// Adds a pass that lays `input` out on the canvas.
    fn unwrapped(&mut self, input: Input) -> Input {
        let code = [include_str!("unwrap.wgsl"), PANORAMA_WGSL, unwrap_entry(input.shape())].concat();
        self.add_pass(&format!("unwrap {}", self.passes.len()), &code, &[input])
    }

    fn is_users(&self, pass: &Pass) -> bool {
        pass.role != Role::Sound && self.sources[pass.file].origin != Origin::Generated
    }

    pub(crate) fn is_compute(&self, subject: &Subject) -> bool {
        subject.pass.is_some_and(|pass| self.passes[pass].role == Role::Compute)
    }

    /// The passes that draw, in order, and then each distinct channel that is no pass.
    fn subjects(&self) -> Vec<Subject> {
        let last_users = self.passes.iter().rfind(|pass| self.is_users(pass));
        let shows_computed =
            |index| index + 1 == self.passes.len() && last_users.is_some_and(|last| last.role == Role::Compute);
        let drawn = self
            .passes
            .iter()
            .enumerate()
            .filter(|&(index, pass)| self.is_users(pass) || shows_computed(index));
        let as_subject = |(index, pass): (usize, &Pass)| Subject {
            name: pass.name.clone(),
            input: pass.output(),
            pass: Some(index),
        };
        let mut subjects: Vec<_> = drawn.clone().map(as_subject).collect();
        for (_, pass) in drawn {
            for (index, channel) in pass.channels.iter().enumerate() {
                let is_new = |channel: &&Channel| {
                    channel.input != Input::Blank && subjects.iter().all(|subject| subject.input != channel.input)
                };
                let Some(channel) = channel.as_ref().filter(is_new) else {
                    continue;
                };
                let name = format!("{}.iChannel{index}", pass.name);
                subjects.push(Subject {
                    name,
                    input: channel.input.clone(),
                    pass: None,
                });
            }
        }
        subjects
    }

    /// The last pass that assigns a value on `line`, and the line's place.
    fn find_line(&self, line: &Line, only: Option<&Subject>) -> Result<(usize, SourceSpan)> {
        let Some(file) = self.find_source_file(&line.file) else {
            let names: Vec<_> = self
                .source_files()
                .into_iter()
                .map(|file| self.sources[file].origin.name())
                .collect();
            let error = Diagnostic::error(format!("cannot probe `{}`: it is no part of this shader", line.file));
            return Err(error.hint(format!("its files are: {}", names.join(", "))).into());
        };
        let passes = self.passes.iter().enumerate().rev().filter(|(index, pass)| {
            pass.role != Role::Sound && only.is_none_or(|subject| subject.pass == Some(*index))
        });
        let find = |place: SourceSpan| {
            passes
                .clone()
                .find_map(|(index, pass)| ProbeTarget::find(&pass.code, place).map(|_| (index, place)))
        };
        let lines = self.sources.lines(file);
        let wanted = lines.get(line.number.wrapping_sub(1)).copied();
        wanted.and_then(find).ok_or_else(|| {
            let mut near: Vec<_> = (1..=lines.len()).collect();
            near.sort_by_key(|number| number.abs_diff(line.number.min(lines.len())));
            let mut near: Vec<_> = near
                .into_iter()
                .take(200)
                .filter(|number| find(lines[number - 1]).is_some())
                .take(12)
                .collect();
            near.sort_unstable();
            let near: Vec<_> = near.iter().map(usize::to_string).collect();
            let error = Diagnostic::error(format!(
                "cannot probe {line}: no function assigns, returns, tests or passes a value there"
            ));
            let hint = if near.is_empty() {
                "nor on any line near it".into()
            } else {
                format!("the nearest lines that do are: {}", near.join(", "))
            };
            error
                .at(wanted.map(|place| self.sources.locate(place)))
                .hint(hint)
                .into()
        })
    }

    /// Adds a pass of ours at the end, and returns what it draws.
    fn add_pass(&mut self, name: &str, code: &str, inputs: &[Input]) -> Input {
        let mut pass = Pass::generated(name, Role::Image, code, inputs, &mut self.sources);
        pass.instrument = Some(Instrument::Unclamped);
        let output = pass.output();
        self.passes.push(pass);
        output
    }
}

fn unwrap_entry(shape: Shape) -> &'static str {
    match shape {
        Shape::Flat => "fn mainImage(at: vec2f) -> vec4f { return unwrap_flat(iChannel0, at); }",
        Shape::Cube => "fn mainImage(at: vec2f) -> vec4f { return unwrap_cube(iChannel0, iChannel0Sampler, at); }",
        Shape::Volume => "fn mainImage(at: vec2f) -> vec4f { return unwrap_volume(iChannel0, at); }",
    }
}

/// Case and punctuation do not count, so `buffer-a` is "Buffer A".
fn choose<'a>(subjects: &'a [Subject], name: &str) -> Result<&'a Subject> {
    let plain = |name: &str| {
        name.to_lowercase()
            .replace(|character: char| !character.is_alphanumeric(), "")
    };
    let found = subjects.iter().find(|subject| subject.name == name);
    found
        .or_else(|| subjects.iter().find(|subject| plain(&subject.name) == plain(name)))
        .ok_or_else(|| {
            let names: Vec<_> = subjects.iter().map(|subject| subject.name.as_str()).collect();
            let error = Diagnostic::error(format!("unknown pass `{name}`"));
            error
                .hint(format!("the passes and channels are: {}", names.join(", ")))
                .into()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instrument_fits_the_gallerys_scenes() {
        let everything = Inspection {
            view: View::Nan,
            profiles: true,
            watches: true,
            ..Inspection::default()
        };
        for name in ["showcase", "feedback", "screen-space-shadows", "surface-detail"] {
            let project = Project::load(format!("gallery:{name}"), &Default::default()).unwrap();
            let inspected = project.inspect(&everything, false).unwrap();
            assert_eq!(
                inspected.check_for(&Default::default(), &crate::compile::Backend::ALL),
                Ok(()),
                "{name}"
            );
        }
    }
}
