//! Recovery from a GPU that was reset or removed.

use super::rig::{CLOCK, Rig};
use crate::viewer::Options;
use crate::viewer::command::ShaderCommand;

/// Loses the device, and waits until every thread has let go of it.
fn lose_gpu(rig: &mut Rig) {
    rig.adapter.lose_device();
    rig.wait_until(|rig| rig.adapter.is_released());
    rig.play(0.02);
}

#[test]
fn the_old_device_is_released_before_the_gpu_is_opened_again_and_the_time_goes_on() {
    let mut rig = Rig::open(CLOCK, Options::default());
    rig.play(1.0);
    lose_gpu(&mut rig);
    rig.play(1.0);
    assert_eq!(rig.adapter.reopenings, [true]);
    assert_eq!(rig.red(), 20);
    assert!(rig.notice().contains("the GPU was reset"), "{}", rig.notice());
    assert!(rig.shader().error().is_none());
}

#[test]
fn a_second_loss_soon_after_the_first_stops_the_shader_until_it_is_restarted() {
    let mut rig = Rig::open(CLOCK, Options::default());
    lose_gpu(&mut rig);
    rig.play(1.0);
    lose_gpu(&mut rig);
    rig.play(1.0);
    assert!(rig.shader().error().unwrap().to_string().contains("reset again"));
    assert!(rig.session.image().is_none());

    rig.execute(ShaderCommand::Restart);
    rig.play(0.5);
    assert_eq!(rig.red(), 5);
}

#[test]
fn another_adapter_is_taken_only_after_a_wait_and_is_announced() {
    let mut rig = Rig::open(CLOCK, Options::default());
    rig.adapter.is_missing = true;
    lose_gpu(&mut rig);
    rig.play(9.0);
    assert!(rig.adapter.reopenings.is_empty());
    assert!(rig.shader().error().is_some());

    rig.play(2.0);
    assert!(rig.notice().contains("so Spare draws instead"), "{}", rig.notice());
    assert!(rig.shader().error().is_none());
    assert_eq!(rig.red(), 110);
}
