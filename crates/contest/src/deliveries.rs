//! The balloons to deliver. A balloon belongs to a team and a problem, whichever submission solves
//! it, so a rejudge never asks for a second one.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::clock::{Millis, Phase};
use crate::records::Submission;
use crate::solves::Solves;
use crate::visibility::{ContestView, PerTeam};

#[derive(Clone)]
pub struct Delivery {
    /// The solve, or else the submission that the balloon was delivered for.
    pub submission: Arc<Submission>,
    pub contest_time: Millis,
    pub is_delivered: bool,
    /// False once a rejudge or the jury has taken the solve away.
    pub is_solved: bool,
    /// The first solve of its problem.
    pub is_first: bool,
}

/// The deliveries, kept up to date at the cost of the teams that change. All participants see a
/// balloon, so there is one only for a solve that they may know of.
#[derive(Default)]
pub struct LiveDeliveries(PerTeam<Phase, Vec<Delivery>>);

impl LiveDeliveries {
    /// Does a little of the work, and returns whether the deliveries are now those of the view.
    pub fn step(&mut self, view: ContestView) -> bool {
        let view = view.as_participants();
        let solves = Solves::new(view.rules(), view.problems());
        self.0.step(view, view.phase(), |_, team| of_team(view, &solves, &team.id))
    }

    /// Those still to deliver, then the others; each oldest first.
    pub fn list(&self) -> Vec<Delivery> {
        let mut all = Vec::from_iter(self.0.values().flatten().cloned());
        let order = |it: &Delivery| (it.contest_time, it.submission.time, it.submission.id);
        let mut firsts = HashMap::new();
        for solve in self.0.values().flatten().filter(|delivery| delivery.is_solved) {
            let first = firsts.entry(&solve.submission.problem).or_insert(order(solve));
            *first = order(solve).min(*first);
        }
        for delivery in &mut all {
            delivery.is_first = firsts.get(&delivery.submission.problem) == Some(&order(delivery));
        }
        all.sort_by_cached_key(|it| (it.is_delivered, it.submission.time, it.submission.id));
        all
    }
}

/// The [`LiveDeliveries::list`] of this view.
pub fn deliveries(view: ContestView) -> Vec<Delivery> {
    let mut live = LiveDeliveries::default();
    while !live.step(view) {}
    live.list()
}

fn of_team(view: ContestView, solves: &Solves, team: &str) -> Vec<Delivery> {
    let delivery = |submission: &Submission, is_solved| Delivery {
        submission: submission.clone().into(),
        contest_time: view.contest_time(submission),
        is_delivered: false,
        is_solved,
        is_first: false,
    };
    let results = view.submissions_by(team).filter_map(|it| Some((it, view.result(it)?)));
    let solves = solves.among(results).into_iter();
    let mut by_problem = BTreeMap::from_iter(solves.map(|it| (&it.problem, delivery(it, true))));
    for submission in view.with_delivered_balloons(team) {
        let lost = || delivery(submission, false);
        by_problem.entry(&submission.problem).or_insert_with(lost).is_delivered = true;
    }
    by_problem.into_values().collect()
}
