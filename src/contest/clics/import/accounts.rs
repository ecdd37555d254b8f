//! A package's teams and accounts, as one accounts file. Here a team is its one account.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::ACCOUNTS_FILE;
use super::files::{Package, id_of, is_hidden, placed, required, some_of, text_of};
use crate::contest::ledger::username_key;
use crate::contest::roster::{self, Entry};
use crate::error::Result;
use crate::package::yaml::Yaml;
use crate::spreadsheet::{self, Cell};

const TEAM_KEYS: &str = "id icpc_id name label display_name organization_id group_ids hidden";
const TEAM_COLUMNS: [&str; 5] = ["id", "icpc_id", "group_ids", "name", "organization_id"];
const ACCOUNT_KEYS: &str = "username id password name type team_id";
const ACCOUNT_COLUMNS: [&str; 4] = ["type", "name", "username", "password"];

/// Cells by column.
type Row = BTreeMap<&'static str, String>;

#[derive(Default)]
struct Roster {
    /// Each with the object that its login comes from.
    rows: Vec<(Row, Yaml)>,
    usernames: HashSet<String>,
    /// Names by what there is to say of them.
    remarks: BTreeMap<&'static str, Vec<String>>,
}

/// The file's text; absent if the package names nobody. Teams outside `main_group`, or in a `hidden`
/// one, are hidden.
pub fn sheet(
    package: &mut Package,
    main_group: Option<&str>,
    hidden: &BTreeSet<String>,
) -> Result<Option<String>> {
    let mut roster = Roster::default();
    let (mut teams, mut ids_by_label) = (BTreeMap::new(), HashMap::new());
    let listed = package.list_or_table("teams", TEAM_KEYS, &TEAM_COLUMNS)?;
    for object in &listed {
        let (id, row) = (id_of(object, "id")?, roster.team(object, main_group, hidden)?);
        ids_by_label.insert(row["label"].clone(), id.clone());
        if teams.insert(id, row).is_some() {
            return Err(object
                .error("an earlier team has this id too")
                .remedy("give each its own"));
        }
    }
    let mut taken = HashSet::new();
    for object in package.list_or_table("accounts", ACCOUNT_KEYS, &ACCOUNT_COLUMNS)? {
        let Some(mut row) = roster.login(&object)? else { continue };
        let team = match text_of(&object, "team_id")? {
            _ if row["role"] != "team" => None,
            Some(_) => Some(id_of(&object, "team_id")?),
            None => team_named_in(&row["username"], &teams, &ids_by_label),
        };
        if let Some(team) = team {
            if !taken.insert(team.clone()) {
                roster.remark("left out, since a team has one account", &row["username"]);
                continue;
            }
            row.extend(teams.get(&team).cloned().unwrap_or_default());
            row.insert("team_id", team);
        }
        roster.add(row, object)?;
    }
    for object in listed {
        let id = id_of(&object, "id")?;
        let Some(mut row) = teams.remove(&id).filter(|_| !taken.contains(&id)) else { continue };
        let is_free = !roster.usernames.contains(&username_key(&id));
        let username = if is_free { id.clone() } else { format!("team-{id}") };
        roster.remark("made for teams that had none, with passwords to be generated", &username);
        row.extend([("username", username), ("role", "team".into()), ("team_id", id)]);
        roster.add(row, object)?;
    }
    let remarks = roster.remarks.iter();
    package
        .notices
        .extend(remarks.map(|(remark, names)| format!("accounts {remark}: {}", some_of(names))));
    if roster.rows.is_empty() {
        package
            .notices
            .push("the package has no teams or accounts, so teams may register themselves".into());
        return Ok(None);
    }
    roster.write().map(Some)
}

/// Old packages tell an account's team only by the number in a username such as `team-007`.
fn team_named_in(
    username: &str,
    teams: &BTreeMap<String, Row>,
    ids_by_label: &HashMap<String, String>,
) -> Option<String> {
    let digits = username.strip_prefix("team").unwrap_or_default().trim_start_matches(['-', '_']);
    let number = digits.parse::<u64>().ok().map(|number| number.to_string());
    let by_id = [Some(username.to_owned()), number.clone()]
        .into_iter()
        .flatten()
        .find(|id| teams.contains_key(id));
    by_id.or_else(|| ids_by_label.get(&number?).cloned())
}

impl Roster {
    fn remark(&mut self, remark: &'static str, name: &str) {
        self.remarks.entry(remark).or_default().push(name.into());
    }

