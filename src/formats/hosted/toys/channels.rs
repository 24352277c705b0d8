//! The site's textures and samplers, and the buffer that remembers the mouse, as channels.

use super::names;
use super::settings::Settings;
use crate::formats::hosted::stand_ins;
use crate::formats::{LoadContext, LoadOptions, site_media};
use crate::plan::TargetFormat;
use crate::project::{Channel, Filter, Input, Pass, Role, Sampling, Size, Wrap};

/// The site's own textures that are Shadertoy's too.
const STOCK: [(&str, &str); 9] = [
    ("noise0", "gray-noise-small"),
    ("noise1", "gray-noise-medium"),
    ("noise2", "rgba-noise-small"),
    ("noise3", "rgba-noise-medium"),
    ("noise4", "blue-noise"),
    ("bayer0", "bayer"),
    ("font0", "font"),
    ("codepage12", "font"),
    ("anim0", "nyancat"),
];
/// The channel that has the mouse's position and movement.
pub const LAST_MOUSE: usize = 9;
const BLACK: &str = "fn mainImage(at: vec2f) -> vec4f { return vec4f(0.0, 0.0, 0.0, 1.0); }";
/// Where the mouse is held, and how far it has moved since the frame before.
const FOLLOW_MOUSE: &str = "fn mainImage(at: vec2f) -> vec4f {
    let is_dragged = iMouse.z > 0.0 && iMouse.w <= 0.0;
    return vec4f(iMouse.xy, select(vec2f(), iMouse.xy - textureLoad(iChannel0, vec2i(), 0).xy, is_dragged));
}";
const AS_LINEAR_LIGHT: &str = "fn mainImage(at: vec2f) -> vec4f {
    let color = textureSampleLevel(iChannel0, iChannel0Sampler, vec2f(at.x, iResolution.y - at.y) / iResolution.xy, 0.0);
    let light = pow((max(color.rgb, vec3f()) + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(light, color.rgb / 12.92, color.rgb <= vec3f(0.04045)), color.a);
}";

/// Connects the samplers, the keyboard and the textures of `pass`. Passes that draw a texture are added to `passes`.
pub fn connect(
    loading: &mut LoadContext,
    pass: &mut Pass,
    settings: &Settings,
    options: &LoadOptions,
    passes: &mut Vec<Pass>,
) {
    let linear = Sampling::without_mipmaps(Filter::Linear, Wrap::Clamp);
    let filters = [
        Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp),
        linear,
        Sampling {
            mipmap: Some(Filter::Linear),
            ..linear
        },
    ];
    let channel = |input, sampling| {
        Some(Channel {
            input,
            sampling,
            location: None,
        })
    };
    for index in 0..names::SAMPLERS.len() {
        let wrap = if index < filters.len() {
            Wrap::Clamp
        } else {
            Wrap::Repeat
        };
        pass.channels[names::FIRST_SAMPLER + index] = channel(
            Input::Blank,
            Sampling {
                wrap,
                ..filters[index % filters.len()]
            },
        );
    }
    pass.channels[names::KEYBOARD] = channel(Input::Keyboard { has_release_row: false }, filters[0]);
    for index in 0..names::FIRST_SAMPLER {
        let name = format!("iChannel{index}");
        let Some(place) = pass.code.iter().find(|token| token.is(&name)).map(|token| token.span) else {
            continue;
        };
        let stem = settings
            .textures
            .get(index)
            .map(|texture| site_media::url_stem(&texture.img));
        let given = index
            .checked_sub(loading.input_count)
            .map(|index| options.textures.get(index));
        let mut drawn = |code: &str, size: Size, input: Option<Input>| {
            let mut drawn = Pass::generated(
                &format!("channel{index}"),
                Role::Buffer,
                code,
                &[],
                &mut loading.files.sources,
            );
            drawn.size = size;
            drawn.format = Some(TargetFormat::Half);
            drawn.channels[0] = input.map(Channel::clamped);
            passes.push(drawn);
            passes[passes.len() - 1].output()
        };
        let input = match (given, stem.filter(|stem| !["", "blank"].contains(stem))) {
            (None, _) => drawn(AS_LINEAR_LIGHT, Size::Canvas, Some(Input::filter_input(index))),
            (Some(Some(path)), _) => stand_ins::from_file(loading, path.clone()),
            (Some(None), None) => drawn(BLACK, Size::Fixed([128; 2]), None),
            (Some(None), Some(stem)) => stand_ins::find(loading, options, &[stem]).unwrap_or_else(|| {
                stand_ins::warn(loading, stem, place);
                stand_ins::from_stock(
                    STOCK
                        .iter()
                        .find(|(own, _)| *own == stem)
                        .map_or("london", |(_, stock)| stock),
                )
            }),
        };
        pass.channels[index] = channel(input, filters[2]);
    }
}

/// Returns the pass that `mouse.delta` comes from, and connects it to `pass`.
pub fn connect_last_mouse(loading: &mut LoadContext, pass: &mut Pass) -> Pass {
    let mut last_mouse = Pass::generated(
        "last mouse",
        Role::Buffer,
        FOLLOW_MOUSE,
        &[],
        &mut loading.files.sources,
    );
    let channel = Channel {
        sampling: Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp),
        ..Channel::clamped(last_mouse.output())
    };
    last_mouse.size = Size::Fixed([1; 2]);
    last_mouse.channels[0] = Some(channel.clone());
    pass.channels[LAST_MOUSE] = Some(channel);
    last_mouse
}
