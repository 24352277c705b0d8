//! WebGL zeroes every variable where it is declared, and every `out` parameter. naga zeroes variables only on entry to
//! their function, which is enough outside loops.

use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::tree::Variable;

pub fn zero_variables(code: &Code, edits: &mut Edits) {
    let tree = code.tree();
    // The zero of a struct or an array has no short spelling. A twin that nothing writes to serves for any type.
    let twin = |variable: &Variable| format!("hs_zero{}", variable.name);
    let plain_zero = |variable: &Variable| {
        let ty = tree[variable.symbol].ty;
        ty.component_count()
            .map(|_| format!("{}(0)", ty.to_source(code.language(), |_| "")))
    };
    for function in &tree.functions {
        let Some(body) = &function.body else { continue };
        for parameter in function
            .parameters
            .iter()
            .filter(|parameter| parameter.has_qualifier(code, "out"))
        {
            let Some(variable) = parameter.variables.first() else {
                continue;
            };
            let zero = plain_zero(variable).unwrap_or_else(|| {
                let at = function.tokens.start;
                edits.insert_copy(at, parameter.ty.clone()).insert(at, &twin(variable));
                edits.insert_copy(at, variable.brackets.clone()).insert(at, ";");
                twin(variable)
            });
            edits
                .insert_copy(body.start, variable.name..variable.name + 1)
                .insert(body.start, &format!("= {zero};"));
        }
        for local in function.locals.iter().filter(|local| local.is_in_loop) {
            for variable in local.variables.iter().filter(|variable| variable.initializer.is_none()) {
                let zero = plain_zero(variable).unwrap_or_else(|| {
                    let at = variable.name;
                    edits
                        .insert(at, &twin(variable))
                        .insert_copy(at, variable.brackets.clone())
                        .insert(at, ",");
                    twin(variable)
                });
                edits.insert(variable.brackets.end, &format!("= {zero}"));
            }
        }
    }
}
