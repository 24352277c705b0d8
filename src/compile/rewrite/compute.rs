//! Lets a pass run as a compute shader, by replacing the operations that only a fragment shader has: derivatives, and
//! texture lookups that choose their mip level automatically.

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
    /// A call to a glue function that takes derivatives with quad operations.
    QuadCall {
        name: String,
        /// The call's arguments. None stands for a mip level bias of zero.
        arguments: Vec<Option<Handle<Expression>>>,
    },
    /// A lookup at mip level 0. The channel has one level and one filter, so no derivative is needed.
    LevelZero,
}

struct FunctionReplacements {
    function: Handle<Function>,
    /// The replaced expressions, in the order of the function's arena.
    replacements: Vec<(Handle<Expression>, Replacement)>,
}

/// The replacements that a pass needs in order to run as a compute shader.
pub struct ComputeRewrite {
    functions: Vec<FunctionReplacements>,
    /// The first operation that needs values from neighbouring pixels, if there is one.
    pub first_quad_use: Option<Span>,
    /// The first lookup that needs derivatives and also has a texel offset. Such a lookup has no compute equivalent.
    pub first_offset_lookup: Option<Span>,
}

impl ComputeRewrite {
    /// Finds every expression in `functions` that a compute shader cannot have, and chooses its replacement.
    pub fn analyze(module: &Module, info: &ModuleInfo, functions: &[Handle<Function>], pass: &Pass) -> Self {
        let mut rewrite = Self {
            functions: Vec::new(),
            first_quad_use: None,
            first_offset_lookup: None,
        };
        for &handle in functions {
            let function = &module.functions[handle];
            let mut replacements = Vec::new();
            for (value, expression) in function.expressions.iter() {
                let Some(replacement) = replacement_for(module, function, &info[handle], expression, pass) else {
                    continue;
                };
                if matches!(replacement, Replacement::QuadCall { .. }) {
                    let span = function.expressions.get_span(value);
                    rewrite.first_quad_use.get_or_insert(span);
                    if matches!(expression, Expression::ImageSample { offset: Some(_), .. }) {
                        rewrite.first_offset_lookup.get_or_insert(span);
                    }
                }
                replacements.push((value, replacement));
            }
            rewrite.functions.push(FunctionReplacements {
                function: handle,
                replacements,
            });
        }
        rewrite
    }

    /// Returns the derivatives and lookups that need values from neighbouring pixels.
    pub fn derivative_sites(&self) -> ExpressionSet {
        let mut sites = ExpressionSet::new();
        for FunctionReplacements { function, replacements } in &self.functions {
            for (value, replacement) in replacements {
                if matches!(replacement, Replacement::QuadCall { .. }) {
                    sites.insert((*function, *value));
                }
            }
        }
        sites
    }

    /// Keeps only the replacements that make a lookup read mip level 0 explicitly. Those are also valid in a fragment
    /// shader, and do not change its image.
    pub fn level_zero_only(mut self) -> Self {
        for function in &mut self.functions {
            function
                .replacements
                .retain(|(_, replacement)| matches!(replacement, Replacement::LevelZero));
        }
        self
    }

    /// Makes the replacements in the linked module: an expression becomes a call to the glue or a lookup at level 0.
    pub fn apply(self, linked: &mut LinkedModule) {
        for FunctionReplacements { function, replacements } in self.functions {
            let handle = linked.user_functions[function.index()];
            let mut function = std::mem::take(&mut linked.module.functions[handle]);
            let mut calls = Vec::new();
            for (value, replacement) in replacements {
                match replacement {
                    Replacement::QuadCall { name, arguments } => {
                        let mut builder = Builder(&mut function.expressions);
                        let arguments = arguments
                            .into_iter()
                            .map(|argument| argument.unwrap_or_else(|| builder.literal(Literal::F32(0.0))))
                            .collect();
                        calls.push((value, linked.glue_function(&name), arguments));
                    }
                    Replacement::LevelZero => {
                        if let Expression::ImageSample { level, .. } = &mut function.expressions[value] {
                            *level = SampleLevel::Zero;
                        }
                    }
                }
            }
            ir::turn_into_calls(&mut function, calls);
            linked.module.functions[handle] = function;
        }
    }
}

/// Returns whether a texture lookup through `sampler` may need derivatives, given how the pass samples its channels.
///
/// A sampler that is passed as an argument could belong to any channel, so all are checked. A compute pass never needs
/// derivatives, because it always reads level 0.
pub fn needs_derivatives(module: &Module, sampler: &Expression, pass: &Pass) -> bool {
    if pass.dispatch.is_some() {
        return false;
    }
    let binding = match *sampler {
        Expression::GlobalVariable(global) => module.global_variables[global].binding.map(|bound| bound.binding),
        _ => None,
    };
    pass.channels.iter().enumerate().any(|(index, channel)| {
        let may_be_this_channel = binding.is_none_or(|binding| binding == Binding::channel_number(index) + 1);
        may_be_this_channel
            && channel
                .as_ref()
                .is_some_and(|channel| channel.sampling.needs_derivatives())
    })
}

/// Returns what replaces `expression` in a compute shader, or None if it can stay. A derivative becomes a call to a
/// glue function such as `dx3`. A lookup with an automatic mip level becomes a call such as `sample_2d`, or reads level
/// 0.
fn replacement_for(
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
            let components = match *type_of(expr) {
                TypeInner::Vector { size, .. } => size as u8,
                _ => 1,
            };
            Some(Replacement::QuadCall {
                name: format!("d{axis}{components}"),
                arguments: vec![Some(expr)],
            })
        }
        Expression::ImageSample {
            image,
            sampler,
            coordinate,
            level: level @ (SampleLevel::Auto | SampleLevel::Bias(_)),
            ..
        } => {
            if !needs_derivatives(module, &function.expressions[sampler], pass) {
                return Some(Replacement::LevelZero);
            }
            let name = match type_of(image) {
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
            let bias = match level {
                SampleLevel::Bias(bias) => Some(bias),
                _ => None,
            };
            Some(Replacement::QuadCall {
                name: name.into(),
                arguments: vec![Some(image), Some(sampler), Some(coordinate), bias],
            })
        }
        _ => None,
    }
}
