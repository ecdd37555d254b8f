fn main() {
    // These folders are embedded, and the compiler cannot see a file added to one.
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=starters");
}
