//! Replaces reads of long arrays at a computed index by calls of small functions that drivers compile quickly.
//!
//! An array that is indexed stays in memory, where it is filled anew for every pixel. Mesa's software driver takes the
//! square of the length to compile that.

use std::collections::HashMap;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, Arena, ArraySize, BinaryOperator, Block, Expression, Function, FunctionArgument, FunctionResult,
    GlobalVariable, Handle, Literal, LocalVariable, MathFunction, Module, Range, ResourceBinding, ScalarKind, Span,
    Statement, StorageAccess, Type, TypeInner,
};

use super::frontend::ParsedPass;
use super::glue::redirect_calls;
use super::ir::{self, for_each_statement};
use crate::plan::Binding;

/// A shorter array is better left where a driver can fold it into unrolled loops.
const SHORTEST_TABLE: u32 = 64;
/// The lengths at which choosing among all elements beats indexing, on the software driver.
const CHOSEN_LENGTHS: std::ops::RangeInclusive<u32> = 48..=4096;

/// `base[index]`, where `base` is an array of numbers or vectors, or points to one.
struct Read {
    access: Handle<Expression>,
    base: Handle<Expression>,
    index: Handle<Expression>,
    is_pointer: bool,
    lookup: Lookup,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lookup {
    array: Handle<Type>,
    element: Handle<Type>,
    length: u32,
    index: naga::Scalar,
    /// Where the array starts in the buffer of tables, in words. None chooses among the elements of its argument.
    table: Option<u32>,
}

/// Returns whether it has changed the module.
pub fn simplify(parsed: &mut ParsedPass, info: &ModuleInfo, is_software: bool) -> bool {
    let ParsedPass {
        module, main, tables, ..
    } = parsed;
    if !module.types.iter().any(|(_, ty)| as_array(module, &ty.inner).is_some()) {
        return false;
    }
    // The GLSL front end has filled the buffer by itself, and given it another type.
    let mut survey = Survey {
        module,
        tables: tables.is_empty().then_some(tables),
        known: HashMap::new(),
        is_software,
    };
    let reads: Vec<_> = module
        .functions
        .iter()
        .map(|(handle, one)| survey.reads(one, &info[handle]))
        .collect();
    if reads.iter().all(Vec::is_empty) {
        return false;
    }

    // An arena allows no forward reference, so the new functions go first.
    let mut own = std::mem::take(&mut module.functions);
    let (mut lookups, mut buffer) = (HashMap::new(), None);
    for &Read { lookup, .. } in reads.iter().flatten() {
        lookups.entry(lookup).or_insert_with(|| {
            let table = lookup
                .table
                .map(|start| (*buffer.get_or_insert_with(|| declare_buffer(module)), start));
            let function = lookup.function(module, table);
            module.functions.append(function, Span::UNDEFINED)
        });
    }
    let mut moved = Vec::new();
    for ((_, mut function, span), reads) in own.drain().zip(reads) {
        redirect_calls(&mut function, &moved);
        replace(&mut function, &reads, &lookups);
        moved.push(module.functions.append(function, span));
    }
    *main = moved[main.index()];
    true
}

/// The element and the length of a long array of 32-bit numbers or vectors.
fn as_array(module: &Module, ty: &TypeInner) -> Option<(Handle<Type>, u32)> {
    let TypeInner::Array {
        base,
        size: ArraySize::Constant(length),
        ..
    } = *ty
    else {
        return None;
    };
    let (_, scalar) = module.types[base].inner.vector_size_and_scalar()?;
    (scalar.width == 4 && length.get() >= *CHOSEN_LENGTHS.start()).then_some((base, length.get()))
}

struct Survey<'a> {
    module: &'a Module,
    tables: Option<&'a mut Vec<u32>>,
    /// The start of each table, by its words.
    known: HashMap<Vec<u32>, u32>,
    is_software: bool,
}

impl Survey<'_> {
    fn reads(&mut self, function: &Function, info: &FunctionInfo) -> Vec<Read> {
        let module = self.module;
        let mut read = |(access, expression): (Handle<Expression>, &Expression)| {
            let Expression::Access { base, index } = *expression else {
                return None;
            };
            let (array, is_pointer) = match *info[base].ty.inner_with(&module.types) {
                TypeInner::Pointer { base, .. } => (base, true),
                _ => (info[base].ty.handle()?, false),
            };
            let (element, length) = as_array(module, &module.types[array].inner)?;
            let table = (length >= SHORTEST_TABLE)
                .then(|| self.table(&function.expressions, base))
                .flatten();
            let is_chosen = self.is_software && CHOSEN_LENGTHS.contains(&length);
            if table.is_none() && !(is_chosen && (!is_pointer || is_stored_at_fixed_places(module, function, base))) {
                return None;
            }
            let lookup = Lookup {
                array,
                element,
                length,
                index: info[index].ty.inner_with(&module.types).scalar()?,
                table,
            };
            Some(Read {
                access,
                base,
                index,
                is_pointer,
                lookup,
            })
        };
        function.expressions.iter().filter_map(&mut read).collect()
    }

    fn table(&mut self, expressions: &Arena<Expression>, array: Handle<Expression>) -> Option<u32> {
        let (tables, mut words) = (self.tables.as_mut()?, Vec::new());
        flatten(self.module, expressions, array, &mut words)?;
        Some(*self.known.entry(words).or_insert_with_key(|words| {
            tables.extend(words);
            (tables.len() - words.len()) as u32
        }))
    }
}

