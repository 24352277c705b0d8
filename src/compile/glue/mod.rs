//! The glue is the code around the user's shader. It is written once, in WGSL, and linked to a module from either
//! language.
//!
//! A front end provides a function `hs_main`, which reads the built-in variables and stores its result in `hs_color`.
//! The glue has the real entry point, which sets those variables, calls `hs_main` and writes the colour. It also has
//! the functions that rewrites insert calls to, such as those of the loop guard.
//!
//! Start at [`Glue::to_wgsl`]. `dispatch` has the entry point for compute passes, `adaptive` has those for adaptive
//! shading, and `link` joins the two modules.

mod adaptive;
mod dispatch;
mod link;

use std::fmt::Write;

pub use self::link::{LinkedModule, link, redirect_calls};
use super::builtins::BuiltinVariable;
use crate::plan::adaptive::ShadingUnit;
use crate::plan::uniforms::{self, WORKGROUP_SIDE};
use crate::plan::{Binding, TargetFormat};
use crate::project::Pass;

/// The loop budget of a helper pixel, which only completes a 2x2 quad, on a driver that counts its iterations together
/// with those of its neighbours.
const LIMITED_HELPER_BUDGET: u32 = 16_384;
/// The WGSL float types with one to four components.
const FLOAT_TYPES: [&str; 4] = ["f32", "vec2f", "vec3f", "vec4f"];

/// Everything that the glue for one pass depends on.
pub struct Glue<'a> {
    pub pass: &'a Pass,
    /// The built-in variables that the user's code reads.
    pub variables: &'a [&'static BuiltinVariable],
    /// Further WGSL declarations, which rewrites and instruments need.
    pub extra_declarations: &'a str,
    /// The WGSL statements that run the user's code for `pixel` and set `hs_color`. Without an instrument, they just
    /// call `hs_main`.
    pub run_user_code: &'a str,
    /// Whether an instrument writes to the trace buffer.
    pub writes_trace: bool,
    /// The number of loop iterations that one pixel may run, or `None` if no loop has a guard.
    pub loop_budget: Option<u32>,
    pub guarded_loop_count: usize,
    pub driver_limits_loops: bool,
    pub for_dx12: bool,
    /// Whether the entry point is a compute shader. Otherwise it is a fragment shader.
    pub is_compute: bool,
    pub target_format: TargetFormat,
    /// The unit in which the pass is shaded adaptively, or `None` if it shades every pixel.
    pub adaptive_unit: Option<ShadingUnit>,
    /// Whether the user's code takes derivatives, so that a pixel depends on values in its neighbours.
    pub has_derivatives: bool,
    /// The WGSL declarations of the derivative pre-pass, if the shader needs one.
    pub prepass_declarations: Option<String>,
    /// Whether the user's code has a barrier or a subgroup operation.
    pub synchronizes: bool,
}

