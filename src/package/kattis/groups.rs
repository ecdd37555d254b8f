//! From the tree under `data/` to tests, the groups that they are shown in, and the scoring tree.

use std::sync::Arc;

use super::Package;
use super::data::{Case, DataFolder, Entry};
use super::programs::Programs;
use super::rules::{self, Aggregated, Graded};
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::package::data_files;
use crate::problem::{
    Answer, Awards, Group, Input, MOST_TESTS, Node, Problem, Rule, ScoreRule, Scoring, Setup, Test,
    Worth,
};
use crate::text;
use crate::units::Score;

const OTHER_FOLDERS: [&str; 6] = [
    "invalid_input",
    "invalid_output",
    "invalid_answer",
    "valid_output",
    "testing_tool_test",
    "fuzz",
];

struct Builder<'a, 'p> {
    package: &'a Package<'a>,
    programs: &'a mut Programs<'p>,
    nodes: Vec<Node>,
    groups: Vec<Group>,
    tests: Vec<Test>,
}

/// A folder on the way down.
struct Place<'a> {
    folder: &'a DataFolder,
    /// Its path below `data/`.
    name: String,
    settings: Settings,
}

pub fn build(
    package: &Package,
    data: &DataFolder,
    settings: &Settings,
    programs: &mut Programs,
    problem: &mut Problem,
) -> Result<()> {
    let path = package.folder.root.join("data");
    let is_judged = |name: &str| ["sample", "secret"].contains(&name);
    for entry in &data.entries {
        if !is_judged(entry.name()) && !OTHER_FOLDERS.contains(&entry.name().trim_end_matches('s'))
        {
            package.folder.warn_of(
                &path.join(entry.name()),
                "is in neither sample nor secret, and is ignored",
            );
        }
    }
    let mut builder =
        Builder { package, programs, nodes: Vec::new(), groups: Vec::new(), tests: Vec::new() };
    let root = Place { folder: data, name: String::new(), settings: settings.clone() };
    let mut tops = builder.subfolders(&root)?;
    tops.retain(|top| is_judged(&top.name));
    let count: usize = tops.iter().map(|top| top.folder.cases().len()).sum();
    if !(1..=MOST_TESTS).contains(&count) {
        return Err(Error::input(format!("{} holds {}", text::path(&path), text::count(count, "test")))
            .remedy(format!("put from 1 to {MOST_TESTS} pairs of .in and .ans files under data/sample and data/secret")));
    }
    if tops.iter().all(|top| top.name != "secret") {
        package.folder.warn("there are no secret tests, so only the samples are judged".into());
    }
    if rules::is_aggregated(package, data) {
        builder.aggregated_root(&tops)?;
    } else {
        builder.graded_root(&root, &tops)?;
    }
    builder.give_points();
    if builder.nodes[0].most.is_none() {
        package
            .folder
            .warn("the score has no maximum, so any accepted submission counts as perfect".into());
    }
    data_files::make_names_unique(&mut builder.tests);
    problem.scoring = Scoring { nodes: builder.nodes, has_points: package.config.is_scoring };
    (problem.groups, problem.tests) = (builder.groups, builder.tests);
    Ok(())
}

