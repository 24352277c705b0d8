//! compute.toys: every `@compute` function is a pass, and one of ours shows what they leave in `screen`.

mod names;
mod settings;

use std::cell::RefCell;

use self::settings::{Settings, Slider};
use super::{stand_ins, yield_to_user};
use crate::diagnostic::{Error, Result, unknown};
use crate::formats::compute::counts::{Counter, list, text_of};
use crate::formats::compute::{entries, wgsl_buffer};
use crate::formats::filtering::Stage;
use crate::formats::formula::{self, Term};
use crate::formats::{LoadOptions, Loading, parameters, site_media};
use crate::limits;
use crate::plan::{Binding, Dispatch, Extent, Formula, Operation, Storage, TargetFormat};
use crate::project::parameters::{Control, Scalar, Value};
use crate::project::{Channel, Filter, Input, Pass, Role, Sampling, Size, Wrap};
use crate::syntax::lexer::{Token, generate, tokenize};
use crate::syntax::preprocess::toys::STRING_LENGTH;
use crate::syntax::preprocess::{Setup, preprocess};
use crate::syntax::source::{FileId, Origin, Place};
use crate::syntax::tree::Function;
use crate::syntax::{Code, Language};

const BUFFER_BYTES: u64 = 128 << 20;
const MOST_BUFFERS: usize = 2;
/// Old files use these without declaring them.
const OLD_BUFFERS: [(&str, &str); 2] = [
    ("atomic_storage", "array<atomic<i32>>"),
    ("float_storage", "array<vec4f>"),
];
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
const LAST_MOUSE: usize = 9;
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
const SHOW_SCREEN: &str = "var screen: texture_2d<f32>;
fn mainImage(at: vec2f) -> vec4f {
    let light = textureLoad(screen, vec2i(vec2f(at.x, iResolution.y - at.y)), 0).rgb;
    return vec4f(select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308)), 1.0);
}";

pub fn is_toy(text: &str, file: FileId) -> bool {
    let tokens = if text.contains("compute") {
        tokenize(text, Language::Wgsl, file)
    } else {
        Vec::new()
    };
    let has = |words: &[&str]| {
        tokens
            .windows(words.len())
            .any(|run| run.iter().zip(words).all(|(one, word)| one.is(word)))
    };
    (has(&["@", "compute"]) || has(&["stage", "(", "compute"]))
        && !(has(&["#", "iCompute"]) || has(&["#", "iStorage"]) || has(&["@", "fragment"]) || has(&["var", "screen"]))
        && (has(&["(", "screen"]) || !has(&["fn", "mainImage"]) && !has(&["@", "binding"]))
}

pub fn load(loading: &mut Loading, file: FileId, options: &LoadOptions) -> Result<Stage> {
    let (mut settings, start) = (Settings::beside(loading, file)?, Place::start_of(file));
    let written = tokenize(&loading.files.sources[file].text, Language::Wgsl, file);
    complete_sliders(&mut settings.uniforms, &written);
    let (mut whole, directives) = read(loading, file, options, &settings)?;
    declare_buffers(loading, &mut whole, &directives)?;
    whole.written = whole.code.clone();
    let code = names::translate(
        &yield_to_user(&whole.code, &loading.files.sources),
        &loading.files.sources,
    );
    whole.code = parameters::declare_in_code(&mut loading.files, &mut loading.parameters, &code, &[])?;

    let mentions = |words: [&str; 3]| {
        written
            .windows(3)
            .any(|run| run.iter().zip(words).all(|(one, word)| one.is(word)))
    };
    let mut passes = Vec::new();
    connect_channels(loading, &mut whole, &settings, options, &mut passes);
    let values = Values::declare(loading, &settings.uniforms, mentions(["mouse", ".", "zoom"]), start);
    if mentions(["mouse", ".", "delta"]) {
        let mut last = Pass::generated(
            "last mouse",
            Role::Buffer,
            FOLLOW_MOUSE,
            &[],
            &mut loading.files.sources,
        );
        let channel = Channel {
            sampling: Sampling::plain(Filter::Nearest, Wrap::Clamp),
            ..Channel::clamped(last.output())
        };
        (last.size, last.channels[0], whole.channels[LAST_MOUSE]) =
            (Size::Fixed([1; 2]), Some(channel.clone()), Some(channel));
        passes.push(last);
    }
    passes.extend(compute_passes(loading, &whole, &directives, &values)?);

    let show = format!("@group(0) @binding({}) {SHOW_SCREEN}", Binding::of_storage(0));
    let display = Pass::generated("screen", Role::Image, &show, &[], &mut loading.files.sources);
    passes.push(Pass {
        name: "screen".into(),
        storages: whole.storages[..1].to_vec(),
        ..display
    });
    Ok(Stage::of(passes))
}

