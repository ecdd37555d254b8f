//! Reading a package's own programs by its format's rules, and fitting submissions to a package.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::script;
use super::source::{self, Renaming};
use super::{Engine, Source};
use crate::error::{Error, Result};
use crate::language::{Language, Languages, Naming, Toolchain};
use crate::problem::{Format, NamedFile, PYTHON_2, Problem, Recipe, SCRIPTS};
use crate::{text, units};

const ONLINE_JUDGE: &str = "-DONLINE_JUDGE";

/// The id that packages know a language by.
pub fn family(language: &Language) -> &str {
    language.like.as_deref().filter(|like| *like != "java").unwrap_or(&language.id)
}

impl Source {
    /// One of the problem's own programs, but not one made of scripts.
    pub fn of_package(
        problem: &Problem,
        path: &Path,
        name: String,
        languages: &Languages,
    ) -> Result<Self> {
        if problem.format == Format::Native {
            return Self::read_jury(path, name, &problem.root, languages);
        }
        let plain = Recipe::default();
        let recipe = problem.building.recipes.get(path).unwrap_or(&plain);
        let language = match &recipe.language {
            Some(id) => Some(named(id, languages)?.clone()),
            None if path.extension().is_some_and(|end| end == "ctd") => {
                Some(Arc::new(script::checktestdata()?))
            }
            None => None,
        };
        let mut source = if recipe.files.is_empty() {
            problem.require_inside(path)?;
            let mut source = Self::read(path, languages, language.as_ref()).map_err(|error| {
                Error { message: error.message.replace(&text::path(path), &name), ..error }
            })?;
            source.add_mentioned(path, &problem.root, &|other| {
                problem.require_inside(other).is_ok()
            })?;
            source
        } else {
            Self::of_files(
                &name,
                &recipe.files,
                recipe.entry.as_deref(),
                languages,
                language.as_ref(),
            )?
        };
        source.substitute(problem)?;
        let is_guessed = recipe.language.as_ref().is_none_or(|id| id == "python3");
        Ok(Self { name, origin: None, is_guessed, ..source })
    }

    /// One of the programs that make, check or score tests.
    pub(super) fn of_jury(engine: &Engine, problem: &Problem, path: &Path) -> Result<Self> {
        let name = problem.describe(path);
        let files = problem.building.recipes.get(path).map_or(&[][..], |recipe| &recipe.files);
        if !files.iter().any(|file| SCRIPTS.contains(&file.name.as_str())) {
            let source = Self::of_package(problem, path, name, &engine.languages)?;
            if problem.solutions.iter().any(|solution| solution.path == path) {
                return source.fitted(problem, &engine.languages).map(Cow::into_owned);
            }
            return Ok(source);
        }
        let files = source::read_files(&name, files.iter(), |_| false)?;
        let mut source = Self {
            name,
            language: Arc::new(script::scripted(engine, &files)),
            files,
            entry: "run".into(),
            renaming: Renaming::default(),
            origin: None,
            is_guessed: false,
        };
        source.substitute(problem)?;
        Ok(source)
    }

    fn substitute(&mut self, problem: &Problem) -> Result<()> {
        if !problem.building.constants.is_empty() {
            for file in &mut self.files {
                file.bytes = problem.building.substitute(&file.bytes)?;
            }
        }
        Ok(())
    }

    /// In the language as the format's own tools run it, since its problems count on that.
    pub fn with_usual_runtime(mut self, problem: &Problem, languages: &Languages) -> Self {
        match (problem.format, self.language.id.as_str()) {
            (Format::Kattis | Format::KattisLegacy, "python3") if self.is_guessed => {
                let pypy = languages.by_id("pypy3").ok().filter(|pypy| Toolchain::is_on_path(pypy));
                self.language = pypy.cloned().unwrap_or(self.language);
            }
            (Format::Polygon, "c" | "cpp")
                if !self.language.flags.contains(&ONLINE_JUDGE.into()) =>
            {
                Arc::make_mut(&mut self.language).flags.push(ONLINE_JUDGE.into());
            }
            _ => {}
        }
        self
    }

    /// Why the problem does not take this submission, if it does not.
    pub fn refusal(&self, problem: &Problem) -> Option<String> {
        let allowed = &problem.building.languages;
        let ids = [self.language.id.as_str(), family(&self.language)];
        if !allowed.is_empty() && !allowed.iter().any(|id| ids.contains(&id.as_str())) {
            let allowed = text::clip(allowed.join(", ").as_bytes(), 200);
            return Some(format!("this problem takes no {}, only: {allowed}", self.language.name));
        }
        let size: u64 = self.files.iter().map(|file| file.bytes.len() as u64).sum();
        let limit = problem.building.code_limit.filter(|limit| size > *limit)?;
        Some(format!("the source has {}; the limit is {}", units::size(size), units::size(limit)))
    }

    /// The submission with the package's files laid over it.
    pub fn fitted(&self, problem: &Problem, languages: &Languages) -> Result<Cow<'_, Self>> {
        if problem.format == Format::Native {
            return Ok(Cow::Borrowed(self));
        }
        let mut source = self.clone().with_usual_runtime(problem, languages);
        // In anyone else's source, `{{n}}` is code.
        if self.origin.as_ref().is_some_and(|path| problem.require_inside(path).is_ok()) {
            source.substitute(problem)?;
        }
        let included = problem.building.included(family(&self.language));
        if !included.is_empty() {
            source.include(problem, included)?;
        }
        Ok(Cow::Owned(source))
    }

    fn include(&mut self, problem: &Problem, included: &[NamedFile]) -> Result<()> {
        let language = self.language.clone();
        let is_code = |file: &&NamedFile| {
            language.claims(file.name.as_ref()) || language.accompanies(file.name.as_ref())
        };
        let mut files = source::read_files("include", included.iter().filter(is_code), |name| {
            language.claims(name)
        })?;
        for file in &mut files {
            file.bytes = problem.building.substitute(&file.bytes)?;
        }
        if let Renaming(Some((laid, own))) = self.renaming.clone()
            && language.naming == Naming::Main
        {
            // A driver may import the submission by its name, or be called main itself.
            let usable = own.starts_with(char::is_alphanumeric)
                && language.claims(own.as_ref())
                && files.iter().all(|file| file.name != own);
            self.entry = if usable { own.clone() } else { laid.replacen("main", "submission", 1) };
            let renamed = self.files.iter_mut().filter(|file| file.name == laid);
            renamed.for_each(|file| file.name = self.entry.clone());
            self.renaming = Renaming(Some((self.entry.clone(), own)));
        }
        if let Some(driver) = files.iter().find(|file| file.compiled && file.is_main()) {
            self.entry = driver.name.clone();
        }
        self.files.retain(|own| files.iter().all(|file| file.name != own.name));
        self.files.extend(files);
        Ok(())
    }
}

fn named<'a>(id: &str, languages: &'a Languages) -> Result<&'a Arc<Language>> {
    languages.by_id(id).map_err(|error| match id {
        PYTHON_2 => Error::input("Python 2 is not among the languages")
            .remedy(format!("add [{PYTHON_2}] to languages.toml")),
        _ => error,
    })
}
