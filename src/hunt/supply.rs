//! An endless stream of different valid inputs, shared by the workers.
//!
//! The problem's tests, new seeds, other arguments and edited copies get equal time, and so do the
//! commands among themselves. Cheap inputs are therefore the most.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::case::{Case, Origin};
use super::kit::Rng;
use super::lab::{Draft, Lab};
use super::layout::{Layout, integer};
use super::recipe::{Recipe, SEED, new_seed};
use super::vary::{Varier, landmarks};
use crate::error::{Doing, Result};
use crate::problem::{Input, Test};
use crate::program::{Source, Worker, locked};
use crate::store::Key;
use crate::testset::{Jury, Needs};
use crate::units::MIB;

pub const NOTHING_NEW: &str =
    "no input was new: give a generator {seed}, or the search more --seconds";
const MOST_RECIPES: usize = 1000;
/// Repeats or refusals in a row after which a source of inputs counts as dry.
const DRY_AFTER: usize = 400;
const MOST_BASES: usize = 2000;
const LARGEST_BASE: u64 = 4 * MIB;
const BASES_IN_ALL: usize = 64 << 20;
/// Repeats are no longer told once this many inputs are known.
const MOST_REMEMBERED: usize = 4_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Tests,
    Seeds,
    Arguments,
    Edits,
}

#[derive(Clone, Copy, Default)]
struct Account {
    spent: Duration,
    misses: usize,
}

/// A valid input to make edited copies of.
struct Base {
    text: String,
    group: usize,
    origin: Origin,
}

enum Order<'p> {
    Test(&'p Test),
    Generate(usize, Recipe),
    Edit(Arc<Base>, Arc<Base>),
}

pub enum Next {
    Case(Box<Case>),
    /// This try gave a repeat, or nothing valid.
    Miss,
    Dry,
}

struct State<'p> {
    rng: Rng,
    landmarks: Arc<[i128]>,
    tests: std::vec::IntoIter<&'p Test>,
    recipes: Vec<(Recipe, Account)>,
    ways: [Account; 4],
    bases: Vec<Arc<Base>>,
    seen: HashSet<Key>,
    extremes: [i128; 2],
    made: usize,
}

pub struct Supply<'a, 'p> {
    lab: &'a Lab<'p>,
    landmarks: Arc<[i128]>,
    /// Inputs are kept within this group's bounds.
    only: Option<usize>,
    state: Mutex<State<'p>>,
}

/// The different commands that generate these tests.
pub fn recipes(lab: &Lab, tests: &[&Test]) -> Result<Vec<Recipe>> {
    let (mut known, mut recipes) = (HashSet::new(), Vec::new());
    for test in tests {
        let Input::Generated { generator, arguments, seed, .. } = &test.input else { continue };
        let open =
            |word: &String| seed.map_or(word.clone(), |seed| word.replace(&seed.to_string(), SEED));
        let arguments: Vec<String> = arguments.iter().map(open).collect();
        if recipes.len() < MOST_RECIPES && known.insert((generator, arguments.clone(), test.group))
        {
            let generator = lab.jury.program(generator)?.clone();
            let generation = lab.problem().setup(test).generation.clone();
            recipes.push(Recipe {
                generator,
                arguments,
                generation,
                group: test.group,
                is_given: true,
            });
        }
    }
    Ok(recipes)
}

/// Why no new input can be made, if that is so.
pub fn obstacle(lab: &Lab, recipes: &[Recipe]) -> Option<&'static str> {
    if !lab.can_answer() {
        Some("it has no reference solution to answer them")
    } else if recipes.is_empty() && !lab.problem().has_validator() {
        Some("it has no generator, and no validator to check variations of its tests")
    } else {
        None
    }
}

impl<'a, 'p> Supply<'a, 'p> {
    /// `sources` are the programs under test, whose constants are worth trying as values.
    pub fn new(
        lab: &'a Lab<'p>,
        tests: Vec<&'p Test>,
        recipes: Vec<Recipe>,
        sources: &[&Source],
        only: Option<usize>,
        seed: u64,
    ) -> Self {
        let validators =
            Jury::sources(lab.problem(), &[], Needs { validating: true, ..Needs::default() });
        let read = |path| crate::error::read_limited(path, MIB);
        let validators: Vec<Vec<u8>> = validators.into_iter().flat_map(read).collect();
        let texts = sources.iter().map(|source| source.entry_text());
        let landmarks = landmarks(texts.chain(validators.iter().map(Vec::as_slice)));
        let state = State {
            landmarks: landmarks.clone(),
            rng: Rng::new(seed),
            tests: tests.into_iter(),
            recipes: recipes.into_iter().map(|recipe| (recipe, Account::default())).collect(),
            ways: Default::default(),
            bases: Vec::new(),
            seen: HashSet::new(),
            extremes: [0; 2],
            made: 0,
        };
        Self { lab, landmarks, only, state: Mutex::new(state) }
    }

    /// How many new inputs it has made.
    pub fn made(&self) -> usize {
        locked(&self.state).made
    }

    /// The least and the greatest number in the given inputs so far.
    pub fn extremes(&self) -> [i128; 2] {
        locked(&self.state).extremes
    }

    /// The group whose bounds an edited copy must keep.
    pub fn home(&self, case: &Case) -> usize {
        self.only.unwrap_or_else(|| self.lab.home(&case.test))
    }

    /// Forgets what it has made, for the sake of programs that have not seen it.
    pub fn start_over(&self) {
        let state = &mut *locked(&self.state);
        state.seen.clear();
        let accounts = state.recipes.iter_mut().map(|(_, account)| account).chain(&mut state.ways);
        accounts.for_each(|account| account.misses = 0);
    }

