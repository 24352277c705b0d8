//! Finds the array reads that are worth replacing, and collects the constant arrays that they read.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Arena, ArraySize, Expression, Function, Handle, Literal, Module, Statement, Type, TypeInner};

use super::lookup::Lookup;
use crate::compile::ir::for_each_statement;

/// The shortest constant array that moves into the storage buffer. A shorter one is better left in the code, where a
/// driver can fold it into unrolled loops.
const MIN_TABLE_LENGTH: u32 = 64;
/// The array lengths at which a chain of `select`s over all elements beats indexing on the software driver.
const SELECT_CHAIN_LENGTHS: RangeInclusive<u32> = 48..=4096;

/// An expression `array[index]`, where the array has scalars or vectors and the index is not a constant.
pub struct ArrayRead {
    /// The whole expression.
    pub access: Handle<Expression>,
    pub array: Handle<Expression>,
    pub index: Handle<Expression>,
    /// Whether `array`, and therefore `access`, is a pointer instead of a value.
    pub is_pointer: bool,
    /// The function that replaces the read.
    pub lookup: Lookup,
}

/// Returns the reads to replace in each function of `module`, or an empty list if the module has no long array type.
///
/// The constant arrays that they read are appended to `tables`, provided that it starts empty.
pub fn find_reads(
    module: &Module,
    info: &ModuleInfo,
    tables: &mut Vec<u32>,
    is_software_driver: bool,
) -> Vec<Vec<ArrayRead>> {
    let mut types = module.types.iter();
    if !types.any(|(_, ty)| as_long_array(module, &ty.inner).is_some()) {
        return Vec::new();
    }
    let mut search = Search {
        module,
        // If there are tables already, the GLSL front end has declared the buffer with another type, so we cannot add
        // any.
        tables: tables.is_empty().then_some(tables),
        table_starts: HashMap::new(),
        is_software_driver,
    };
    let functions = module.functions.iter();
    functions
        .map(|(handle, function)| search.reads_in(function, &info[handle]))
        .collect()
}

/// Returns the element type and the length of `ty`, if it is a long array of 32-bit scalars or vectors.
fn as_long_array(module: &Module, ty: &TypeInner) -> Option<(Handle<Type>, u32)> {
    let TypeInner::Array {
        base,
        size: ArraySize::Constant(length),
        ..
    } = *ty
    else {
        return None;
    };
    let (_, scalar) = module.types[base].inner.vector_size_and_scalar()?;
    let is_long = length.get() >= *SELECT_CHAIN_LENGTHS.start();
    (scalar.width == 4 && is_long).then_some((base, length.get()))
}

struct Search<'a> {
    module: &'a Module,
    /// The contents of the buffer of constant arrays, or `None` if no array may be added to it.
    tables: Option<&'a mut Vec<u32>>,
    /// Maps the contents of each array in `tables` to its offset there, so that equal arrays are stored once.
    table_starts: HashMap<Vec<u32>, u32>,
    is_software_driver: bool,
}

impl Search<'_> {
    /// Returns the array reads in `function` that should be replaced.
    fn reads_in(&mut self, function: &Function, info: &FunctionInfo) -> Vec<ArrayRead> {
        let expressions = function.expressions.iter();
        expressions
            .filter_map(|(handle, _)| self.as_replaceable_read(function, info, handle))
            .collect()
    }

    /// Describes the expression `access` if it indexes a long array, and a lookup function would compile faster. If the
    /// array is a constant, this also adds it to the buffer of tables.
    fn as_replaceable_read(
        &mut self,
        function: &Function,
        info: &FunctionInfo,
        access: Handle<Expression>,
    ) -> Option<ArrayRead> {
        let module = self.module;
        let Expression::Access { base: array, index } = function.expressions[access] else {
            return None;
        };
        let (array_type, is_pointer) = match *info[array].ty.inner_with(&module.types) {
            TypeInner::Pointer { base, .. } => (base, true),
            _ => (info[array].ty.handle()?, false),
        };
        let (element_type, length) = as_long_array(module, &module.types[array_type].inner)?;

        let mut table_start = None;
        if length >= MIN_TABLE_LENGTH {
            table_start = self.add_table(&function.expressions, array);
        }
        if table_start.is_none() {
            let benefits_from_select_chain = self.is_software_driver && SELECT_CHAIN_LENGTHS.contains(&length);
            if !benefits_from_select_chain || (is_pointer && !can_read_through_copy(module, function, array)) {
                return None;
            }
        }

        let lookup = Lookup {
            array_type,
            element_type,
            length,
            index_type: info[index].ty.inner_with(&module.types).scalar()?,
            table_start,
        };
        Some(ArrayRead {
            access,
            array,
            index,
            is_pointer,
            lookup,
        })
    }

    /// Adds the constant `array` to the buffer of tables unless it is there already, and returns its offset in words.
    /// Returns `None` if the array is not a constant, or if the buffer cannot be extended.
    fn add_table(&mut self, expressions: &Arena<Expression>, array: Handle<Expression>) -> Option<u32> {
        let tables = self.tables.as_mut()?;
        let mut words = Vec::new();
        append_constant(self.module, expressions, array, &mut words)?;
        let start = self.table_starts.entry(words).or_insert_with_key(|words| {
            let start = tables.len() as u32;
            tables.extend(words);
            start
        });
        Some(*start)
    }
}