impl Builder<'_, '_> {
    fn enter<'d>(&self, above: &Place, folder: &'d DataFolder) -> Result<Place<'d>> {
        let name = [above.name.as_str(), &folder.name].join("/").trim_start_matches('/').into();
        Ok(Place { folder, name, settings: above.settings.under(self.package, &folder.config)? })
    }

    /// Those that hold tests.
    fn subfolders<'d>(&self, place: &Place<'d>) -> Result<Vec<Place<'d>>> {
        let filled = place.folder.folders().filter(|folder| !folder.cases().is_empty());
        filled.map(|folder| self.enter(place, folder)).collect()
    }

    fn add_node(&mut self, place: &Place, parent: usize, rule: Rule) -> usize {
        self.nodes.push(Node {
            name: place.name.clone(),
            parent: Some(parent),
            rule,
            ..Node::default()
        });
        self.nodes.len() - 1
    }

    /// The tests that follow are shown under this node.
    fn start_group(&mut self, node: usize) {
        self.groups.push(Group { name: self.nodes[node].name.clone(), node, ..Group::default() });
    }

    fn setup(
        &self,
        settings: &Settings,
        place: &Place,
        case: Option<&Case>,
        node: usize,
        worth: Worth,
    ) -> Result<Arc<Setup>> {
        let is_sample = place.name.split('/').next() == Some("sample");
        Ok(Setup { node, worth, is_sample, ..settings.setup(self.package, case)? }.into())
    }

    fn add_test(&mut self, place: &Place, case: &Case, shared: &Arc<Setup>) -> Result<()> {
        let name = format!("{}/{}", place.name, case.name);
        let answer = match (&case.answer, &case.input) {
            (Some(answer), _) => Answer::File(answer.clone()),
            _ if !self.package.config.needs_answers() => Answer::Unneeded,
            (None, Input::File(input)) if case.making.is_none() => {
                return Err(Error::input(format!("{} has no answer", text::path(input)))
                    .remedy("add its .ans file beside it"));
            }
            _ => Answer::FromReference,
        };
        let setup = if case.config.is_null() && case.files.is_empty() && case.making.is_none() {
            shared.clone()
        } else {
            let settings = place.settings.under(self.package, &case.config)?;
            self.setup(&settings, place, Some(case), shared.node, shared.worth)?
        };
        let group = self.groups.len() - 1;
        if self.tests.last().is_none_or(|test| test.group != group) {
            self.groups[group].setup = shared.clone();
        }
        self.tests.push(Test {
            name,
            group,
            input: case.input.clone(),
            answer,
            setup: Some(setup),
        });
        Ok(())
    }

    fn graded_root(&mut self, root: &Place, tops: &[Place]) -> Result<()> {
        let graded = Graded::read(self.package, &root.settings, self.programs, true)?;
        self.nodes.push(Node { rule: graded.rule.clone(), ..Node::default() });
        let mut parts = Vec::new();
        for top in tops {
            let splits = top.name == "secret" && !top.folder.has_own_cases();
            parts.push(self.graded(top, 0, Some(usize::from(splits)))?);
        }
        self.nodes[0].most = graded.most(&parts);
        if !self.package.config.is_scoring {
            self.nodes[0].most = Some(Score::HUNDRED);
            self.nodes[0].rule.score = ScoreRule::AllOrNothing;
            self.nodes[0].rule.grader = None;
        }
        Ok(())
    }

    /// `shown_below` says how far down the groups to show are. Returns the most that the folder can earn.
    fn graded(
        &mut self,
        place: &Place,
        parent: usize,
        shown_below: Option<usize>,
    ) -> Result<Option<f64>> {
        let graded = Graded::read(self.package, &place.settings, self.programs, false)?;
        let node = self.add_node(place, parent, graded.rule.clone());
        if shown_below == Some(0) {
            self.start_group(node);
        }
        let (shared, mut parts) =
            (self.setup(&place.settings, place, None, node, graded.worth)?, Vec::new());
        for entry in &place.folder.entries {
            match entry {
                Entry::Case(case) => {
                    self.add_test(place, case, &shared)?;
                    parts.push(graded.most_of_test());
                }
                Entry::Folder(folder) if folder.cases().is_empty() => {}
                Entry::Folder(folder) => {
                    let below = shown_below.and_then(|depth| depth.checked_sub(1));
                    parts.push(self.graded(&self.enter(place, folder)?, node, below)?);
                }
            }
        }
        self.nodes[node].most = graded.most(&parts);
        Ok(self.nodes[node].most.map(Score::points))
    }

    fn aggregated_root(&mut self, tops: &[Place]) -> Result<()> {
        self.nodes.push(Node { most: Some(Score::ZERO), ..Node::default() });
        for top in tops {
            if top.name == "secret" {
                let secret = self.aggregated(top, 0)?;
                self.nodes[0].most = self.nodes[secret].most;
                continue;
            }
            let node = self.add_node(
                top,
                0,
                Rule { stops: true, for_verdict_only: true, ..Rule::default() },
            );
            self.nodes[node].most = Some(Score::ZERO);
            self.start_group(node);
            self.add_tests(top, node, Worth { awards: Awards::Ignored, ..Worth::default() })?;
        }
        Ok(())
    }

    fn aggregated(&mut self, place: &Place, parent: usize) -> Result<usize> {
        let keys = Aggregated::read(place.folder, parent == 0)?;
        let mut groups = self.subfolders(place)?;
        let is_split = parent == 0 && groups.iter().any(|group| !group.folder.config.is_null());
        if is_split
            && (place.folder.has_own_cases() || groups.iter().any(|it| it.folder.config.is_null()))
        {
            return Err(Error::input(format!(
                "{}/data/secret holds both groups and tests",
                text::path(&self.package.folder.root)
            ))
            .remedy("put every test in a folder that has a test_group.yaml, or none"));
        }
        groups.retain(|_| is_split);
        let stops =
            keys.score == ScoreRule::AllOrNothing || (keys.score == ScoreRule::Least && !is_split);
        let requires = keys.requires.items().into_iter().filter_map(|named| {
            let name = named.as_text().unwrap_or_default().trim_matches('/');
            let earlier = |node: &Node| {
                node.name != "secret"
                    && [name, &format!("secret/{name}")].contains(&node.name.as_str())
            };
            let missing = || {
                named
                    .error("there is no such group before this one")
                    .remedy("name `sample`, or an earlier group such as `secret/group1`")
            };
            // Samples that do not exist have all been passed.
            self.nodes
                .iter()
                .position(earlier)
                .map(Ok)
                .or_else(|| (name != "sample").then(|| Err(missing())))
        });
        let requires = requires.collect::<Result<_>>()?;
        let node =
            self.add_node(place, parent, Rule { score: keys.score, stops, ..Rule::default() });
        (self.nodes[node].requires, self.nodes[node].most) = (requires, keys.most);
        if !is_split {
            self.start_group(node);
            self.add_tests(place, node, keys.worth(place.folder.cases().len()))?;
            return Ok(node);
        }
        let inner: Vec<usize> =
            groups.iter().map(|group| self.aggregated(group, node)).collect::<Result<_>>()?;
        let mosts = inner.iter().map(|&group| self.nodes[group].most);
        let reachable = match keys.score {
            ScoreRule::Sum => mosts.sum(),
            ScoreRule::Least => mosts.flatten().min(),
            _ => keys.most,
        };
        if let Some(most) =
            keys.most.filter(|most| reachable.is_none_or(|reachable| reachable > *most))
        {
            return Err(Error::input(format!(
                "the groups in {}/data/secret can earn more than its max_score of {most}",
                text::path(&self.package.folder.root)
            ))
            .remedy("give each group a max_score, and secret their total"));
        }
        self.nodes[node].most = reachable;
        Ok(node)
    }

    /// Every test under the folder, as a part of the one node.
    fn add_tests(&mut self, place: &Place, node: usize, worth: Worth) -> Result<()> {
        let shared = self.setup(&place.settings, place, None, node, worth)?;
        place.folder.entries.iter().try_for_each(|entry| match entry {
            Entry::Case(case) => self.add_test(place, case, &shared),
            Entry::Folder(folder) => self.add_tests(&self.enter(place, folder)?, node, worth),
        })
    }

    /// Groups show points only where those add up to the total.
    fn give_points(&mut self) {
        let nodes = &self.nodes;
        let shown: Vec<usize> = self.groups.iter().map(|group| group.node).collect();
        let adds = |node: &Node| node.rule.score == ScoreRule::Sum && node.rule.grader.is_none();
        let is_sole = |index: usize| {
            nodes[index].parent == Some(0)
                && nodes[0].rule.last_only
                && nodes[0].rule.grader.is_none()
        };
        for group in self.groups.iter_mut().filter(|_| self.package.config.is_scoring) {
            let mut lineage = std::iter::successors(Some(group.node), |&node| nodes[node].parent);
            let adds_up = lineage
                .all(|node| is_sole(node) || nodes[node].parent.is_none_or(|it| adds(&nodes[it])));
            let most = nodes[group.node].most;
            let is_idle =
                group.name == "sample" && (is_sole(group.node) || most == Some(Score::ZERO));
            group.points = most.filter(|_| adds_up && !is_idle);
            let shown = |node: &usize| shown.binary_search(node).ok();
            group.requires = nodes[group.node].requires.iter().filter_map(shown).collect();
        }
    }
}