/// Leaves out those that are no names, and adds those that only the code has.
fn complete_sliders(sliders: &mut Vec<Slider>, written: &[Token]) {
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
        let is_name = matches!(&tokenize(&slider.name, Language::Wgsl, written[0].place.file)[..], [word] if word.is_word() && word.is(&slider.name));
        if is_name && sliders.len() < limits::PARAMETERS && sliders.iter().all(|other| other.name != slider.name) {
            sliders.push(slider);
        }
    }
}

/// The whole file with the prelude after it, and its directives.
fn read(
    loading: &mut Loading,
    file: FileId,
    options: &LoadOptions,
    settings: &Settings,
) -> Result<(Pass, Vec<Vec<Token>>)> {
    let format = if settings.float32_enabled {
        TargetFormat::Float
    } else {
        TargetFormat::Half
    };
    let pictures = [
        (
            "screen",
            "texture_storage_2d<rgba16float, write>".to_owned(),
            TargetFormat::Half,
            1,
        ),
        (
            "pass_out",
            format!("texture_storage_2d_array<{}, write>", format.wgsl()),
            format,
            4,
        ),
        ("pass_in", "texture_2d_array<f32>".to_owned(), format, 4),
    ];
    let fields: String = settings
        .uniforms
        .iter()
        .map(|slider| format!("{}: f32, ", slider.name))
        .collect();
    let mut prelude = format!("const toy_has_full_floats = {};\n", settings.float32_enabled);
    prelude += &format!(
        "struct Custom {{ {fields} toy_unused: f32 }}\n{}",
        include_str!("prelude.wgsl")
    );
    prelude.extend(
        names::aliases()
            .into_iter()
            .map(|(name, ty)| format!("alias {name} = {ty};\n")),
    );
    let mut storages = Vec::new();
    for (slot, (name, ty, format, layers)) in pictures.into_iter().enumerate() {
        prelude += &format!("@group(0) @binding({}) var {name}: {ty};\n", Binding::of_storage(slot));
        let follows = (name == "pass_in").then(|| "pass_out".into());
        storages.push(Storage {
            follows,
            ..Storage::new(name, Extent::Pictures { format, layers }, None)
        });
    }

    let constants = RefCell::new(vec![
        ("SCREEN_WIDTH".to_owned(), Formula::Width),
        ("SCREEN_HEIGHT".to_owned(), Formula::Height),
    ]);
    let calculate = |tokens: &[Token]| calculate(tokens, &mut constants.borrow_mut());
    let (Loading { files, parameters, .. }, length) = (&mut *loading, format!("STRING_MAX_LEN {STRING_LENGTH}"));
    let setup = Setup {
        include_folders: &options.include_folders,
        definitions: &[&length],
        epilogue: None,
        toys: Some(&calculate),
    };
    let read = preprocess(files, parameters, &[file], Language::Wgsl, &setup);
    Error::check(read.errors)?;
    let own = files.sources.add(Origin::Generated, prelude);
    let tokens = [
        &names::modernise(&read.code)[..],
        &tokenize(&files.sources[own].text, Language::Wgsl, own),
    ]
    .concat();
    let pass = Pass {
        includes: read.includes,
        survey: read.survey,
        is_adapted: true,
        storages,
        canvas_constants: constants.take(),
        ..Pass::new(
            "toy".into(),
            Role::Compute,
            Code::new(tokens, Language::Wgsl),
            vec![file],
        )
    };
    Ok((pass, read.directives))
}

/// The value of a `#calcdefine`. One that follows from the canvas's size becomes a further of the `constants`.
fn calculate(tokens: &[Token], constants: &mut Vec<(String, Formula)>) -> Result<String, String> {
    let mut named = |name: &str| {
        let found = constants.iter().find(|(known, _)| known == name);
        found
            .map(|(_, formula)| Term {
                formula: formula.clone(),
                is_whole: true,
            })
            .ok_or(format!("`{name}` is no macro"))
    };
    Ok(match formula::parse_code(&text_of(tokens), &mut named)? {
        Term {
            formula: Formula::Number(number),
            is_whole: true,
        } => number.to_string(),
        Term {
            formula: Formula::Number(number),
            is_whole: false,
        } => format!("{number:?}"),
        Term { formula, .. } => {
            constants.push((format!("toy_constant_{}", constants.len()), formula));
            constants[constants.len() - 1].0.clone()
        }
    })
}

