//! The entry point of a compute pass, which has a grid of invocations of its own instead of one for each pixel.
//!
//! The workgroups are numbered consecutively, so that the renderer can submit any range of them. The entry point
//! converts that number back, so that the shader sees the grid that it asked for.

use std::fmt::Write;

use super::Glue;
use crate::plan::Dispatch;

/// The WGSL built-in values that the entry point takes as parameters only if the user's code reads them.
const SUBGROUP_VALUES: [&str; 4] = [
    "subgroup_size",
    "subgroup_invocation_id",
    "subgroup_id",
    "num_subgroups",
];

impl Glue<'_> {
    /// Returns the WGSL entry point of a compute pass. It computes the invocation's position in the grid of `dispatch`,
    /// sets the built-in variables, and runs the user's code under the loop guard. With an instrument, it also stores
    /// `hs_color` in the pixel that represents the invocation.
    pub(super) fn dispatch_entry_point(&self, dispatch: &Dispatch) -> String {
        let [x, y, z] = dispatch.workgroup_size;
        let size = dispatch.invocations_per_group();
        let row = Dispatch::GROUPS_PER_ROW;
        let declarations = self.synchronized_guard_declarations();
        let subgroup_arguments = self.subgroup_parameters();
        // If the code has a barrier, an invocation that returned early would miss it.
        let skip_outside_grid = if self.synchronizes {
            ""
        } else {
            "if any(global_id >= frame.invocations.xyz) { return; }"
        };
        let flip = if dispatch.is_top_down {
            "else if at.y < canvas.y { at.y = canvas.y - 1u - at.y; }"
        } else {
            ""
        };
        let set_variables = self.set_builtin_variables();
        let run = self.run_guarded_invocation();
        let store = if self.pass.is_instrumented() {
            "if all(at < canvas) && global_id.z == 0u { textureStore(output, at, hs_color); }"
        } else {
            ""
        };
        format!(
            "{declarations}
            @compute @workgroup_size({size})
            fn main(@builtin(workgroup_id) submitted_id: vec3u,
                    @builtin(local_invocation_index) lane: u32{subgroup_arguments}) {{
                let number = frame.tiles.x + (submitted_id.z * {row}u + submitted_id.y) * {row}u + submitted_id.x;
                if number >= frame.tiles.y {{ return; }}
                let rows = number / frame.grid.x;
                let group_id = vec3u(number % frame.grid.x, rows % frame.grid.y, rows / frame.grid.y);
                let local_id = vec3u(lane % {x}u, lane / {x}u % {y}u, lane / ({x}u * {y}u));
                let global_id = group_id * vec3u({x}u, {y}u, {z}u) + local_id;
                {skip_outside_grid}
                // An invocation outside the grid gets a number past the last, so that it never repeats another's.
                let counts = frame.invocations.xyz;
                var invocation_number = (global_id.z * counts.y + global_id.y) * counts.x + global_id.x;
                if any(global_id >= counts) {{
                    invocation_number = max(invocation_number, counts.x * counts.y * counts.z);
                }}
                // This mapping from invocations to pixels must match `Dispatch::image_size`.
                let canvas = vec2u(frame.resolution.xy);
                var at = global_id.xy;
                if frame.invocations.y == 1u {{ at = vec2u(at.x % canvas.x, at.x / canvas.x); }} {flip}
                let pixel = vec2f(at) + 0.5;
                {set_variables} {run} {store}
            }}"
        )
    }

    /// Returns the entry point's extra WGSL parameters, each with a leading comma, for the subgroup values that the
    /// code reads.
    fn subgroup_parameters(&self) -> String {
        let mut parameters = String::new();
        for name in self.variables.iter().map(|variable| variable.value) {
            if SUBGROUP_VALUES.contains(&name) {
                let _ = write!(parameters, ", @builtin({name}) {name}: u32");
            }
        }
        parameters
    }

    /// Returns the WGSL statements that run the user's code in one invocation of a compute pass, under the loop guard
    /// if the pass has one.
    ///
    /// Once any invocation has exceeded its budget the frame is lost, so later ones return at once. If the code has
    /// barriers, the whole workgroup must make that decision together.
    fn run_guarded_invocation(&self) -> String {
        let run = self.run_user_code;
        let Some(budget) = self.loop_budget else {
            return run.to_owned();
        };
        let return_if_failed = if self.synchronizes {
            "if lane == 0u { workgroup_guard_status = read_guard_status(); }
            if workgroupUniformLoad(&workgroup_guard_status) != 0u { return; }"
        } else {
            "if read_guard_status() != 0u { return; }"
        };
        format!("{return_if_failed} reports_overrun = true; fuel = {budget}; {run} guard_check();")
    }

    /// Returns the extra WGSL that the loop guard needs in a pass with barriers or subgroup operations, and an empty
    /// string for any other pass.
    ///
    /// A loop around a barrier must end in the same iteration for all invocations. It cannot share its budget with
    /// other loops, which may run longer in some invocations, so each guarded loop gets a counter of its own.
    fn synchronized_guard_declarations(&self) -> String {
        let budget = match self.loop_budget {
            Some(budget) if self.synchronizes => budget,
            _ => return String::new(),
        };
        let mut text = String::from("var<workgroup> workgroup_guard_status: u32;\n");
        for index in 0..self.guarded_loop_count {
            let _ = writeln!(
                text,
                "var<private> spent_{index}: i32;
                fn guard_is_empty_{index}() -> bool {{ return spent_{index} > {budget}; }}
                fn guard_spend_{index}(cost: i32) {{ spent_{index} += cost; fuel = max(fuel - cost, -1); }}"
            );
        }
        text
    }
}
