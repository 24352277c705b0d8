//! A pool of GLSL compiler processes that all tests share.
//!
//! A new compiler process spends about 70 ms on glslang's built-in functions, which is more than the rest of a typical
//! test command takes. With the `fault-injection` feature, halfshade first sends its GLSL to the socket that
//! [`VARIABLE`] names. This module serves that socket with the binary's own compiler processes, and keeps them running.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

pub const VARIABLE: &str = "HALFSHADE_SHARED_COMPILER";

/// The pool's address on the loopback interface. The first use starts the server.
pub static ADDRESS: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            std::thread::spawn(move || serve(client));
        }
    });
    address
});

/// The compiler processes that are not in use. Each exits when its stdin is closed, at the end of the test run.
static IDLE_COMPILERS: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// Passes one request to a compiler process, and its reply back. If the process crashes, the client gets no reply, and
/// compiles with a process of its own.
#[expect(
    clippy::zombie_processes,
    reason = "a crashed compiler is reaped when the test run ends"
)]
fn serve(mut client: TcpStream) -> io::Result<()> {
    let request = read_message(&mut client)?;
    let idle_compiler = IDLE_COMPILERS.lock().unwrap().pop();
    let mut compiler = idle_compiler.unwrap_or_else(start_compiler);
    compiler.stdin.as_mut().unwrap().write_all(&request)?;
    let reply = read_message(compiler.stdout.as_mut().unwrap())?;
    IDLE_COMPILERS.lock().unwrap().push(compiler);
    client.write_all(&reply)
}

fn start_compiler() -> Child {
    Command::new(env!("CARGO_BIN_EXE_halfshade"))
        .arg("--halfshade-compiler-process")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

/// Reads one message of the compiler's protocol, including the length in front of it.
fn read_message(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    source.read_exact(&mut length)?;
    let mut message = length.to_vec();
    message.resize(length.len() + u32::from_le_bytes(length) as usize, 0);
    source.read_exact(&mut message[length.len()..])?;
    Ok(message)
}
