//! The entry point of a pass that has a grid of its own.
//!
//! Its workgroups are numbered through, so that any run of them can be sent, and the shader sees the grid it asked for.

use std::fmt::Write;

use super::Glue;
use crate::plan::Dispatch;

const SUBGROUP_VALUES: [&str; 4] = [
    "subgroup_size",
    "subgroup_invocation_id",
    "subgroup_id",
    "num_subgroups",
];

impl Glue<'_> {
    pub(super) fn dispatch_entry(&self, dispatch: &Dispatch) -> String {
        let ([x, y, z], size, row) = (
            dispatch.workgroup_size,
            dispatch.invocations_per_group(),
            Dispatch::GROUPS_PER_ROW,
        );
        let wanted = self
            .variables
            .iter()
            .map(|variable| variable.value)
            .filter(|value| SUBGROUP_VALUES.contains(value));
        let subgroup_arguments: String = wanted.map(|name| format!(", @builtin({name}) {name}: u32")).collect();
        // One that left early would miss a barrier.
        let trim = if self.waits {
            ""
        } else {
            "if any(global_id >= frame.invocations.xyz) { return; }"
        };
        let flip = if dispatch.is_top_down {
            "else if at.y < canvas.y { at.y = canvas.y - 1u - at.y; }"
        } else {
            ""
        };
        let store = match self.pass.is_instrumented() {
            true => "if all(at < canvas) && global_id.z == 0u { textureStore(output, at, hs_color); }",
            false => "",
        };
        let (declarations, fill, run) = (
            self.own_budgets(),
            self.fill_variables(),
            &self.instrument.entry_statements,
        );
        let (start, check) = match self.budget {
            Some(budget) => (
                format!("{} is_judged = true; fuel = {budget};", self.gate()),
                "guard_check();",
            ),
            None => (String::new(), ""),
        };
        format!(
            "{declarations}
            @compute @workgroup_size({size})
            fn main(@builtin(workgroup_id) sent: vec3u, @builtin(local_invocation_index) lane: u32{subgroup_arguments}) {{
                let number = frame.tiles.x + (sent.z * {row}u + sent.y) * {row}u + sent.x;
                if number >= frame.tiles.y {{ return; }}
                let rows = number / frame.grid.x;
                let group_id = vec3u(number % frame.grid.x, rows % frame.grid.y, rows / frame.grid.y);
                let local_id = vec3u(lane % {x}u, lane / {x}u % {y}u, lane / ({x}u * {y}u));
                let global_id = group_id * vec3u({x}u, {y}u, {z}u) + local_id;
                {trim}
                // An invocation outside the grid gets a number past the last, so that it never repeats another's.
                let counts = frame.invocations.xyz;
                var invocation_number = (global_id.z * counts.y + global_id.y) * counts.x + global_id.x;
                if any(global_id >= counts) {{ invocation_number = max(invocation_number, counts.x * counts.y * counts.z); }}
                // The twin of `Dispatch::as_picture`.
                let canvas = vec2u(frame.resolution.xy);
                var at = global_id.xy;
                if frame.invocations.y == 1u {{ at = vec2u(at.x % canvas.x, at.x / canvas.x); }} {flip}
                let pixel = vec2f(at) + 0.5;
                {fill} {start} {run} {check} {store}
            }}"
        )
    }

    /// Once any invocation has failed the frame is lost. Where they wait for one another, a workgroup leaves as one.
    fn gate(&self) -> &'static str {
        match self.waits {
            true => "if lane == 0u { seen = read_verdict(); } if workgroupUniformLoad(&seen) != 0u { return; }",
            false => "if read_verdict() != 0u { return; }",
        }
    }

    /// A loop round a barrier must end in the same round for all. So it cannot share its budget with other loops, which
    /// some invocations run longer.
    fn own_budgets(&self) -> String {
        let Some(budget) = self.budget.filter(|_| self.waits) else {
            return String::new();
        };
        let mut text = String::from("var<workgroup> seen: u32;\n");
        for index in 0..self.guarded_loops {
            let _ = writeln!(
                text,
                "var<private> spent_{index}: i32;
                fn guard_is_empty_{index}() -> bool {{ return spent_{index} > {budget}; }}
                fn guard_spend_{index}(rounds: i32) {{ spent_{index} += rounds; fuel = max(fuel - rounds, -1); }}"
            );
        }
        text
    }
}
