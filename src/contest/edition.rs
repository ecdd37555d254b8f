//! One version of a problem, with all that judging needs of it and nothing else: finished tests,
//! limits, scoring, and the sources of the programs that decide. It is named by a hash of its
//! content, and the server and each worker open it from their cache in the same way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::problem::{Answer, Checker, Input, Problem, Setup};
use crate::program::{Engine, PortableSource, Source, Worker};
use crate::store::Key;
use crate::testset::{Jury, Needs, TestFiles};
use crate::units::MIB;

/// Smaller files lie inside the manifest, since fetching thousands one by one would take minutes.
const SMALL_FILE: u64 = 64 << 10;
const MOST_INSIDE: u64 = 64 * MIB;

#[derive(Serialize, Deserialize)]
struct Manifest {
    /// The path of a data file is its hash, and that of a program its name.
    problem: Problem,
    programs: BTreeMap<PathBuf, PortableSource>,
    small: BTreeMap<Key, Vec<u8>>,
    large: BTreeSet<Key>,
}

pub struct Edition {
    /// The hash of its manifest.
    pub key: Key,
    pub problem: Problem,
    /// The manifest and each large file, by hash.
    pub parts: BTreeMap<Key, PathBuf>,
    programs: BTreeMap<PathBuf, Source>,
    files: Vec<PathBuf>,
}

impl Edition {
    /// Copies the problem into the cache. `files` are those of its tests, in order.
    pub fn make(engine: &Engine, problem: &Problem, files: &[TestFiles]) -> Result<Self> {
        let name = |path: &Path| PathBuf::from(problem.describe(path));
        let deciding = Jury::sources(problem, &[], Needs { checking: true, ..Needs::default() });
        let read = |path| Ok((name(path), PortableSource::read(engine, problem, path)?));
        let programs = deciding.into_iter().map(read).collect::<Result<_>>()?;

        let mut bare = problem.clone();
        program_paths(&mut bare).for_each(|path| *path = name(path));
        for (test, files) in bare.tests.iter_mut().zip(files) {
            test.input = Input::File(files.input.clone());
            test.answer = Answer::File(files.answer.clone());
        }
        let (mut small, mut large, mut inside) = (BTreeMap::new(), BTreeSet::new(), 0);
        for path in data_paths(&mut bare) {
            let unreadable = |cause| Error::unreadable(path, &cause);
            let size = path.metadata().map_err(unreadable)?.len();
            let content;
            if size < SMALL_FILE && inside < MOST_INSIDE {
                let bytes = fs::read(&path).map_err(unreadable)?;
                content = Key::of_bytes(&bytes);
                inside += small.insert(content, bytes).map_or(size, |_| 0);
            } else {
                content = engine.store.keep_copy(path)?;
                large.insert(content);
            }
            *path = content.to_string().into();
        }
        let manifest = postcard::to_stdvec(&Manifest { problem: bare, programs, small, large })
            .map_err(|cause| Error::machine(format!("cannot pack the problem: {cause}")))?;
        let (key, _) = engine.store.keep_bytes(&manifest)?;
        Self::open(engine, key, |_| {
            Err(Error::machine("a file of the problem has left the cache").remedy("try again"))
        })
    }

    /// `fetch` brings a part that the cache lacks into it.
    pub fn open(
        engine: &Engine,
        key: Key,
        mut fetch: impl FnMut(Key) -> Result<PathBuf>,
    ) -> Result<Self> {
        let store = &engine.store;
        let mut part = |key| Ok((key, store.find_content(key).map_or_else(|| fetch(key), Ok)?));
        let own: (Key, PathBuf) = part(key)?;
        let bytes = fs::read(&own.1).map_err(|cause| Error::io("read a problem", &cause))?;
        let malformed = || Error::machine("the problem was packed by another version of judge");
        let Manifest { mut problem, programs, small, large } =
            postcard::from_bytes(&bytes).map_err(|_| malformed())?;

        let parts = large.into_iter().map(part).chain([Ok(own)]);
        let parts: BTreeMap<Key, PathBuf> = parts.collect::<Result<_>>()?;
        let unpacked = small.values().map(|bytes| store.keep_bytes(bytes));
        let places: BTreeMap<PathBuf, PathBuf> = unpacked
            .chain(parts.clone().into_iter().map(Ok))
            .map(|kept| kept.map(|(content, path)| (content.to_string().into(), path)))
            .collect::<Result<_>>()?;
        for path in data_paths(&mut problem) {
            *path = places.get(path).ok_or_else(malformed)?.clone();
        }
        let programs = programs.into_iter().map(|(name, source)| Ok((name, source.on(engine)?)));
        let (programs, files) = (programs.collect::<Result<_>>()?, places.into_values().collect());
        Ok(Self { key, problem, parts, programs, files })
    }

    /// Whether the cache still has all its files.
    pub fn is_whole(&self) -> bool {
        self.files.iter().all(|path| path.exists())
    }

    /// Builds its programs, unless the cache has them.
    pub fn jury(&self, worker: &mut Worker) -> Result<Jury<'_>> {
        let built = self.programs.iter().map(|(name, source)| {
            Ok((name.as_path(), worker.build_trusted(source, self.problem.limits.compile)?))
        });
        Ok(Jury::new(&self.problem, built.collect::<Result<Vec<_>>>()?))
    }
}

fn program_paths(problem: &mut Problem) -> impl Iterator<Item = &mut PathBuf> {
    let checker = match &mut problem.checker {
        Checker::Program(checker) => Some(checker),
        Checker::Compare(_) => None,
    };
    let called = problem.further_checkers.iter_mut().chain(checker).chain(&mut problem.interactor);
    let graders = problem.scoring.nodes.iter_mut().filter_map(|node| node.rule.grader.as_mut());
    called.map(|program| &mut program.path).chain(graders.map(|(path, _)| path))
}

fn data_paths(problem: &mut Problem) -> Vec<&mut PathBuf> {
    let mut setups: Vec<&mut Arc<Setup>> =
        problem.groups.iter_mut().map(|group| &mut group.setup).collect();
    let mut paths = Vec::new();
    for test in &mut problem.tests {
        if let (Input::File(input), Answer::File(answer)) = (&mut test.input, &mut test.answer) {
            paths.extend([input, answer]);
        }
        setups.extend(&mut test.setup);
    }
    let laid = setups.into_iter().flat_map(|setup| &mut Arc::make_mut(setup).files);
    let included = problem.building.includes.values_mut().flatten();
    paths.extend(laid.chain(included).map(|file| &mut file.path));
    paths
}