/// Appends the bits of each scalar in the constant expression `value` to `words`, without padding. Returns `None` if
/// the expression is not made of 32-bit constants.
fn append_constant(
    module: &Module,
    arena: &Arena<Expression>,
    value: Handle<Expression>,
    words: &mut Vec<u32>,
) -> Option<()> {
    match arena[value] {
        Expression::Literal(Literal::F32(number)) => words.push(number.to_bits()),
        Expression::Literal(Literal::I32(number)) => words.push(number.cast_unsigned()),
        Expression::Literal(Literal::U32(number)) => words.push(number),
        Expression::Constant(constant) => {
            let initializer = module.constants[constant].init;
            append_constant(module, &module.global_expressions, initializer, words)?;
        }
        Expression::Splat { size, value } => {
            for _ in 0..size as u8 {
                append_constant(module, arena, value, words)?;
            }
        }
        Expression::Compose { ref components, .. } => {
            for &component in components {
                append_constant(module, arena, component, words)?;
            }
        }
        Expression::ZeroValue(ty) => {
            let (size, _) = module.types[ty].inner.vector_size_and_scalar()?;
            words.extend(std::iter::repeat_n(0, size.map_or(1, |size| size as usize)));
        }
        _ => return None,
    }
    Some(())
}

/// Returns whether a dynamically indexed pointer into `array` can be replaced by a pointer to a copy of the element.
///
/// This requires that `array`, an expression of `owner`, is a whole local or private variable, and that all such
/// pointers into it are only loaded from at once.
fn can_read_through_copy(module: &Module, owner: &Function, array: Handle<Expression>) -> bool {
    let variable = &owner.expressions[array];
    match *variable {
        Expression::LocalVariable(_) => only_loads_dynamic_elements(owner, variable),
        Expression::GlobalVariable(global) if module.global_variables[global].space == AddressSpace::Private => {
            let mut functions = module.functions.iter();
            functions.all(|(_, function)| only_loads_dynamic_elements(function, variable))
        }
        _ => false,
    }
}

/// Returns whether `function` neither stores to a dynamically indexed element of the array `variable`, nor names a
/// pointer to such an element, nor passes any pointer into the array to another function.
fn only_loads_dynamic_elements(function: &Function, variable: &Expression) -> bool {
    let is_dynamic_element = |pointer| pointer_target(function, pointer, variable) == PointerTarget::DynamicElement;

    // A named pointer, as in `let p = &a[i];`, may be read after the array has changed.
    if function.named_expressions.keys().copied().any(is_dynamic_element) {
        return false;
    }
    let mut only_loads = true;
    for_each_statement(&function.body, &mut |statement, _| match statement {
        Statement::Store { pointer, .. } => only_loads &= !is_dynamic_element(*pointer),
        Statement::Call { arguments, .. } => {
            for &argument in arguments {
                only_loads &= pointer_target(function, argument, variable) == PointerTarget::Elsewhere;
            }
        }
        _ => {}
    });
    only_loads
}

/// How an expression relates to a given array variable.
#[derive(PartialEq)]
enum PointerTarget {
    /// The expression does not point into the array.
    Elsewhere,
    /// The expression points to the whole array, or into an element at a constant index.
    FixedPart,
    /// The expression points into an element at a computed index.
    DynamicElement,
}

/// Follows the access chain of `pointer` back to its root, to find which part of the array `variable` it points to.
fn pointer_target(function: &Function, mut pointer: Handle<Expression>, variable: &Expression) -> PointerTarget {
    let mut target = PointerTarget::FixedPart;
    loop {
        match function.expressions[pointer] {
            Expression::Access { base, .. } => {
                target = PointerTarget::DynamicElement;
                pointer = base;
            }
            Expression::AccessIndex { base, .. } => {
                target = PointerTarget::FixedPart;
                pointer = base;
            }
            ref root if root == variable => return target,
            _ => return PointerTarget::Elsewhere,
        }
    }
}
