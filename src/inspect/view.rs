//! Adds the passes of a debug view to a copy of a project.

use super::subjects::find_subject_by_name;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::media::Shape;
use crate::plan::PANORAMA_WGSL;
use crate::project::inspection::{Inspected, Inspection, Instrument, Subject, View};
use crate::project::{Input, Pass, Project, Role, Size};

/// The pass or channel that a debug view shows.
struct Selection {
    subject: Subject,
    /// The instrument whose output is shown instead of the subject's own colour.
    instrument: Option<Instrument>,
}

/// The output of a pass's instrumented copy that marks the pixels in which a NaN or an infinity occurred.
struct NanMask {
    input: Input,
    is_canvas_sized: bool,
}

/// A project in which instrumented copies have been inserted among the original passes.
struct InstrumentedProject {
    project: Project,
    /// The texture that holds the values to display.
    values: Input,
    nan_masks: Vec<NanMask>,
    /// The index in `project` of each original pass.
    new_indices: Vec<usize>,
}

impl Project {
    /// Returns a copy of the project whose final image is the debug view that `inspection` describes. With `raw`, the
    /// image contains the measured values themselves, without a colour scale or a legend.
    pub(crate) fn inspect(&self, inspection: &Inspection, raw: bool) -> Result<Self> {
        let mut subjects = self.subjects();
        let selection = self.select_subject(inspection, &subjects)?;
        let InstrumentedProject {
            mut project,
            mut values,
            mut nan_masks,
            new_indices,
        } = self.with_instrumented_copies(inspection, &selection, &subjects);
        for subject in &mut subjects {
            subject.pass = subject.pass.map(|index| new_indices[index]);
        }

        let shown_pass = selection.subject.pass.map(|index| &self.passes[index]);
        if !shown_pass.is_some_and(is_canvas_sized) {
            values = project.add_unwrap_pass(values);
        }
        let values_target = values.target().unwrap_or_default().to_owned();

        // The final image is only marked with the NaNs of passes whose pixels correspond to its own.
        if inspection.subject.is_none() {
            nan_masks.retain(|mask| mask.is_canvas_sized);
        }
        let has_alpha = shown_pass.is_none_or(|pass| pass.role != Role::Image);
        let view = if raw { &View::Plain } else { &inspection.view };
        project.add_display_passes(view, values, nan_masks, has_alpha);

        project.inspected = Some(Inspected {
            inspection: inspection.clone(),
            image_subject: final_image(&subjects).name.clone(),
            subjects,
            shown_subject: selection.subject.name,
            values_target,
        });
        Ok(project)
    }

    /// Decides which of `subjects` a debug view shows, and which instrument it needs. The default is the final image.
    /// Fails if the view needs code but the subject is a channel, or needs an image but the subject is a compute pass.
    fn select_subject(&self, inspection: &Inspection, subjects: &[Subject]) -> Result<Selection> {
        let named = match &inspection.subject {
            Some(name) => Some(find_subject_by_name(subjects, name)?),
            None => None,
        };
        // If a generated pass only displays what compute passes produced, the work to show is in the last of those.
        let final_compute_pass = subjects
            .iter()
            .rfind(|subject| subject.pass.is_some_and(|pass| self.is_user_pass(&self.passes[pass])))
            .filter(|subject| self.is_compute(subject));

        let (subject, instrument) = match &inspection.view {
            View::Plain | View::Nan => (named, None),
            View::Cost => (named.or(final_compute_pass), Some(Instrument::LoopIterations)),
            View::Work(function) => {
                let subject = match function {
                    Some(name) => Some(self.find_subject_with_function(name, named, subjects)?),
                    None => named.or(final_compute_pass),
                };
                let function = function.clone();
                (subject, Some(Instrument::Work { function }))
            }
            View::Probe(line) => {
                let (pass, line) = self.find_probed_line(line, named)?;
                let probe = Instrument::Probe {
                    line,
                    field: inspection.field.clone(),
                    requires_march: inspection.requires_march,
                };
                (subjects.iter().find(|subject| subject.pass == Some(pass)), Some(probe))
            }
        };

        let shown = subject.unwrap_or(final_image(subjects));
        if instrument.is_some() && shown.pass.is_none() {
            return Err(Diagnostic::error(format!("{} is a channel, and runs no code", shown.name)).into());
        }
        if instrument.is_none() && subject.is_some_and(|subject| self.is_compute(subject)) {
            let error = Diagnostic::error(format!("{} is a compute pass, and draws no image", shown.name));
            return Err(error.hint("probe one of its lines, or look at its work").into());
        }
        Ok(Selection {
            subject: shown.clone(),
            instrument,
        })
    }