    /// Teams choose their own names, so one that does not fit is trimmed rather than refused.
    fn name(&mut self, object: &Yaml, key: &str) -> Result<Option<String>> {
        let Some(typed) = text_of(object, key)? else { return Ok(None) };
        if let Ok(name) = roster::checked_name(&typed) {
            return Ok(Some(name));
        }
        let visible = typed.chars().filter(|c| roster::checked_name(&c.to_string()).is_ok());
        let name = roster::checked_name(&String::from_iter(visible.take(roster::LONGEST_NAME)))?;
        self.remark(
            "whose names were too long or had invisible characters, and were trimmed",
            &name,
        );
        Ok(Some(name))
    }

    fn team(
        &mut self,
        object: &Yaml,
        main_group: Option<&str>,
        hidden: &BTreeSet<String>,
    ) -> Result<Row> {
        let groups = object.get("group_ids").items();
        let groups = groups.iter().map(Yaml::text).collect::<Result<Vec<_>>>()?;
        let groups = Vec::from_iter(groups.into_iter().flatten().filter(|id| !id.is_empty()));
        let is_hidden = is_hidden(object)?
            || groups.iter().any(|&group| hidden.contains(group))
            || main_group.is_some_and(|main| !groups.contains(&main));
        let (name, shown) = (self.name(object, "name")?, self.name(object, "display_name")?);
        let formal_name = name.clone().filter(|_| shown.is_some() && shown != name);
        let cells = [
            ("name", shown.or(name).or(text_of(object, "id")?)),
            ("formal_name", formal_name),
            ("label", self.name(object, "label")?),
            ("icpc_id", self.name(object, "icpc_id")?),
            ("organization", self.name(object, "organization_id")?),
            ("groups", Some(groups.join(roster::SEPARATOR))),
            ("hidden", is_hidden.then(|| "yes".into())),
        ];
        Ok(cells.into_iter().map(|(column, cell)| (column, cell.unwrap_or_default())).collect())
    }

    fn login(&mut self, object: &Yaml) -> Result<Option<Row>> {
        let (username, role) =
            (required(object, "username")?, required(object, "type")?.to_lowercase());
        // Making an analyst a judge would let them rejudge and answer.
        if ["analyst", "staff"].contains(&role.as_str()) {
            self.remark("left out, since the roles here are team, judge and admin", &username);
            return Ok(None);
        }
        if !["team", "judge", "admin"].contains(&role.as_str()) {
            let error = object.get("type").error("this is no type of account");
            return Err(error.remedy("write team, judge, admin, analyst or staff"));
        }
        let password = object.get("password").text()?.unwrap_or_default().to_owned();
        let name = self.name(object, "name")?.unwrap_or_default();
        Ok(Some(
            [("username", username), ("password", password), ("name", name), ("role", role)].into(),
        ))
    }

    fn add(&mut self, row: Row, object: Yaml) -> Result<()> {
        let [username, password] = ["username", "password"].map(|column| cell(&row, column));
        Entry::new(username, password, "", "").map_err(|error| placed(error, &object))?;
        if !self.usernames.insert(username_key(username)) {
            return Err(object
                .error(&format!("an earlier account is called {username} too"))
                .remedy("give each its own username; letter case makes no difference"));
        }
        self.rows.push((row, object));
        Ok(())
    }

    fn write(&self) -> Result<String> {
        let is_used = |column: &&str| {
            *column == "password" || self.rows.iter().any(|(row, _)| !cell(row, column).is_empty())
        };
        let columns = Vec::from_iter(roster::COLUMNS.into_iter().filter(is_used));
        let cells =
            |row| Vec::from_iter(columns.iter().map(|column| Cell::text(cell(row, column))));
        // By this mark, Excel knows UTF-8.
        let mut sheet = String::from('\u{feff}');
        spreadsheet::write(
            "-".as_ref(),
            &columns,
            self.rows.iter().map(|(row, _)| cells(row)),
            |text| {
                sheet += text;
                Ok(())
            },
        )?;
        // What the server will read must be what the package said.
        let (entries, _) = roster::read(format!("the new {ACCOUNTS_FILE}"), sheet.as_bytes())?;
        for (entry, (row, object)) in entries.iter().zip(&self.rows) {
            if entry.password.as_deref().unwrap_or_default() != cell(row, "password") {
                return Err(object.error("an accounts file cannot hold this password").remedy(
                    "choose one with no space at its ends, and no apostrophe before = + - or @",
                ));
            }
        }
        Ok(sheet)
    }
}

fn cell<'r>(row: &'r Row, column: &str) -> &'r str {
    row.get(column).map_or("", String::as_str)
}
