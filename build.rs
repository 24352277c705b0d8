fn main() {
    // These folders are built into the binary, and cargo cannot see by itself that a file was added to one.
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-changed=tests/cases");
    println!("cargo::rerun-if-changed=docs/tutorial");
}
