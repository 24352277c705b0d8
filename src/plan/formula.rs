//! A size or a count, as arithmetic on the canvas's sides.

/// The most nodes in a formula. It also bounds the depth of recursion.
const MAX_NODES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Number(f64),
    Width,
    Height,
    Apply(Operation, Vec<Formula>),
}

/// An operation on `f64` values. The web page's player has the same ones, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Floor,
    Truncate,
    Ceil,
    Round,
    Abs,
    Sqrt,
    Log2,
    RoundEven,
    /// Rounds to the nearest `f32`.
    ToF32,
    /// Truncates, and wraps to the range of `i32`.
    ToI32,
    /// Truncates, and wraps to the range of `u32`.
    ToU32,
    /// The low 32 bits of a product of integers, which may be too large for an `f64` to hold exactly.
    MultiplyI32,
    And,
    Or,
    Xor,
    /// 1 if the comparison holds, and otherwise 0.
    Less,
    Equal,
    /// The second operand if the first is not 0, and otherwise the third.
    Select,
}

impl Formula {
    /// Applies an operation. If no operand depends on the canvas, the result is a number.
    pub fn apply(operation: Operation, operands: impl IntoIterator<Item = Self>) -> Self {
        let formula = Self::Apply(operation, operands.into_iter().collect());
        if formula.depends_on_canvas() {
            formula
        } else {
            Self::Number(formula.evaluate([0; 2]))
        }
    }

    /// Fails, with a clause that says why, if the formula is too large to keep.
    pub fn check_size(&self) -> Result<(), String> {
        if self.node_count() > MAX_NODES {
            return Err("it has too many parts".into());
        }
        Ok(())
    }

    fn node_count(&self) -> usize {
        match self {
            Self::Apply(_, operands) => 1 + operands.iter().map(Self::node_count).sum::<usize>(),
            _ => 1,
        }
    }

    /// Whole pixels, and at least one.
    pub fn evaluate_size(&self, canvas: [u32; 2]) -> u32 {
        (self.evaluate(canvas) as u32).max(1)
    }

    pub fn evaluate_count(&self, canvas: [u32; 2]) -> u32 {
        self.evaluate(canvas) as u32
    }

    /// The number of the canvas's pixels.
    pub fn canvas_area() -> Self {
        Self::Apply(Operation::Multiply, vec![Self::Width, Self::Height])
    }

    pub fn depends_on_canvas(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Width | Self::Height => true,
            Self::Apply(_, operands) => operands.iter().any(Self::depends_on_canvas),
        }
    }

    pub fn evaluate(&self, canvas: [u32; 2]) -> f64 {
        let (operation, operands) = match self {
            Self::Number(number) => return *number,
            Self::Width => return canvas[0].into(),
            Self::Height => return canvas[1].into(),
            Self::Apply(operation, operands) => (operation, operands),
        };
        let operand = |index: usize| operands.get(index).map_or(0.0, |operand| operand.evaluate(canvas));
        let [first, second, third] = [0, 1, 2].map(operand);
        match operation {
            Operation::Add => first + second,
            Operation::Subtract => first - second,
            Operation::Multiply => first * second,
            // A slider that divides may pass through zero.
            Operation::Divide if second == 0.0 => first,
            Operation::Divide => first / second,
            Operation::Remainder => first % second,
            Operation::Power => first.powf(second),
            Operation::Min => first.min(second),
            Operation::Max => first.max(second),
            Operation::Floor => first.floor(),
            Operation::Truncate => first.trunc(),
            Operation::Ceil => first.ceil(),
            Operation::Round => first.round(),
            Operation::Abs => first.abs(),
            Operation::Sqrt => first.sqrt(),
            Operation::Log2 => first.log2(),
            Operation::RoundEven => first.round_ties_even(),
            Operation::ToF32 => (first as f32).into(),
            Operation::ToI32 => (first as i64 as i32).into(),
            Operation::ToU32 => (first as i64 as u32).into(),
            Operation::MultiplyI32 => ((first as i64).wrapping_mul(second as i64) as i32).into(),
            Operation::And => (first as i64 & second as i64) as f64,
            Operation::Or => (first as i64 | second as i64) as f64,
            Operation::Xor => (first as i64 ^ second as i64) as f64,
            Operation::Less => (first < second).into(),
            Operation::Equal => (first == second).into(),
            Operation::Select if first == 0.0 => third,
            Operation::Select => second,
        }
    }
}
