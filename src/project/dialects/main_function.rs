//! GLSL that has a `main()` and declares its own inputs: what The Book of Shaders, glslViewer, GLSL Sandbox, the
//! VS Code extension and desktop OpenGL have in common.

use std::collections::{BTreeMap, HashMap};

use super::{Adapter, glsl_viewer, sandbox};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::edits::Edits;
use crate::project::lexer::Token;
use crate::project::outline::{Declaration, Outline};
use crate::project::{Language, SITE_UNIFORMS, Version};

/// What a vertex shader would hand on, where the name says no more.
const ACROSS_THE_CANVAS: &str = "vec4(gl_FragCoord.xy / iResolution.xy, 0, 1)";
/// The first of each of these arrays, and what it is here.
const OLD_ARRAYS: [(&str, &str); 2] = [("gl_FragData", "gl_FragColor"), ("gl_TexCoord", ACROSS_THE_CANVAS)];
/// WebGL 1 leaves these free for the user.
const LATER_KEYWORDS: [&str; 4] = ["smooth", "flat", "centroid", "uint"];

pub fn adapt(adapter: &mut Adapter) -> Result<()> {
    let has_main = adapter.pass.defines("main") && !(adapter.directives.is_strict && adapter.pass.defines("mainImage"));
    if !has_main && !adapter.pass.tokens.iter().any(|token| token.text.starts_with("u_")) {
        return Ok(());
    } else if has_main {
        refuse_blocks(adapter)?;
        free_later_keywords(adapter);
    }
    let tokens = adapter.pass.tokens.clone();
    let outline = Outline::of(&tokens);
    let mut inputs =
        Inputs { tokens: &tokens, has_main, renames: BTreeMap::new(), mentions: HashMap::new(), samplers: 0 };
    tokens.iter().for_each(|token| *inputs.mentions.entry(&token.text).or_default() += 1);
    let mut edits = Edits::new(&tokens, Language::Glsl);
    outline.globals.iter().try_for_each(|declaration| inputs.supply(adapter, declaration, &mut edits))?;
    for (at, four) in tokens.windows(4).enumerate().filter(|(_, four)| four[1].is("[") && four[2].is("0")) {
        if let Some((_, new)) = OLD_ARRAYS.iter().find(|(old, _)| four[0].is(old)) {
            edits.remove(at..at + 4).insert(at, new);
        }
    }
    if let Some(edited) = edits.apply() {
        (adapter.pass.tokens, adapter.pass.is_adapted) = (edited, true);
    }
    inputs.renames.iter().for_each(|(old, new)| adapter.rename(old, new));
    adapter.pass.is_adapted |= !inputs.renames.is_empty();
    if has_main {
        let finish = if inputs.renames.contains_key(sandbox::LAST_FRAME) { sandbox::ROUND_TO_BYTES } else { "" };
        call_main(adapter, output(&tokens, &outline), finish);
    }
    Ok(())
}

/// Gives values to the uniforms and varyings that a viewer would set.
struct Inputs<'a> {
    tokens: &'a [Token],
    has_main: bool,
    mentions: HashMap<&'a str, usize>,
    renames: BTreeMap<&'a str, String>,
    /// How many samplers of the user's own naming there have been.
    samplers: usize,
}

impl<'a> Inputs<'a> {
    fn supply(&mut self, adapter: &mut Adapter, declaration: &Declaration, edits: &mut Edits) -> Result<()> {
        let tokens = self.tokens;
        let is = |words: &[&str]| words.iter().any(|word| declaration.qualifier(tokens, word).is_some());
        let (is_uniform, is_varying) = (is(&["uniform"]), self.has_main && is(&["in", "varying"]));
        let mut values = Vec::new();
        for variable in declaration.variables.iter().filter(|_| is_uniform || is_varying) {
            let name = &tokens[variable.name];
            if tokens[declaration.ty.start].text.starts_with("sampler") {
                let channel = self.channel(adapter, name, declaration)?;
                self.renames.extend(channel.map(|channel| (name.text.as_str(), channel)));
            } else {
                let value = variable.brackets.is_empty().then(|| self.value(adapter, name)).flatten();
                values.push(value.or_else(|| is_varying.then(|| ACROSS_THE_CANVAS.into())));
            }
        }
        if values.iter().any(Option::is_some) {
            self.initialise(declaration, values, edits);
        }
        Ok(())
    }

