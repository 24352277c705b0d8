//! WebGL zeroes every variable where it is declared, and every `out` parameter. naga zeroes variables only on entry to
//! their function, which is enough outside loops.

use crate::project::edits::Edits;
use crate::project::lexer::Token;
use crate::project::outline::{Declaration, Outline, Variable};

pub fn zero_variables(tokens: &[Token], outline: &Outline, edits: &mut Edits) {
    // The zero of a struct or an array has no short spelling. A twin that nothing writes to serves for any type.
    let twin = |variable: &Variable| format!("hs_zero{}", variable.name);
    let plain_zero = |declaration: &Declaration, variable: &Variable| {
        let ty = &tokens[declaration.ty.start].text;
        let is_plain = declaration.ty.len() == 1 && variable.brackets.is_empty() && super::names::is_value_type(ty);
        is_plain.then(|| format!("{ty}(0)"))
    };
    for function in &outline.functions {
        let Some(body) = &function.body else { continue };
        for parameter in function.parameters.iter().filter(|parameter| parameter.qualifier(tokens, "out").is_some()) {
            let variable = &parameter.variables[0];
            let zero = plain_zero(parameter, variable).unwrap_or_else(|| {
                let at = function.start;
                edits.copy(at, parameter.ty.clone()).insert(at, &twin(variable));
                edits.copy(at, variable.brackets.clone()).insert(at, ";");
                twin(variable)
            });
            edits.copy(body.start, variable.name..variable.name + 1).insert(body.start, &format!("= {zero};"));
        }
        let first_loop = body.clone().find(|&at| matches!(tokens[at].text.as_str(), "for" | "while" | "do"));
        for local in function.locals.iter().filter(|local| first_loop.is_some_and(|at| at < local.ty.start)) {
            for variable in local.variables.iter().filter(|variable| variable.value.is_none()) {
                let zero = plain_zero(local, variable).unwrap_or_else(|| {
                    let at = variable.name;
                    edits.insert(at, &twin(variable)).copy(at, variable.brackets.clone()).insert(at, ",");
                    twin(variable)
                });
                edits.insert(variable.brackets.end, &format!("= {zero}"));
            }
        }
    }
}
