//! Writing a package to a folder or zip, without changing any existing file.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::common::snapshot::assert_snapshot;
use crate::common::{files_in, finish, folder, judge};
use crate::{Exported, FORMATS, export, problem};

#[test]
fn a_zip_is_reproducible_and_holds_what_the_folder_does() {
    let scratch = tempfile::tempdir().unwrap();
    for format in FORMATS {
        let zips = ["one.zip", "deeper/two.kpp"].map(|name| scratch.path().join(format).join(name));
        for zip in &zips {
            assert_eq!(export("card-piles".as_ref(), zip, format).code, 0);
        }
        assert!(fs::read(&zips[0]).unwrap() == fs::read(&zips[1]).unwrap());

        let mut zip = zip::ZipArchive::new(File::open(&zips[0]).unwrap()).unwrap();
        let expected = files_in(&Exported::new("card-piles", format).path);
        assert_eq!(zip.len(), expected.len());
        for (name, bytes) in expected {
            let (mut entry, mut unzipped) = (zip.by_name(&name).unwrap(), Vec::new());
            entry.read_to_end(&mut unzipped).unwrap();
            assert!(unzipped == bytes, "{name}");
            let is_script = name.ends_with("/build") || name.ends_with("/run");
            assert_eq!(entry.unix_mode().unwrap() & 0o777, if is_script { 0o755 } else { 0o644 });
            assert_eq!(entry.last_modified().unwrap().year(), 1980);
        }
    }
}

#[test]
fn nothing_is_replaced() {
    let (problem, mine) =
        (problem("", &[]), folder(&[("full/notes", "mine"), ("old.zip", "mine")]));
    symlink("nowhere", mine.path().join("link")).unwrap();
    let before = (files_in(mine.path()), files_in(problem.path()));
    let taken = ["full", "full/notes", "old.zip", "link"].map(|name| mine.path().join(name));
    for out in taken.iter().map(AsRef::as_ref).chain([problem.path()]) {
        let refused = export(problem.path(), out, "legacy");
        assert!(
            refused.code == 2 && refused.stderr.contains("already exists"),
            "{}",
            refused.stderr
        );
    }
    assert_eq!(export(problem.path(), &mine.path().join("old.zip/inside"), "legacy").code, 2);
    assert_eq!((files_in(mine.path()), files_in(problem.path())), before);
}

#[test]
fn an_empty_folder_is_filled_and_missing_parts_are_warnings() {
    let (problem, scratch) =
        (problem("[limits]\ntime = 1.5\nmemory = 10.5", &[]), tempfile::tempdir().unwrap());
    let out = scratch.path().join("My-Sum");
    fs::create_dir(&out).unwrap();
    assert_snapshot!(finish(
        judge().arg("export").arg(problem.path()).arg("--out").arg(&out).arg("--json")
    ));
    assert_eq!(fs::read_to_string(out.join(".timelimit")).unwrap(), "1.5\n");
}

#[test]
fn tests_keep_their_order_under_names_that_the_format_allows() {
    let config = "[[group]]\nname = 'all'\nfiles = ['*.in']";
    let files = [("-é.in", "a\n"), ("-é.ans", ""), ("x.y.in", "b\n"), ("x.y.ans", "")];
    let exported = Exported::new(problem(config, &files), "legacy");
    assert_eq!(
        exported.text("data/secret/1-__.in") + &exported.text("data/secret/2-x_y.in"),
        "a\nb\n"
    );
}

#[test]
fn invalid_cases_go_where_there_is_a_place_for_them() {
    let files = [
        ("invalid_inputs/x.in", "x\n"),
        ("invalid_outputs/y.in", "1\n"),
        ("invalid_outputs/y.ans", "1\n"),
        ("invalid_outputs/y.out", "2\n"),
    ];
    let [legacy, newer] = FORMATS.map(|format| Exported::new(problem("", &files), format));
    assert!(legacy.warnings.contains("left out 2 invalid"), "{}", legacy.warnings);
    assert_eq!(
        newer.text("data/invalid_input/1-x.in") + &newer.text("data/invalid_output/1-y.out"),
        "x\n2\n"
    );
}

#[test]
fn an_interrupted_export_leaves_nothing() {
    // A sparse test, which takes long to write and no room to keep.
    let problem = problem("[[group]]\nname = 'large'\nfiles = ['large.in']", &[("large.ans", "")]);
    File::create(problem.path().join("large.in")).unwrap().set_len(1 << 30).unwrap();
    for (name, signal) in [("new/a.zip", Signal::KILL), ("new/a", Signal::TERM), ("", Signal::TERM)]
    {
        let place = tempfile::tempdir().unwrap();
        let mut command = judge();
        command.arg("export").arg(problem.path()).arg("--out").arg(place.path().join(name));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let descriptors = format!("/proc/{}/fd", child.id());
        let is_writing = || {
            let open = fs::read_dir(&descriptors).into_iter().flatten().flatten();
            open.flat_map(|it| it.path().read_link()).any(|file| file.starts_with(place.path()))
        };
        while !is_writing() {
            assert!(
                child.try_wait().unwrap().is_none(),
                "{name}: it ended before it was seen writing"
            );
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()), "{name}");
        assert_eq!(fs::read_dir(&place).unwrap().count(), 0, "{name}");
    }
}
