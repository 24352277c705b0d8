//! Finishes the image pass, and adds a display pass where the entry file cannot render straight to the canvas.

use super::PassLoader;
use crate::formats::dialects::{self, AlphaMode};
use crate::project::{Channel, Filter, Input, Pass, Role, Sampling, Size, Wrap};

/// A pass that copies channel 0, pixel for pixel.
pub const COPY_BUFFER_WGSL: &str =
    "fn mainImage(pixel: vec2f) -> vec4f { return textureLoad(iChannel0, vec2i(pixel), 0); }";
/// A pass that stretches channel 0 over the canvas.
const STRETCH_BUFFER_WGSL: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    return textureSampleLevel(iChannel0, iChannel0Sampler, pixel / iResolution.xy, 0.0);
}";
/// A pass that blends channel 0 over black.
const BLEND_OVER_BLACK_WGSL: &str = "fn mainImage(pixel: vec2f) -> vec4f {
    let color = saturate(textureLoad(iChannel0, vec2i(pixel), 0));
    return vec4f(color.rgb * color.a, color.a);
}";

impl PassLoader<'_> {
    /// Makes the last pass suitable as the final image.
    ///
    /// The final image has 8 bits, the size of the canvas, and no second texture for its previous frame. So if the
    /// entry file has its own size or is read through a channel, it becomes a buffer, and a generated pass displays it.
    pub(super) fn finish_image(&mut self) {
        let Some(image) = self.passes.last() else { return };
        let output = Input::Buffer(image.target.clone());
        let has_own_size = image.size != Size::Canvas;
        let mut channels = self.passes.iter().flat_map(|pass| pass.channels.iter().flatten());
        let is_read_by_channel = channels.any(|channel| channel.input == output);

        if has_own_size {
            self.add_display_pass(output, STRETCH_BUFFER_WGSL);
        } else if is_read_by_channel {
            let code = match self.image_alpha {
                AlphaMode::OverBlack => BLEND_OVER_BLACK_WGSL,
                AlphaMode::Ignored => COPY_BUFFER_WGSL,
            };
            self.add_display_pass(output, code);
        } else if self.image_alpha == AlphaMode::OverBlack
            && let Some(image) = self.passes.last_mut()
        {
            dialects::blend_over_black(image);
        }
    }

    /// Turns the image pass into the last buffer, and adds a new image pass that reads that `buffer` with `wgsl`.
    fn add_display_pass(&mut self, buffer: Input, wgsl: &str) {
        for pass in &mut self.passes {
            if pass.role == Role::Image {
                pass.role = Role::Buffer;
            }
        }
        self.explicit_order.push(self.entry);

        let mut display = Pass::generated("feedback", Role::Image, wgsl, &[], &mut self.loading.files.sources);
        display.name = "display".into();
        display.channels[0] = Some(Channel {
            input: buffer,
            sampling: Sampling::without_mipmaps(Filter::Nearest, Wrap::Repeat),
            location: None,
        });
        self.passes.push(display);
    }
}
