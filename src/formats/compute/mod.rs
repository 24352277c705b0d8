//! The directives `#iStorage`, `#iCompute` and `#iSize`.

pub mod counts;
pub mod entry_points;
mod evaluate;
mod number;

use self::counts::{CountEvaluator, split_arguments};
use super::LoadContext;
use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::limits;
use crate::plan::{Binding, Dispatch, Extent, Formula, Storage};
use crate::project::{Pass, Role, Size};
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::{Code, Language};

const OPTIONS: [&str; 3] = ["group", "repeat", "once"];
/// For a grid of one, two and three dimensions.
const GROUPS: [[u32; 3]; 3] = [[64, 1, 1], [8, 8, 1], [4, 4, 4]];
/// The largest multiple of the canvas's size that `#iSize` takes.
const MAX_SCALE: f64 = 16.0;

/// `#iSize 0.5`, `#iSize 256x256` or `#iSize WIDTH, HEIGHT`
pub fn size(loading: &mut LoadContext, code: &Code, line: &[Token]) -> Result<Size> {
    let arguments = &line[1..];
    if let Some(pixels) = size_in_pixels(arguments) {
        return Ok(Size::Fixed(pixels));
    }
    let mut counter = CountEvaluator { loading, code };
    match split_arguments(arguments)[..] {
        [width, height] => return Ok(Size::Formulas([counter.count(width)?, counter.count(height)?])),
        [scale] => {
            if let Ok(Formula::Number(scale)) = counter.number(scale)
                && scale > 0.0
                && scale <= MAX_SCALE
            {
                return Ok(Size::Scaled(scale as f32));
            }
        }
        _ => {}
    }
    let usage = format!("write #iSize 0.5 for a share of the canvas, up to {MAX_SCALE}, or #iSize 256x256 for pixels");
    Err(loading.files.sources.error(line[0].span, usage))
}

/// Parses `256x256`.
fn size_in_pixels(tokens: &[Token]) -> Option<[u32; 2]> {
    let text: String = tokens.iter().map(|token| token.text.as_str()).collect();
    let (width, height) = text.split_once('x')?;
    let side = |digits: &str| digits.parse().ok().filter(|&side: &u32| side > 0);
    Some([side(width)?, side(height)?])
}

/// `#iStorage TYPE NAME[COUNT] cleared`
pub fn declare_storage(loading: &mut LoadContext, pass: &mut Pass, line: &[Token]) -> Result<()> {
    let fail = |loading: &LoadContext, message: String| Err(loading.files.sources.error(line[0].span, message));
    let is_cleared = line[line.len() - 1].is("cleared");
    let declaration = &line[1..line.len() - usize::from(is_cleared || line[line.len() - 1].is(";"))];
    let open = declaration.iter().position(|token| token.is("[")).unwrap_or(0);
    let ([ty @ .., name], [_, count @ .., close]) = declaration.split_at(open) else {
        return fail(
            loading,
            "write #iStorage TYPE NAME[COUNT], or NAME[] for an element a pixel".into(),
        );
    };
    if ty.is_empty() || !name.is_word() || !close.is("]") {
        return fail(
            loading,
            "write #iStorage TYPE NAME[COUNT], and after it `cleared` or nothing".into(),
        );
    } else if pass.storages.iter().any(|storage| name.is(&storage.name)) {
        return fail(loading, format!("`{}` is declared twice", name.text));
    } else if pass.storages.len() == limits::STORAGE_BUFFERS {
        return fail(
            loading,
            format!(
                "this is one storage buffer more than the limit of {} a pass",
                limits::STORAGE_BUFFERS
            ),
        );
    }
    let count = if count.is_empty() {
        Formula::canvas_area()
    } else {
        CountEvaluator {
            loading,
            code: &pass.code,
        }
        .count(count)?
    };
    let location = Some(loading.files.sources.locate(name.span));
    let ours = |text: &str| tokenize_generated(text, pass.language(), name.span);
    let tokens = match pass.language() {
        Language::Glsl => [ty, std::slice::from_ref(name), &ours("[];")].concat(),
        Language::Wgsl => {
            wgsl_storage_declaration(pass.storages.len(), name, &[&ours("array<"), ty, &ours(">")].concat())
        }
    };
    (pass.code, pass.original_code) = (
        with_declaration(&pass.code, &tokens),
        with_declaration(&pass.original_code, &tokens),
    );
    pass.storages.push(Storage {
        is_cleared,
        ..Storage::new(&name.text, Extent::Elements(count), location)
    });
    Ok(())
}

pub fn wgsl_storage_declaration(slot: usize, name: &Token, ty: &[Token]) -> Vec<Token> {
    let ours = |text: &str| tokenize_generated(text, Language::Wgsl, name.span);
    let head = ours(&format!(
        "@group(0) @binding({}) var<storage, read_write>",
        Binding::storage_number(slot)
    ));
    [&head, std::slice::from_ref(name), &ours(":"), ty, &ours(";")].concat()
}