    pub fn next(&self, worker: &mut Worker) -> Result<Next> {
        let (way, order, mut rng) = {
            let mut state = locked(&self.state);
            let Some((way, order)) = state.order(self.lab) else { return Ok(Next::Dry) };
            (way, order, Rng::new(state.rng.int(0..=u64::MAX)))
        };
        let began = Instant::now();
        let case = match &order {
            Order::Test(test) => self.lab.admit_test(worker, test)?,
            Order::Generate(_, recipe) => {
                let draft = self.lab.generate(worker, recipe.clone(), new_seed(&mut rng))?;
                draft.map(|draft| self.admit_if_new(worker, draft)).transpose()?.flatten()
            }
            Order::Edit(base, donor) => {
                let donor = &Layout::parse(&donor.text);
                let mut varier = Varier { rng: &mut rng, landmarks: &self.landmarks, donor };
                let text = varier.vary(Layout::parse(&base.text)).render();
                let draft = self.lab.write(worker, &text, base.group, base.origin.edited())?;
                self.admit_if_new(worker, draft)?
            }
        };
        case.iter().try_for_each(|case| self.learn(case))?;
        let charge = |account: &mut Account| {
            account.spent += began.elapsed();
            account.misses = if case.is_some() { 0 } else { account.misses + 1 };
        };
        let mut state = locked(&self.state);
        charge(&mut state.ways[way as usize]);
        if let (Way::Seeds, Order::Generate(index, _)) = (way, order) {
            charge(&mut state.recipes[index].1);
        }
        state.made += usize::from(case.is_some() && way != Way::Tests);
        Ok(case.map_or(Next::Miss, |case| Next::Case(Box::new(case))))
    }

    fn admit_if_new(&self, worker: &mut Worker, draft: Draft) -> Result<Option<Case>> {
        let content = Key::of_file(draft.file.path()).doing("read an input")?;
        let is_new = locked(&self.state).remember(content, draft.group);
        if is_new { self.lab.admit(worker, draft) } else { Ok(None) }
    }

    /// Keeps a valid input, to make edited copies of it.
    pub fn learn(&self, case: &Case) -> Result<()> {
        let group = self.home(case);
        if let Origin::Test(_) = case.origin {
            let content = Key::of_file(&case.files.input).doing("read an input")?;
            locked(&self.state).remember(content, group);
        }
        let Some(text) = (case.size <= LARGEST_BASE).then(|| case.text()).flatten() else {
            return Ok(());
        };
        let numbers = text.split_ascii_whitespace().take(10_000).filter_map(integer);
        let mut state = locked(&self.state);
        for number in numbers.filter(|_| case.origin.is_given()) {
            state.extremes = [state.extremes[0].min(number), state.extremes[1].max(number)];
        }
        state.keep(Base { text, group, origin: case.origin.clone() });
        Ok(())
    }
}

impl<'p> State<'p> {
    fn remember(&mut self, content: Key, group: usize) -> bool {
        self.seen.len() == MOST_REMEMBERED || self.seen.insert(Key::of("seen", &(content, group)))
    }

    /// The problem's own tests are never crowded out.
    fn keep(&mut self, base: Base) {
        let held: usize = self.bases.iter().map(|base| base.text.len()).sum();
        if self.bases.len() < MOST_BASES && held < BASES_IN_ALL {
            return self.bases.push(Arc::new(base));
        }
        let index = self.rng.int(0..=self.bases.len() - 1);
        let old = &mut self.bases[index];
        let fits = held < BASES_IN_ALL || base.text.len() <= old.text.len();
        if fits && !matches!(old.origin, Origin::Test(_)) {
            *old = Arc::new(base);
        }
    }

    /// The shorter of two, and as often a given input as any.
    fn base(&mut self) -> Option<Arc<Base>> {
        let wants_given = self.rng.chance(0.5);
        let mut fitting: Vec<&Arc<Base>> =
            self.bases.iter().filter(|base| base.origin.is_given() || !wants_given).collect();
        if fitting.is_empty() {
            fitting.push(self.bases.first()?);
        }
        let two = [*self.rng.pick(&fitting), *self.rng.pick(&fitting)];
        two.into_iter().min_by_key(|base| base.text.len()).cloned()
    }

    fn order(&mut self, lab: &Lab) -> Option<(Way, Order<'p>)> {
        let mut ways = [Way::Tests, Way::Seeds, Way::Arguments, Way::Edits];
        ways.sort_by_key(|&way| self.ways[way as usize].spent);
        ways.into_iter().find_map(|way| Some((way, self.order_by(way, lab)?)))
    }

    fn order_by(&mut self, way: Way, lab: &Lab) -> Option<Order<'p>> {
        let may_guess = lab.problem().has_validator() && self.ways[way as usize].misses < DRY_AFTER;
        match way {
            Way::Tests => self.tests.next().map(Order::Test),
            _ if !lab.can_answer() => None,
            Way::Seeds => {
                // A command without a seed gets the chance to show that it is random by itself.
                let flows = |(recipe, account): &(Recipe, Account)| {
                    account.misses < if recipe.is_seeded() { DRY_AFTER } else { 3 }
                };
                let flowing = self.recipes.iter().enumerate().filter(|(_, entry)| flows(entry));
                let (index, (recipe, _)) = flowing.min_by_key(|(_, (_, account))| account.spent)?;
                Some(Order::Generate(index, recipe.clone()))
            }
            Way::Arguments if may_guess => {
                let last = self.recipes.len().checked_sub(1)?;
                let index = self.rng.int(0..=last);
                Some(Order::Generate(
                    index,
                    self.recipes[index].0.varied(&mut self.rng, &self.landmarks),
                ))
            }
            Way::Edits if may_guess => Some(Order::Edit(self.base()?, self.base()?)),
            Way::Arguments | Way::Edits => None,
        }
    }
}
