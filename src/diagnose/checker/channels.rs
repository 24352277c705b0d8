//! Reports calls that read a channel as a different kind of texture than the one that is bound to it.

use super::Checker;
use crate::diagnose::finding::Finding;
use crate::diagnostic::options;
use crate::syntax::predeclared::Signature;
use crate::syntax::tree::ExpressionId;
use crate::syntax::types::{BaseType, Dimension, Type};

/// A stock texture of each kind, to use as an example in hints. The first kind that a call accepts is suggested.
const EXAMPLE_TEXTURES: [(Dimension, &str); 3] = [
    (Dimension::Cube, "stock:forest"),
    (Dimension::D3, "stock:rgba-noise-3d"),
    (Dimension::D2, "stock:london"),
];

/// An argument of a call that is a channel, such as `iChannel0`.
struct ChannelArgument {
    /// The index among the call's arguments.
    index: usize,
    /// The position of the channel's name in the tokens.
    token: usize,
    /// The number in the channel's name.
    channel: usize,
    /// The kind of texture that is bound to the channel.
    dimension: Dimension,
}

impl Checker<'_> {
    /// Checks each channel among the `arguments` of a call of `callee` against the kind of texture that is bound to it.
    /// The ordinary type check cannot do that, because the tree gives a channel a type that matches any texture.
    pub(super) fn check_channel_arguments(&self, callee: ExpressionId, arguments: &[ExpressionId]) -> Option<Finding> {
        let channels: Vec<_> = (0..arguments.len())
            .filter_map(|index| self.channel_argument(arguments, index))
            .collect();
        if channels.is_empty() {
            return None;
        }

        let accepts_arguments = |signature: &Signature| {
            let mut pairs = arguments.iter().zip(signature.types());
            signature.parameters.len() == arguments.len()
                && pairs.all(|(&argument, expected)| self.is_assignable(self.tree[argument].ty, expected))
        };
        let overloads = self.code.signatures(self.code.text(self.tree[callee].tokens.start));
        let matching: Vec<&Signature> = overloads
            .iter()
            .map(|(signature, _)| signature)
            .filter(|signature| accepts_arguments(signature))
            .collect();
        channels.iter().find_map(|argument| {
            let accepted_types: Vec<Type> = matching
                .iter()
                .map(|signature| signature.parameters[argument.index].0)
                .collect();
            self.check_channel_dimension(argument, &accepted_types)
        })
    }

    /// Describes `arguments[index]` if it is the name of one of the pass's channels.
    fn channel_argument(&self, arguments: &[ExpressionId], index: usize) -> Option<ChannelArgument> {
        let argument = &self.tree[arguments[index]];
        if argument.ty != texture_type(Dimension::Any) {
            return None;
        }
        let token = argument.tokens.start;
        let channel = self.code.text(token).strip_prefix("iChannel")?.parse().ok()?;
        Some(ChannelArgument {
            index,
            token,
            channel,
            dimension: self.pass.channel_dimension(channel)?,
        })
    }

    /// Returns an error if the texture that is bound to the channel `argument` has none of the `accepted_types` of the
    /// call. Its hints say how to bind a texture of the right kind.
    fn check_channel_dimension(&self, argument: &ChannelArgument, accepted_types: &[Type]) -> Option<Finding> {
        let bound_type = texture_type(argument.dimension);
        if accepted_types.iter().any(|&ty| bound_type.converts_to(ty)) {
            return None;
        }
        let (expected, example) = EXAMPLE_TEXTURES
            .into_iter()
            .find(|(dimension, _)| accepted_types.contains(&texture_type(*dimension)))?;

        let channel = argument.channel;
        let bound = match self.pass.channels[channel] {
            Some(_) => describe_dimension(argument.dimension),
            None => "nothing",
        };
        let message = format!(
            "this reads iChannel{channel} as {}, but {bound} is bound to it",
            describe_dimension(expected)
        );
        let hint = format!(
            "bind one with the line #iChannel{channel} \"{example}\", or give {example} as {}",
            options::TEXTURE
        );
        let mut finding = Finding::new("wrong-channel-type", argument.token..argument.token + 1, message).hint(hint);
        if expected == Dimension::Cube {
            finding = finding.hint("for your own cubemap, use \"sky_{}.png\", where {} is px, nx, py, ny, pz and nz");
            if accepted_types.contains(&texture_type(Dimension::D3)) {
                finding = finding.hint("if you meant a volume, use \"stock:rgba-noise-3d\"");
            }
        }
        Some(finding)
    }
}

fn texture_type(dimension: Dimension) -> Type {
    BaseType::Texture(dimension).into()
}

/// Returns the words that messages use for a kind of texture, such as "a cubemap".
fn describe_dimension(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Cube => "a cubemap",
        Dimension::D3 => "a volume",
        Dimension::D2 | Dimension::Any => "a 2D texture",
    }
}
