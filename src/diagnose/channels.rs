//! Calls that read a channel as another kind of texture than the one that is on it.

use super::{Checker, Finding};
use crate::diagnostic::options;
use crate::syntax::predeclared::Signature;
use crate::syntax::tree::ExpressionId;
use crate::syntax::types::{BaseType, Dimension, Type};

/// An argument of a call that names a channel.
struct ChannelArgument {
    /// Its index among the arguments.
    position: usize,
    /// The number in its name.
    channel: usize,
    /// The kind of texture that the channel has.
    dimension: Dimension,
}

impl Checker<'_> {
    /// The tree lets a channel stand for any kind of texture. This checks a call against the kind that it has.
    pub(super) fn check_channel_shape(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Finding> {
        let mut channels = (0..arguments.len())
            .filter_map(|position| self.channel_argument(arguments, position))
            .peekable();
        channels.peek()?;
        let takes_arguments = |signature: &Signature| {
            let mut pairs = arguments.iter().zip(signature.types());
            signature.parameters.len() == arguments.len()
                && pairs.all(|(&argument, wanted)| self.fits(self.tree[argument].ty, wanted))
        };
        let signatures = self.code.signatures(self.code.text(self.tree[callee].tokens.start));
        let fitting: Vec<&Signature> = signatures
            .iter()
            .map(|(signature, _)| signature)
            .filter(|signature| takes_arguments(signature))
            .collect();
        channels.find_map(|argument| {
            let wanted: Vec<Type> = fitting.iter().map(|one| one.parameters[argument.position].0).collect();
            self.wrong_shape(&argument, self.tree[arguments[argument.position]].tokens.start, &wanted)
        })
    }

    fn channel_argument(&self, arguments: &[ExpressionId], position: usize) -> Option<ChannelArgument> {
        let argument = &self.tree[arguments[position]];
        if argument.ty != texture(Dimension::Any) {
            return None;
        }
        let name = &self.code[argument.tokens.start];
        let channel = name.text.strip_prefix("iChannel")?.parse().ok()?;
        Some(ChannelArgument {
            position,
            channel,
            dimension: self.pass.channel_dimension(channel)?,
        })
    }

    /// `wanted` are the types that the call could take for the argument, whose name is the token `at`.
    fn wrong_shape(&self, argument: &ChannelArgument, at: usize, wanted: &[Type]) -> Option<Finding> {
        if wanted.iter().any(|&ty| texture(argument.dimension).converts_to(ty)) {
            return None;
        }
        let (dimension, example) = [
            (Dimension::Cube, "stock:forest"),
            (Dimension::D3, "stock:rgba-noise-3d"),
            (Dimension::D2, "stock:london"),
        ]
        .into_iter()
        .find(|(dimension, _)| wanted.contains(&texture(*dimension)))?;
        let channel = argument.channel;
        let held = match self.pass.channels[channel] {
            Some(_) => describe(argument.dimension),
            None => "nothing",
        };
        let message = format!(
            "this reads iChannel{channel} as {}, but {held} is on it",
            describe(dimension)
        );
        let hint = format!(
            "put one there with the line #iChannel{channel} \"{example}\", or give {example} as {}",
            options::TEXTURE
        );
        let mut finding = Finding::new("wrong-channel-type", at..at + 1, message).hint(hint);
        if dimension == Dimension::Cube {
            finding = finding.hint("a cubemap of your own is \"sky_{}.png\", where {} is px, nx, py, ny, pz and nz");
        }
        if dimension == Dimension::Cube && wanted.contains(&texture(Dimension::D3)) {
            finding = finding.hint("if a volume is meant, there is \"stock:rgba-noise-3d\"");
        }
        Some(finding)
    }
}

fn texture(dimension: Dimension) -> Type {
    BaseType::Texture(dimension).into()
}

fn describe(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Cube => "a cubemap",
        Dimension::D3 => "a volume",
        Dimension::D2 | Dimension::Any => "a 2D texture",
    }
}