impl Glue<'_> {
    /// Returns the bindings that the glue declares: the uniforms, and if needed the loop guard's status, the buffers
    /// of adaptive shading or the output texture of a compute shader, and the trace buffer.
    pub fn bindings(&self) -> Vec<Binding> {
        let mut bindings = vec![Binding::Uniforms];
        if self.loop_budget.is_some() {
            bindings.push(Binding::GuardStatus);
        }
        // A compute pass has no image of its own, unless an instrument renders one.
        let has_image = self.pass.dispatch.is_none() || self.pass.is_instrumented();
        if self.adaptive_unit.is_some() {
            bindings.extend([Binding::Pixels, Binding::WorkList]);
        } else if has_image && self.is_compute {
            bindings.push(Binding::Output(self.target_format));
        }
        if self.writes_trace {
            bindings.push(Binding::Trace);
        }
        bindings
    }

    /// Returns the WGSL source of the glue: its bindings, variables and helper functions, an empty stub of `hs_main`
    /// that linking replaces, and the entry point.
    pub fn to_wgsl(&self) -> String {
        let mut text = String::new();
        for binding in self.bindings() {
            text += &match binding {
                Binding::GuardStatus => self.guard_status_declarations(),
                _ => binding.wgsl_declaration(),
            };
        }
        text += uniforms::WGSL;
        text += "var<private> hs_color: vec4f;\nvar<private> discarded: bool;\nfn hs_main() {}\n";
        for variable in self.variables {
            text += &variable.wgsl_declaration(self.pass);
        }
        if self.loop_budget.is_some() {
            text += &self.guard_functions();
        }
        if self.uses_quad_operations() {
            text += &self.derivative_functions();
        }
        text += self.extra_declarations;

        // A discarded pixel may keep running, for its neighbours' derivatives or for an instrument, but its loops end
        // at once.
        let end_loops = if self.loop_budget.is_some() { "fuel = -1;" } else { "" };
        let _ = writeln!(text, "fn discard_pixel() {{ discarded = true; {end_loops} }}");

        text += &match (&self.pass.dispatch, self.adaptive_unit) {
            (Some(dispatch), _) => self.dispatch_entry_point(dispatch),
            (None, Some(unit)) => self.adaptive_entry_point(unit),
            (None, None) if self.is_compute => self.compute_entry_point(),
            (None, None) => self.fragment_entry_point(),
        };
        text
    }

    /// Returns whether this is a compute shader that emulates derivatives with quad operations.
    fn uses_quad_operations(&self) -> bool {
        self.has_derivatives && self.is_compute
    }

    /// Returns the WGSL that declares the buffer in which the loop guard reports a failure, with functions to read and
    /// write it.
    fn guard_status_declarations(&self) -> String {
        let mut declaration = Binding::GuardStatus.wgsl_declaration();
        let mut load = "atomicLoad(&guard_status)";
        let mut store = "atomicStore(&guard_status, word)";
        // In HLSL an atomic load is a write, so all pixels would queue for this one word.
        if self.for_dx12 {
            declaration = declaration.replace("atomic<u32>", "u32");
            load = "guard_status";
            store = "guard_status = word";
        }
        format!(
            "{declaration}fn read_guard_status() -> u32 {{ return {load}; }}
            fn write_guard_status(word: u32) {{ {store}; }}\n"
        )
    }

    /// Returns the WGSL functions of the loop guard. Among them is `guard_check`, which runs after the user's code and
    /// reports a pixel that has exceeded its budget or had its loops cut short by the driver.
    fn guard_functions(&self) -> String {
        let check_driver = if self.driver_limits_loops {
            "else if driver_cut_loops() { report(true); }"
        } else {
            ""
        };
        let functions = include_str!("guard.wgsl");
        format!(
            "{functions}fn guard_check() {{
                if discarded || !reports_overrun {{}} else if fuel < 0 {{ report(false); }} {check_driver}
            }}\n"
        )
    }

    /// Returns the WGSL functions that replace derivatives in a compute shader. `dxN`, `dyN` and `dwN` are `dpdx`,
    /// `dpdy` and `fwidth` for N components. With a derivative pre-pass, that supplies `dxN` and `dyN`.
    fn derivative_functions(&self) -> String {
        let mut text = include_str!("quad.wgsl").to_owned();
        if let Some(declarations) = &self.prepass_declarations {
            text += declarations;
        } else {
            for (n, ty) in (1..).zip(FLOAT_TYPES) {
                let _ = writeln!(
                    text,
                    "fn dx{n}(v: {ty}) -> {ty} {{ return (quadSwapX(v) - v) * quad_side.x; }}
                    fn dy{n}(v: {ty}) -> {ty} {{ return (quadSwapY(v) - v) * quad_side.y; }}"
                );
            }
        }
        for (n, ty) in (1..).zip(FLOAT_TYPES) {
            let _ = writeln!(
                text,
                "fn dw{n}(v: {ty}) -> {ty} {{ return abs(dx{n}(v)) + abs(dy{n}(v)); }}"
            );
        }
        text
    }

    /// Returns the WGSL entry point that renders the pass as a fragment shader.
    fn fragment_entry_point(&self) -> String {
        let shade_pixel = self.shade_pixel();
        format!(
            "@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {{
                let pixel = position.xy;
                {shade_pixel}
                return hs_color;
            }}"
        )
    }

    /// Returns the WGSL entry point that renders the pass as a compute shader. Each invocation shades one pixel, and
    /// stores it in the output texture.
    fn compute_entry_point(&self) -> String {
        let shade_pixel = self.shade_pixel();
        let color = stored_color(self.target_format);
        let is_stored = if self.pass.is_instrumented() {
            "true"
        } else {
            "!discarded"
        };
        let prologue = self.compute_prologue();
        format!(
            "@compute @workgroup_size({WORKGROUP_SIDE} * {WORKGROUP_SIDE})
            fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {{
                // The lane is decoded in Morton order, so that four consecutive lanes form a 2x2 quad.
                var bits = (lane | (lane << 7u)) & 0x5555u;
                bits = (bits | (bits >> 1u)) & 0x3333u;
                bits = (bits | (bits >> 2u)) & 0x0f0fu;
                let in_group = vec2u(bits & 15u, bits >> 8u);
                var at = group.xy * {WORKGROUP_SIDE}u + in_group;
                if frame.tiles.z > 1u {{ at += tile_corner(group.z); }}
                {prologue}
                let pixel = vec2f(at) + 0.5;
                {shade_pixel}
                if {is_stored} && all(at < frame.size) {{ textureStore(output, at, {color}); }}
            }}"
        )
    }

    /// Returns the WGSL statement that a compute shader runs once it knows its pixel `at`. A quad operation is safe
    /// only if the whole workgroup reaches it, so pixels beyond the edge return early only if there is none.
    fn compute_prologue(&self) -> &'static str {
        if self.uses_quad_operations() {
            "quad_side = 1.0 - 2.0 * vec2f(at & vec2u(1u));"
        } else {
            "if any(at >= frame.size) { return; }"
        }
    }

    /// Returns WGSL statements that assign each built-in variable which the user's code reads.
    fn set_builtin_variables(&self) -> String {
        let mut code = String::new();
        for variable in self.variables {
            let BuiltinVariable { name, value, .. } = variable;
            match variable.array_length(self.pass) {
                Some(length) => {
                    for index in 0..length {
                        let element = value.replace('#', &index.to_string());
                        let _ = write!(code, "{name}[{index}] = {element};");
                    }
                }
                None => {
                    let _ = write!(code, "{name} = {value};");
                }
            }
        }
        code
    }

    /// Returns the WGSL statements that compute `hs_color` for `pixel`. They set the built-in variables, run the
    /// derivative pre-pass if there is one, and then run the user's code under the loop guard.
    fn shade_pixel(&self) -> String {
        let run = self.run_user_code;
        let start_guard = self.start_guard();
        let mut code = self.set_builtin_variables();
        if self.prepass_declarations.is_some() {
            let _ = write!(
                code,
                "is_prepass = true; {start_guard} {run} exchange_all();
                is_prepass = false; discarded = false; slot = 0u;"
            );
        }
        let _ = write!(code, "{start_guard} {run}");
        if self.loop_budget.is_some() {
            code += "guard_check();";
        }
        code
    }

    /// Returns the WGSL statement that gives `pixel` its loop budget, or an empty string if the pass has no loop guard.
    fn start_guard(&self) -> String {
        let Some(budget) = self.loop_budget else {
            return String::new();
        };
        // Normally a pixel skips its loops if another has already failed. But FXC rejects a derivative of anything that
        // depends on writable memory (error X3662), so there the status is not read.
        let is_fxc_with_derivatives = self.for_dx12 && self.has_derivatives && !self.is_compute;
        let is_frame_valid = if is_fxc_with_derivatives {
            "true"
        } else {
            "read_guard_status() == 0u"
        };
        let helper_budget = self.helper_pixel_budget(budget);
        format!("guard_start(pixel, {is_frame_valid}, {budget}, {helper_budget});")
    }

    /// Returns the loop budget of a helper pixel, which is beyond the edge of the target and only completes a 2x2 quad.
    /// Without derivatives its results are not needed, so it gets -1, which ends its loops at once.
    fn helper_pixel_budget(&self, budget: u32) -> i32 {
        if !self.has_derivatives {
            -1
        } else if self.driver_limits_loops {
            budget.min(LIMITED_HELPER_BUDGET).cast_signed()
        } else {
            budget.cast_signed()
        }
    }
}

/// Returns the WGSL expression for the colour to store in a texture or a buffer of `format`. An 8-bit render target
/// stores NaN as zero, but a storage texture or a packing function may store anything, so NaN is replaced here.
fn stored_color(format: TargetFormat) -> &'static str {
    if format == TargetFormat::Byte {
        "select(hs_color, vec4f(), (bitcast<vec4u>(hs_color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u))"
    } else {
        "hs_color"
    }
}
