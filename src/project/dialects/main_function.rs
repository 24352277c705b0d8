//! GLSL that has a `main()` and declares its own inputs: what The Book of Shaders, glslViewer, GLSL Sandbox, the
//! VS Code extension and desktop OpenGL have in common.

use std::collections::{BTreeMap, HashMap};

use super::{Adapter, glsl_viewer, sandbox};
use crate::diagnostic::Result;
use crate::project::edits::Edits;
use crate::project::lexer::Token;
use crate::project::outline::{Declaration, Outline};
use crate::project::{Language, Version};

/// What a vertex shader would hand on, where the name says no more.
const ACROSS_THE_CANVAS: &str = "vec4(gl_FragCoord.xy / iResolution.xy, 0, 1)";

pub fn adapt(adapter: &mut Adapter) -> Result<()> {
    let has_main = adapter.pass.defines("main") && !(adapter.directives.is_strict && adapter.pass.defines("mainImage"));
    if !has_main && !adapter.pass.tokens.iter().any(|token| token.text.starts_with("u_")) {
        return Ok(());
    }
    let tokens = adapter.pass.tokens.clone();
    let mut edits = Edits::new(&tokens, Language::Glsl);
    let (mut samplers, mut output) = (BTreeMap::new(), None);
    let mut mentions = HashMap::new();
    tokens.iter().for_each(|token| *mentions.entry(token.text.as_str()).or_default() += 1);
    for declaration in &Outline::of(&tokens).globals {
        let is = |words: &[&str]| words.iter().any(|word| declaration.qualifier(&tokens, word).is_some());
        let (is_uniform, is_varying) = (is(&["uniform"]), has_main && is(&["in", "varying"]));
        let mut supplied = HashMap::new();
        for (index, name) in declaration.variables.iter().map(|variable| &tokens[variable.name]).enumerate() {
            if has_main && is(&["out"]) {
                output = output.or(Some((name, &tokens[declaration.ty.start])));
            } else if is_uniform && tokens[declaration.ty.start].is("sampler2D") {
                let channel = match glsl_viewer::sampler(adapter, name, tokens.get(declaration.end))? {
                    None if has_main => sandbox::sampler(adapter, name)?,
                    found => found,
                };
                samplers.extend(channel.map(|channel| (name.text.as_str(), channel)));
            } else if is_uniform || is_varying {
                let value = glsl_viewer::value(&name.text).or_else(|| sandbox::value(&name.text).filter(|_| has_main));
                supplied
                    .extend(value.or_else(|| is_varying.then(|| ACROSS_THE_CANVAS.into())).map(|value| (index, value)));
            }
        }
        initialise(&tokens, declaration, &supplied, &mentions, &mut edits);
    }
    for at in (0..tokens.len().saturating_sub(3)).filter(|&at| tokens[at].is("gl_FragData") && tokens[at + 2].is("0")) {
        edits.remove(at..at + 4).insert(at, "gl_FragColor");
    }
    if let Some(edited) = edits.apply() {
        (adapter.pass.tokens, adapter.pass.is_adapted) = (edited, true);
    }
    samplers.iter().for_each(|(name, channel)| adapter.rename(name, channel));
    adapter.pass.is_adapted |= !samplers.is_empty();
    if has_main {
        let reads_last_frame = samplers.contains_key(sandbox::LAST_FRAME);
        call_main(adapter, output, if reads_last_frame { sandbox::ROUND_TO_BYTES } else { "" });
    }
    Ok(())
}

/// Turns the `supplied` variables of a declaration, given by their indices, into plain ones with those values.
fn initialise(
    tokens: &[Token],
    declaration: &Declaration,
    supplied: &HashMap<usize, String>,
    mentions: &HashMap<&str, usize>,
    edits: &mut Edits,
) {
    if supplied.is_empty() {
        return;
    }
    let (start, ty) = (declaration.qualifiers.start, declaration.ty.clone());
    edits.remove(start..declaration.end + 1);
    for (index, variable) in declaration.variables.iter().enumerate() {
        let name = &tokens[variable.name];
        match supplied.get(&index) {
            // Templates declare the time whether or not it is used, and a still picture should be drawn only once.
            Some(_) if mentions[name.text.as_str()] == 1 => continue,
            Some(value) => {
                edits.copy(start, ty.clone()).copy(start, variable.name..variable.name + 1);
                edits.insert(start, "=").copy(start, ty.clone()).insert(start, &format!("({value})"))
            }
            None => {
                let end = variable.value.as_ref().map_or(variable.brackets.end, |value| value.end);
                edits.copy(start, start..ty.end).copy(start, variable.name..end)
            }
        }
        .insert(start, ";");
    }
}

/// `output` is the name and the type of the `out` variable, if there is one in place of `gl_FragColor`.
fn call_main(adapter: &mut Adapter, output: Option<(&Token, &Token)>, finish: &str) {
    let Some(place) = adapter.first_mention("main") else { return };
    adapter.rename("mainImage", "hs_own_mainImage");
    adapter.rename("main", "hs_own_main");
    adapter.append("void mainImage(out vec4 hs_result, vec2 hs_pixel) { hs_own_main();", place);
    if let Some((name, ty)) = output {
        adapter.append("gl_FragColor = vec4(", place);
        adapter.pass.tokens.push(name.clone());
        adapter.append(if ty.is("vec3") { ", 1);" } else { ");" }, place);
    }
    adapter.append(&format!("{finish} }}"), place);
    // Without a version, glslViewer hands it to the desktop's driver, which takes an int where a float is needed.
    adapter.pass.version.get_or_insert(Version::Desktop);
}
