use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    // These folders are embedded, and the compiler cannot see a file added to one.
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=starters");

    // Tests start the binary thousands of times, and relocating an unoptimised one takes 7 ms.
    if std::env::var("PROFILE")? == "debug" && std::env::var("TARGET")?.ends_with("linux-gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }

    // A server takes only workers that were built from the same source, and so judge alike.
    println!("cargo::rerun-if-changed=src");
    let mut checksum = crc32fast::Hasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let path = entry?.path().to_owned();
        if path.is_file() && path.extension().is_some_and(|end| end == "rs" || end == "toml") {
            checksum.update(&std::fs::read(path)?);
        }
    }
    println!("cargo::rustc-env=JUDGE_SOURCE_CHECKSUM={:08x}", checksum.finalize());
    Ok(())
}
