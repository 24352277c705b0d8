//! The site's uniforms: the sliders, the mouse, the time and the keyboard.

use super::channels::LAST_MOUSE;
use super::settings::Slider;
use crate::formats::LoadContext;
use crate::formats::compute::entry_points;
use crate::limits;
use crate::project::Pass;
use crate::project::parameters::{Control, Scalar, Value};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::Function;

/// Removes the sliders whose names are not identifiers, and adds those that only the code mentions.
pub fn complete_sliders(sliders: &mut Vec<Slider>, written: &[Token]) {
    let read = written
        .windows(3)
        .filter(|run| run[0].is("custom") && run[1].is(".") && run[2].is_word());
    let inferred = read.map(|run| Slider {
        name: run[2].text.to_string(),
        value: None,
        min_range: None,
        max_range: None,
    });
    for slider in std::mem::take(sliders).into_iter().chain(inferred) {
        let is_name = matches!(&tokenize(&slider.name, Language::Wgsl, written[0].span.file)[..], [word] if word.is_word() && word.is(&slider.name));
        if is_name && sliders.len() < limits::PARAMETERS && sliders.iter().all(|other| other.name != slider.name) {
            sliders.push(slider);
        }
    }
}

/// The tokens of the parameters' values.
pub struct Values {
    sliders: Vec<Token>,
    zoom: Vec<Token>,
}

impl Values {
    pub fn declare(loading: &mut LoadContext, sliders: &[Slider], has_zoom: bool, place: SourceSpan) -> Self {
        let ours = |text: &str| tokenize_generated(text, Language::Wgsl, place);
        let mut declare = |name: &str, value: f64, [least, most]: [f64; 2]| {
            let value = Value {
                scalar: Scalar::Float,
                numbers: vec![value],
            };
            let control = Control::from_range(&value, &[least], &[most], None).unwrap_or_default();
            loading.parameters.declare(&ours(name)[0], value, control, Vec::new())
        };
        let sliders = sliders.iter().flat_map(|slider| {
            let range = [slider.min_range.unwrap_or(0.0), slider.max_range.unwrap_or(1.0)];
            [declare(&slider.name, slider.value.unwrap_or(0.5), range), ours(",")].concat()
        });
        Self {
            sliders: sliders.collect(),
            zoom: if has_zoom {
                declare("mouse_zoom", 1.0, [0.1, 10.0])
            } else {
                ours("1.0")
            },
        }
    }

    /// The statements that fill those of the prelude's variables that `function` comes to read.
    pub fn statements(&self, whole: &Pass, function: &Function) -> Vec<Token> {
        let code = &whole.code;
        let (reached, ours) = (
            entry_points::reachable_functions(code, &[code.text(function.name)]),
            |text: &str| tokenize_generated(text, Language::Wgsl, code[function.name].span),
        );
        let bodies = code
            .tree()
            .functions
            .iter()
            .filter(|one| reached.contains(code.text(one.name)))
            .filter_map(|one| one.body.clone());
        let globals: Vec<_> = bodies
            .flatten()
            .filter(|&at| {
                code.symbol_at(at)
                    .is_some_and(|symbol| symbol.is_global && code[symbol.name].span.file != whole.file)
            })
            .collect();
        let from_top = |at: &str| format!("vec2i(vec2f(abs({at}).x, iResolution.y - 1.0 - abs({at}).y))");
        let unless_untouched =
            |start: &str, at: &str| format!("select({}, {start}, all(iMouse == vec4f()))", from_top(at));
        let delta = match whole.channels[LAST_MOUSE] {
            Some(_) => format!("vec2i(textureLoad(iChannel{LAST_MOUSE}, vec2i(), 0).zw) * vec2i(1, -1)"),
            None => "vec2i()".into(),
        };
        let mouse = [
            ours(&format!(
                "mouse = Mouse({},",
                unless_untouched("vec2i(iResolution.xy) / 2", "iMouse.xy")
            )),
            self.zoom.clone(),
            ours(&format!(
                ", i32(iMouse.z > 0.0), {}, {delta});",
                unless_untouched("vec2i()", "iMouse.zw")
            )),
        ];
        let statements = [
            ("time", ours("time = Time(iTime, iTimeDelta, u32(iFrame));")),
            ("dispatch", ours("dispatch.id = u32(iRepeat);")),
            ("_keyboard", ours("toy_read_keys();")),
            ("mouse", mouse.concat()),
            (
                "custom",
                [ours("custom = Custom("), self.sliders.clone(), ours("0.0);")].concat(),
            ),
        ];
        let is_read = |name: &str| globals.iter().any(|&at| code[at].is(name) && code.text(at - 1) != ".");
        statements
            .into_iter()
            .filter(|(name, _)| is_read(name))
            .flat_map(|(_, tokens)| tokens)
            .collect()
    }
}
