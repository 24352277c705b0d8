//! The code around the user's, written once in WGSL and linked to a module from either language.
//!
//! A front end gives a function `hs_main`, which reads the variables of the interface and leaves `hs_color`.

mod dispatch;
mod link;

use std::fmt::Write;

pub use self::link::{LinkedModule, link, redirect_calls};
use super::builtins::BuiltinVariable;
use super::instrument::Instrumentation;
use super::rewrite::derivative_prepass::DerivativePrepass;
use crate::plan::uniforms::WORKGROUP_SIDE;
use crate::plan::{Binding, TargetFormat};
use crate::project::Pass;

/// The rounds of a pixel that only completes a quad, on a driver that counts them together with its neighbours'.
const SPARE_ROUNDS: u32 = 16_384;

pub struct Glue<'a> {
    pub pass: &'a Pass,
    pub instrument: &'a Instrumentation,
    /// The variables that the user's code reads.
    pub variables: &'a [&'static BuiltinVariable],
    /// The loop budget, if any loop spends from it.
    pub budget: Option<u32>,
    pub driver_cuts_loops: bool,
    pub for_dx12: bool,
    /// For the compute path, what it writes.
    pub compute: Option<TargetFormat>,
    /// Whether a pixel's colour depends on its neighbours' values.
    pub has_derivatives: bool,
    pub rehearsal: Option<&'a DerivativePrepass>,
    /// Whether the user's code has a barrier or a subgroup operation.
    pub waits: bool,
    pub guarded_loops: usize,
}

