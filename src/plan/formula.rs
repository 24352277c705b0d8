//! A size or a count, as arithmetic on the canvas's sides.

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Number(f64),
    Width,
    Height,
    Apply(Operation, Vec<Formula>),
}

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
}

impl Formula {
    /// Whole pixels, and at least one.
    pub fn pixels(&self, canvas: [u32; 2]) -> u32 {
        (self.value(canvas) as u32).max(1)
    }

    pub fn whole(&self, canvas: [u32; 2]) -> u32 {
        self.value(canvas) as u32
    }

    /// The number of the canvas's pixels.
    pub fn area() -> Self {
        Self::Apply(Operation::Multiply, vec![Self::Width, Self::Height])
    }

    pub fn depends_on_canvas(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Width | Self::Height => true,
            Self::Apply(_, operands) => operands.iter().any(Self::depends_on_canvas),
        }
    }

    pub fn value(&self, canvas: [u32; 2]) -> f64 {
        let (operation, operands) = match self {
            Self::Number(number) => return *number,
            Self::Width => return canvas[0].into(),
            Self::Height => return canvas[1].into(),
            Self::Apply(operation, operands) => (operation, operands),
        };
        let [first, second] = [0, 1].map(|index| operands.get(index).map_or(0.0, |operand| operand.value(canvas)));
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
        }
    }
}
