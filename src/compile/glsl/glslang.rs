//! Calls glslang through its C interface. All unsafe code for that is in this file.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Once;

use glslang_sys as sys;

/// The layout declaration that marks a text as a compute shader. The real workgroup size is set by the glue.
pub const COMPUTE_MARKER: &str = "layout(local_size_x = 1) in;\n";

/// Owns a glslang shader and program, and frees them when it is dropped.
struct Objects {
    shader: *mut sys::glslang_shader_t,
    program: *mut sys::glslang_program_t,
}

impl Drop for Objects {
    fn drop(&mut self) {
        // SAFETY: both came from glslang and are freed only here; the program, which points to the shader, goes first.
        unsafe {
            sys::glslang_program_delete(self.program);
            sys::glslang_shader_delete(self.shader);
        }
    }
}

/// Compiles GLSL `text` to SPIR-V with line information, in this process, or returns glslang's error log. The text must
/// be preprocessed already. It is a compute shader if it contains [`COMPUTE_MARKER`], and otherwise a fragment shader.
pub fn compile(text: &str) -> Result<Vec<u32>, String> {
    static INITIALIZE: Once = Once::new();
    // SAFETY: it takes no arguments, and `Once` keeps every other call into glslang waiting until it is done.
    INITIALIZE.call_once(|| unsafe {
        sys::glslang_initialize_process();
    });
    let code = CString::new(text).map_err(|cause| cause.to_string())?;
    let resource = resource_limits();
    let stage = if text.contains(COMPUTE_MARKER) {
        sys::glslang_stage_t::Compute
    } else {
        sys::glslang_stage_t::Fragment
    };
    let input = sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage,
        // With the Vulkan client, even desktop GLSL would have precision rules, and a shader could not redefine a
        // built-in function.
        client: sys::glslang_client_t::OpenGL,
        client_version: sys::glslang_target_client_version_t::OpenGL450,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version: sys::glslang_target_language_version_t::SPIRV1_0,
        code: code.as_ptr(),
        default_version: 310,
        default_profile: sys::glslang_profile_t::ES,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: sys::glslang_messages_t::SUPPRESS_WARNINGS,
        resource: &raw const resource,
        callbacks: sys::glsl_include_callbacks_t {
            include_system: None,
            include_local: None,
            free_include_result: None,
        },
        callbacks_ctx: std::ptr::null_mut(),
    };
    // SAFETY: the struct holds only booleans and pointers, for which zero is false and null, glslang's defaults.
    let mut options: sys::glslang_spv_options_t = unsafe { std::mem::zeroed() };
    options.generate_debug_info = true;
    options.disable_optimizer = true;

    // SAFETY: `code`, `resource`, `input` and `options` outlive `objects`, which is all that may point to them. The
    // logs are NUL-terminated strings owned by `objects`, and the buffer has the size that glslang asks for.
    unsafe {
        let log = |text: *const c_char| CStr::from_ptr(text).to_string_lossy().into_owned();
        let objects = Objects {
            shader: sys::glslang_shader_create(&raw const input),
            program: sys::glslang_program_create(),
        };
        let Objects { shader, program } = objects;
        // Skips glslang's own preprocessing step, and with it any reading of files.
        sys::glslang_shader_set_preprocessed_code(shader, code.as_ptr());
        if sys::glslang_shader_parse(shader, &raw const input) == 0 {
            return Err(log(sys::glslang_shader_get_info_log(shader)));
        }
        sys::glslang_program_add_shader(program, shader);
        if sys::glslang_program_link(program, input.messages.0) == 0 {
            return Err(log(sys::glslang_program_get_info_log(program)));
        }
        sys::glslang_program_set_source_file(program, input.stage, c"pass".as_ptr());
        sys::glslang_program_SPIRV_generate_with_options(program, input.stage, &raw mut options);
        let mut words = vec![0; sys::glslang_program_SPIRV_get_size(program)];
        sys::glslang_program_SPIRV_get(program, words.as_mut_ptr());
        Ok(words)
    }
}

/// Returns the implementation limits that glslang checks a shader against. All but a few are set to 16.
fn resource_limits() -> sys::glslang_resource_t {
    // Most limits concern things that a pass cannot declare. They cannot be zero, because glslang sizes its built-in
    // arrays by them.
    let all_sixteen = [16i32; size_of::<sys::glslang_resource_t>() / 4];
    // SAFETY: the array has the struct's size, which `transmute` checks. All fields are integers but for `limits`,
    // whose booleans are overwritten with valid ones before the struct is taken as initialised.
    let filled = unsafe {
        let mut resources: MaybeUninit<sys::glslang_resource_t> = std::mem::transmute(all_sixteen);
        (&raw mut (*resources.as_mut_ptr()).limits).write(sys::glslang_limits_t::default());
        resources.assume_init()
    };
    sys::glslang_resource_t {
        min_program_texel_offset: -8,
        max_program_texel_offset: 7,
        max_combined_texture_image_units: 64,
        ..filled
    }
}
