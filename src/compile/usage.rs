//! What a pass's code reads and does, and whether that is within the limits.

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{Expression, Function, Handle, Statement};

use super::builtins::{BUILTIN_VARIABLES, BuiltinVariable, Change};
use super::frontend::{ParsedPass, SourceMap};
use super::ir::for_each_statement;
use super::{inlined_size, key_usage, storage};
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::plan::{Binding, KeySet, ProgramTraits};
use crate::project::{Pass, Role};
use crate::syntax::source::Sources;

pub struct Usage {
    pub variables: Vec<&'static BuiltinVariable>,
    pub channels: Vec<usize>,
    pub storages: Vec<storage::Used>,
    pub discards: bool,
    /// It has a barrier or a subgroup operation, at which invocations wait for one another.
    pub waits: bool,
    pub keys: KeySet,
}

impl Usage {
    /// `functions` are those that the entry point reaches, callees first.
    pub fn analyze(
        pass: &Pass,
        parsed: &ParsedPass,
        info: &ModuleInfo,
        functions: &[Handle<Function>],
        sources: &Sources,
    ) -> Result<Self> {
        let ParsedPass { module, main, .. } = parsed;
        check_sizes(parsed, functions, sources)?;
        inlined_size::check(parsed, functions, inlined_size::ANY_DRIVER, sources)?;
        let (storages, discards) = (storage::used(module, &info[*main], pass), info[*main].may_kill);
        let mut usage = Self {
            variables: Vec::new(),
            channels: Vec::new(),
            storages,
            discards,
            waits: false,
            keys: key_usage::readable_keys(pass, module, info, functions),
        };
        for (handle, global) in module
            .global_variables
            .iter()
            .filter(|(handle, _)| !info[*main][*handle].is_empty())
        {
            if let Some(variable) = BUILTIN_VARIABLES
                .iter()
                .find(|variable| global.name.as_deref() == Some(variable.name))
            {
                if info[*main][handle].contains(GlobalUse::WRITE) {
                    return Err(assignment_error(parsed, handle, variable, sources));
                }
                usage.variables.push(variable);
            }
            let binding = global.binding.map(|bound| bound.binding & !1);
            usage
                .channels
                .extend((0..limits::TEXTURES).find(|&channel| binding == Some(Binding::channel_number(channel))));
        }
        usage.channels.sort_unstable();
        usage.channels.dedup();
        let (mut discard, mut wait) = (None, None);
        for &function in functions {
            for_each_statement(&module.functions[function].body, &mut |one, span| match one {
                Statement::Kill => discard = Some(span),
                Statement::ControlBarrier(_)
                | Statement::WorkGroupUniformLoad { .. }
                | Statement::SubgroupBallot { .. }
                | Statement::SubgroupGather { .. }
                | Statement::SubgroupCollectiveOperation { .. } => wait = Some(span),
                _ => {}
            });
        }
        (usage.discards, usage.waits) = (usage.discards || discard.is_some(), wait.is_some());
        let misplaced = match pass.role {
            Role::Compute => discard.map(|span| (span, "a compute pass has no pixel to discard; use `return`")),
            _ => wait.map(|span| (span, "only a compute pass has other invocations to wait for")),
        };
        match misplaced {
            Some((span, message)) => Err(parsed.map.error(span, message, sources).into()),
            None => usage.check_names(pass, sources).map(|()| usage),
        }
    }

