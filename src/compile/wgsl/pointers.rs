//! Implements WGSL's `unrestricted_pointer_parameters`. naga passes only pointers to whole `function` and `private`
//! variables.
//!
//! A call with any other pointer goes to a copy of the callee, which is specialised for that pointer's access path. The
//! copy rebuilds the pointer from the variable and the indices: `f(&rows[i].tint)` becomes `f(&rows, i)`, or `f(i)` if
//! `rows` is global. Copies keep their names and spans, so messages and instruments see the function that was written.

use std::collections::HashMap;

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{
    AddressSpace, Arena, Block, Expression, Function, FunctionArgument, GlobalVariable, Handle, Module, Scalar, Span,
    Statement, Type, TypeInner,
};

use crate::compile::ir::{self, Builder};

/// The most expressions in all specialised copies together. Nested calls can double their number at each level.
const MAX_COPIED_EXPRESSIONS: usize = 500_000;

/// An error in the shader that is found while its pointer parameters are specialised.
pub struct PointerError {
    pub span: Span,
    pub message: String,
}

/// The route from a variable to what a pointer points at, without the values of its run-time indices.
#[derive(Clone, PartialEq, Eq, Hash)]
struct AccessPath {
    root: Root,
    steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Root {
    Global(Handle<GlobalVariable>),
    /// A variable that the callee cannot name, so it takes a pointer to the whole of it.
    Passed {
        name: Option<String>,
        pointer: TypeInner,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    /// A field, or an element at a constant index.
    Fixed(u32),
    /// An element at a run-time index of this type.
    Indexed(Scalar),
}

/// A function, with the access path of each parameter that is specialised.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    function: Handle<Function>,
    paths: Vec<Option<AccessPath>>,
}

/// A call as it is after the rewrite.
struct Call {
    callee: Variant,
    arguments: Vec<Handle<Expression>>,
}

/// Rewrites `module` so that functions only receive pointers that naga supports, by calling specialised copies of them.
/// A function that takes a pointer to workgroup or storage memory and is never called is dropped.
pub fn specialize(module: &mut Module) -> Result<(), PointerError> {
    let takes_pointer = |function| pointer_spaces(module, function).next().is_some();
    if !module.functions.iter().any(|(_, function)| takes_pointer(function)) {
        return Ok(());
    }
    let mut unspecialized = Vec::new();
    for (handle, function) in module.functions.iter() {
        if pointer_spaces(module, function).all(is_passable) {
            unspecialized.push(Variant {
                function: handle,
                paths: vec![None; function.arguments.len()],
            });
        }
    }
    let mut specializer = Specializer {
        module,
        functions: Arena::new(),
        variants: HashMap::new(),
        copied_expressions: 0,
    };
    for variant in unspecialized {
        specializer.instantiate(variant)?;
    }
    module.functions = specializer.functions;
    Ok(())
}

/// Returns the address space of each pointer parameter of `function`.
fn pointer_spaces<'a>(module: &'a Module, function: &'a Function) -> impl Iterator<Item = AddressSpace> + 'a {
    let arguments = function.arguments.iter();
    arguments.filter_map(|argument| module.types[argument.ty].inner.pointer_space())
}

/// Returns whether naga allows a function to take a pointer into the address space `space`.
fn is_passable(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Function | AddressSpace::Private)
}

struct Specializer<'a> {
    /// The module, which keeps its original functions until all variants have been created.
    module: &'a mut Module,
    /// The new functions, callees first.
    functions: Arena<Function>,
    variants: HashMap<Variant, Handle<Function>>,
    copied_expressions: usize,
}

