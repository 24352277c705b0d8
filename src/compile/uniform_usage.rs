//! Finds the uniforms that a pass reads, so that the renderer can skip the pass while they stay the same. The answer
//! may have too many uniforms, but never too few.

use naga::{Expression, Function, Handle, Literal, Module, Statement};

use super::builtins::BuiltinVariable;
use super::ir::{for_each_statement, operands};
use super::live;
use crate::plan::uniforms::MAX_LIVE_PARAMETERS;
use crate::plan::{ParameterSet, UniformUsage};
use crate::project::Pass;

/// Returns the uniforms that `pass` reads. `variables` lists the built-in variables that its code reads, and
/// `functions` the functions that its entry point reaches.
pub fn uniforms_read(
    pass: &Pass,
    variables: &[&BuiltinVariable],
    module: &Module,
    functions: &[Handle<Function>],
) -> UniformUsage {
    let reads = |field| variables.iter().any(|variable| variable.reads_uniform(field));
    let parameters = if reads("parameters") {
        parameters_read(module, functions).unwrap_or(ParameterSet::ALL)
    } else {
        ParameterSet::default()
    };
    UniformUsage {
        time: reads("time"),
        time_delta: reads("time_delta"),
        rate: reads("rate"),
        number: reads("number"),
        date: reads("date"),
        beat_lead: reads("beat_lead"),
        mouse: reads("mouse"),
        pointer: reads("pointer"),
        view: reads("view"),
        view_change: reads("view_change"),
        display: reads("display"),
        probe: pass.is_instrumented(),
        channel_times: variables.iter().any(|variable| variable.name == "iChannelTime"),
        parameters,
    }
}

/// Returns the elements of the array of live parameters that `functions` read, or None if they use the array in any
/// other way than with a constant index.
fn parameters_read(module: &Module, functions: &[Handle<Function>]) -> Option<ParameterSet> {
    let mut parameters = ParameterSet::default();
    for &handle in functions {
        let function = &module.functions[handle];
        let is_array = |expression: &Handle<Expression>| match function.expressions[*expression] {
            Expression::GlobalVariable(global) => {
                module.global_variables[global].name.as_deref() == Some(live::UNIFORM)
            }
            _ => false,
        };
        for (_, expression) in function.expressions.iter() {
            if operands(expression).iter().any(is_array) {
                let index = constant_index(module, function, expression)?;
                if index >= MAX_LIVE_PARAMETERS {
                    return None;
                }
                parameters.insert(index);
            }
        }

        let mut is_passed_to_function = false;
        for_each_statement(&function.body, &mut |statement, _| {
            if let Statement::Call { arguments, .. } = statement {
                is_passed_to_function |= arguments.iter().any(is_array);
            }
        });
        if is_passed_to_function {
            return None;
        }
    }
    Some(parameters)
}

/// Returns the index of `access`, if that expression selects an element with a constant index.
fn constant_index(module: &Module, function: &Function, access: &Expression) -> Option<usize> {
    let index = match *access {
        Expression::AccessIndex { index, .. } => return Some(index as usize),
        Expression::Access { index, .. } => &function.expressions[index],
        _ => return None,
    };
    let value = match *index {
        Expression::Constant(constant) => &module.global_expressions[module.constants[constant].init],
        _ => index,
    };
    match *value {
        Expression::Literal(Literal::I32(index)) => usize::try_from(index).ok(),
        Expression::Literal(Literal::U32(index)) => Some(index as usize),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Options, compile};
    use crate::project::Project;

    /// Returns what a shader whose colour is `color` reads, after checking that GLSL and WGSL agree. If `color` is the
    /// parameter `A`, `B` or `C`, that one is live. There is also a function that reads other uniforms and is never
    /// called.
    fn usage_of(color: &str) -> UniformUsage {
        let glsl = format!(
            "const float A = 0.5; // [0, 1]
            const float B = 0.5; // [0, 1]
            const float C = 0.5; // [0, 1]
            vec4 unused() {{ return iTime + iMouse; }}
            void mainImage(out vec4 O, vec2 P) {{ O = vec4({color}); }}"
        );
        let wgsl = format!(
            "const A = 0.5; // [0, 1]
            const B = 0.5; // [0, 1]
            const C = 0.5; // [0, 1]
            fn unused() -> vec4f {{ return iTime + iMouse; }}
            fn mainImage(P: vec2f) -> vec4f {{ return vec4f({}); }}",
            color.replace("float(", "f32(")
        );
        let [from_glsl, from_wgsl] = [("a.glsl", glsl), ("a.wgsl", wgsl)].map(|(name, text)| {
            let project = Project::from_source(name, &text).unwrap();
            let is_live = ["A", "B", "C"].map(|name| color == name);
            let pass = live::bind_to_uniform(&project.passes[0], &project.parameters, &is_live);
            let compiled = compile(&pass, &project.sources, &Options::for_tests()).unwrap();
            compiled.interface.traits.uniforms
        });
        assert_eq!(from_glsl, from_wgsl, "{color}");
        from_glsl
    }

    #[test]
    fn each_built_in_variable_reads_only_its_own_uniforms() {
        type Expectation = fn(&mut UniformUsage);
        let cases: [(&str, Expectation); 10] = [
            ("iResolution.x + iChannelResolution[0].x", |_| {}),
            ("iTime", |usage| usage.time = true),
            ("iTimeDelta", |usage| usage.time_delta = true),
            ("iFrameRate", |usage| usage.rate = true),
            ("float(iFrame)", |usage| usage.number = true),
            ("iDate", |usage| usage.date = true),
            ("iMouse", |usage| usage.mouse = true),
            ("iChannelTime[1]", |usage| usage.channel_times = true),
            ("B", |usage| usage.parameters.insert(1)),
            ("iBeat", |usage| {
                usage.time = true;
                usage.beat_lead = true;
            }),
        ];
        for (color, expect) in cases {
            let mut expected = UniformUsage::default();
            expect(&mut expected);
            assert_eq!(usage_of(color), expected, "{color}");
        }
    }
}
