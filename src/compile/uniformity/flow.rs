//! The state of the uniformity analysis along a control flow path, and how states merge where paths meet.

use super::dependencies::Dependencies;

/// What is known at one point of a function.
#[derive(Clone, PartialEq)]
pub(super) struct State {
    /// The dependencies that decide whether an invocation reaches this point.
    pub(super) control: Dependencies,
    /// The dependencies of each argument's target, followed by those of each local variable.
    pub(super) variables: Vec<Dependencies>,
}

/// Returns the state where two control flow paths meet, which has the dependencies of both. `None` is a path that no
/// invocation takes.
pub(super) fn join(first: Option<State>, second: Option<State>) -> Option<State> {
    match (first, second) {
        (Some(mut joined), Some(second)) => {
            joined.control |= second.control;
            for (variable, dependencies) in joined.variables.iter_mut().zip(second.variables) {
                *variable |= dependencies;
            }
            Some(joined)
        }
        (first, second) => first.or(second),
    }
}

/// The states in which control can leave a statement. Each is `None` if control cannot leave that way.
#[derive(Default)]
pub(super) struct Exits {
    /// The state at the next statement.
    pub(super) next: Option<State>,
    pub(super) breaks: Option<State>,
    pub(super) continues: Option<State>,
    /// The dependencies that decide whether an invocation returns.
    pub(super) returns: Option<Dependencies>,
}

impl Exits {
    /// Adds the exits of `other` to these, joining the states that leave in the same way.
    pub(super) fn merge(&mut self, other: Self) {
        self.next = join(self.next.take(), other.next);
        self.breaks = join(self.breaks.take(), other.breaks);
        self.continues = join(self.continues.take(), other.continues);
        if let Some(dependencies) = other.returns {
            *self.returns.get_or_insert_default() |= dependencies;
        }
    }

    /// Returns the dependencies that decide whether an invocation leaves by `break`, `continue` or `return`.
    pub(super) fn jump_dependencies(&self) -> Dependencies {
        let mut dependencies = self.returns.unwrap_or_default();
        if let Some(state) = &self.breaks {
            dependencies |= state.control;
        }
        if let Some(state) = &self.continues {
            dependencies |= state.control;
        }
        dependencies
    }

    /// Resets the control dependencies after a branch or a loop. Invocations that diverged in it meet again afterwards,
    /// so only `control_before` the statement remains, along with whatever makes some invocations jump past that point.
    pub(super) fn reconverge(mut self, control_before: Dependencies) -> Self {
        let control = control_before | self.jump_dependencies();
        if let Some(next) = &mut self.next {
            next.control = control;
        }
        self
    }
}
