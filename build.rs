fn main() {
    // The bundled problems are embedded, and the compiler cannot see a file added to their folder.
    println!("cargo::rerun-if-changed=problems");
}