fn declare_buffers(loading: &Loading, pass: &mut Pass, directives: &[Vec<Token>]) -> Result<()> {
    let sources = &loading.files.sources;
    let mut lines: Vec<_> = directives
        .iter()
        .filter(|line| line[0].is("storage"))
        .cloned()
        .collect();
    // The site's two buffers can also be declared as WGSL has it.
    let code = pass.code.clone();
    pass.code = code.edited(|edits| {
        for global in code.tree().globals.iter().filter(|global| global.has(&code, "storage")) {
            let named = global
                .variables
                .iter()
                .map(|variable| [&code[variable.name - 1..=variable.name], &code[global.ty.clone()]].concat());
            lines.extend(named);
            edits.remove(global.qualifiers.start..global.end + 1);
        }
    });
    if lines.is_empty() {
        for (name, ty) in OLD_BUFFERS {
            let used = pass.code.free_names().find(|&at| pass.code[at].is(name));
            lines.extend(used.map(|at| generate(&format!("storage {name} {ty}"), Language::Wgsl, pass.code[at].place)));
        }
    }
    let mut tokens = pass.code.to_vec();
    for (index, line) in lines.iter().enumerate() {
        let [_, name, ty @ ..] = &line[..] else {
            return Err(sources.error(line[0].place, "write #storage NAME TYPE"));
        };
        if index == MOST_BUFFERS {
            return Err(sources.error(
                name.place,
                format!("compute.toys has a limit of {MOST_BUFFERS} storage buffers"),
            ));
        }
        tokens.extend(wgsl_buffer(pass.storages.len(), name, ty));
        pass.storages.push(Storage::new(
            &name.text,
            Extent::UpTo(BUFFER_BYTES),
            Some(sources.locate(name.place)),
        ));
    }
    pass.code = Code::new(tokens, Language::Wgsl);
    Ok(())
}