    /// Refuses what is not there for a pass of its kind.
    fn check_names(&self, pass: &Pass, sources: &Sources) -> Result<()> {
        let is_foreign = |one: &&&BuiltinVariable| one.changes_with == Change::Invocation && pass.role != Role::Compute;
        if let Some(variable) = self.variables.iter().find(is_foreign) {
            let is_it = |text: &str| text == variable.name || super::glsl::current_name(text) == variable.name;
            let name = pass
                .code
                .iter()
                .rfind(|token| is_it(&token.text))
                .unwrap_or(&pass.code[0]);
            return Err(sources.error(name.span, format!("only a compute pass has `{}`", name.text)));
        }
        match self
            .storages
            .first()
            .filter(|_| pass.role == Role::Sound)
            .map(|used| &pass.storages[used.slot])
        {
            Some(storage) => Err(Error::new(format!(
                "sound is made ahead of the picture, and cannot use `{}`",
                storage.name
            ))
            .with_default_location(storage.location.clone())),
            None => Ok(()),
        }
    }

    pub fn traits(&self, pass: &Pass) -> ProgramTraits {
        let follows = |change| self.variables.iter().any(|variable| variable.changes_with == change);
        ProgramTraits {
            discards: self.discards,
            is_measurement: pass.is_instrumented(),
            reads_time: follows(Change::Time),
            reads_date: self.variables.iter().any(|variable| variable.name == "iDate"),
            reads_mouse: follows(Change::Mouse),
            reads_pointer: follows(Change::Pointer),
            reads_viewpoint: follows(Change::Viewpoint),
            keys: self.keys,
        }
    }
}

fn assignment_error(
    parsed: &ParsedPass,
    global: Handle<naga::GlobalVariable>,
    variable: &BuiltinVariable,
    sources: &Sources,
) -> Error {
    let mut found = None;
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
            found = found.or((function.expressions[pointer] == Expression::GlobalVariable(global)).then_some(span));
        });
    }
    let message = format!(
        "`{}` is read-only; copy it into a variable of your own",
        variable.name.replace("hs_", "gl_")
    );
    parsed.map.error(found.unwrap_or_default(), &message, sources).into()
}

pub fn too_large(variable: &str) -> String {
    format!(
        "`{variable}` is larger than the array size limit of {} KiB",
        limits::VARIABLE_BYTES >> 10
    )
}

pub fn list_too_long() -> String {
    format!(
        "this list is past the limit of {} elements; a longer one must be a constant array of numbers or vectors",
        limits::LIST_ELEMENTS
    )
}

/// Call it once tables have moved into their buffer, and what is unused is gone.
pub fn check_list_lengths(module: &naga::Module, map: &SourceMap, sources: &Sources) -> Result<()> {
    let arenas = module.functions.iter().map(|(_, function)| &function.expressions);
    for arena in arenas.chain([&module.global_expressions]) {
        let is_too_long = |one: &Expression| matches!(one, Expression::Compose { components, .. } if components.len() > limits::LIST_ELEMENTS);
        if let Some(list) = arena.fetch_if(is_too_long) {
            return Err(map.error(arena.get_span(list), &list_too_long(), sources).into());
        }
    }
    Ok(())
}

fn check_sizes(
    ParsedPass { module, map, .. }: &ParsedPass,
    functions: &[Handle<Function>],
    sources: &Sources,
) -> Result<()> {
    let is_too_large = |ty: Handle<naga::Type>| {
        module.types[ty]
            .inner
            .try_size(module.to_ctx())
            .is_none_or(|size| size > limits::VARIABLE_BYTES)
    };
    let refuse_variable = |name: &Option<String>, span| {
        Err(map
            .error(span, &too_large(name.as_deref().unwrap_or_default()), sources)
            .into())
    };
    let mut variables = module
        .global_variables
        .iter()
        .filter(|(_, global)| global.binding.is_none());
    if let Some((handle, global)) = variables.find(|(_, global)| is_too_large(global.ty)) {
        return refuse_variable(&global.name, module.global_variables.get_span(handle));
    }
    for &handle in functions {
        let function = &module.functions[handle];
        if let Some((handle, local)) = function
            .local_variables
            .iter()
            .find(|(_, local)| is_too_large(local.ty))
        {
            return refuse_variable(&local.name, function.local_variables.get_span(handle));
        }
    }
    Ok(())
}