    fn value(&mut self, adapter: &mut Adapter, name: &'a Token) -> Option<String> {
        if self.has_main && SITE_UNIFORMS.contains(&name.text.as_str()) {
            // It may have another type than the site's, such as `vec2 iResolution`.
            self.renames.insert(&name.text, format!("hs_own_{}", name.text));
            return Some(name.text.to_string());
        }
        let value = glsl_viewer::value(&name.text).or_else(|| sandbox::value(&name.text).filter(|_| self.has_main));
        if let Some(meant) = glsl_viewer::misspelt(&name.text).filter(|_| value.is_none()) {
            let warning = Diagnostic::warning(format!("nothing sets `{}`", name.text));
            adapter.files.warn(warning.hint(format!("did you mean `{meant}`?")), name.place);
        }
        value
    }

    /// A sampler with a name of the user's own takes the next channel, as a program would give it the next unit.
    fn channel(&mut self, adapter: &mut Adapter, name: &Token, declaration: &Declaration) -> Result<Option<String>> {
        let known = glsl_viewer::sampler(adapter, name, self.tokens.get(declaration.end))?;
        if known.is_some() || !self.has_main || name.text.starts_with("iChannel") {
            return Ok(known);
        } else if let Some(last_frame) = sandbox::sampler(adapter, name)? {
            return Ok(Some(last_frame));
        }
        let is_named = |index: usize| {
            ["iChannel", "u_tex"].iter().any(|stem| self.mentions.contains_key(&*format!("{stem}{index}")))
        };
        let free = (0..adapter.directives.channels.len()).filter(|&index| !is_named(index)).nth(self.samplers);
        let is_flat = self.tokens[declaration.ty.start].is("sampler2D");
        let Some(index) = free.filter(|&index| is_flat && index < 4 || adapter.directives.channels[index].is_some())
        else {
            let message = format!(
                "`{}` needs a file; give each sampler one with --texture, a cubemap as sky_{{}}.png",
                name.text
            );
            return Err(adapter.files.sources.error(name.place, message));
        };
        self.samplers += 1;
        Ok(Some(format!("iChannel{index}")))
    }

    /// Turns the variables that have `values` into plain ones.
    fn initialise(&self, declaration: &Declaration, values: Vec<Option<String>>, edits: &mut Edits) {
        let (start, ty) = (declaration.qualifiers.start, declaration.ty.clone());
        edits.remove(start..declaration.end + 1);
        for (variable, value) in declaration.variables.iter().zip(values) {
            match value {
                // Templates declare the time whether or not it is used, and a still picture should be drawn only once.
                Some(_) if self.mentions[self.tokens[variable.name].text.as_str()] == 1 => continue,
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
}

fn refuse_blocks(adapter: &Adapter) -> Result<()> {
    let opens_block = |three: &&[Token]| {
        ["uniform", "in", "out", "buffer"].contains(&&*three[0].text) && three[1].is_word() && three[2].is("{")
    };
    let block = adapter.pass.tokens.windows(3).find(opens_block);
    let message = "halfshade has no program to fill this block; declare its members one by one";
    block.map_or(Ok(()), |block| Err(adapter.files.sources.error(block[1].place, message)))
}

fn free_later_keywords(adapter: &mut Adapter) {
    for keyword in LATER_KEYWORDS {
        let is_declared =
            |pair: &[Token]| pair[1].is(keyword) && (pair[0].is("float") || pair[0].text.starts_with("vec"));
        if adapter.pass.tokens.windows(2).any(is_declared) {
            let tokens = adapter.pass.tokens.iter_mut();
            tokens.filter(|token| token.is(keyword)).for_each(|token| token.text = format!("{keyword}_").into());
        }
    }
}

/// The name and the type of the `out` variable at location 0, if there is one in place of `gl_FragColor`.
fn output<'a>(tokens: &'a [Token], outline: &Outline) -> Option<(&'a Token, &'a Token)> {
    let outputs = outline.globals.iter().filter(|global| global.qualifier(tokens, "out").is_some());
    let first =
        outputs.min_by_key(|output| output.qualifier(tokens, "location").is_some_and(|at| !tokens[at + 2].is("0")))?;
    Some((&tokens[first.variables[0].name], &tokens[first.ty.start]))
}

/// `finish` is code for after the call.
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