/// `passes` gets those that make a channel's picture.
fn connect_channels(
    loading: &mut Loading,
    pass: &mut Pass,
    settings: &Settings,
    options: &LoadOptions,
    passes: &mut Vec<Pass>,
) {
    let linear = Sampling::plain(Filter::Linear, Wrap::Clamp);
    let filters = [
        Sampling::plain(Filter::Nearest, Wrap::Clamp),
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
    pass.channels[names::KEYBOARD] = channel(Input::Keyboard { tells_releases: false }, filters[0]);
    for index in 0..names::FIRST_SAMPLER {
        let name = format!("iChannel{index}");
        let Some(place) = pass.code.iter().find(|token| token.is(&name)).map(|token| token.place) else {
            continue;
        };
        let stem = settings
            .textures
            .get(index)
            .map(|texture| site_media::stem(&texture.img));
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
            (drawn.size, drawn.format, drawn.channels[0]) =
                (size, Some(TargetFormat::Half), input.map(Channel::clamped));
            passes.push(drawn);
            passes[passes.len() - 1].output()
        };
        let input = match (given, stem.filter(|stem| !["", "blank"].contains(stem))) {
            (None, _) => drawn(AS_LINEAR_LIGHT, Size::Canvas, Some(Input::given(index))),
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

/// The tokens of the parameters' values.
struct Values {
    sliders: Vec<Token>,
    zoom: Vec<Token>,
}

impl Values {
    fn declare(loading: &mut Loading, sliders: &[Slider], has_zoom: bool, place: Place) -> Self {
        let ours = |text: &str| generate(text, Language::Wgsl, place);
        let mut declare = |name: &str, value: f64, [least, most]: [f64; 2]| {
            let value = Value {
                scalar: Scalar::Float,
                numbers: vec![value],
            };
            let control = Control::between(&value, &[least], &[most], None).unwrap_or_default();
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
    fn statements(&self, whole: &Pass, function: &Function) -> Vec<Token> {
        let code = &whole.code;
        let (reached, ours) = (entries::reached(code, &[code.text(function.name)]), |text: &str| {
            generate(text, Language::Wgsl, code[function.name].place)
        });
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
                    .is_some_and(|symbol| symbol.is_global && code[symbol.name].place.file != whole.file)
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

fn compute_passes(
    loading: &mut Loading,
    whole: &Pass,
    directives: &[Vec<Token>],
    values: &Values,
) -> Result<Vec<Pass>> {
    let code = &whole.code;
    let functions: Vec<_> = code
        .tree()
        .functions
        .iter()
        .filter(|function| entries::is_marked(code, function))
        .collect();
    if let Some(extra) = functions.get(limits::COMPUTE_PASSES) {
        let message = format!(
            "this is one compute pass more than the limit of {}",
            limits::COMPUTE_PASSES
        );
        return Err(loading.files.sources.error(code[extra.name].place, message));
    } else if let Some(line) = directives.iter().find(|line| line[0].text.starts_with('i')) {
        let known = [
            "storage",
            "workgroup_count",
            "dispatch_count",
            "dispatch_once",
            "calcdefine",
        ];
        return Err(loading
            .files
            .sources
            .error(line[0].place, unknown("compute.toys directive", &line[0].text, known)));
    }
    let names: Vec<_> = functions.iter().map(|function| code.text(function.name)).collect();
    let (run, mut passes) = (entries::reached(code, &names), Vec::new());
    for function in &functions {
        let dispatch = dispatch(loading, whole, function, directives)?;
        let mut pass = entries::pass(
            whole,
            function,
            dispatch,
            values.statements(whole, function),
            &loading.files.sources,
        )?;
        if passes.len() + 1 < functions.len() {
            entries::trim(&mut pass);
        } else {
            // The last keeps the functions that nothing runs, so that their mistakes are told.
            let idle = code
                .tree()
                .functions
                .iter()
                .map(|one| code.text(one.name))
                .filter(|name| !run.contains(name));
            let kept = entries::reached(code, &idle.chain([code.text(function.name)]).collect::<Vec<_>>());
            pass.code = entries::without_functions(&pass.code, |name| run.contains(name) && !kept.contains(name));
        }
        // A scene that has one is compiled again for each size of the canvas.
        pass.canvas_constants
            .retain(|(name, _)| pass.code.iter().any(|token| token.is(name)));
        passes.push(pass);
    }
    if passes.is_empty() {
        let message = "there is no entry point; write `@compute @workgroup_size(16, 16)` before a function";
        return Err(Error::new(message).or_at(loading.files.sources.start_of(whole.file)));
    }
    Ok(passes)
}

fn dispatch(loading: &mut Loading, whole: &Pass, function: &Function, directives: &[Vec<Token>]) -> Result<Dispatch> {
    let (code, name) = (&whole.code, &whole.code[function.name]);
    let sides = entries::declared_group(code, function);
    let sides = sides.ok_or_else(|| {
        loading
            .files
            .sources
            .error(name.place, "this entry point needs a @workgroup_size")
    })?;
    let group = entries::group(&mut Counter { loading, code }, sides)?;
    let sources = &loading.files.sources;
    let count = |word: &Token| {
        let constant = whole
            .canvas_constants
            .iter()
            .find(|(name, _)| word.is(name))
            .map(|(_, formula)| formula.clone());
        let number = formula::literal(&word.text).map(|(_, number)| Formula::Number(number.trunc()));
        number
            .or(constant)
            .ok_or_else(|| sources.error(word.place, format!("`{}` is no number and no macro", word.text)))
    };
    // The site's own grid takes a side that is no plain number for 1.
    let covering = |axis: usize, side: Formula| {
        let divisor = list(sides)
            .get(axis)
            .and_then(|side| formula::literal(&side[0].text))
            .map_or(1.0, |(_, number)| number);
        Formula::Apply(
            Operation::Ceil,
            vec![Formula::Apply(Operation::Divide, vec![side, Formula::Number(divisor)])],
        )
    };
    let (mut grid, mut repeats) = (
        [
            covering(0, Formula::Width),
            covering(1, Formula::Height),
            Formula::Number(1.0),
        ],
        1,
    );
    for line in directives
        .iter()
        .filter(|line| line.get(1).is_some_and(|entry| entry.text == name.text))
    {
        match (line[0].text.as_str(), &line[2..]) {
            ("workgroup_count", [x, y, z]) => grid = [count(x)?, count(y)?, count(z)?],
            ("dispatch_count", [times]) => repeats = count(times)?.whole([1; 2]),
            ("dispatch_once", []) => repeats = 0,
            ("storage", _) => {}
            _ => {
                let forms = "write #workgroup_count ENTRY X Y Z, #dispatch_count ENTRY N or #dispatch_once ENTRY";
                return Err(sources.error(line[0].place, forms));
            }
        }
        if repeats > limits::REPEATS {
            return Err(sources.error(
                line[0].place,
                format!("{repeats} is past the limit of {} repeats", limits::REPEATS),
            ));
        }
    }
    let times_group = |axis: usize| {
        Formula::Apply(
            Operation::Multiply,
            vec![grid[axis].clone(), Formula::Number(group[axis].into())],
        )
    };
    let (invocations, location) = ([0, 1, 2].map(times_group), Some(sources.locate(name.place)));
    Ok(Dispatch {
        invocations,
        group,
        repeats: repeats.max(1),
        is_once: repeats == 0,
        is_top_down: true,
        location,
    })
}
