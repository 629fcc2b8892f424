//! The parts that a report is made of.

use crate::analysis::charts::Chart;
use crate::phrase;
use crate::render::escape::printable;

pub struct Outline<'a> {
    pub(super) title: String,
    /// What stands alone on the first screen.
    pub(super) summary: Vec<Block<'a>>,
    pub(super) sections: Vec<Section<'a>>,
}

pub(super) struct Section<'a> {
    pub anchor: String,
    pub title: String,
    /// Shown beside the title of a section that is folded away.
    pub gist: String,
    pub blocks: Vec<Block<'a>>,
}

pub(super) enum Block<'a> {
    Heading(&'static str),
    Paragraph(String),
    /// A number, what it counts, and what it was before.
    Figures(Vec<[String; 3]>),
    Points(Vec<Point>),
    Table(Table),
    Chart(&'a Chart),
    /// It folds away.
    Fold(Section<'a>),
    Terms(&'static [(&'static str, &'static str)]),
}

#[derive(Default, serde::Serialize)]
pub(super) struct Point {
    pub tag: &'static str,
    pub subject: String,
    pub detail: String,
    /// Where its evidence is.
    pub anchor: Option<String>,
    pub command: Option<String>,
}

pub(super) struct Table {
    pub caption: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    pub totals: Option<Vec<Cell>>,
}

#[derive(Default)]
pub(super) struct Cell {
    pub text: String,
    /// What a number sorts by.
    pub value: Option<f64>,
    /// `name`, `reason`, `rate` or a verdict.
    pub class: &'static str,
    pub anchor: Option<String>,
}

/// A column's heading, and the cell that it gives each item.
pub(super) type Column<'c, Item> = (&'c str, &'c dyn Fn(&Item) -> Cell);

impl Block<'_> {
    pub fn paragraph(text: &str) -> Self {
        Self::Paragraph(printable(text).into())
    }
}

impl Point {
    pub fn new(tag: &'static str, subject: &str, detail: &str) -> Self {
        Self { tag, subject: printable(subject).into(), detail: printable(detail).into(), ..Self::default() }
    }

    pub fn with_command(self, command: String, anchor: Option<String>) -> Self {
        Self { command: Some(printable(&command).into()), anchor, ..self }
    }

    pub fn shown_at(self, anchor: Option<String>) -> Self {
        Self { anchor, ..self }
    }
}

impl Cell {
    pub fn text(class: &'static str, text: &str) -> Self {
        Self { text: printable(text).into(), class, ..Self::default() }
    }

    pub fn number(value: u64) -> Self {
        Self::measure(Some(value), phrase::number)
    }

    /// Empty if it is unknown.
    pub fn measure(value: Option<u64>, in_words: fn(u64) -> String) -> Self {
        Self {
            text: value.map(in_words).unwrap_or_default(),
            value: value.map(|value| value as f64),
            ..Self::default()
        }
    }

    pub fn linked_to(self, anchor: Option<String>) -> Self {
        Self { anchor, ..self }
    }
}

impl Table {
    /// A column with nothing in it is left out.
    pub fn of<Item>(caption: &str, items: &[Item], columns: &[Column<Item>]) -> Self {
        let filled: Vec<_> =
            columns.iter().filter(|(_, cell)| items.iter().any(|item| !cell(item).text.is_empty())).collect();
        Self {
            caption: printable(caption).into(),
            headers: filled.iter().map(|(header, _)| (*header).into()).collect(),
            rows: items.iter().map(|item| filled.iter().map(|(_, cell)| cell(item)).collect()).collect(),
            totals: None,
        }
    }

    /// For a table whose numbers are all counts.
    pub fn with_totals(self) -> Self {
        let total = |column: usize| match column {
            0 => Cell::text("name", "All"),
            _ if self.is_numeric(&column) => {
                Cell::number(self.rows.iter().filter_map(|row| row[column].value).sum::<f64>() as u64)
            }
            _ => Cell::default(),
        };
        Self { totals: Some((0..self.headers.len()).map(total).collect()), ..self }
    }

    pub fn is_numeric(&self, column: &usize) -> bool {
        self.rows.iter().any(|row| row[*column].value.is_some())
    }
}
