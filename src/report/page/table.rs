//! A table of a page.

use serde::Serialize;

use super::{Block, Text};
use crate::units::number;

/// A longer table is folded after this many rows, unless only a few more follow.
const OPEN_ROWS: usize = 15;
const MOST_ROWS: usize = 600;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Text>>,
}

#[derive(Debug, Clone, Serialize)]
struct Column {
    title: Text,
    holds: Holds,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Holds {
    Words,
    Figures,
    Prose,
}

/// Builds a table with a row for each item, column by column.
pub struct Builder<T> {
    items: Vec<T>,
    left_out: usize,
    table: Table,
}

impl Table {
    pub fn of<T>(items: impl IntoIterator<Item = T>) -> Builder<T> {
        let mut all = items.into_iter();
        let items: Vec<T> = all.by_ref().take(MOST_ROWS).collect();
        Builder {
            table: Self { columns: Vec::new(), rows: vec![Vec::new(); items.len()] },
            left_out: all.count(),
            items,
        }
    }
}

impl<T> Builder<T> {
    /// Adds a column of words.
    pub fn words<C: Into<Text>>(self, title: impl Into<Text>, cell: impl Fn(&T) -> C) -> Self {
        self.column(Column { title: title.into(), holds: Holds::Words }, cell)
    }

    /// Adds a column of figures, which line up on the right.
    pub fn figures<C: Into<Text>>(self, title: impl Into<Text>, cell: impl Fn(&T) -> C) -> Self {
        self.column(Column { title: title.into(), holds: Holds::Figures }, cell)
    }

    /// Adds a column of sentences, which takes the width that the others leave.
    pub fn prose<C: Into<Text>>(self, title: &str, cell: impl Fn(&T) -> C) -> Self {
        self.column(Column { title: title.into(), holds: Holds::Prose }, cell)
    }

    /// Adds a column of counts, unless all are zero.
    pub fn counts(self, title: &str, count: impl Fn(&T) -> u64) -> Self {
        let is_all_zero = self.items.iter().all(|item| count(item) == 0);
        if is_all_zero { self } else { self.figures(title, |item| number::count(count(item))) }
    }

    /// Adds a column of words, unless no item has any.
    pub fn words_if_any<C: Into<Text>>(self, title: &str, cell: impl Fn(&T) -> Option<C>) -> Self {
        if self.items.iter().all(|item| cell(item).is_none()) {
            return self;
        }
        self.words(title, |item| cell(item).map_or(number::NONE.into(), Into::into))
    }

    /// Adds a column of figures, unless no item has one.
    pub fn figures_if_any(self, title: &str, cell: impl Fn(&T) -> Option<String>) -> Self {
        if self.items.iter().all(|item| cell(item).is_none()) {
            return self;
        }
        self.figures(title, |item| cell(item).unwrap_or_else(|| number::NONE.to_owned()))
    }

    fn column<C: Into<Text>>(mut self, column: Column, cell: impl Fn(&T) -> C) -> Self {
        self.table.columns.push(column);
        self.table.rows.iter_mut().zip(&self.items).for_each(|(row, item)| row.push(cell(item).into()));
        self
    }

    /// The whole table. One without rows is nothing.
    pub fn unfolded(self) -> Vec<Block> {
        Vec::from_iter((!self.items.is_empty()).then_some(Block::Table { table: self.table }))
    }

    /// The table, with most of a long one folded away.
    pub fn blocks(self) -> Vec<Block> {
        if self.items.len() <= OPEN_ROWS + OPEN_ROWS / 2 {
            return self.unfolded();
        }
        let mut table = self.table;
        let rest = Table { columns: table.columns.clone(), rows: table.rows.split_off(OPEN_ROWS) };
        let summary = number::counted(rest.rows.len() as u64, "more row");
        let mut folded = vec![Block::Table { table: rest }];
        if self.left_out > 0 {
            folded.push(Block::note(format!(
                "The files beside this page hold {}.",
                number::counted(self.left_out as u64, "further row")
            )));
        }
        vec![Block::Table { table }, Block::details(summary, folded)]
    }
}
