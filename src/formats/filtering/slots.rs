//! Finds the channels that take the user's pictures, in a shader that does not name them.

use crate::diagnostic::{Diagnostic, options};
use crate::media::Shape;
use crate::project::{Channel, Filter, Input, Pass, Role, Wrap};
use crate::syntax::files::Files;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::NameRole;

#[derive(Clone, PartialEq)]
enum Slot {
    /// The channel of this number, in each pass that reads it and has nothing there.
    Empty(usize),
    /// Every channel that has this.
    Taken(Input),
}

/// How many pictures the passes ask for by name.
pub fn named_count(passes: &[Pass]) -> usize {
    let channels = passes.iter().flat_map(|pass| pass.channels.iter().flatten());
    channels
        .filter_map(|channel| {
            if let Input::FilterInput { number, .. } = channel.input {
                Some(number + 1)
            } else {
                None
            }
        })
        .max()
        .unwrap_or(0)
}

/// Gives up to `count` of the passes' pictures over to the user's, and returns how many it has found. Channels with
/// nothing on them come first, then films, and then still pictures.
pub fn take(passes: &mut [Pass], count: usize, files: &mut Files) -> usize {
    let mut found = Vec::new();
    for pass in passes.iter().filter(|pass| pass.role != Role::Sound) {
        for (index, channel) in pass
            .channels
            .iter()
            .enumerate()
            .filter(|(index, _)| use_of(pass, *index).is_some())
        {
            match channel.as_ref().map(|channel| &channel.input) {
                None if index < 4 => found.push((0, index, Slot::Empty(index))),
                Some(input @ (Input::Video { .. } | Input::Webcam { .. })) => {
                    found.push((1, index, Slot::Taken(input.clone())))
                }
                Some(input @ Input::Image(still)) if still.shape == Shape::Flat && !is_data(input) => {
                    found.push((2, index, Slot::Taken(input.clone())));
                }
                _ => {}
            }
        }
    }
    found.sort_by_key(|(kind, index, _)| (*kind, *index));
    let mut slots = Vec::new();
    for (.., slot) in found {
        if slots.len() < count && !slots.contains(&slot) {
            slots.push(slot);
        }
    }
    for pass in passes {
        for (number, slot) in slots.iter().enumerate() {
            hand_over(pass, slot, number);
        }
        warn_of_empty_channels(files, pass);
    }
    slots.len()
}

fn hand_over(pass: &mut Pass, slot: &Slot, number: usize) {
    match slot {
        Slot::Empty(index) if pass.channels[*index].is_none() && use_of(pass, *index).is_some() => {
            let mut channel = Channel::clamped(Input::filter_input(number));
            // A shader from the site counts on mipmaps, and blurs with them.
            channel.sampling.mipmap = pass
                .code
                .iter()
                .any(|token| token.is("textureLod"))
                .then_some(Filter::Linear);
            pass.channels[*index] = Some(channel);
        }
        Slot::Empty(_) => {}
        Slot::Taken(old) => {
            for channel in pass
                .channels
                .iter_mut()
                .flatten()
                .filter(|channel| channel.input == *old)
            {
                let premultiplies = old.media().is_some_and(|media| media.premultiplies);
                (channel.input, channel.sampling.wrap) = (Input::FilterInput { number, premultiplies }, Wrap::Clamp);
            }
        }
    }
}

/// The site's noise, dither and font textures are no pictures.
fn is_data(input: &Input) -> bool {
    let stock = input.media().and_then(|media| media.stock());
    stock.is_some_and(|stock| ["noise", "bayer", "font"].iter().any(|word| stock.name.contains(word)))
}

/// Where the code first reads a channel.
fn use_of(pass: &Pass, index: usize) -> Option<SourceSpan> {
    let (code, name) = (&pass.code, format!("iChannel{index}"));
    let mut uses = code
        .global_names()
        .filter(|(_, mention)| mention.role == NameRole::Value)
        .map(|(at, _)| at);
    // On the site, every sampler of the user's own is the first channel.
    let samplers = code
        .tree()
        .globals
        .iter()
        .filter(|one| index == 0 && one.has_qualifier(code, "uniform") && code.text(one.ty.start) == "sampler2D");
    let own = samplers
        .flat_map(|one| &one.variables)
        .filter(|one| !code.text(one.name).starts_with("iChannel"));
    let used = uses
        .find(|&at| code[at].is(&name))
        .or_else(|| own.flat_map(|one| code.uses_of(one.name)).next());
    used.map(|at| code[at].span)
}

/// A shader pasted from the site comes without its channels, and is then black for no visible reason.
pub fn warn_of_empty_channels(files: &mut Files, pass: &Pass) {
    for index in (0..4).filter(|&index| pass.channels[index].is_none()) {
        if let Some(place) = use_of(pass, index) {
            let (texture, input) = (options::TEXTURE, options::INPUT);
            let warning = Diagnostic::warning(format!("nothing is on iChannel{index}, so it is black"));
            let hint = format!(
                "add a line such as #iChannel{index} \"picture.png\", or name the file with {texture} or {input}"
            );
            files.warn(warning.hint(hint), place);
        }
    }
}
