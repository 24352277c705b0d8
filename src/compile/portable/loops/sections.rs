//! The parts into which a loop is split on its way through naga's GLSL writer.

/// The parts of a loop, as blocks of IR or of text.
///
/// A test is the statements that compute a condition, and then an empty `if` on that condition. At most one of the
/// three tests is not empty.
#[derive(Default)]
pub struct Sections<T> {
    /// The test of a `for` or `while` loop, if it can be written as one expression.
    pub inline_test: T,
    /// The test of any other `for` or `while` loop.
    pub entry_test: T,
    pub body: T,
    /// What runs after the body, and after a `continue`.
    pub step: T,
    /// The test of a `do` loop or a `break if`. It is the only one that ends the loop when it is true.
    pub exit_test: T,
}

impl<T> Sections<T> {
    /// Returns the sections in the order in which they are stored in a loop's body.
    pub fn into_array(self) -> [T; 5] {
        [self.inline_test, self.entry_test, self.body, self.step, self.exit_test]
    }

    /// Reverses [`Self::into_array`].
    pub fn from_array([inline_test, entry_test, body, step, exit_test]: [T; 5]) -> Self {
        Self {
            inline_test,
            entry_test,
            body,
            step,
            exit_test,
        }
    }
}