/// GLSL needs it after its type's struct and before its first use, and WGSL after any `enable`.
fn with_declaration(code: &Code, declaration: &[Token]) -> Code {
    let tree = code.tree();
    let name = tree
        .structs
        .iter()
        .filter_map(|one| one.name)
        .find(|&name| code[name].text == declaration[0].text);
    let after_struct = tree
        .globals
        .iter()
        .find(|global| name.is_some_and(|name| global.ty.contains(&name)));
    let at = match code.language() {
        Language::Glsl => after_struct.map_or(0, |global| (global.end + 1).min(code.len())),
        Language::Wgsl => code.len(),
    };
    code.edited(|edits| _ = edits.insert_tokens(at, declaration.to_vec()))
}

/// The passes of the `#iCompute` lines. `whole` loses what only they use.
pub fn split_off(loading: &mut LoadContext, whole: &mut Pass, lines: &[Vec<Token>]) -> Result<Vec<Pass>> {
    let mut passes: Vec<Pass> = Vec::new();
    for line in lines {
        let mut pass = compute_pass(loading, whole, line)?;
        if passes.len() == limits::COMPUTE_PASSES {
            let message = format!(
                "this is one compute pass more than the limit of {}",
                limits::COMPUTE_PASSES
            );
            return Err(loading.files.sources.error(line[0].span, message));
        }
        entry_points::remove_unreachable_functions(&mut pass);
        passes.push(pass);
    }
    let (code, names) = (
        &whole.code,
        passes.iter().map(|pass| pass.name.as_str()).collect::<Vec<_>>(),
    );
    let computed = entry_points::reachable_functions(code, &names);
    let drawn = entry_points::reachable_functions(code, &[Role::Image, Role::Cube, Role::Sound].map(Role::entry_point));
    // A function that nothing runs stays, so that its mistakes are told, unless it needs one that goes.
    let needs_compute = |name: &str| {
        entry_points::reachable_functions(code, &[name])
            .iter()
            .any(|one| computed.contains(one) && !drawn.contains(one))
    };
    let rest = entry_points::without_functions(code, |name| !drawn.contains(name) && needs_compute(name));
    whole.code = rest.edited(|edits| {
        for shared in rest
            .tree()
            .globals
            .iter()
            .filter(|global| global.has_qualifier(&rest, "shared"))
        {
            edits.remove(shared.qualifiers.start..shared.end + 1);
        }
    });
    Ok(passes)
}

/// `#iCompute FUNCTION X, Y, Z group X, Y, Z repeat N once`, of which only the function must be given.
fn compute_pass(loading: &mut LoadContext, whole: &Pass, line: &[Token]) -> Result<Pass> {
    let (code, sources) = (&whole.code, &loading.files.sources);
    let usage = sources.error(
        line[0].span,
        "write #iCompute FUNCTION COUNT, and after it `group 64`, `repeat 4` or `once`",
    );
    let name = line.get(1).filter(|name| name.is_word()).ok_or_else(|| usage.clone())?;
    let function = code.definitions(&name.text).next().ok_or_else(|| {
        let names = code.tree().functions.iter().map(|function| code.text(function.name));
        Error::new(unknown_name_message("function", &name.text, names)).with_default_location(sources.locate(name.span))
    })?;
    let location = Some(sources.locate(name.span));
    let mut counter = CountEvaluator { loading, code };
    let mut clauses = line[1..].chunk_by(|_, next| !OPTIONS.contains(&next.text.as_str()));
    let counts = split_arguments(&clauses.next().unwrap_or_default()[1..]);
    let mut invocations = [Formula::Width, Formula::Height, Formula::Number(1.0)];
    for (axis, count) in invocations.iter_mut().enumerate().filter(|_| !counts.is_empty()) {
        *count = counts
            .get(axis)
            .map_or(Ok(Formula::Number(1.0)), |tokens| counter.count(tokens))?;
    }
    let usual = GROUPS
        .get(counts.len().checked_sub(1).unwrap_or(1))
        .ok_or_else(|| usage.clone())?;
    let group = entry_points::declared_workgroup_size(code, function).map_or(Ok(*usual), |sides| {
        entry_points::evaluate_workgroup_size(&mut counter, sides)
    })?;
    let mut dispatch = Dispatch {
        invocations,
        workgroup_size: group,
        repeats: 1,
        runs_once: false,
        is_top_down: false,
        location,
    };
    for clause in clauses {
        match (clause[0].text.as_str(), &clause[1..]) {
            ("group", sides @ [_, ..]) => {
                dispatch.workgroup_size = entry_points::evaluate_workgroup_size(&mut counter, sides)?
            }
            ("repeat", count @ [_, ..]) => {
                dispatch.repeats = counter.constant_count(count, "repeats", limits::COMPUTE_REPEATS)?
            }
            ("once", []) => dispatch.runs_once = true,
            _ => return Err(usage),
        }
    }
    entry_points::create_pass(whole, function, dispatch, Vec::new(), &loading.files.sources)
}
