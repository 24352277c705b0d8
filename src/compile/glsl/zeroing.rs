//! Initialises variables to zero as WebGL does.
//!
//! WebGL zeroes every variable where it is declared, and every `out` parameter. naga zeroes local variables only on
//! entry to their function, which is enough outside loops.
//!
//! GLSL has no short expression for the zero value of a struct or an array. Such a variable is therefore assigned from
//! a second variable of the same type, which nothing ever writes to.

use crate::syntax::Code;
use crate::syntax::edits::Edits;
use crate::syntax::tree::{Declaration, Function, Variable};

/// Adds edits that set every `out` parameter, and every uninitialised variable declared inside a loop, to zero.
pub fn zero_variables(code: &Code, edits: &mut Edits) {
    for function in &code.tree().functions {
        let Some(body) = &function.body else { continue };
        for parameter in &function.parameters {
            if parameter.has_qualifier(code, "out") {
                zero_out_parameter(code, edits, function, parameter, body.start);
            }
        }
        for declaration in function.locals.iter().filter(|declaration| declaration.is_in_loop) {
            for variable in &declaration.variables {
                if variable.initializer.is_none() {
                    zero_local(code, edits, variable);
                }
            }
        }
    }
}

/// Inserts an assignment of zero to `parameter` at `body_start`, the first token in the body of `function`. For a
/// struct or an array, the zero comes from a new global variable that is declared before the function.
fn zero_out_parameter(code: &Code, edits: &mut Edits, function: &Function, parameter: &Declaration, body_start: usize) {
    let Some(variable) = parameter.variables.first() else {
        return;
    };
    let zero = match zero_constructor(code, variable) {
        Some(constructor) => constructor,
        None => {
            let name = zero_variable_name(variable);
            let at = function.tokens.start;
            edits.insert_copy(at, parameter.ty.clone());
            edits.insert(at, &name);
            edits.insert_copy(at, variable.brackets.clone());
            edits.insert(at, ";");
            name
        }
    };
    edits.insert_copy(body_start, variable.name..variable.name + 1);
    edits.insert(body_start, &format!("= {zero};"));
}

/// Gives the local `variable` an initialiser of zero. For a struct or an array, `S s;` becomes `S zero, s = zero;`.
fn zero_local(code: &Code, edits: &mut Edits, variable: &Variable) {
    let zero = match zero_constructor(code, variable) {
        Some(constructor) => constructor,
        None => {
            let name = zero_variable_name(variable);
            edits.insert(variable.name, &name);
            edits.insert_copy(variable.name, variable.brackets.clone());
            edits.insert(variable.name, ",");
            name
        }
    };
    edits.insert(variable.brackets.end, &format!("= {zero}"));
}

/// Returns an expression such as `vec3(0)` for the zero value of `variable`, or `None` if it is a struct or an array.
fn zero_constructor(code: &Code, variable: &Variable) -> Option<String> {
    let ty = code.tree()[variable.symbol].ty;
    ty.component_count()?;
    Some(format!("{}(0)", ty.to_source(code.language(), |_| "")))
}

/// Returns a unique name for the never-written variable from which `variable` is zeroed.
fn zero_variable_name(variable: &Variable) -> String {
    format!("hs_zero{}", variable.name)
}