/// None if the value is no constant.
fn flatten(module: &Module, arena: &Arena<Expression>, value: Handle<Expression>, words: &mut Vec<u32>) -> Option<()> {
    match arena[value] {
        Expression::Literal(Literal::F32(number)) => words.push(number.to_bits()),
        Expression::Literal(Literal::I32(number)) => words.push(number.cast_unsigned()),
        Expression::Literal(Literal::U32(number)) => words.push(number),
        Expression::Constant(constant) => flatten(
            module,
            &module.global_expressions,
            module.constants[constant].init,
            words,
        )?,
        Expression::Splat { size, value } => (0..size as u8).try_for_each(|_| flatten(module, arena, value, words))?,
        Expression::Compose { ref components, .. } => components
            .iter()
            .try_for_each(|&part| flatten(module, arena, part, words))?,
        Expression::ZeroValue(ty) => {
            let (size, _) = module.types[ty].inner.vector_size_and_scalar()?;
            words.extend(std::iter::repeat_n(0, size.map_or(1, |size| size as usize)));
        }
        _ => return None,
    }
    Some(())
}

/// Whether `pointer` is a whole variable that is never written at a computed index, nor handed to a function.
fn is_stored_at_fixed_places(module: &Module, owner: &Function, pointer: Handle<Expression>) -> bool {
    let variable = &owner.expressions[pointer];
    let is_sound_in = |function: &Function| {
        // For a pointer into the variable, whether the element that it leads to is computed.
        let computes_element = |mut pointer: Handle<Expression>| {
            let mut is_computed = false;
            while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
                function.expressions[pointer]
            {
                is_computed = matches!(function.expressions[pointer], Expression::Access { .. });
                pointer = base;
            }
            (function.expressions[pointer] == *variable).then_some(is_computed)
        };
        // A pointer that has a name may be read after the array has changed.
        let mut is_sound = function
            .named_expressions
            .keys()
            .all(|&named| computes_element(named) != Some(true));
        for_each_statement(&function.body, &mut |statement, _| match statement {
            Statement::Store { pointer, .. } => is_sound &= computes_element(*pointer) != Some(true),
            Statement::Call { arguments, .. } => {
                is_sound &= arguments.iter().all(|&one| computes_element(one).is_none())
            }
            _ => {}
        });
        is_sound
    };
    match *variable {
        Expression::LocalVariable(_) => is_sound_in(owner),
        Expression::GlobalVariable(global) if module.global_variables[global].space == AddressSpace::Private => {
            module.functions.iter().all(|(_, function)| is_sound_in(function))
        }
        _ => false,
    }
}

fn declare_buffer(module: &mut Module) -> Handle<GlobalVariable> {
    let base = add_type(module, TypeInner::Scalar(naga::Scalar::U32));
    let buffer = GlobalVariable {
        name: None,
        space: AddressSpace::Storage {
            access: StorageAccess::LOAD,
        },
        binding: Some(ResourceBinding {
            group: 0,
            binding: Binding::TABLES_NUMBER,
        }),
        ty: add_type(
            module,
            TypeInner::Array {
                base,
                size: ArraySize::Dynamic,
                stride: 4,
            },
        ),
        init: None,
        memory_decorations: Default::default(),
    };
    module.global_variables.append(buffer, Span::UNDEFINED)
}

fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

impl Lookup {
    /// `fn(index) -> element` for a table, and otherwise `fn(index, array) -> element`. The index is clamped.
    fn function(self, module: &mut Module, table: Option<(Handle<GlobalVariable>, u32)>) -> Function {
        let types = [add_type(module, TypeInner::Scalar(self.index))]
            .into_iter()
            .chain(table.is_none().then_some(self.array));
        let mut function = Function {
            arguments: types
                .map(|ty| FunctionArgument {
                    name: None,
                    ty,
                    binding: None,
                })
                .collect(),
            result: Some(FunctionResult {
                ty: self.element,
                binding: None,
            }),
            ..Function::default()
        };
        let mut add = |expression: Expression| {
            let needs_emit = !expression.needs_pre_emit();
            let handle = function.expressions.append(expression, Span::UNDEFINED);
            function
                .body
                .extend(needs_emit.then(|| (emit(handle), Span::UNDEFINED)));
            handle
        };
        let index = add(Expression::FunctionArgument(0));
        let value = match table {
            Some(table) => self.load(module, table, index, &mut add),
            None => self.choose(index, &mut add),
        };
        function
            .body
            .push(Statement::Return { value: Some(value) }, Span::UNDEFINED);
        function
    }

