//! Gives values to the uniforms of compute.toys: the sliders, the mouse, the time and the keyboard.

use std::collections::HashSet;

use super::channels::MOUSE_TRACKER_CHANNEL;
use super::settings::Slider;
use crate::formats::LoadContext;
use crate::formats::compute::entry_points;
use crate::limits;
use crate::project::Pass;
use crate::project::parameters::{Control, Scalar, Value};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::{FileId, SourceSpan};
use crate::syntax::tree::Function;

/// Returns all the sliders of the compute.toys shader in `file`: the `listed` ones from its JSON file, and then one for
/// each other `custom.NAME` in its `tokens`.
///
/// Duplicates, names that are not identifiers, and sliders beyond the limit on parameters are dropped.
pub fn collect_sliders(listed: Vec<Slider>, tokens: &[Token], file: FileId) -> Vec<Slider> {
    let used_in_code = tokens
        .windows(3)
        .filter(|window| window[0].is("custom") && window[1].is(".") && window[2].is_word())
        .map(|window| Slider {
            name: window[2].text.to_string(),
            value: None,
            min_range: None,
            max_range: None,
        });

    let mut sliders: Vec<Slider> = Vec::new();
    for slider in listed.into_iter().chain(used_in_code) {
        let name_tokens = tokenize(&slider.name, Language::Wgsl, file);
        let is_identifier = matches!(&name_tokens[..], [word] if word.is_word() && word.is(&slider.name));
        let is_new = sliders.iter().all(|other| other.name != slider.name);
        if is_identifier && is_new && sliders.len() < limits::PARAMETERS {
            sliders.push(slider);
        }
    }
    sliders
}

/// The values of those compute.toys uniforms that are halfshade parameters, as WGSL tokens.
pub struct UniformValues {
    /// The value of each slider, each followed by a comma.
    sliders: Vec<Token>,
    /// The value of `mouse.zoom`.
    zoom: Vec<Token>,
}

impl UniformValues {
    /// Declares a parameter for each of the `sliders`, and the parameter `mouse_zoom` if the shader `uses_zoom`. A
    /// slider without a value or a range starts at 0.5, and runs from 0 to 1.
    pub fn declare(loading: &mut LoadContext, sliders: &[Slider], uses_zoom: bool, span: SourceSpan) -> Self {
        let wgsl = |text: &str| tokenize_generated(text, Language::Wgsl, span);
        let mut declare_float = |name: &str, default: f64, min: f64, max: f64| {
            let default = Value {
                scalar: Scalar::Float,
                numbers: vec![default],
            };
            let control = Control::from_range(&default, &[min], &[max], None).unwrap_or_default();
            loading.parameters.declare(&wgsl(name)[0], default, control, Vec::new())
        };

        let mut slider_values = Vec::new();
        for slider in sliders {
            let min = slider.min_range.unwrap_or(0.0);
            let max = slider.max_range.unwrap_or(1.0);
            slider_values.extend(declare_float(&slider.name, slider.value.unwrap_or(0.5), min, max));
            slider_values.extend(wgsl(","));
        }
        let zoom = if uses_zoom {
            declare_float("mouse_zoom", 1.0, 0.1, 10.0)
        } else {
            wgsl("1.0")
        };
        Self {
            sliders: slider_values,
            zoom,
        }
    }

    /// Returns the WGSL statements that must run before the entry point `function` of `shader`. They assign values to
    /// those of the prelude's variables, such as `time` and `mouse`, that the entry point uses directly or through
    /// other functions.
    pub fn initializers(&self, shader: &Pass, function: &Function) -> Vec<Token> {
        let wgsl = |text: &str| tokenize_generated(text, Language::Wgsl, shader.code[function.name].span);
        let used = used_prelude_globals(shader, function);
        let mut tokens = Vec::new();
        if used.contains("time") {
            tokens.extend(wgsl("time = Time(iTime, iTimeDelta, u32(iFrame));"));
        }
        if used.contains("dispatch") {
            tokens.extend(wgsl("dispatch.id = u32(iRepeat);"));
        }
        if used.contains("_keyboard") {
            tokens.extend(wgsl("toy_read_keys();"));
        }
        if used.contains("mouse") {
            let position = mouse_position("iMouse.xy", "vec2i(iResolution.xy) / 2");
            let drag_start = mouse_position("iMouse.zw", "vec2i()");
            let delta = match shader.channels[MOUSE_TRACKER_CHANNEL] {
                Some(_) => format!("vec2i(textureLoad(iChannel{MOUSE_TRACKER_CHANNEL}, vec2i(), 0).zw) * vec2i(1, -1)"),
                None => "vec2i()".into(),
            };
            tokens.extend(wgsl(&format!("mouse = Mouse({position},")));
            tokens.extend_from_slice(&self.zoom);
            tokens.extend(wgsl(&format!(", i32(iMouse.z > 0.0), {drag_start}, {delta});")));
        }
        if used.contains("custom") {
            tokens.extend(wgsl("custom = Custom("));
            tokens.extend_from_slice(&self.sliders);
            tokens.extend(wgsl("0.0);"));
        }
        tokens
    }
}

/// Returns a WGSL expression that converts `coordinates`, which are two components of Shadertoy's `iMouse`, into whole
/// pixels from the top left. Until the first click, the expression has the value `initial`.
fn mouse_position(coordinates: &str, initial: &str) -> String {
    let from_top_left = format!("vec2i(vec2f(abs({coordinates}).x, iResolution.y - 1.0 - abs({coordinates}).y))");
    format!("select({from_top_left}, {initial}, all(iMouse == vec4f()))")
}

/// Returns the global names that the entry point `function` uses, directly or through the functions that it calls, and
/// that are declared outside the shader's own file, as the prelude's are.
fn used_prelude_globals<'a>(shader: &'a Pass, function: &Function) -> HashSet<&'a str> {
    let code = &shader.code;
    let reachable = entry_points::reachable_functions(code, &[code.text(function.name)]);
    let mut names = HashSet::new();
    for callee in &code.tree().functions {
        if !reachable.contains(code.text(callee.name)) {
            continue;
        }
        for at in callee.body.clone().unwrap_or_default() {
            let Some(symbol) = code.symbol_at(at) else { continue };
            let is_member_access = code.text(at - 1) == ".";
            if symbol.is_global && code[symbol.name].span.file != shader.file && !is_member_access {
                names.insert(code.text(at));
            }
        }
    }
    names
}
