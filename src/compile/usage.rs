//! Finds what a pass's code reads and does, and checks that this is allowed for its kind of pass.

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{Expression, Function, GlobalVariable, Handle, Module, Span, Statement};

use super::builtins::{BUILTIN_VARIABLES, BuiltinVariable, VariesWith};
use super::frontend::{ParsedPass, SourceMap};
use super::ir::for_each_statement;
use super::storage::UsedStorage;
use super::{glsl, inlined_size, key_usage, size_limits, storage, uniform_usage};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::plan::{Binding, KeySet, ProgramTraits, UniformUsage};
use crate::project::{Pass, Role};
use crate::syntax::source::Sources;

/// The resources and features used by the code that a pass's entry point can reach.
pub struct Usage {
    /// The built-in variables that the code reads, such as `iTime`.
    pub variables: Vec<&'static BuiltinVariable>,
    /// The numbers of the channels that the code reads, in ascending order.
    pub channels: Vec<usize>,
    pub storages: Vec<UsedStorage>,
    /// Whether the code has a `discard`.
    pub discards: bool,
    /// Whether the code has a barrier or a subgroup operation, at which invocations wait for each other.
    pub synchronizes: bool,
    /// The keys that the code can read from the keyboard texture.
    pub keys: KeySet,
    pub uniforms: UniformUsage,
}

impl Usage {
    /// Finds what the parsed code of `pass` uses. Returns an error if the code is too large, assigns to a built-in
    /// variable, or uses something that this kind of pass does not have.
    ///
    /// `functions` lists the functions that the entry point reaches, with callees before their callers.
    pub fn analyze(
        pass: &Pass,
        parsed: &ParsedPass,
        info: &ModuleInfo,
        functions: &[Handle<Function>],
        sources: &Sources,
    ) -> Result<Self> {
        size_limits::check_variable_sizes(parsed, functions, sources)?;
        inlined_size::check(parsed, functions, inlined_size::ANY_DRIVER, sources)?;

        let module = &parsed.module;
        let main_info = &info[parsed.main];
        let mut variables = Vec::new();
        let mut channels = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            let uses = main_info[handle];
            if uses.is_empty() {
                continue;
            }
            let name = global.name.as_deref();
            if let Some(variable) = BUILTIN_VARIABLES.iter().find(|variable| name == Some(variable.name)) {
                if uses.contains(GlobalUse::WRITE) {
                    return Err(assignment_error(parsed, handle, variable, sources));
                }
                variables.push(variable);
            }
            if let Some(channel) = channel_number(global) {
                channels.push(channel);
            }
        }
        channels.sort_unstable();
        channels.dedup();

        let statements = StageSpecificStatements::find(module, functions);
        statements.check_allowed_in(pass.role, &parsed.map, sources)?;
        let usage = Self {
            uniforms: uniform_usage::uniforms_read(pass, &variables, module, functions),
            variables,
            channels,
            storages: storage::used_storages(module, main_info, pass),
            discards: main_info.may_kill || statements.discard.is_some(),
            synchronizes: statements.synchronization.is_some(),
            keys: key_usage::readable_keys(pass, module, info, functions),
        };
        usage.check_resources_are_available(pass, sources)?;
        Ok(usage)
    }

    /// Returns an error if a pass other than a compute pass reads a variable such as `gl_GlobalInvocationID`, or if the
    /// Sound pass uses a storage buffer.
    fn check_resources_are_available(&self, pass: &Pass, sources: &Sources) -> Result<()> {
        let mut variables = self.variables.iter();
        if pass.role != Role::Compute
            && let Some(variable) = variables.find(|variable| variable.varies_with == VariesWith::Invocation)
        {
            let names_variable = |text: &str| text == variable.name || glsl::canonical_name(text) == variable.name;
            let last_use = pass.code.iter().rfind(|token| names_variable(&token.text));
            let token = last_use.unwrap_or(&pass.code[0]);
            return Err(sources.error(token.span, format!("only a compute pass has `{}`", token.text)));
        }
        if pass.role == Role::Sound
            && let Some(used) = self.storages.first()
        {
            let storage = &pass.storages[used.slot];
            let message = format!(
                "the Sound pass cannot use `{}`, because audio is rendered ahead of the image",
                storage.name
            );
            return Err(Error::new(message).with_default_location(storage.location.clone()));
        }
        Ok(())
    }

    /// Returns the summary of this usage from which the renderer decides, for example, when a pass must be rendered
    /// again.
    pub fn traits(&self, pass: &Pass) -> ProgramTraits {
        let reads = |input| self.variables.iter().any(|variable| variable.varies_with == input);
        ProgramTraits {
            discards: self.discards,
            is_measurement: pass.is_instrumented(),
            is_internal: pass.target.starts_with(Pass::INTERNAL_PREFIX),
            reads_time: reads(VariesWith::Time),
            reads_date: self.variables.iter().any(|variable| variable.name == "iDate"),
            reads_mouse: reads(VariesWith::Mouse),
            reads_pointer: reads(VariesWith::Pointer),
            reads_viewpoint: reads(VariesWith::Viewpoint),
            keys: self.keys,
            uniforms: self.uniforms,
        }
    }
}

