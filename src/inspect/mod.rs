//! Turns a project into one that shows its own insides: a pass alone, the cost of its loops, or one line's value.
//!
//! All of that is done by adding passes. So the window and every export draw it as they draw any shader.

use crate::compile::Assignment;
use crate::diagnostic::{Diagnostic, Result};
use crate::media::Shape;
use crate::plan::PANORAMA;
use crate::project::inspection::{Inspected, Inspection, Instrument, Line, Subject, View};
use crate::project::{Channel, Filter, Input, Pass, Project, Role, Sampling, Size, Wrap};
use crate::syntax::Code;
use crate::syntax::Language;
use crate::syntax::lexer::generate;
use crate::syntax::source::{FileId, Origin, Place};

/// What a probed pixel holds where the line did not run. It is the twin of that in display.wgsl and probe.wgsl.
pub const NEVER: f32 = -3.0e38;
/// Stands before the names of our own passes' targets, which no file or tab can then have.
const OWN: &str = "halfshade:";

impl Project {
    /// With `raw`, the picture is the numbers themselves, with no colour scale and no legend.
    pub(crate) fn inspect(&self, inspection: &Inspection, raw: bool) -> Result<Self> {
        let mut subjects = self.subjects();
        let named = inspection.subject.as_ref().map(|name| choose(&subjects, name)).transpose()?;
        let (subject, instrument) = match &inspection.view {
            View::Probe(line) => {
                let (pass, place) = self.find_line(line, named)?;
                (subjects.iter().find(|subject| subject.pass == Some(pass)), Some(Instrument::Probe(place)))
            }
            View::Cost => (named, Some(Instrument::Cost)),
            View::Plain | View::Nan => (named, None),
        };
        let image = subjects
            .iter()
            .rfind(|subject| subject.pass.is_some() && subject.input.shape() == Shape::Flat)
            .unwrap_or(&subjects[0]);
        let image_name = image.name.clone();
        let Subject { name: shown, mut input, pass } = subject.unwrap_or(image).clone();

        let mut project = self.clone();
        if let Some(image) = project.passes.last_mut() {
            image.instrument = Some(Instrument::Unclamped);
        }
        if instrument.is_some() {
            let index = pass.ok_or_else(|| Diagnostic::error(format!("{shown} is a channel, and runs no code")))?;
            // Just before the original, the copy reads what that reads.
            let copy = Pass { target: format!("{OWN}instrument"), instrument, ..self.passes[index].clone() };
            input = output_of(&copy);
            project.passes.insert(index, copy);
            for pass in subjects.iter_mut().filter_map(|subject| subject.pass.as_mut()).filter(|pass| **pass >= index) {
                *pass += 1;
            }
        }
        if !pass.is_some_and(|pass| self.passes[pass].size == Size::Canvas && input.shape() == Shape::Flat) {
            input = project.add_pass(
                "unwrap",
                &[include_str!("unwrap.wgsl"), PANORAMA, unwrap_entry(input.shape())].concat(),
                &[input],
            );
        }
        let numbers = input.target().unwrap_or_default().to_owned();
        let mut inputs = vec![input];
        if inspection.view == View::Cost && !raw {
            inputs.push(project.add_pass("range", include_str!("range.wgsl"), &inputs));
        }
        let has_alpha = pass.is_none_or(|pass| self.passes[pass].role != Role::Image);
        let function = match inspection.view {
            View::Nan if !raw => "show_faults",
            View::Cost if !raw => "show_cost",
            View::Probe(_) if !raw => "show_probe",
            _ => "show_plain",
        };
        let entry =
            format!("const HAS_ALPHA = {has_alpha}; fn mainImage(at: vec2f) -> vec4f {{ return {function}(at); }}");
        project.add_pass(
            "display",
            &[include_str!("display.wgsl"), include_str!("legend.wgsl"), &entry].concat(),
            &inputs,
        );
        if let Some(display) = project.passes.last_mut() {
            display.instrument = None;
        }
        project.inspected =
            Some(Inspected { inspection: inspection.clone(), subjects, image: image_name, shown, numbers });
        Ok(project)
    }

    /// The passes that draw, in order, and then each distinct channel that is no pass.
    fn subjects(&self) -> Vec<Subject> {
        let is_users = |pass: &Pass| pass.role != Role::Sound && self.sources[pass.file].origin != Origin::Generated;
        let drawn = self.passes.iter().enumerate().filter(|(_, pass)| is_users(pass));
        let as_subject = |(index, pass): (usize, &Pass)| Subject {
            name: pass.name.clone(),
            input: output_of(pass),
            pass: Some(index),
        };
        let mut subjects: Vec<_> = drawn.clone().map(as_subject).collect();
        for (_, pass) in drawn {
            for (index, channel) in pass.channels.iter().enumerate() {
                let is_new = |channel: &&Channel| subjects.iter().all(|subject| subject.input != channel.input);
                let Some(channel) = channel.as_ref().filter(is_new) else { continue };
                let name = format!("{}.iChannel{index}", pass.name);
                subjects.push(Subject { name, input: channel.input.clone(), pass: None });
            }
        }
        subjects
    }

