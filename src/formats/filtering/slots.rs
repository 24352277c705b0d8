//! Chooses the channels that receive the `--input` images, in a shader that does not name them.

use crate::diagnostic::{Diagnostic, options};
use crate::media::Shape;
use crate::project::{Channel, Filter, Input, Pass, Role, Wrap};
use crate::syntax::Code;
use crate::syntax::files::Files;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::NameRole;

/// Parts of the names of the stock textures that a shader uses as data, and not as an image.
const DATA_TEXTURE_WORDS: [&str; 3] = ["noise", "bayer", "font"];

/// A set of channels, across all passes, that can receive one input image.
#[derive(Clone, PartialEq)]
enum Slot {
    /// The channel with this index, in each pass that reads it and has nothing bound to it.
    Unbound(usize),
    /// Every channel that has this source.
    Bound(Input),
}

/// The kinds of slot, in the order in which they are given inputs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Unbound,
    Video,
    Image,
}

/// Returns how many input images the passes ask for with `"input"`, `"input2"` and so on. The highest number counts.
pub fn named_input_count(passes: &[Pass]) -> usize {
    let mut count = 0;
    for channel in passes.iter().flat_map(|pass| pass.channels.iter().flatten()) {
        if let Input::FilterInput { number, .. } = channel.input {
            count = count.max(number + 1);
        }
    }
    count
}

/// Rebinds channels of `passes` to up to `count` input images, and returns how many inputs found a channel. It warns
/// about any channel that is read and is still unbound afterwards.
pub fn claim_channels(passes: &mut [Pass], count: usize, files: &mut Files) -> usize {
    let slots = choose_slots(passes, count);
    for pass in passes {
        for (number, slot) in slots.iter().enumerate() {
            bind_input(pass, slot, number);
        }
        warn_of_empty_channels(files, pass);
    }
    slots.len()
}

/// Chooses up to `count` slots for input images, among the channels that the code reads. Unbound channels come first,
/// then videos and then 2D images, each in the order of their channel indices.
fn choose_slots(passes: &[Pass], count: usize) -> Vec<Slot> {
    let mut candidates = Vec::new();
    for pass in passes.iter().filter(|pass| pass.role != Role::Sound) {
        for (index, channel) in pass.channels.iter().enumerate() {
            if first_use(pass, index).is_none() {
                continue;
            }
            let (priority, slot) = match channel.as_ref().map(|channel| &channel.input) {
                None if index < Pass::SHADERTOY_CHANNELS => (Priority::Unbound, Slot::Unbound(index)),
                Some(input @ (Input::Video { .. } | Input::Webcam { .. })) => {
                    (Priority::Video, Slot::Bound(input.clone()))
                }
                Some(input @ Input::Image(image)) if image.shape == Shape::Flat && !is_data_texture(input) => {
                    (Priority::Image, Slot::Bound(input.clone()))
                }
                _ => continue,
            };
            candidates.push((priority, index, slot));
        }
    }
    candidates.sort_by_key(|(priority, index, _)| (*priority, *index));

    let mut slots = Vec::new();
    for (.., slot) in candidates {
        if slots.len() < count && !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    slots
}

/// Binds the input image `number` to the channels of `pass` that belong to `slot`, clamped at its edges.
fn bind_input(pass: &mut Pass, slot: &Slot, number: usize) {
    match slot {
        Slot::Unbound(index) => {
            if pass.channels[*index].is_some() || first_use(pass, *index).is_none() {
                return;
            }
            let mut channel = Channel::clamped(Input::filter_input(number));
            // Shadertoy's textures have mipmaps by default, and shaders use them to blur.
            if pass.code.iter().any(|token| token.is("textureLod")) {
                channel.sampling.mipmap = Some(Filter::Linear);
            }
            pass.channels[*index] = Some(channel);
        }
        Slot::Bound(replaced) => {
            let premultiplies = replaced.media().is_some_and(|media| media.premultiplies);
            for channel in pass.channels.iter_mut().flatten() {
                if channel.input == *replaced {
                    channel.input = Input::FilterInput { number, premultiplies };
                    channel.sampling.wrap = Wrap::Clamp;
                }
            }
        }
    }
}

/// Returns whether `input` is one of Shadertoy's noise, dither or font textures, which an input image must not replace.
fn is_data_texture(input: &Input) -> bool {
    let stock = input.media().and_then(|media| media.stock());
    stock.is_some_and(|stock| DATA_TEXTURE_WORDS.iter().any(|word| stock.name.contains(word)))
}

/// Returns where the pass's code first reads the channel `index`, or None if it never does.
fn first_use(pass: &Pass, index: usize) -> Option<SourceSpan> {
    let code = &pass.code;
    let name = format!("iChannel{index}");
    for (position, identifier) in code.global_names() {
        if identifier.role == NameRole::Value && code[position].is(&name) {
            return Some(code[position].span);
        }
    }
    // On Shadertoy, a sampler that the shader declares itself reads channel 0.
    if index == 0 {
        first_custom_sampler_use(code)
    } else {
        None
    }
}

/// Returns where the code first uses a `uniform sampler2D` that is not named like a channel.
fn first_custom_sampler_use(code: &Code) -> Option<SourceSpan> {
    for global in &code.tree().globals {
        if !global.has_qualifier(code, "uniform") || code.text(global.ty.start) != "sampler2D" {
            continue;
        }
        for variable in &global.variables {
            if !code.text(variable.name).starts_with("iChannel")
                && let Some(position) = code.uses_of(variable.name).next()
            {
                return Some(code[position].span);
            }
        }
    }
    None
}

/// Warns about each of the first four channels that the pass reads although nothing is bound to it. Code that is pasted
/// from Shadertoy comes without its channels, and would otherwise be black for no visible reason.
pub fn warn_of_empty_channels(files: &mut Files, pass: &Pass) {
    for index in 0..Pass::SHADERTOY_CHANNELS {
        if pass.channels[index].is_none()
            && let Some(span) = first_use(pass, index)
        {
            let warning = Diagnostic::warning(format!("nothing is on iChannel{index}, so it is black"));
            let hint = format!(
                "add a line such as #iChannel{index} \"picture.png\", or name the file with {} or {}",
                options::TEXTURE,
                options::INPUT
            );
            files.warn(warning.hint(hint), span);
        }
    }
}
