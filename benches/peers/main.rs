//! `cargo bench [-- WORD...]`: the `dist` build beside its peers, as ratios from one run.
//! With words, only the measurements whose names hold one of them. See `docs/performance.md`.

mod class;
mod compiling;
mod contest;
mod explain;
mod harden;
mod harness;
mod isolate;
mod judging;
mod packages;
mod server;
mod similar;
mod site;
mod spread;
mod verify;
mod workers;

fn main() {
    let bench = harness::Bench::new();
    judging::measure(&bench);
    compiling::measure(&bench);
    spread::measure(&bench);
    verify::measure(&bench);
    packages::measure(&bench);
    class::measure(&bench);
    explain::measure(&bench);
    harden::measure(&bench);
    similar::measure(&bench);
    contest::measure(&bench);
    site::measure(&bench);
    workers::measure(&bench);
}
