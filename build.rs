fn main() {
    // The folder is built into the binary, and cargo cannot see by itself that a file was added to it.
    println!("cargo::rerun-if-changed=shaders");
}