    /// Returns a copy of the project with an instrumented copy of a pass for each measurement that `inspection` needs.
    ///
    /// A copy runs just before its original, so that it reads the same inputs. The last pass is made to draw into a
    /// float buffer, so that display passes can follow it.
    fn with_instrumented_copies(
        &self,
        inspection: &Inspection,
        selection: &Selection,
        subjects: &[Subject],
    ) -> InstrumentedProject {
        let mut project = Self {
            passes: Vec::new(),
            ..self.clone()
        };
        let mut values = selection.subject.input.clone();
        let mut nan_masks = Vec::new();
        let mut new_indices = Vec::new();
        for (index, original) in self.passes.iter().enumerate() {
            let is_subject = subjects.iter().any(|subject| subject.pass == Some(index));
            let is_shown = selection.subject.pass == Some(index);
            let shown_instrument = if is_shown { selection.instrument.clone() } else { None };
            if is_subject && (self.is_user_pass(original) || shown_instrument.is_some()) {
                if inspection.view == View::Nan && (inspection.subject.is_none() || is_shown) {
                    nan_masks.push(NanMask {
                        input: project.add_instrumented_copy(original, Instrument::NanOrigins),
                        is_canvas_sized: is_canvas_sized(original),
                    });
                }
                if inspection.profiles && !matches!(shown_instrument, Some(Instrument::Work { .. })) {
                    project.add_instrumented_copy(original, Instrument::Work { function: None });
                }
                if inspection.watches && original.role != Role::Cube {
                    project.add_instrumented_copy(original, Instrument::Values);
                }
                if let Some(instrument) = shown_instrument {
                    values = project.add_instrumented_copy(original, instrument);
                }
            }
            new_indices.push(project.passes.len());
            project.passes.push(original.clone());
        }

        if let Some(image) = project.passes.last_mut() {
            image.instrument = Some(Instrument::Unclamped);
        }
        InstrumentedProject {
            project,
            values,
            nan_masks,
            new_indices,
        }
    }

    /// Appends a copy of `original` that is compiled with `instrument` and has its own target. Returns its output.
    fn add_instrumented_copy(&mut self, original: &Pass, instrument: Instrument) -> Input {
        let copy = Pass {
            target: format!("{}measurement {}", Pass::INTERNAL_PREFIX, self.passes.len()),
            instrument: Some(instrument),
            ..original.clone()
        };
        let output = copy.output();
        self.passes.push(copy);
        output
    }

    /// Appends the final pass, which colours the texture `values` as `view` requires, and the passes that it depends
    /// on. `has_alpha` says whether the alpha channel of `values` is meaningful.
    fn add_display_passes(&mut self, view: &View, values: Input, nan_masks: Vec<NanMask>, has_alpha: bool) {
        let mut inputs = vec![values];
        if matches!(view, View::Cost | View::Work(_)) {
            let range = self.add_generated_pass("range", include_str!("heat_map_range.wgsl"), &inputs);
            inputs.push(range);
        }

        // If there are more masks than free channels, those of the last passes are shown.
        let mut mask_sum = String::from("vec4f()");
        for mask in nan_masks.into_iter().rev().take(limits::CHANNELS - 1) {
            mask_sum += &format!(" + textureLoad(iChannel{}, vec2i(at), 0)", inputs.len());
            inputs.push(if mask.is_canvas_sized {
                mask.input
            } else {
                self.add_unwrap_pass(mask.input)
            });
        }

        let color = match view {
            View::Plain => "show_plain(at)",
            View::Nan => &format!("show_nans(at, {mask_sum})"),
            View::Cost | View::Work(_) => "show_cost(at)",
            View::Probe(_) => "show_probe(at)",
        };
        let entry = format!("const HAS_ALPHA = {has_alpha}; fn mainImage(at: vec2f) -> vec4f {{ return {color}; }}");
        let code = [include_str!("display.wgsl"), include_str!("legend.wgsl"), &entry].concat();
        let display = Pass::generated("display", Role::Image, &code, &inputs, &mut self.sources);
        self.passes.push(display);
    }

    /// Appends a pass that lays `input` out on the canvas: a 2D texture scaled to fit, a cubemap as a panorama, or a
    /// volume as its slices. Returns the output of that pass.
    fn add_unwrap_pass(&mut self, input: Input) -> Input {
        let entry = match input.shape() {
            Shape::Flat => "fn mainImage(at: vec2f) -> vec4f { return unwrap_flat(iChannel0, at); }",
            Shape::Cube => "fn mainImage(at: vec2f) -> vec4f { return unwrap_cube(iChannel0, iChannel0Sampler, at); }",
            Shape::Volume => "fn mainImage(at: vec2f) -> vec4f { return unwrap_volume(iChannel0, at); }",
        };
        let code = [include_str!("unwrap.wgsl"), PANORAMA_WGSL, entry].concat();
        self.add_generated_pass(&format!("unwrap {}", self.passes.len()), &code, &[input])
    }

    /// Appends a pass that runs the WGSL `code` on `inputs` and draws into a float buffer. Returns that buffer.
    fn add_generated_pass(&mut self, name: &str, code: &str, inputs: &[Input]) -> Input {
        let mut pass = Pass::generated(name, Role::Image, code, inputs, &mut self.sources);
        pass.instrument = Some(Instrument::Unclamped);
        let output = pass.output();
        self.passes.push(pass);
        output
    }
}

/// Returns the subject that is the shader's final image: the last pass that draws a 2D texture.
fn final_image(subjects: &[Subject]) -> &Subject {
    subjects
        .iter()
        .rfind(|subject| subject.pass.is_some() && subject.input.shape() == Shape::Flat)
        .unwrap_or(&subjects[0])
}

/// Returns whether a pass draws a 2D texture whose pixels correspond one to one to those of the canvas.
fn is_canvas_sized(pass: &Pass) -> bool {
    pass.size == Size::Canvas && pass.role != Role::Cube
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gallery_scenes_compile_with_every_instrument() {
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
