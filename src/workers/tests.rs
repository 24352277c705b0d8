//! Tests of the pool, with a shell script as the worker.

use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::*;

/// Replies with its process id, unless the request tells it to hang or to crash.
const SCRIPT: &str = r#"
echo '"Ready"'
while read -r request; do
    case $request in
        '"hang"') read -r never ;;
        '"crash"') echo '{"PartialReply": 7}'; exit 3 ;;
    esac
    echo "{\"Reply\": $$}"
done
"#;
/// A time that no test reaches unless it fails.
const LONG: Duration = Duration::from_secs(90);

type Answer = Result<u32, Failure<u32>>;

struct Rig {
    pool: Pool<&'static str, u32>,
    results: Receiver<(&'static str, Answer)>,
}

impl Rig {
    fn new(script: &'static str, max_workers: usize, idle_time: Duration) -> Self {
        let command = move || {
            let mut command = Command::new("sh");
            command.args(["-c", script]);
            command
        };
        let options = PoolOptions {
            command: Box::new(command),
            max_workers,
            idle_time,
        };
        let (sender, results) = mpsc::channel();
        let pool = Pool::new(options, move |request, result| drop(sender.send((request, result))));
        Self { pool, results }
    }

    fn ask(&self, request: &'static str, time_limit: Duration) -> Answer {
        self.pool.submit(request, time_limit);
        let (answered, result) = self.results.recv_timeout(LONG).unwrap();
        assert_eq!(answered, request);
        result
    }
}

fn wait_for_exit(process: u32) {
    let start = Instant::now();
    let mut probe = Command::new("kill");
    probe.args(["-0", &process.to_string()]).stderr(Stdio::null());
    while probe.status().unwrap().success() {
        assert!(start.elapsed() < LONG, "the worker is still running");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn one_worker_answers_many_requests() {
    let rig = Rig::new(SCRIPT, 4, Duration::MAX);
    let first = rig.ask("a", LONG).unwrap();
    assert_eq!(rig.ask("b", LONG), Ok(first));
}

#[test]
fn a_worker_that_hangs_is_killed_and_replaced() {
    let rig = Rig::new(SCRIPT, 1, Duration::MAX);
    let first = rig.ask("a", LONG).unwrap();
    let failure = rig.ask("hang", Duration::from_millis(10)).unwrap_err();
    assert_eq!(failure.cause, FailureCause::TimedOut);
    wait_for_exit(first);
    assert_ne!(rig.ask("b", LONG).unwrap(), first);
}

#[test]
fn a_worker_that_crashes_is_replaced_and_its_partial_reply_is_kept() {
    let rig = Rig::new(SCRIPT, 1, Duration::MAX);
    let first = rig.ask("a", LONG).unwrap();
    let expected = Failure {
        cause: FailureCause::Crashed,
        partial_reply: Some(7),
    };
    assert_eq!(rig.ask("crash", LONG), Err(expected));
    assert_ne!(rig.ask("b", LONG).unwrap(), first);
}

#[test]
fn other_requests_are_answered_while_one_hangs() {
    let rig = Rig::new(SCRIPT, 2, Duration::MAX);
    rig.pool.submit("hang", Duration::MAX);
    let second = rig.ask("a", LONG).unwrap();
    assert_eq!(rig.ask("b", LONG), Ok(second));
}

#[test]
fn an_idle_worker_ends_and_the_next_request_starts_another() {
    let rig = Rig::new(SCRIPT, 1, Duration::from_millis(10));
    let first = rig.ask("a", LONG).unwrap();
    wait_for_exit(first);
    assert_ne!(rig.ask("b", LONG).unwrap(), first);
}

#[test]
fn queued_requests_can_be_withdrawn_and_dropping_the_pool_kills_a_busy_worker() {
    let rig = Rig::new(SCRIPT, 1, Duration::MAX);
    let worker = rig.ask("a", LONG).unwrap();
    rig.pool.submit("hang", Duration::MAX);
    // The queue is empty once the worker has taken the request.
    while rig.pool.withdraw_queued() == ["hang"] {
        rig.pool.submit("hang", Duration::MAX);
        std::thread::sleep(Duration::from_millis(10));
    }
    rig.pool.submit("b", LONG);
    assert_eq!(rig.pool.withdraw_queued(), ["b"]);

    drop(rig.pool);
    wait_for_exit(worker);
    assert!(rig.results.recv().is_err());
}

#[test]
fn a_worker_that_cannot_start_fails_the_request_with_its_reason() {
    for (script, message) in [
        (r#"echo '{"StartFailed": "error: no GPU"}'"#, "error: no GPU"),
        ("exit 3", "error: cannot start a worker process: it crashed"),
    ] {
        let failure = Rig::new(script, 1, Duration::MAX).ask("a", LONG).unwrap_err();
        assert_eq!(failure.cause, FailureCause::NotStarted(message.into()));
    }
}
