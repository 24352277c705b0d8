//! Tests of what is computed from a plan alone.

use super::*;

/// Returns a 2D float target. An empty name makes it the canvas.
fn target(name: &str, size: Size) -> Target {
    let key = if name.is_empty() {
        TargetKey::Canvas
    } else {
        TargetKey::Named(name.into())
    };
    Target {
        key,
        shape: Shape::Flat,
        size,
        format: TargetFormat::Float,
        mipmapped: false,
        is_storage: false,
    }
}

/// Returns a step that draws the target `draws` and reads the targets `reads`. Target 0 is the canvas.
fn step(draws: usize, reads: &[usize]) -> Step {
    let sampling = Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp);
    let channel = |&read| Channel {
        resource: Resource::Target(TargetId(read)),
        sampling,
        reports_size: true,
        is_replaceable: false,
    };
    Step {
        name: draws.to_string(),
        kind: if draws == 0 { StepKind::Image } else { StepKind::Buffer },
        target: TargetId(draws),
        stage: Stage::Fragment,
        channels: reads.iter().map(channel).collect(),
        bindings: (0..reads.len())
            .map(|channel| Binding::Texture {
                channel,
                shape: Shape::Flat,
                is_filtered: false,
            })
            .collect(),
        traits: ProgramTraits::default(),
        guarded_loops: Vec::new(),
        trace_layout: None,
        dispatch: None,
        adaptive_unit: None,
        storages: Vec::new(),
        restarts: false,
    }
}

/// Returns a plan with three targets: the canvas, a half-size buffer and a 4x2 buffer.
fn plan(steps: Vec<Step>) -> Plan {
    let targets = vec![
        target("", Size::Canvas),
        target("a", Size::Scaled(0.5)),
        target("b", Size::Fixed([4, 2])),
    ];
    Plan {
        targets,
        steps,
        ..Plan::default()
    }
}

#[test]
fn a_step_is_stateful_if_its_target_is_read_before_it_is_drawn() {
    let stateful = |steps| plan(steps).first_stateful_step().map(|step| step.name.clone());
    assert_eq!(stateful(vec![step(1, &[]), step(2, &[1]), step(0, &[1, 2])]), None);
    assert_eq!(stateful(vec![step(1, &[1]), step(0, &[1])]), Some("1".into()));
    assert_eq!(
        stateful(vec![step(1, &[2]), step(2, &[]), step(0, &[1])]),
        Some("2".into())
    );
    let unread = Step {
        bindings: Vec::new(),
        ..step(1, &[1])
    };
    assert_eq!(stateful(vec![unread, step(0, &[1])]), None);
    let discarding = Step {
        traits: ProgramTraits {
            discards: true,
            ..ProgramTraits::default()
        },
        ..step(0, &[])
    };
    assert_eq!(stateful(vec![discarding]), Some("0".into()));
}

#[test]
fn a_buffer_has_an_extra_texture_only_if_its_previous_frame_is_read() {
    let once = plan(vec![step(1, &[]), step(2, &[2]), step(0, &[1, 2])]);
    assert_eq!([0, 1, 2].map(|target| once.texture_count(TargetId(target))), [1, 1, 2]);
    let plan = plan(vec![step(1, &[]), step(1, &[1]), step(0, &[1, 2])]);
    assert_eq!([0, 1, 2].map(|target| plan.texture_count(TargetId(target))), [1, 3, 1]);
    assert_eq!(plan.memory_bytes([10, 10]), 16 * (100 + 3 * 25 + 8));
}

#[test]
fn each_target_has_its_own_size() {
    let extents: Vec<_> = plan(Vec::new())
        .targets
        .iter()
        .map(|target| target.extent([9, 1]))
        .collect();
    assert_eq!(extents, [[9, 1, 1], [4, 1, 1], [4, 2, 1]]);
}

#[test]
fn the_largest_canvas_keeps_its_shape_within_both_limits() {
    let plan = plan(vec![step(1, &[]), step(0, &[1])]);
    assert_eq!(plan.largest_canvas([400, 200], 1000), [400, 200]);
    assert_eq!(plan.largest_canvas([4000, 2000], 1000), [1000, 500]);
    let [side, _] = plan.largest_canvas([60_000; 2], 60_000);
    assert!(
        plan.memory_bytes([side; 2]) <= limits::TARGET_BYTES && plan.memory_bytes([side + 1; 2]) > limits::TARGET_BYTES
    );
}

#[test]
fn no_two_bindings_share_a_number() {
    let channels = (0..limits::TEXTURES).flat_map(|channel| {
        [
            Binding::Texture {
                channel,
                shape: Shape::Flat,
                is_filtered: true,
            },
            Binding::Sampler {
                channel,
                is_filtered: true,
            },
        ]
    });
    let others = [
        Binding::Uniforms,
        Binding::GuardStatus,
        Binding::Output(TargetFormat::Byte),
        Binding::Trace,
        Binding::Tables,
    ];
    let mut numbers: Vec<_> = channels.chain(others).map(Binding::number).collect();
    numbers.sort_unstable();
    assert!(numbers.windows(2).all(|pair| pair[0] != pair[1]), "{numbers:?}");
}

#[test]
fn the_uniform_block_has_the_same_layout_in_rust_and_wgsl() {
    macro_rules! offsets {
        ($($field:ident),*) => { vec![$((stringify!($field), std::mem::offset_of!(uniforms::Uniforms, $field) as u32)),*] };
    }
    let in_rust = offsets![
        resolution,
        time,
        mouse,
        date,
        time_delta,
        rate,
        number,
        part,
        offset,
        size,
        tiles,
        pass_number,
        two,
        pointer,
        channels,
        probe,
        display,
        view,
        view_change,
        beat_lead,
        grid,
        invocations,
        parameters
    ];
    let module = naga::front::wgsl::parse_str(&(Binding::Uniforms.wgsl_declaration() + uniforms::WGSL)).unwrap();
    let (_, frame) = module
        .types
        .iter()
        .find(|(_, ty)| ty.name.as_deref() == Some("Frame"))
        .unwrap();
    let naga::TypeInner::Struct { members, span } = &frame.inner else {
        panic!("{frame:?}")
    };
    let in_wgsl: Vec<_> = members
        .iter()
        .map(|member| (member.name.as_deref().unwrap(), member.offset))
        .collect();
    assert_eq!((in_wgsl, *span as usize), (in_rust, size_of::<uniforms::Uniforms>()));
}
