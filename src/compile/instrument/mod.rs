//! Makes a pass report on itself. Each instrument puts calls into the user's functions, on naga's IR, and writes the
//! WGSL that those calls reach.

mod costs;
mod loop_counters;
mod marches;
mod origins;
mod probe;
mod rounds;
mod rows;
mod steady;
mod surface;
mod values;
mod work;

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{Block, Expression, Function, Handle, Literal, Module, Span, Statement, TypeInner};

use super::frontend::{SourceMap, USER_PREFIX};
use super::ir::Builder;
use crate::diagnostic::Result;
use crate::plan::trace::{LineLocation, TraceLayout};
use crate::project::Pass;
use crate::project::inspection::Instrument;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// What the glue needs for an instrument.
pub struct Instrumentation {
    pub trace_layout: Option<TraceLayout>,
    /// Declarations, with the type `Trace` if there is a gauge.
    pub glue: String,
    /// Statements that run `hs_main` for `pixel`, and leave `hs_color`.
    pub entry_statements: String,
    /// How many of the module's last functions only stand for the glue's of the same names.
    pub stub_count: usize,
}

/// A module that is being instrumented.
pub struct Instrumenter<'a> {
    pass: &'a Pass,
    module: &'a mut Module,
    info: &'a ModuleInfo,
    /// Those that run, callees first.
    functions: &'a [Handle<Function>],
    map: &'a SourceMap,
    sources: &'a Sources,
    lines: HashMap<FileId, Vec<SourceSpan>>,
    glue: String,
    stubs: HashMap<String, Handle<Function>>,
}

impl<'a> Instrumenter<'a> {
    pub fn new(linker: &super::AnalyzedPass<'a>, info: &'a ModuleInfo, module: &'a mut Module) -> Self {
        let super::AnalyzedPass {
            pass,
            functions,
            map,
            sources,
            ..
        } = *linker;
        let (lines, glue, stubs) = Default::default();
        Self {
            pass,
            module,
            info,
            functions,
            map,
            sources,
            lines,
            glue,
            stubs,
        }
    }

    pub fn instrument(mut self, as_compute: bool) -> Result<Instrumentation> {
        let (gauge, run) = match &self.pass.instrument {
            None | Some(Instrument::Unclamped) => (None, "hs_main();".into()),
            Some(Instrument::LoopIterations) => rounds::fit(&mut self),
            Some(Instrument::NanOrigins) => origins::fit(&mut self),
            Some(Instrument::Work { function }) => work::fit(&mut self, function.as_deref()),
            Some(Instrument::Probe {
                line,
                field,
                requires_march,
            }) => probe::fit(&mut self, *line, field.as_deref(), *requires_march)?,
            Some(Instrument::Values) => values::fit(&mut self, as_compute),
        };
        Ok(Instrumentation {
            trace_layout: gauge,
            glue: self.glue,
            entry_statements: run,
            stub_count: self.stubs.len(),
        })
    }

    /// Calls a function of the glue. `define` gives what follows its name, and is asked only once.
    fn call(&mut self, at: &mut Cursor, name: &str, arguments: &[Handle<Expression>], define: impl FnOnce() -> String) {
        let stub = *self.stubs.entry(name.to_owned()).or_insert_with(|| {
            self.glue += &format!("fn {name}{}\n", define());
            self.module.functions.append(
                Function {
                    name: Some(name.into()),
                    ..Function::default()
                },
                Span::UNDEFINED,
            )
        });
        Builder(&mut at.function.expressions).call(at.block, stub, arguments);
    }

    /// Replaces each statement of a function, inner ones first, by whatever `emit` pushes for it.
    fn rewrite(&mut self, handle: Handle<Function>, mut emit: impl FnMut(&mut Self, &mut Cursor, Statement, Span)) {
        let mut function = std::mem::take(&mut self.module.functions[handle]);
        let mut body = std::mem::take(&mut function.body);
        super::ir::rewrite_statements(&mut body, &mut |statement, span, block| {
            emit(
                self,
                &mut Cursor {
                    function: &mut function,
                    block,
                },
                statement,
                span,
            );
        });
        self.module.functions[handle] = Function { body, ..function };
    }

    /// Only for an expression that the user's code had.
    fn type_of(&self, function: Handle<Function>, expression: Handle<Expression>) -> TypeInner {
        self.info[function][expression]
            .ty
            .inner_with(&self.module.types)
            .clone()
    }

    /// None for code of ours.
    fn spot(&mut self, span: Span) -> Option<LineLocation> {
        self.map.place(span).map(|place| self.spot_at(place))
    }

    fn spot_at(&mut self, place: SourceSpan) -> LineLocation {
        let lines = self
            .lines
            .entry(place.file)
            .or_insert_with(|| self.sources.lines(place.file));
        let origin = &self.sources[place.file].origin;
        let (file, name) = (origin.label(), origin.name());
        let line = lines.partition_point(|line| line.start <= place.start);
        LineLocation {
            tab: (name != file).then_some(name),
            file,
            line,
            is_library: self.sources.is_library(place.file),
        }
    }
}

/// The end of a block, where new code goes.
struct Cursor<'a> {
    function: &'a mut Function,
    block: &'a mut Block,
}

impl Cursor<'_> {
    fn evaluate(&mut self, expression: Expression) -> Handle<Expression> {
        let (is_ready, count) = (expression.needs_pre_emit(), self.function.expressions.len());
        let handle = self.function.expressions.append(expression, Span::UNDEFINED);
        if !is_ready {
            self.block.push(
                Statement::Emit(self.function.expressions.range_from(count)),
                Span::UNDEFINED,
            );
        }
        handle
    }

    fn number(&mut self, number: usize) -> Handle<Expression> {
        self.evaluate(Expression::Literal(Literal::U32(number as u32)))
    }
}

/// A name as the user wrote it. glslang adds a function's parameters to its name.
pub(super) fn source_name(name: &Option<String>) -> &str {
    let name = name
        .as_deref()
        .unwrap_or_default()
        .split('(')
        .next()
        .unwrap_or_default();
    name.strip_prefix(USER_PREFIX).unwrap_or(name)
}

/// Returns whether halfshade supplies the function, as it does some of GLSL's built-in ones.
fn is_supplied(function: &Function) -> bool {
    let name = function.name.as_deref().unwrap_or_default();
    name.starts_with("hs_") && !name.starts_with(USER_PREFIX)
}

/// Returns the expression that points to the whole variable, of which `pointer` may point to a part.
fn root_of(function: &Function, mut pointer: Handle<Expression>) -> Handle<Expression> {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer] {
        pointer = base;
    }
    pointer
}

/// Of a number or a vector.
fn scalar_and_width(ty: &TypeInner) -> Option<(naga::Scalar, usize)> {
    ty.vector_size_and_scalar()
        .map(|(size, scalar)| (scalar, size.map_or(1, |size| size as usize)))
}

/// The WGSL type of that many floats.
fn floats(width: usize) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][width - 1]
}