impl Specializer<'_> {
    /// Returns the handle of the new function for `variant`. On first use, this copies the original function,
    /// specialises its pointer parameters, and redirects its calls to the variants that they need, which are created in
    /// turn.
    fn instantiate(&mut self, variant: Variant) -> Result<Handle<Function>, PointerError> {
        if let Some(&handle) = self.variants.get(&variant) {
            return Ok(handle);
        }
        let span = self.module.functions.get_span(variant.function);
        let mut function = self.module.functions[variant.function].clone();
        if variant.paths.iter().any(Option::is_some) {
            self.copied_expressions += function.expressions.len();
            if self.copied_expressions > MAX_COPIED_EXPRESSIONS {
                let message = format!(
                    "a function is compiled again for each field that its pointers lead to, and the copies exceed \
                     the limit of {MAX_COPIED_EXPRESSIONS} expressions"
                );
                return Err(PointerError { span, message });
            }
            self.rebuild_pointers(&mut function, &variant.paths);
        }

        let mut new_calls = Vec::new();
        for call in self.plan_calls(&function)? {
            new_calls.push((self.instantiate(call.callee)?, call.arguments));
        }
        let mut new_calls = new_calls.into_iter();
        ir::for_each_statement_mut(&mut function.body, &mut |statement| {
            if let Statement::Call {
                function: callee,
                arguments,
                result,
            } = statement
                && let Some((new_callee, new_arguments)) = new_calls.next()
            {
                *callee = new_callee;
                *arguments = new_arguments;
                if let Some(result) = *result {
                    function.expressions[result] = Expression::CallResult(new_callee);
                }
            }
        });
        let handle = self.functions.append(function, span);
        self.variants.insert(variant, handle);
        Ok(handle)
    }

    /// Replaces each specialised parameter with those of its path, and rebuilds the pointer at the top of the function.
    fn rebuild_pointers(&mut self, function: &mut Function, paths: &[Option<AccessPath>]) {
        let old_expressions = function.expressions.take();
        let old_arguments = std::mem::take(&mut function.arguments);
        let mut prologue = Block::new();
        let mut argument_values = Vec::new();
        for (argument, path) in old_arguments.into_iter().zip(paths) {
            argument_values.push(match path {
                Some(path) => self.follow_path(function, &mut prologue, path),
                None => add_argument(function, argument),
            });
        }

        // An expression must come after its operands, so all the others move behind the new ones.
        let mut new_handles: Vec<Handle<Expression>> = Vec::new();
        for (handle, expression) in old_expressions.iter() {
            if let Expression::FunctionArgument(index) = *expression {
                new_handles.push(argument_values[index as usize]);
                function.named_expressions.shift_remove(&handle);
                continue;
            }
            let mut expression = expression.clone();
            for operand in ir::operands_mut(&mut expression) {
                *operand = new_handles[operand.index()];
            }
            let span = old_expressions.get_span(handle);
            new_handles.push(function.expressions.append(expression, span));
        }
        ir::renumber_expressions(function, &new_handles);
        prologue.append(&mut function.body);
        function.body = prologue;
    }

    /// Adds the parameters that `path` needs to `function`, and returns the pointer that they lead to.
    fn follow_path(&mut self, function: &mut Function, prologue: &mut Block, path: &AccessPath) -> Handle<Expression> {
        let mut pointer = match &path.root {
            Root::Global(global) => {
                let variable = Expression::GlobalVariable(*global);
                function.expressions.append(variable, Span::UNDEFINED)
            }
            Root::Passed { name, pointer } => add_argument(function, self.new_argument(name.clone(), pointer.clone())),
        };
        for &step in &path.steps {
            let part = match step {
                Step::Fixed(index) => Expression::AccessIndex { base: pointer, index },
                Step::Indexed(scalar) => Expression::Access {
                    base: pointer,
                    index: add_argument(function, self.new_argument(None, TypeInner::Scalar(scalar))),
                },
            };
            pointer = Builder(&mut function.expressions).emit(prologue, part);
        }
        pointer
    }

    /// Returns a function parameter of the type `inner`, and adds that type to the module if necessary.
    fn new_argument(&mut self, name: Option<String>, inner: TypeInner) -> FunctionArgument {
        FunctionArgument {
            name,
            ty: self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED),
            binding: None,
        }
    }

    /// Returns what each call in `function` becomes, in the order in which [`ir::for_each_statement`] visits them.
    fn plan_calls(&self, function: &Function) -> Result<Vec<Call>, PointerError> {
        let mut calls = Vec::new();
        ir::for_each_statement(&function.body, &mut |statement, span| {
            if let Statement::Call {
                function: callee,
                arguments,
                ..
            } = statement
            {
                calls.push((*callee, arguments, span));
            }
        });
        let mut caller = Caller {
            module: self.module,
            function,
            types: Typifier::new(),
        };
        calls
            .into_iter()
            .map(|(callee, arguments, span)| caller.plan_call(callee, arguments, span))
            .collect()
    }
}

