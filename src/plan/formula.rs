//! Sizes and counts that are computed from the width and height of the canvas.

/// The most nodes in a formula. It also bounds the depth of recursion.
const MAX_NODES: usize = 1000;

/// An arithmetic expression in the canvas's width and height.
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
    /// Builds the formula for an operation. If no operand depends on the canvas size, it is folded to a number.
    pub fn apply(operation: Operation, operands: impl IntoIterator<Item = Self>) -> Self {
        let formula = Self::Apply(operation, operands.into_iter().collect());
        if formula.depends_on_canvas() {
            formula
        } else {
            Self::Number(formula.evaluate([0; 2]))
        }
    }

    /// Fails if the formula has more than [`MAX_NODES`] nodes. The error is a clause to be used in a longer message.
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

    /// Evaluates the formula at this canvas size as a size, which is truncated to an integer and is at least 1.
    pub fn evaluate_size(&self, canvas: [u32; 2]) -> u32 {
        (self.evaluate(canvas) as u32).max(1)
    }

    /// Evaluates the formula at this canvas size as a count, which is truncated to an integer and may be 0.
    pub fn evaluate_count(&self, canvas: [u32; 2]) -> u32 {
        self.evaluate(canvas) as u32
    }

    /// Returns the formula for the number of pixels in the canvas.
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

    /// Computes the formula's value for a canvas of this width and height. A missing operand counts as 0.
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
            // A divisor that comes from a slider may pass through zero.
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