/// Returns the number of the channel whose texture or sampler `global` is, or `None` for any other variable.
fn channel_number(global: &GlobalVariable) -> Option<usize> {
    // A channel's texture has an even binding number, and its sampler has the next one.
    let texture_binding = global.binding?.binding & !1;
    (0..limits::TEXTURES).find(|&channel| Binding::channel_number(channel) == texture_binding)
}

/// The spans of the statements in a pass that only some kinds of pass may have.
#[derive(Default)]
struct StageSpecificStatements {
    /// The last `discard`.
    discard: Option<Span>,
    /// The last barrier or subgroup operation.
    synchronization: Option<Span>,
}

impl StageSpecificStatements {
    /// Searches `functions` for `discard` statements, barriers and subgroup operations.
    fn find(module: &Module, functions: &[Handle<Function>]) -> Self {
        let mut found = Self::default();
        for &function in functions {
            let body = &module.functions[function].body;
            for_each_statement(body, &mut |statement, span| match statement {
                Statement::Kill => found.discard = Some(span),
                Statement::ControlBarrier(_)
                | Statement::WorkGroupUniformLoad { .. }
                | Statement::SubgroupBallot { .. }
                | Statement::SubgroupGather { .. }
                | Statement::SubgroupCollectiveOperation { .. } => found.synchronization = Some(span),
                _ => {}
            });
        }
        found
    }

    /// Returns an error for a `discard` in a compute pass, or for a barrier or subgroup operation in any other pass.
    fn check_allowed_in(&self, role: Role, map: &SourceMap, sources: &Sources) -> Result<()> {
        if role == Role::Compute
            && let Some(span) = self.discard
        {
            let message = "a compute pass has no pixel to discard; use `return`";
            return Err(map.error(span, message, sources).into());
        }
        if role != Role::Compute
            && let Some(span) = self.synchronization
        {
            let message = "barriers and subgroup operations can be used only in a compute pass";
            return Err(map.error(span, message, sources).into());
        }
        Ok(())
    }
}

/// Returns the error for code that writes to the built-in `variable`, whose handle is `global`. The error points to the
/// first assignment to the variable or to a part of it.
fn assignment_error(
    parsed: &ParsedPass,
    global: Handle<GlobalVariable>,
    variable: &BuiltinVariable,
    sources: &Sources,
) -> Error {
    let mut first_assignment = None;
    for (_, function) in parsed.module.functions.iter() {
        for_each_statement(&function.body, &mut |statement, span| {
            let Statement::Store { mut pointer, .. } = *statement else {
                return;
            };
            while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
                function.expressions[pointer]
            {
                pointer = base;
            }
            if function.expressions[pointer] == Expression::GlobalVariable(global) {
                first_assignment.get_or_insert(span);
            }
        });
    }
    let glsl_name = variable.name.replace("hs_", "gl_");
    let message = format!("`{glsl_name}` is read-only; copy it into a variable of your own");
    let span = first_assignment.unwrap_or_default();
    parsed.map.error(span, &message, sources).into()
}

/// Returns an error if a constructor in `module` has more elements than `limits::LIST_ELEMENTS`.
///
/// Call this after long constant arrays have been moved into their storage buffer and unused code has been removed,
/// because the limit does not apply to either.
pub fn check_list_lengths(module: &Module, map: &SourceMap, sources: &Sources) -> Result<()> {
    let is_too_long = |expression: &Expression| match expression {
        Expression::Compose { components, .. } => components.len() > limits::LIST_ELEMENTS,
        _ => false,
    };
    let function_arenas = module.functions.iter().map(|(_, function)| &function.expressions);
    for arena in function_arenas.chain([&module.global_expressions]) {
        if let Some(list) = arena.fetch_if(is_too_long) {
            let message = size_limits::list_too_long_message();
            return Err(map.error(arena.get_span(list), &message, sources).into());
        }
    }
    Ok(())
}
