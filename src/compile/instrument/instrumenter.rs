//! The tools that all instruments use to insert calls into a module and to find source lines.

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{Block, Expression, Function, Handle, Literal, Module, Span, Statement, TypeInner};

use crate::compile::AnalyzedPass;
use crate::compile::frontend::SourceMap;
use crate::compile::ir::{self, Builder};
use crate::plan::trace::{LineLocation, TraceLayout};
use crate::project::Pass;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// What the glue needs in order to run an instrumented module.
pub struct Instrumentation {
    pub trace_layout: Option<TraceLayout>,
    /// WGSL declarations to add to the glue. They include the type `Trace` if there is a trace.
    pub glue: String,
    /// WGSL statements for the entry point, which run `hs_main` for `pixel` and leave the result in `hs_color`.
    pub entry_statements: String,
    /// How many functions at the end of the module are stubs, which the linker replaces with the glue's functions of
    /// the same names.
    pub stub_count: usize,
}

/// The parts of an [`Instrumentation`] that each instrument returns. The [`Instrumenter`] collects the others.
pub(super) struct InstrumentOutput {
    pub trace_layout: Option<TraceLayout>,
    pub entry_statements: String,
}

/// A module that is being instrumented.
pub struct Instrumenter<'a> {
    pub(super) pass: &'a Pass,
    pub(super) module: &'a mut Module,
    pub(super) info: &'a ModuleInfo,
    /// The functions that the entry point can reach, with callees before their callers.
    pub(super) functions: &'a [Handle<Function>],
    pub(super) map: &'a SourceMap,
    pub(super) sources: &'a Sources,
    /// The WGSL declarations that have been generated so far.
    pub(super) glue: String,
    /// The stub in the module for each glue function that has been called so far.
    stubs: HashMap<String, Handle<Function>>,
    /// A cache of the span of every line in each source file.
    lines: HashMap<FileId, Vec<SourceSpan>>,
}

impl<'a> Instrumenter<'a> {
    pub fn new(analyzed: &AnalyzedPass<'a>, info: &'a ModuleInfo, module: &'a mut Module) -> Self {
        Self {
            pass: analyzed.pass,
            module,
            info,
            functions: analyzed.functions,
            map: analyzed.map,
            sources: analyzed.sources,
            glue: String::new(),
            stubs: HashMap::new(),
            lines: HashMap::new(),
        }
    }

    /// Combines an instrument's output with the WGSL and the stubs that were collected while it ran.
    pub(super) fn finish(self, output: InstrumentOutput) -> Instrumentation {
        Instrumentation {
            trace_layout: output.trace_layout,
            glue: self.glue,
            entry_statements: output.entry_statements,
            stub_count: self.stubs.len(),
        }
    }

    /// Inserts a call to the glue function `name` at `cursor`.
    ///
    /// The first call to each name also defines the function: `define` returns its WGSL parameter list and body, and an
    /// empty stub is added to the module, to be replaced when the glue is linked.
    pub(super) fn call_glue(
        &mut self,
        cursor: &mut Cursor,
        name: &str,
        arguments: &[Handle<Expression>],
        define: impl FnOnce() -> String,
    ) {
        let stub = *self.stubs.entry(name.to_owned()).or_insert_with(|| {
            self.glue += &format!("fn {name}{}\n", define());
            let stub = Function {
                name: Some(name.into()),
                ..Function::default()
            };
            self.module.functions.append(stub, Span::UNDEFINED)
        });
        Builder(&mut cursor.function.expressions).call(cursor.block, stub, arguments);
    }

    /// Replaces each statement of a function, inner statements first, with whatever `emit` pushes to the cursor's
    /// block. The function is taken out of the module meanwhile, so that `emit` can use both it and the instrumenter.
    pub(super) fn rewrite_function(
        &mut self,
        handle: Handle<Function>,
        mut emit: impl FnMut(&mut Self, &mut Cursor, Statement, Span),
    ) {
        let mut function = std::mem::take(&mut self.module.functions[handle]);
        let mut body = std::mem::take(&mut function.body);
        ir::rewrite_statements(&mut body, &mut |statement, span, block| {
            let function = &mut function;
            emit(self, &mut Cursor { function, block }, statement, span);
        });
        self.module.functions[handle] = Function { body, ..function };
    }

    /// Returns the type of an expression. It must have been in the module before instrumentation, since the type
    /// information is not updated.
    pub(super) fn type_of(&self, function: Handle<Function>, expression: Handle<Expression>) -> TypeInner {
        let resolution = &self.info[function][expression].ty;
        resolution.inner_with(&self.module.types).clone()
    }

    /// Returns the source line that a span of the IR came from, or None for code that halfshade generated.
    pub(super) fn line_of(&mut self, span: Span) -> Option<LineLocation> {
        let source_span = self.map.place(span)?;
        Some(self.line_containing(source_span))
    }

    /// Returns the file, tab and line number at which a span of source text starts.
    pub(super) fn line_containing(&mut self, span: SourceSpan) -> LineLocation {
        let lines = self
            .lines
            .entry(span.file)
            .or_insert_with(|| self.sources.lines(span.file));
        let origin = &self.sources[span.file].origin;
        let file = origin.label();
        // Only a tab of Shadertoy JSON has a name that differs from its file.
        let name = origin.name();
        LineLocation {
            tab: (name != file).then_some(name),
            file,
            line: lines.partition_point(|line| line.start <= span.start),
            is_library: self.sources.is_library(span.file),
        }
    }
}

/// The position at which new code is inserted: the end of `block`, which belongs to `function`.
pub(super) struct Cursor<'a> {
    pub function: &'a mut Function,
    pub block: &'a mut Block,
}

impl Cursor<'_> {
    /// Adds an expression to the function and evaluates it at the cursor. Literals and pointers to variables get no
    /// `Emit` statement, because naga considers them always evaluated.
    pub fn evaluate(&mut self, expression: Expression) -> Handle<Expression> {
        if expression.needs_pre_emit() {
            self.function.expressions.append(expression, Span::UNDEFINED)
        } else {
            Builder(&mut self.function.expressions).emit(self.block, expression)
        }
    }

    /// Adds a `u32` literal to the function.
    pub fn u32_literal(&mut self, number: usize) -> Handle<Expression> {
        self.evaluate(Expression::Literal(Literal::U32(number as u32)))
    }
}