/// Appends the parameter `argument` to `function`, and returns the expression for its value.
fn add_argument(function: &mut Function, argument: FunctionArgument) -> Handle<Expression> {
    let value = Expression::FunctionArgument(function.arguments.len() as u32);
    function.arguments.push(argument);
    function.expressions.append(value, Span::UNDEFINED)
}

/// A function whose calls are being examined.
struct Caller<'a> {
    module: &'a Module,
    function: &'a Function,
    types: Typifier,
}

impl Caller<'_> {
    /// Decides which variant of `callee` a call with `arguments` needs, and which arguments that variant takes. Each
    /// pointer that naga cannot pass is replaced by the values on its access path. Fails if the arguments do not match
    /// the parameters.
    fn plan_call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        span: Span,
    ) -> Result<Call, PointerError> {
        let module = self.module;
        let parameters = &module.functions[callee].arguments;
        if parameters.len() != arguments.len() {
            let message = "this call has the wrong number of arguments".into();
            return Err(PointerError { span, message });
        }
        let mut paths = Vec::new();
        let mut new_arguments = Vec::new();
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            let expected = &module.types[parameter.ty].inner;
            let is_part = matches!(
                self.function.expressions[argument],
                Expression::Access { .. } | Expression::AccessIndex { .. }
            );
            if expected
                .pointer_space()
                .is_none_or(|space| is_passable(space) && !is_part)
            {
                paths.push(None);
                new_arguments.push(argument);
                continue;
            }
            let path = self.trace(argument, &mut new_arguments);
            if path.is_none() || !self.has_pointer_type(argument, expected) {
                let name = parameter.name.as_deref().unwrap_or_default();
                let message =
                    format!("the argument for `{name}` must be a pointer of the same type, address space and access");
                return Err(PointerError { span, message });
            }
            paths.push(path);
        }
        Ok(Call {
            callee: Variant {
                function: callee,
                paths,
            },
            arguments: new_arguments,
        })
    }

    /// Returns the access path of `pointer`, and adds the values that a specialised callee needs to `arguments`.
    fn trace(&mut self, pointer: Handle<Expression>, arguments: &mut Vec<Handle<Expression>>) -> Option<AccessPath> {
        let name = match self.function.expressions[pointer] {
            Expression::AccessIndex { base, index } => {
                let mut path = self.trace(base, arguments)?;
                path.steps.push(Step::Fixed(index));
                return Some(path);
            }
            Expression::Access { base, index } => {
                let mut path = self.trace(base, arguments)?;
                path.steps.push(Step::Indexed(self.type_of(index)?.scalar()?));
                arguments.push(index);
                return Some(path);
            }
            Expression::GlobalVariable(global) => {
                return Some(AccessPath {
                    root: Root::Global(global),
                    steps: Vec::new(),
                });
            }
            Expression::LocalVariable(local) => self.function.local_variables[local].name.clone(),
            Expression::FunctionArgument(index) => self.function.arguments[index as usize].name.clone(),
            _ => return None,
        };
        arguments.push(pointer);
        Some(AccessPath {
            root: Root::Passed {
                name,
                pointer: self.type_of(pointer)?,
            },
            steps: Vec::new(),
        })
    }

    /// Returns whether `value` is a pointer with the same address space and target type as the pointer type `expected`.
    fn has_pointer_type(&mut self, value: Handle<Expression>, expected: &TypeInner) -> bool {
        let Some(given) = self.type_of(value) else {
            return false;
        };
        let (Some(given_target), Some(expected_target)) = (given.pointer_base_type(), expected.pointer_base_type())
        else {
            return false;
        };
        given.pointer_space() == expected.pointer_space() && self.module.compare_types(&given_target, &expected_target)
    }

    /// Returns the type of the expression `value`, or `None` if the code is too invalid to infer it.
    fn type_of(&mut self, value: Handle<Expression>) -> Option<TypeInner> {
        let function = self.function;
        let context = ResolveContext::with_locals(self.module, &function.local_variables, &function.arguments);
        self.types.grow(value, &function.expressions, &context).ok()?;
        Some(self.types.get(value, &self.module.types).clone())
    }
}
