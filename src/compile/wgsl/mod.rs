//! The WGSL front end: the user's tokens, then the declarations that they may use, through naga's parser.

mod clamps;
mod constants;
mod halves;
mod pointers;
mod returns;
mod swizzles;

use crate::compile::builtins::BUILTIN_VARIABLES;
use crate::compile::frontend::{ParsedPass, SourceMap, USER_PREFIX, error_at};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::Binding;
use crate::project::{Pass, Role};
use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::source::Sources;

/// The language extensions that naga lacks, and that this front end rewrites.
const REWRITTEN_EXTENSIONS: [&str; 2] = ["swizzle_assignment", "unrestricted_pointer_parameters"];

pub fn parse(pass: &Pass, sources: &Sources) -> Result<ParsedPass> {
    let code = constants::relax(&pass.code);
    let code = code.edited(|edits| {
        drop_rewritten_extensions(&code, edits);
        halves::rewrite_bitcasts(&code, edits);
        clamps::rewrite(&code, edits);
    });
    let pass = &Pass {
        code: code.edited(|edits| swizzles::spell_out(&code, edits)),
        ..pass.clone()
    };
    let (mut text, mut offsets) = (String::new(), Vec::new());
    let has_own_beat = pass
        .code
        .global_names()
        .any(|(at, mention)| pass.code[at].is("iBeat") && mention.symbol().is_some());
    for token in pass.code.iter() {
        text.push(' ');
        offsets.push((text.len() as u32, Some(token.span)));
        // `iBeat` is none of the site's names, so a shader may have it for itself.
        if (token.text.starts_with("hs_") || has_own_beat && token.is("iBeat")) && !token.generated {
            text += USER_PREFIX;
        }
        text += &token.text;
    }
    let user_end = text.len();
    offsets.push((user_end as u32, None));
    text += &declarations(pass);
    let call_start = text.len();
    text += match pass.role {
        Role::Image | Role::Buffer => "fn hs_main() { hs_color = mainImage(hs_FragCoord.xy); }",
        Role::Compute => "fn hs_main() { mainCompute(); }",
        Role::Cube => "fn hs_main() { hs_color = mainCubemap(hs_FragCoord.xy, vec3f(), hs_direction); }",
        Role::Sound => "fn hs_main() { hs_color = vec4f(mainSound(hs_sample, hs_seconds), 0.0, 0.0); }",
    };
    let map = SourceMap(offsets);

    let wrong_signature = || {
        let name = pass.code.iter().find(|token| token.is(pass.role.entry_point()));
        let message = format!(
            "the entry point must be declared as `{}`",
            pass.role.signature(pass.language())
        );
        Diagnostic::error(message).at(name.map(|name| sources.locate(name.span)))
    };
    let mut module = naga::front::wgsl::parse_str(&text).map_err(|fault| {
        let starts: Vec<_> = fault
            .labels()
            .filter_map(|(span, _)| Some(span.to_range()?.start))
            .collect();
        let at = starts.iter().find(|&&start| start < user_end).map(|&start| {
            &pass.code[map
                .0
                .partition_point(|&(offset, _)| offset as usize <= start)
                .saturating_sub(1)]
        });
        match at {
            _ if starts.iter().any(|&start| start >= call_start) => wrong_signature(),
            Some(token) if fault.message() == "type is too large" => {
                error_at(token, &crate::compile::usage::too_large("this type"), sources)
            }
            Some(token) => fault
                .notes()
                .fold(error_at(token, fault.message(), sources), Diagnostic::hint),
            None => error_at(&pass.code[pass.code.len() - 1], fault.message(), sources),
        }
    })?;
    module.entry_points.clear();
    returns::fill_unreachable(&mut module);
    pointers::specialise(&mut module).map_err(|error| map.error(error.span, &error.message, sources))?;
    let named = |name: &str| {
        module
            .functions
            .fetch_if(|function| function.name.as_deref() == Some(name))
    };
    let (main, entry) = named("hs_main")
        .zip(named(pass.role.entry_point()))
        .ok_or_else(wrong_signature)?;
    let parameters: Vec<_> = module.functions[entry]
        .arguments
        .iter()
        .map(|one| &module.types[one.ty].inner)
        .collect();
    let vector = |size| naga::TypeInner::Vector {
        size,
        scalar: naga::Scalar::F32,
    };
    let (vec2, vec3) = (&vector(naga::VectorSize::Bi), &vector(naga::VectorSize::Tri));
    let vec4 = &vector(naga::VectorSize::Quad);
    let (wanted, result) = match pass.role {
        Role::Image | Role::Buffer => (vec![vec2], Some(vec4)),
        Role::Cube => (vec![vec2, vec3, vec3], Some(vec4)),
        Role::Sound => (
            vec![
                &naga::TypeInner::Scalar(naga::Scalar::I32),
                &naga::TypeInner::Scalar(naga::Scalar::F32),
            ],
            Some(vec2),
        ),
        Role::Compute => (Vec::new(), None),
    };
    if parameters != wanted
        || module.functions[entry]
            .result
            .as_ref()
            .map(|own| &module.types[own.ty].inner)
            != result
    {
        return Err(wrong_signature().into());
    }
    if let Some((handle, _)) = module.global_variables.iter().find(|(handle, global)| {
        let is_storage = |slot: usize| global.name.as_ref() == Some(&pass.storages[slot].name);
        global.binding.is_some()
            && !super::storage::slot_of(global, pass).is_some_and(is_storage)
            && map.place(module.global_variables.get_span(*handle)).is_some()
    }) {
        let message =
            "halfshade supplies all bindings; remove this one, and use iTime, iChannel0, #iStorage and the like";
        return Err(map
            .error(module.global_variables.get_span(handle), message, sources)
            .into());
    }
    Ok(ParsedPass {
        module,
        main,
        map,
        tables: Vec::new(),
        text,
    })
}

/// Removes the extensions that naga would refuse from each `requires` directive.
fn drop_rewritten_extensions(code: &Code, edits: &mut Edits) {
    let is_rewritten = |at: usize| REWRITTEN_EXTENSIONS.contains(&code.text(at));
    for setting in &code.tree().global_directives {
        if !code[setting.start].is("requires") || !setting.clone().any(is_rewritten) {
            continue;
        }
        edits.remove(setting.clone());
        for name in setting.start + 1..setting.end {
            if code[name].is_word() && !is_rewritten(name) {
                edits
                    .insert(name, "requires")
                    .insert_copy(name, name..name + 1)
                    .insert(name, ";");
            }
        }
    }
}

fn declarations(pass: &Pass) -> String {
    let mut text = "\nvar<private> hs_color: vec4f;\n".to_owned();
    text.extend(BUILTIN_VARIABLES.iter().map(|variable| variable.wgsl_declaration(pass)));
    text.extend(super::channel_bindings(pass, |_| true).map(Binding::wgsl_declaration));
    if pass.code.enables_f16() {
        text += halves::FUNCTIONS;
    }
    text
}
