//! A stream's steps: their order, their conditions, and which of them share rows.

use std::ops::Range;

use super::bounds::Bounds;
use super::declared::{DeclaredStep, DeclaredStream, join};
use super::tables::Catalog;
use super::{Checked, points, require, scans, selections, shapes};
use crate::datafile::DataFiles;
use crate::random::Seed;
use crate::scenario::{self, Op, Pick, Problem, ScanFrom, Scenario};
use crate::schema::{Bound, Recipe, TableId};
use crate::units::Time;
use crate::workload::{Action, Client, Cohort, RowsFrom, Selection, Step};

pub struct StepCompiler<'a> {
    pub scenario: &'a Scenario,
    pub stream: &'a DeclaredStream<'a>,
    pub seed: Seed,
    pub span: Range<Time>,
    pub files: &'a DataFiles,
}

impl StepCompiler<'_> {
    /// The steps, and the rows that they share.
    pub fn compile(&self, catalog: &mut Catalog) -> Checked<(Vec<Step>, Option<Selection>)> {
        let declared = &self.stream.steps;
        let after = declared.iter().map(|step| self.predecessors(step)).collect::<Checked<Vec<_>>>()?;
        let earlier = self.all_earlier(&after)?;
        let (sharers, leader) = self.choose_leader(self.sharers(catalog)?, &earlier);
        let shared = leader.map(|place| self.selection(&declared[place], self.seed, catalog)).transpose()?;

        let mut steps = Vec::new();
        for (place, (step, after)) in declared.iter().zip(&after).enumerate() {
            let seed = self.seed.child(&step.name);
            let rows = if sharers.contains(&place) { RowsFrom::Shared } else { self.own_rows(step, seed, catalog)? };
            let selection = if matches!(rows, RowsFrom::Shared) { shared.as_ref() } else { rows.own() };
            steps.push(Step {
                name: step.name.clone(),
                seed,
                action: self.action(step, selection, catalog)?,
                cohort: self.cohort(step, &rows, catalog)?,
                rows,
                after: after.clone(),
                followers: Vec::new(),
                repeat: step.repeat(),
                unless_found: self.unless_found(step)?,
                hands_on_rows: false,
                gate: None,
                client: self.client(step.op),
            });
        }
        for place in 0..steps.len() {
            after[place].iter().for_each(|&before| steps[before].followers.push(place));
            if let RowsFrom::Step(source) = steps[place].rows {
                steps[source].hands_on_rows = true;
            }
        }
        Ok((steps, shared))
    }

    /// The steps that it names in `after`, and those whose result it needs.
    fn predecessors(&self, step: &DeclaredStep) -> Checked<Vec<usize>> {
        let named = step.step.iter().flat_map(|step| &step.after).enumerate();
        let named =
            named.map(|(place, name)| self.stream.step_called(name, &join(&step.path, &["after", &place.to_string()])));
        let mut places = named.collect::<Checked<Vec<_>>>()?;
        places.extend(self.unless_found(step)?.into_iter().chain(self.row_source(step)?));
        places.sort_unstable();
        places.dedup();
        Ok(places)
    }

    fn unless_found(&self, step: &DeclaredStep) -> Checked<Option<usize>> {
        let Some((condition, path)) = step.condition() else { return Ok(None) };
        condition.missing.as_ref().map(|name| self.stream.step_called(name, &join(&path, &["missing"]))).transpose()
    }

    fn row_source(&self, step: &DeclaredStep) -> Checked<Option<usize>> {
        let Some((Pick::Step { step: name }, path)) = step.pick() else { return Ok(None) };
        self.stream.step_called(name, &join(&path, &["step"])).map(Some)
    }

    /// For each step, whether each other must end before it starts.
    fn all_earlier(&self, after: &[Vec<usize>]) -> Checked<Vec<Vec<bool>>> {
        let earlier_than = |place: usize| {
            let (mut is_earlier, mut unvisited) = (vec![false; after.len()], after[place].clone());
            while let Some(before) = unvisited.pop() {
                if !std::mem::replace(&mut is_earlier[before], true) {
                    unvisited.extend(&after[before]);
                }
            }
            let step = &self.stream.steps[place];
            require(
                !is_earlier[place],
                &step.at("after"),
                format!("`{}` waits for itself: the steps form a cycle", step.name),
            )?;
            Ok(is_earlier)
        };
        (0..after.len()).map(earlier_than).collect()
    }

    /// The steps that take the request's rows, if there are several.
    fn sharers(&self, catalog: &Catalog) -> Checked<Vec<usize>> {
        let family = |table: Option<TableId>| table.map(|table| catalog.schema.tables[table].family);
        let mut sharers = Vec::new();
        let mut shared_family = family(self.stream.table);
        for (place, step) in
            self.stream.steps.iter().enumerate().filter(|(_, step)| step.table.is_some() && !step.sets_own_rows())
        {
            let can_use_row = step.op != Op::Scan || self.scan_can_use_row(step, catalog)?;
            shared_family = shared_family.or(family(step.table));
            if can_use_row && family(step.table) == shared_family {
                sharers.push(place);
            }
        }
        let has_point = sharers.iter().any(|&place| self.stream.steps[place].op != Op::Scan);
        let is_shared = sharers.len() > 1 && (has_point || self.stream.stream.call.bindings.is_some());
        Ok(if is_shared { sharers } else { Vec::new() })
    }

    /// The sharer whose needs decide the rows: new ones for an insert, unless a call beside or before it needs
    /// rows that exist. An insert into the very table that such a call touches then has new rows of its own.
    fn choose_leader(&self, mut sharers: Vec<usize>, earlier: &[Vec<bool>]) -> (Vec<usize>, Option<usize>) {
        let steps = &self.stream.steps;
        let finds_rows = |step: &DeclaredStep| step.op != Op::Scan && !matches!(step.pick(), Some((Pick::Missing, _)));
        let is_first = |place: usize| !sharers.iter().any(|&other| earlier[place][other] && finds_rows(&steps[other]));
        let first: Vec<usize> = sharers.iter().copied().filter(|&place| is_first(place)).collect();
        let leader = first.iter().copied().min_by_key(|&place| {
            let step = &steps[place];
            // What is missing is new to an insert, so there the insert leads.
            (step.op == Op::Scan, (step.op == Op::Insert) == finds_rows(step))
        });
        let is_apart = |place: usize, leader: &DeclaredStep| {
            let step = &steps[place];
            let is_plain_insert = step.op == Op::Insert && step.pick().is_none() && step.bindings().is_none();
            is_plain_insert && first.contains(&place) && leader.op != Op::Insert && leader.table == step.table
        };
        sharers.retain(|&place| !leader.is_some_and(|leader| is_apart(place, &steps[leader])));
        (sharers, leader)
    }

    /// A row gives a scan its random start, or the values of its `any`.
    fn scan_can_use_row(&self, step: &DeclaredStep, catalog: &Catalog) -> Checked<bool> {
        let Some(table) = step.table else { return Ok(false) };
        let has_any = Bounds::of_step(step, table, catalog)?.any(|bound| matches!(bound, Bound::Any));
        Ok(has_any || step.call.from == Some(ScanFrom::Random) || self.is_traced(step, catalog))
    }

    fn is_traced(&self, step: &DeclaredStep, catalog: &Catalog) -> bool {
        self.stream.trace.as_ref().is_some_and(|trace| !trace.columns.is_empty())
            && self.is_stream_family(step, catalog)
    }

    fn is_stream_family(&self, step: &DeclaredStep, catalog: &Catalog) -> bool {
        let family = |table: TableId| catalog.schema.tables[table].family;
        self.stream.table.is_some() && self.stream.table.map(family) == step.table.map(family)
    }

    /// A step that inherits its rows picks them from the stream's table, even to write them to another.
    fn selection(&self, step: &DeclaredStep, seed: Seed, catalog: &mut Catalog) -> Checked<Selection> {
        let inherits = step.call.pick.is_none()
            && self.is_stream_family(step, catalog)
            && (step.pick().is_some() || !step.sets_own_rows());
        let table = if inherits { self.stream.table } else { step.table };
        selections::compile(self.stream, step, table.unwrap_or_default(), seed.child("rows"), catalog)
    }

    fn own_rows(&self, step: &DeclaredStep, seed: Seed, catalog: &mut Catalog) -> Checked<RowsFrom> {
        let Some(table) = step.table else { return Ok(RowsFrom::Nowhere) };
        if let Some(source) = self.row_source(step)? {
            let family = |table: TableId| catalog.schema.tables[table].family;
            let message = format!(
                "`{}` finds no rows of `{}`",
                self.stream.steps[source].name, catalog.schema.tables[table].name
            );
            require(self.stream.steps[source].table.map(family) == Some(family(table)), &step.at("pick"), message)?;
            return Ok(RowsFrom::Step(source));
        }
        if step.op == Op::Scan {
            let can_use_row = self.scan_can_use_row(step, catalog)?;
            let message = "a scan uses `pick` only with `from = \"random\"` or a field bound to \"any\"";
            require(can_use_row || step.call.pick.is_none() || self.stream.steps.len() > 1, &step.at("pick"), message)?;
            // Without a row, a scan draws its own values and its own start within their range.
            let needs_row = step.pick().is_some() || step.bindings().is_none() || self.is_traced(step, catalog);
            if !can_use_row || !needs_row {
                return Ok(RowsFrom::Nowhere);
            }
        }
        // Traffic stays the same when a stream's one operation becomes another, or a step.
        self.selection(step, if step.step.is_some() && step.sets_own_rows() { seed } else { self.seed }, catalog)
            .map(RowsFrom::Own)
    }

    fn action(&self, step: &DeclaredStep, rows: Option<&Selection>, catalog: &Catalog) -> Checked<Action> {
        let constants = &self.scenario.cluster;
        Ok(match (step.op, step.table) {
            (_, None) => Action::Wait(step.step.and_then(|step| step.time).unwrap_or_default()),
            (Op::Scan, Some(table)) => {
                Action::Scan(scans::compile(step, table, self.is_traced(step, catalog), catalog, constants)?)
            }
            (_, Some(table)) => Action::Point(points::compile(step, table, rows, catalog, constants)?),
        })
    }

    fn cohort(&self, step: &DeclaredStep, rows: &RowsFrom, catalog: &Catalog) -> Checked<Option<Cohort>> {
        let Some((condition, path)) = step.condition() else { return Ok(None) };
        let (name, below) = match (&condition.hash, &condition.below) {
            (Some(name), Some(below)) => (name, below),
            (None, None) => return Ok(None),
            _ => return Err(Problem::at(&path, "`hash` and `below` go together")),
        };
        let Some(table) = step.table.filter(|_| !matches!(rows, RowsFrom::Nowhere)) else {
            let is_inherited = step.step.is_some() && step.call.condition.is_none();
            return require(is_inherited, &path, "`hash` chooses among rows, and this step picks none").map(|()| None);
        };
        let fields = catalog.fields[table].get(name, &join(&path, &["hash"]))?.parts.clone();
        let below = shapes::curve(below, self.span.clone(), self.files)
            .map_err(|problem| problem.under(&join(&path, &["below"])))?;
        Ok(Some(Cohort {
            table,
            recipe: Recipe::new(&catalog.fields[table].list, fields.iter().copied()),
            fields,
            seed: Seed::new(self.scenario.seed).child("cohort").child(name),
            below: below.held(),
        }))
    }

    /// A transaction is retried as a whole, so each of its calls has one attempt.
    fn client(&self, op: Op) -> Client {
        let presets = &self.scenario.cluster.client;
        match op {
            _ if self.stream.stream.transaction.is_some() => {
                Client { attempts: 1, ..self.merged_client(&presets.transaction) }
            }
            Op::Read => self.merged_client(&presets.read),
            Op::Scan => self.merged_client(&presets.scan),
            _ => self.merged_client(&presets.write),
        }
    }

    pub fn merged_client(&self, preset: &scenario::Client) -> Client {
        let own = &self.stream.stream.client;
        let backoff = own.backoff.or(preset.backoff).unwrap_or_default();
        Client {
            deadline: own.deadline.or(preset.deadline).unwrap_or(Time::from_secs(60)),
            attempts: own.attempts.or(preset.attempts).unwrap_or(1),
            // A stream that gives its own attempts describes its own retries, and not those of the client library.
            retries_timeouts: own.retry_timeouts.or(preset.retry_timeouts.filter(|_| own.attempts.is_none()))
                != Some(false),
            backoff,
            multiplier: own.multiplier.or(preset.multiplier).unwrap_or(1.0),
            max_backoff: own.max_backoff.or(preset.max_backoff.map(|longest| longest.max(backoff))).unwrap_or(backoff),
            jitter: own.jitter.or(preset.jitter).unwrap_or_default().0,
            max_pending: own.max_pending.or(preset.max_pending).unwrap_or(u64::MAX),
            budget: own.budget.or(preset.budget).map(|budget| budget.0),
        }
    }
}
