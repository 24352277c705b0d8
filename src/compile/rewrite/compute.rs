//! The compute path: takes out of a pass what only a fragment shader may do.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    DerivativeAxis, Expression, Function, Handle, ImageDimension, Literal, Module, SampleLevel, Span, TypeInner,
};

use crate::compile::glue::LinkedModule;
use crate::compile::ir::{self, Builder};
use crate::compile::uniformity::ExpressionSet;
use crate::plan::Binding;
use crate::project::Pass;

enum Replacement {
    /// A function of the glue, and its arguments. None is a bias of zero.
    Call(String, Vec<Option<Handle<Expression>>>),
    /// The channel has one level and one filter, so the lookup needs no derivative.
    LevelZero,
}

/// The replacements in one function, in the order of its expressions.
type Replacements = Vec<(Handle<Expression>, Replacement)>;

pub struct ComputeRewrite {
    functions: Vec<(Handle<Function>, Replacements)>,
    /// Where the pass first needs its neighbours' values.
    pub first_quad_use: Option<Span>,
    /// A lookup that has no compute form.
    pub first_offset_lookup: Option<Span>,
}

impl ComputeRewrite {
    pub fn analyze(module: &Module, info: &ModuleInfo, functions: &[Handle<Function>], pass: &Pass) -> Self {
        let mut plan = Self {
            functions: Vec::new(),
            first_quad_use: None,
            first_offset_lookup: None,
        };
        for &handle in functions {
            let function = &module.functions[handle];
            let mut replacements = Vec::new();
            for (at, expression) in function.expressions.iter() {
                let span = function.expressions.get_span(at);
                let Some(replacement) = replace(module, function, &info[handle], expression, pass) else {
                    continue;
                };
                if matches!(replacement, Replacement::Call(..)) {
                    if matches!(expression, Expression::ImageSample { offset: Some(_), .. }) {
                        plan.first_offset_lookup.get_or_insert(span);
                    }
                    plan.first_quad_use.get_or_insert(span);
                }
                replacements.push((at, replacement));
            }
            plan.functions.push((handle, replacements));
        }
        plan
    }

    /// Those that need their neighbours' values.
    pub fn derivative_sites(&self) -> ExpressionSet {
        let all = self
            .functions
            .iter()
            .flat_map(|(handle, own)| own.iter().map(move |(at, how)| (*handle, *at, how)));
        all.filter(|(.., how)| matches!(how, Replacement::Call(..)))
            .map(|(handle, at, _)| (handle, at))
            .collect()
    }

    /// Keeps only what leaves a fragment shader's picture as it is.
    pub fn level_zero_only(mut self) -> Self {
        for (_, replacements) in &mut self.functions {
            replacements.retain(|(_, how)| matches!(how, Replacement::LevelZero));
        }
        self
    }

    pub fn apply(self, linked: &mut LinkedModule) {
        for (handle, replacements) in self.functions {
            let handle = linked.user_functions[handle.index()];
            let mut function = std::mem::take(&mut linked.module.functions[handle]);
            let mut new = Builder(&mut function.expressions);
            let mut calls = Vec::new();
            for (at, replacement) in replacements {
                match (replacement, &mut new.0[at]) {
                    (Replacement::Call(name, arguments), _) => {
                        let given = arguments
                            .iter()
                            .map(|given| given.unwrap_or_else(|| new.literal(Literal::F32(0.0))));
                        calls.push((at, linked.glue_function(&name), given.collect()));
                    }
                    (Replacement::LevelZero, Expression::ImageSample { level, .. }) => *level = SampleLevel::Zero,
                    (Replacement::LevelZero, _) => {}
                }
            }
            ir::turn_into_calls(&mut function, calls);
            linked.module.functions[handle] = function;
        }
    }
}

/// A sampler that arrives as an argument could be any channel's. A compute pass reads level 0.
pub fn needs_derivatives(module: &Module, sampler: &Expression, pass: &Pass) -> bool {
    let binding = match *sampler {
        Expression::GlobalVariable(global) => module.global_variables[global].binding.map(|bound| bound.binding),
        _ => None,
    };
    pass.dispatch.is_none()
        && pass.channels.iter().enumerate().any(|(index, channel)| {
            binding.is_none_or(|binding| binding == Binding::channel_number(index) + 1)
                && channel
                    .as_ref()
                    .is_some_and(|channel| channel.sampling.needs_derivatives())
        })
}

fn replace(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    expression: &Expression,
    pass: &Pass,
) -> Option<Replacement> {
    let type_of = |value: Handle<Expression>| info[value].ty.inner_with(&module.types);
    match *expression {
        Expression::Derivative { axis, expr, .. } => {
            let axis = match axis {
                DerivativeAxis::X => 'x',
                DerivativeAxis::Y => 'y',
                DerivativeAxis::Width => 'w',
            };
            let components = if let TypeInner::Vector { size, .. } = *type_of(expr) {
                size as u8
            } else {
                1
            };
            Some(Replacement::Call(format!("d{axis}{components}"), vec![Some(expr)]))
        }
        Expression::ImageSample {
            image,
            sampler,
            coordinate,
            level: level @ (SampleLevel::Auto | SampleLevel::Bias(_)),
            ..
        } => {
            let needs_derivatives = needs_derivatives(module, &function.expressions[sampler], pass);
            let name = match type_of(image) {
                _ if !needs_derivatives => return Some(Replacement::LevelZero),
                TypeInner::Image {
                    dim: ImageDimension::Cube,
                    ..
                } => "sample_cube",
                TypeInner::Image {
                    dim: ImageDimension::D3,
                    ..
                } => "sample_3d",
                _ => "sample_2d",
            };
            let bias = if let SampleLevel::Bias(bias) = level {
                Some(bias)
            } else {
                None
            };
            Some(Replacement::Call(
                name.into(),
                vec![Some(image), Some(sampler), Some(coordinate), bias],
            ))
        }
        _ => None,
    }
}