    fn number(self, value: u32) -> Expression {
        let is_signed = self.index.kind == ScalarKind::Sint;
        Expression::Literal(if is_signed {
            Literal::I32(value.cast_signed())
        } else {
            Literal::U32(value)
        })
    }

    fn choose(
        self,
        index: Handle<Expression>,
        add: &mut impl FnMut(Expression) -> Handle<Expression>,
    ) -> Handle<Expression> {
        let base = add(Expression::FunctionArgument(1));
        let mut chosen = add(Expression::AccessIndex { base, index: 0 });
        for place in 1..self.length {
            let right = add(self.number(place));
            let condition = add(Expression::Binary {
                op: BinaryOperator::GreaterEqual,
                left: index,
                right,
            });
            let accept = add(Expression::AccessIndex { base, index: place });
            chosen = add(Expression::Select {
                condition,
                accept,
                reject: chosen,
            });
        }
        chosen
    }

    fn load(
        self,
        module: &Module,
        (buffer, start): (Handle<GlobalVariable>, u32),
        index: Handle<Expression>,
        add: &mut impl FnMut(Expression) -> Handle<Expression>,
    ) -> Handle<Expression> {
        let (size, scalar) = module.types[self.element]
            .inner
            .vector_size_and_scalar()
            .unwrap_or((None, naga::Scalar::F32));
        let width = size.map_or(1, |size| size as u32);
        let [least, most, stride] = [0, self.length - 1, width].map(|value| add(self.number(value)));
        let left = add(Expression::Math {
            fun: MathFunction::Clamp,
            arg: index,
            arg1: Some(least),
            arg2: Some(most),
            arg3: None,
        });
        let first = add(Expression::Binary {
            op: BinaryOperator::Multiply,
            left,
            right: stride,
        });
        let base = add(Expression::GlobalVariable(buffer));
        let mut components = Vec::new();
        for part in 0..width {
            let right = add(self.number(start + part));
            let index = add(Expression::Binary {
                op: BinaryOperator::Add,
                left: first,
                right,
            });
            let pointer = add(Expression::Access { base, index });
            let word = add(Expression::Load { pointer });
            components.push(add(Expression::As {
                expr: word,
                kind: scalar.kind,
                convert: None,
            }));
        }
        if size.is_some() {
            add(Expression::Compose {
                ty: self.element,
                components,
            })
        } else {
            components[0]
        }
    }
}

fn emit(expression: Handle<Expression>) -> Statement {
    Statement::Emit(Range::new_from_bounds(expression, expression))
}

/// A value becomes the call's result. A pointer becomes one to a new variable that holds that result.
fn replace(function: &mut Function, reads: &[Read], lookups: &HashMap<Lookup, Handle<Function>>) {
    let mut calls = HashMap::new();
    for &Read {
        access,
        base,
        index,
        is_pointer,
        lookup,
    } in reads
    {
        let (callee, mut code) = (lookups[&lookup], Block::new());
        let mut add = |expression| function.expressions.append(expression, Span::UNDEFINED);
        if is_pointer {
            let (array, value) = (
                add(Expression::Load { pointer: base }),
                add(Expression::CallResult(callee)),
            );
            let copy = LocalVariable {
                name: None,
                ty: lookup.element,
                init: None,
            };
            function.expressions[access] =
                Expression::LocalVariable(function.local_variables.append(copy, Span::UNDEFINED));
            code.push(emit(array), Span::UNDEFINED);
            code.push(
                Statement::Call {
                    function: callee,
                    arguments: vec![index, array],
                    result: Some(value),
                },
                Span::UNDEFINED,
            );
            code.push(Statement::Store { pointer: access, value }, Span::UNDEFINED);
        } else {
            function.expressions[access] = Expression::CallResult(callee);
            let arguments = [index]
                .into_iter()
                .chain(lookup.table.is_none().then_some(base))
                .collect();
            code.push(
                Statement::Call {
                    function: callee,
                    arguments,
                    result: Some(access),
                },
                Span::UNDEFINED,
            );
        }
        calls.insert(access, code);
    }
    ir::rewrite_statements(&mut function.body, &mut |statement, span, block| match statement {
        Statement::Emit(range) if range.clone().any(|at| calls.contains_key(&at)) => range
            .for_each(|at| block.extend_block(calls.remove(&at).unwrap_or_else(|| Block::from_vec(vec![emit(at)])))),
        other => block.push(other, span),
    });
}
