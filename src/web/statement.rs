//! All that contestants get of a problem. It is read once, so that no request names a path on disk.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::path::Path;

use axum::body::Bytes;

use super::{latex, markup};
use crate::contest::problems::{Hosted, Sample};
use crate::error::{Doing, Error, Result, read_limited};
use crate::problem::Problem;
use crate::text;
use crate::units::{self, MIB};

pub const PDF: &str = "application/pdf";
const PLAIN: &str = "text/plain; charset=utf-8";
const IMAGES: [(&str, &str); 6] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
];
const LARGEST_FILE: u64 = 32 * MIB;
const LARGEST_SHOWN_SAMPLE: usize = 16 << 10;

#[derive(Default)]
pub struct Statement {
    /// Safe to put in a page.
    pub html: String,
    pub has_pdf: bool,
    pub limits: String,
    pub is_interactive: bool,
    pub samples: Vec<Vec<SampleFile>>,
    /// The type and content of each file, by its name in the address.
    pub files: HashMap<String, (&'static str, Bytes)>,
}

pub struct SampleFile {
    pub title: &'static str,
    pub name: String,
    /// Absent if it is too large to show.
    pub text: Option<String>,
}

impl Statement {
    /// Also returns warnings.
    pub fn read(id: &str, hosted: &Hosted) -> Result<(Self, Vec<String>)> {
        let problem = &hosted.problem;
        let mut statement = Self {
            limits: format!(
                "{}, {}",
                units::time(problem.limits.time),
                units::size(problem.limits.memory)
            ),
            is_interactive: problem.is_interactive(),
            ..Self::default()
        };
        let warnings = match &problem.statement {
            Some(path) => statement.add_text(id, problem, path)?,
            None => vec!["it has no statement".into()],
        };
        statement.add_samples(&hosted.samples)?;
        Ok((statement, warnings))
    }

    fn add_text(&mut self, id: &str, problem: &Problem, path: &Path) -> Result<Vec<String>> {
        let bytes = read_limited(path, LARGEST_FILE)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "pdf" {
            self.has_pdf = true;
            self.files.insert("statement.pdf".into(), (PDF, bytes.into()));
            return Ok(Vec::new());
        }
        let text = String::from_utf8_lossy(&text::without_bom(bytes)).into_owned();
        let html = match extension.to_str() {
            Some("md") => markup::markdown(&text),
            Some("tex") => latex::to_html(&text),
            Some("html" | "htm") => text,
            _ => format!("<pre class=\"prose\">{}</pre>", markup::escape(&text)),
        };
        let images;
        (self.html, images) = markup::clean(&html, format!("/problems/{id}/files/image-"));
        let mut warnings = Vec::new();
        for (name, number) in images.iter().zip(1..) {
            match read_image(problem, path, name) {
                Some(image) => _ = self.files.insert(format!("image-{number}"), image),
                None => warnings.push(format!(
                    "its statement's image {} is not a PNG, JPEG, GIF, WebP or SVG file in the problem's folder",
                    text::clip(name.as_bytes(), 100)
                )),
            }
        }
        Ok(warnings)
    }

    fn add_samples(&mut self, samples: &[Sample]) -> Result<()> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let unzippable = |cause| Error::machine(format!("cannot pack the samples: {cause}"));
        for (sample, number) in samples.iter().zip(1..) {
            let parts = match sample {
                Sample::Batch { input, answer } => {
                    vec![("Input", "in", input), ("Output", "ans", answer)]
                }
                Sample::Interactive { dialogue } => vec![("Dialogue", "interaction", dialogue)],
            };
            let mut shown = Vec::new();
            for (title, extension, path) in parts {
                let (name, bytes) =
                    (format!("{number}.{extension}"), read_limited(path, LARGEST_FILE)?);
                archive
                    .start_file(&name, zip::write::SimpleFileOptions::default())
                    .map_err(unzippable)?;
                archive.write_all(&bytes).doing("pack the samples")?;
                let text = (bytes.len() <= LARGEST_SHOWN_SAMPLE)
                    .then(|| String::from_utf8_lossy(&bytes).into_owned());
                self.files.insert(name.clone(), (PLAIN, bytes.into()));
                shown.push(SampleFile { title, name, text });
            }
            self.samples.push(shown);
        }
        let archive = archive.finish().map_err(unzippable)?.into_inner();
        self.files.insert("samples.zip".into(), ("application/zip", archive.into()));
        Ok(())
    }
}

/// LaTeX names an image without its extension. A link must not lead to anything but an image.
fn read_image(problem: &Problem, statement: &Path, name: &str) -> Option<(&'static str, Bytes)> {
    let (root, name) = (problem.root.canonicalize().ok()?, name.replace("%20", " "));
    let mut names =
        IMAGES.iter().map(|(extension, _)| format!("{name}.{extension}")).chain([name.clone()]);
    let path = names.find_map(|name| statement.parent()?.join(name).canonicalize().ok())?;
    let (_, kind) = IMAGES
        .into_iter()
        .find(|(known, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))?;
    path.starts_with(root).then(|| Some((kind, read_limited(&path, LARGEST_FILE).ok()?.into())))?
}
