//! The accounts, groups and organisations that a viewer may see.

use std::collections::{BTreeMap, BTreeSet};

use super::ContestView;
use crate::id::unique_id_from_name;
use crate::presentation::{Organization, TeamGroup};
use crate::records::Account;
use crate::standings::{Group, Team};

impl<'a> ContestView<'a> {
    /// The teams on the scoreboard.
    pub fn teams(&self) -> impl Iterator<Item = Team> + use<'a> {
        let view = *self;
        self.competitors().map(move |account| view.team_of(account))
    }

    pub(super) fn team_of(&self, account: &Account) -> Team {
        let (details, configured) = (&account.details, self.presentation());
        let organization = Some(&details.organization).filter(|name| !name.is_empty());
        let organization =
            organization.and_then(|it| configured.organizations.get(&unique_id_from_name(it)));
        let groups = details.groups.iter().map(|written| {
            let group = configured.groups.get(&self.group_id(written));
            let spelling = self.state.group_spellings.of(written).next();
            (written, group.map(|group| &group.name).or(spelling).unwrap_or(written))
        });
        Team {
            id: account.id.clone(),
            name: account.name.clone(),
            extra_penalty: account.extra_penalty,
            organization: organization.map_or(&details.organization, |it| &it.name).clone(),
            groups: Group::list(groups),
        }
    }

    pub(super) fn competitors(&self) -> impl Iterator<Item = &'a Account> + use<'a> {
        let can_see_board = self.can_see_board();
        self.state.accounts.values().filter(move |account| can_see_board && account.competes())
    }

    /// The accounts whose id, name and details this viewer may see. A username is not public.
    pub fn accounts(&self) -> impl Iterator<Item = &'a Account> + use<'a> {
        let view = *self;
        self.state.accounts.values().filter(move |account| view.can_see_account(account))
    }

    pub fn account(&self, id: &str) -> Option<&'a Account> {
        self.state.accounts.get(id).filter(|account| self.can_see_account(account))
    }

    fn can_see_account(&self, account: &Account) -> bool {
        account.competes() && self.can_see_board() || self.is_jury_or_owner(&account.id)
    }

    pub fn account_name(&self, account: &str) -> Option<&'a str> {
        Some(&self.account(account)?.name)
    }

    /// The same for every spelling of an account's group: its table's id, or else one from its name.
    pub(crate) fn group_id(&self, written: &str) -> String {
        let spellings = self.state.group_spellings.of(written);
        let ids = Vec::from_iter(spellings.map(|name| unique_id_from_name(name)));
        let mut tables = self.presentation().groups.keys();
        let table = tables.find(|table| ids.iter().any(|id| id.eq_ignore_ascii_case(table)));
        table.or(ids.first()).cloned().unwrap_or_else(|| unique_id_from_name(written))
    }

    /// By id: the configured groups, and those that a team on the scoreboard belongs to.
    pub fn groups(&self) -> BTreeMap<String, TeamGroup> {
        let mut groups = self.presentation().groups.clone();
        let written = BTreeSet::from_iter(self.competitors().flat_map(|team| &team.details.groups));
        for written in written {
            let name = self.state.group_spellings.of(written).next().unwrap_or(written);
            groups
                .entry(self.group_id(written))
                .or_insert_with(|| TeamGroup { name: name.clone(), ..TeamGroup::default() });
        }
        groups
    }

    /// By id: the configured organisations, and those that a team on the scoreboard belongs to.
    pub fn organizations(&self) -> BTreeMap<String, Organization> {
        let mut organizations = self.presentation().organizations.clone();
        let names = self.competitors().map(|team| &team.details.organization);
        for name in names.filter(|name| !name.is_empty()) {
            organizations
                .entry(unique_id_from_name(name))
                .or_insert_with(|| Organization { name: name.clone(), ..Organization::default() });
        }
        organizations
    }

    pub fn is_in_group(&self, team_id: &str, group_id: &str) -> bool {
        self.account(team_id).is_some_and(|team| {
            team.details.groups.iter().any(|written| self.group_id(written) == group_id)
        })
    }
}
