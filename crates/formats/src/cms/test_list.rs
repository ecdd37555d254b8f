//! What `gen/GEN` or `gen/cases.gen` says: subtasks, and where each test comes from.

use judge_core::error::{Error, Result};
use judge_core::problem::MAX_TESTS;
use judge_core::text;

use crate::limits::{MAX_GROUPS, MAX_POINTS};

const MAX_LINE_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 100;

#[derive(Default)]
pub struct TestList<'a> {
    /// Empty if the file declares none.
    pub subtasks: Vec<ListedSubtask<'a>>,
    /// In the order of their numbers.
    pub cases: Vec<ListedCase<'a>>,
    /// It names its validators, so `gen/validator` is not looked for.
    pub names_validators: bool,
    /// Safe to print.
    pub warnings: Vec<String>,
}

pub struct ListedSubtask<'a> {
    pub line: Line<'a>,
    pub points: f64,
    pub name: Option<String>,
    /// The subtasks whose tests it has too, by name or as `*`.
    pub dependencies: Vec<(Line<'a>, &'a str)>,
    /// With its arguments.
    pub validator: Option<(NamedPath<'a>, Vec<String>)>,
}

pub struct ListedCase<'a> {
    pub subtask: Option<usize>,
    pub source: CaseSource<'a>,
}

pub enum CaseSource<'a> {
    /// Only `input/` has it.
    InputFolder,
    Copy(NamedPath<'a>),
    /// By the task's one generator, unless another is named.
    Generated {
        generator: Option<NamedPath<'a>>,
        arguments: Vec<String>,
    },
}

/// A path from the task's root, and the line that gives it.
#[derive(Clone, Copy)]
pub struct NamedPath<'a> {
    pub line: Line<'a>,
    pub path: &'a str,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Safe to print.
    file: &'a str,
    number: usize,
    text: &'a str,
}

/// Each line, with what stands before its first `#` and after it, both trimmed.
pub fn lines<'a>(
    file: &'a str,
    content: &'a str,
) -> impl Iterator<Item = Result<(Line<'a>, &'a str, &'a str)>> {
    content.lines().zip(1..).map(move |(text, number)| {
        let line = Line { file, number, text };
        if text.len() > MAX_LINE_BYTES || text.contains('\0') {
            return Err(line
                .error("this line cannot be read")
                .remedy(format!("use at most {MAX_LINE_BYTES} bytes in a line, and no NUL")));
        }
        let (code, comment) = text.split_once('#').unwrap_or((text, ""));
        Ok((line, code.trim(), comment.trim()))
    })
}

impl Line<'_> {
    /// Safe to print.
    pub fn location(&self) -> String {
        format!("{}:{}", self.file, self.number)
    }

    pub fn error(&self, message: &str) -> Error {
        Error::at(self.location(), message).detail(text::clip(self.text.trim().as_bytes(), 100))
    }
}

impl<'a> TestList<'a> {
    pub fn add_subtask(&mut self, line: Line<'a>, points: &str) -> Result<()> {
        let number = points.parse().ok().filter(|number| (0.0..=MAX_POINTS).contains(number));
        let points = number.ok_or_else(|| {
            line.error(&format!("`{points}` is not a subtask's points"))
                .remedy(format!("give a number from 0 to {MAX_POINTS}"))
        })?;
        if self.subtasks.is_empty() && !self.cases.is_empty() {
            return Err(line
                .error("there are tests before the first subtask")
                .remedy("start a subtask above them; it may have 0 points"));
        }
        if self.subtasks.len() == MAX_GROUPS {
            return Err(line
                .error("there are too many subtasks")
                .remedy(format!("a task may have at most {MAX_GROUPS}")));
        }
        let dependencies = Vec::new();
        self.subtasks.push(ListedSubtask {
            line,
            points,
            name: None,
            dependencies,
            validator: None,
        });
        Ok(())
    }

    pub fn current_subtask(&mut self, line: Line) -> Result<&mut ListedSubtask<'a>> {
        self.subtasks.last_mut().ok_or_else(|| {
            line.error("this line is in no subtask").remedy("start a subtask above it")
        })
    }

    pub fn name_subtask(&mut self, line: Line, name: String) -> Result<()> {
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) || name.contains(char::is_whitespace) {
            return Err(line
                .error("this cannot name a subtask")
                .remedy(format!("use one word of up to {MAX_NAME_BYTES} bytes")));
        }
        if self.subtasks.iter().any(|other| other.name.as_ref() == Some(&name)) {
            return Err(line
                .error(&format!("there is already a subtask called `{name}`"))
                .remedy("give each subtask a name of its own"));
        }
        match self.current_subtask(line)?.name.replace(name) {
            Some(_) => Err(line.error("this subtask has a name already").remedy("keep one name")),
            None => Ok(()),
        }
    }

    pub fn add_dependencies(&mut self, line: Line<'a>, names: &'a str) -> Result<()> {
        let dependencies = &mut self.current_subtask(line)?.dependencies;
        dependencies.extend(names.split_whitespace().map(|name| (line, name)));
        if dependencies.len() > MAX_GROUPS {
            return Err(line
                .error("this subtask has too many dependencies")
                .remedy(format!("name at most {MAX_GROUPS}")));
        }
        Ok(())
    }

    pub fn add_case(&mut self, line: Line, source: CaseSource<'a>) -> Result<()> {
        if self.cases.len() == MAX_TESTS {
            return Err(line
                .error("there are too many tests")
                .remedy(format!("a task may have at most {MAX_TESTS}")));
        }
        self.cases.push(ListedCase { subtask: self.subtasks.len().checked_sub(1), source });
        Ok(())
    }
}