    /// The texts that the picture's passes were read from, the entry first.
    pub(crate) fn source_files(&self) -> Vec<FileId> {
        let passes = self.passes.iter().rev().filter(|pass| pass.role != Role::Sound);
        let read = passes
            .flat_map(|pass| pass.roots.iter().rev().copied().chain(pass.includes.iter().filter_map(|one| one.file)));
        read.fold(Vec::new(), |mut files, file| {
            if !files.contains(&file) && self.sources[file].origin != Origin::Generated {
                files.push(file);
            }
            files
        })
    }

    /// The text that has this name or, failing that, the shortest path that ends in it.
    pub(crate) fn file_named(&self, name: &str) -> Option<FileId> {
        let named = self.source_files().into_iter().filter(|&file| self.sources[file].origin.is_named(name));
        named.min_by_key(|&file| self.sources[file].origin.name().len())
    }

    /// The last pass that assigns a value on `line`, and the line's place.
    fn find_line(&self, line: &Line, only: Option<&Subject>) -> Result<(usize, Place)> {
        let Some(file) = self.file_named(&line.file) else {
            let names: Vec<_> = self.source_files().into_iter().map(|file| self.sources[file].origin.name()).collect();
            let error = Diagnostic::error(format!("cannot probe `{}`: it is no part of this shader", line.file));
            return Err(error.hint(format!("its files are: {}", names.join(", "))).into());
        };
        let passes = self.passes.iter().enumerate().rev().filter(|(index, pass)| {
            pass.role != Role::Sound && only.is_none_or(|subject| subject.pass == Some(*index))
        });
        let find = |place: Place| {
            passes.clone().find_map(|(index, pass)| Assignment::on(&pass.code, place).map(|_| (index, place)))
        };
        let lines = self.sources.lines(file);
        let wanted = lines.get(line.number.wrapping_sub(1)).copied();
        wanted.and_then(find).ok_or_else(|| {
            let mut near: Vec<_> = (1..=lines.len()).collect();
            near.sort_by_key(|number| number.abs_diff(line.number.min(lines.len())));
            let mut near: Vec<_> =
                near.into_iter().take(200).filter(|number| find(lines[number - 1]).is_some()).take(12).collect();
            near.sort_unstable();
            let near: Vec<_> = near.iter().map(usize::to_string).collect();
            let error = Diagnostic::error(format!("cannot probe {line}: no function assigns or returns a value there"));
            let hint = if near.is_empty() {
                "nor on any line near it".into()
            } else {
                format!("the nearest lines that do are: {}", near.join(", "))
            };
            error.at(wanted.map(|place| self.sources.locate(place))).hint(hint).into()
        })
    }

    /// Adds a pass of ours at the end, and returns what it draws.
    fn add_pass(&mut self, name: &str, code: &str, inputs: &[Input]) -> Input {
        let file = self.sources.generated();
        let code = Code::new(generate(code, Language::Wgsl, Place::start_of(file)), Language::Wgsl);
        let mut pass = Pass::new(format!("{OWN}{name}"), Role::Image, code, vec![file]);
        pass.instrument = Some(Instrument::Unclamped);
        for (slot, input) in pass.channels.iter_mut().zip(inputs) {
            let sampling = Sampling::plain(Filter::Nearest, Wrap::Clamp);
            *slot = Some(Channel { input: input.clone(), sampling, location: None });
        }
        let output = output_of(&pass);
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

fn output_of(pass: &Pass) -> Input {
    if pass.role == Role::Cube { Input::Cube(pass.target.clone()) } else { Input::Buffer(pass.target.clone()) }
}

/// Case and punctuation do not count, so `buffer-a` is "Buffer A".
fn choose<'a>(subjects: &'a [Subject], name: &str) -> Result<&'a Subject> {
    let plain = |name: &str| name.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
    let found = subjects.iter().find(|subject| subject.name == name);
    found.or_else(|| subjects.iter().find(|subject| plain(&subject.name) == plain(name))).ok_or_else(|| {
        let names: Vec<_> = subjects.iter().map(|subject| subject.name.as_str()).collect();
        let error = Diagnostic::error(format!("unknown pass `{name}`"));
        error.hint(format!("the passes and channels are: {}", names.join(", "))).into()
    })
}