impl Glue<'_> {
    pub fn bindings(&self) -> Vec<Binding> {
        let report = self.budget.map(|_| Binding::GuardStatus);
        let trace = self.instrument.trace_layout.as_ref().map(|_| Binding::Trace);
        let output = self
            .compute
            .filter(|_| self.pass.dispatch.is_none() || self.pass.is_instrumented());
        [Some(Binding::Uniforms), report, output.map(Binding::Output), trace]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn text(&self) -> String {
        let has_quads = self.has_derivatives && self.compute.is_some();
        let declare = |binding: Binding| {
            if binding == Binding::GuardStatus {
                self.verdict()
            } else {
                binding.wgsl_declaration()
            }
        };
        let mut text: String = self.bindings().into_iter().map(declare).collect();
        text += crate::plan::uniforms::WGSL;
        text += "var<private> hs_color: vec4f;\nvar<private> discarded: bool;\nfn hs_main() {}\n";
        text.extend(
            self.variables
                .iter()
                .map(|variable| variable.wgsl_declaration(self.pass)),
        );
        if self.budget.is_some() {
            let cut = if self.driver_cuts_loops {
                "else if driver_cut_loops() { report(true); }"
            } else {
                ""
            };
            text += include_str!("guard.wgsl");
            let _ = writeln!(
                text,
                "fn guard_check() {{ if discarded || !is_judged {{}} else if fuel < 0 {{ report(false); }} {cut} }}"
            );
        }
        if has_quads {
            text += include_str!("quad.wgsl");
            text += &self.rehearsal.map_or_else(quad_differences, DerivativePrepass::glue);
            text += &quad_sums();
        }
        if self.pass.samples_exactly {
            text += super::rewrite::exact_sampling::GLUE;
        }
        text += &self.instrument.glue;
        // A discarded pixel may run on, for its neighbours' derivatives or to be measured. Its loops end at once.
        let end_loops = if self.budget.is_some() { "fuel = -1;" } else { "" };
        let _ = writeln!(text, "fn discard_pixel() {{ discarded = true; {end_loops} }}");
        if let Some(dispatch) = &self.pass.dispatch {
            return text + &self.dispatch_entry(dispatch);
        }
        let shade = self.shade();
        if self.compute.is_none() {
            return text
                + &format!(
                    "@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {{
                        let pixel = position.xy;
                        {shade}
                        return hs_color;
                    }}"
                );
        }
        // A render target makes NaN black, and a storage texture may make anything of it.
        let stored = if self.compute == Some(TargetFormat::Byte) {
            "select(hs_color, vec4f(), (bitcast<vec4u>(hs_color) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u))"
        } else {
            "hs_color"
        };
        let is_kept = if self.pass.is_instrumented() {
            "true"
        } else {
            "!discarded"
        };
        // A quad operation is safe only if the whole workgroup comes to it, so then no pixel leaves early.
        let start = if has_quads {
            "quad_side = 1.0 - 2.0 * vec2f(at & vec2u(1u));"
        } else {
            "if any(at >= frame.size) { return; }"
        };
        text + &format!(
            "@compute @workgroup_size({WORKGROUP_SIDE} * {WORKGROUP_SIDE})
            fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {{
                // Every other bit of the lane is x, so that four consecutive lanes are a quad.
                var bits = (lane | (lane << 7u)) & 0x5555u;
                bits = (bits | (bits >> 1u)) & 0x3333u;
                bits = (bits | (bits >> 2u)) & 0x0f0fu;
                let in_group = vec2u(bits & 15u, bits >> 8u);
                var at = group.xy * {WORKGROUP_SIDE}u + in_group;
                if frame.tiles.z > 1u {{ at += tile_corner(group.z); }}
                {start}
                let pixel = vec2f(at) + 0.5;
                {shade}
                if {is_kept} && all(at < frame.size) {{ textureStore(output, at, {stored}); }}
            }}"
        )
    }

    /// The guard's report, with the functions that read and write it.
    fn verdict(&self) -> String {
        let declaration = Binding::GuardStatus.wgsl_declaration();
        // In HLSL an atomic load is a write, and all pixels would queue for the one word.
        let (declaration, read, write) = match self.for_dx12 {
            true => (declaration.replace("atomic<u32>", "u32"), "verdict", "verdict = word"),
            false => (declaration, "atomicLoad(&verdict)", "atomicStore(&verdict, word)"),
        };
        format!(
            "{declaration}fn read_verdict() -> u32 {{ return {read}; }}\nfn write_verdict(word: u32) {{ {write}; }}\n"
        )
    }

    fn fill_variables(&self) -> String {
        let mut code = String::new();
        for variable in self.variables {
            let BuiltinVariable { name, value, .. } = variable;
            match variable.array_length(self.pass) {
                Some(length) => {
                    code.extend((0..length).map(|n| format!("{name}[#] = {value};").replace('#', &n.to_string())))
                }
                None => code += &format!("{name} = {value};"),
            }
        }
        code
    }

    /// The statements that work out `hs_color` for `pixel`.
    fn shade(&self) -> String {
        let (code, run) = (self.fill_variables(), &self.instrument.entry_statements);
        // FXC takes no derivative of anything that depends on writable memory (X3662), so there no pixel gives up early.
        let is_blind = self.for_dx12 && self.has_derivatives && self.compute.is_none();
        let is_sound = if is_blind { "true" } else { "read_verdict() == 0u" };
        let (start, check) = match self.budget {
            Some(budget) => (
                format!(
                    "guard_start(pixel, {is_sound}, {budget}, {});",
                    self.spare_rounds(budget)
                ),
                "guard_check();",
            ),
            None => (String::new(), ""),
        };
        let rehearse = match self.rehearsal {
            Some(_) => format!(
                "is_rehearsal = true; {start} {run} exchange_all(); is_rehearsal = false; discarded = false; slot = 0u;"
            ),
            None => String::new(),
        };
        format!("{code} {rehearse} {start} {run} {check}")
    }

    /// Those of a pixel beyond the edge.
    fn spare_rounds(&self, budget: u32) -> i32 {
        match (self.has_derivatives, self.driver_cuts_loops) {
            (false, _) => -1,
            (true, true) => budget.min(SPARE_ROUNDS).cast_signed(),
            (true, false) => budget.cast_signed(),
        }
    }
}

/// `dw1` to `dw4`, for one to four components.
fn quad_sums() -> String {
    let sum = |(n, ty)| format!("fn dw{n}(v: {ty}) -> {ty} {{ return abs(dx{n}(v)) + abs(dy{n}(v)); }}\n");
    (1..).zip(["f32", "vec2f", "vec3f", "vec4f"]).map(sum).collect()
}

/// `dx1` to `dy4`: along x and along y.
fn quad_differences() -> String {
    let mut text = String::new();
    for (n, ty) in (1..).zip(["f32", "vec2f", "vec3f", "vec4f"]) {
        let _ = writeln!(
            text,
            "fn dx{n}(v: {ty}) -> {ty} {{ return (quadSwapX(v) - v) * quad_side.x; }}"
        );
        let _ = writeln!(
            text,
            "fn dy{n}(v: {ty}) -> {ty} {{ return (quadSwapY(v) - v) * quad_side.y; }}"
        );
    }
    text
}
