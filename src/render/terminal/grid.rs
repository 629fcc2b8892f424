//! Columns that fit a width: long text is shortened, and the least needed columns go first.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::DIM;
use crate::render::escape;

const GAP: usize = 2;
/// Text is shortened no further than this while there are columns left to drop.
const LEAST_TEXT: usize = 18;

#[derive(Clone, Default)]
pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn styled(style: Style, text: impl AsRef<str>) -> Self {
        Self { text: escape::printable(text.as_ref()).into_owned(), style }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(Style::new(), text)
    }
}

struct Column {
    header: String,
    is_number: bool,
    /// The highest goes first; 0 never goes.
    expendability: usize,
}

#[derive(Default)]
pub struct Grid {
    columns: Vec<Column>,
    rows: Vec<(Vec<Cell>, Option<Remark>)>,
}

/// An indent and a text that go under a row.
type Remark = (String, String);

impl Grid {
    fn column(mut self, header: &str, is_number: bool) -> Self {
        self.columns.push(Column { header: escape::printable(header).into(), is_number, expendability: 0 });
        self
    }

    pub fn text(self, header: &str) -> Self {
        self.column(header, false)
    }

    pub fn number(self, header: &str) -> Self {
        self.column(header, true)
    }

    /// Lets the column just added go when room is short.
    pub fn optional(mut self, expendability: usize) -> Self {
        self.columns.last_mut().into_iter().for_each(|column| column.expendability = expendability);
        self
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push((cells.into_iter().collect(), None));
    }

    /// Adds a remark under the last row. It wraps where a cell would be cut.
    pub fn remark(&mut self, indent: &str, text: &str) {
        self.rows.last_mut().into_iter().for_each(|row| row.1 = Some((indent.into(), escape::printable(text).into())));
    }

    /// Each column's width, 0 for one that is empty or dropped, and the headers of those dropped.
    fn widths(&self, room: usize) -> (Vec<usize>, Vec<&str>) {
        let width_of = |(index, column): (usize, &Column)| {
            let widest = self.rows.iter().filter_map(|(cells, _)| cells.get(index)).map(|cell| cell.text.width()).max();
            if widest == Some(0) && column.expendability > 0 {
                0
            } else {
                widest.unwrap_or(0).max(column.header.width())
            }
        };
        let (mut widths, mut dropped): (Vec<usize>, Vec<&str>) =
            (self.columns.iter().enumerate().map(width_of).collect(), Vec::new());
        let total = |widths: &[usize], cap: usize| {
            let capped = widths
                .iter()
                .zip(&self.columns)
                .map(|(width, column)| if column.is_number { *width } else { cap.min(*width) });
            capped.filter(|width| *width > 0).map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
        };
        while total(&widths, LEAST_TEXT) > room {
            let candidates =
                (0..widths.len()).filter(|index| widths[*index] > 0 && self.columns[*index].expendability > 0);
            let Some(index) = candidates.max_by_key(|index| self.columns[*index].expendability) else { break };
            widths[index] = 0;
            dropped.push(&self.columns[index].header);
        }
        let widest = widths.iter().copied().max().unwrap_or(0).min(room);
        let cap = (4..=widest).rev().find(|cap| total(&widths, *cap) <= room).unwrap_or(4);
        widths
            .iter_mut()
            .zip(&self.columns)
            .filter(|(_, column)| !column.is_number)
            .for_each(|(width, _)| *width = cap.min(*width));
        (widths, dropped)
    }

    /// Appends the grid, and returns the headers of the columns that had to be dropped.
    pub(super) fn render(&self, room: usize, prose_room: usize, out: &mut String) -> Vec<&str> {
        let (widths, dropped) = self.widths(room);
        let headers = (self.columns.iter().map(|column| Cell::styled(DIM, &column.header)).collect(), None);
        let has_headers = self.columns.iter().any(|column| !column.header.is_empty());
        for (cells, remark) in has_headers.then_some(&headers).into_iter().chain(&self.rows) {
            let mut owed = 0;
            for ((Cell { text, style }, column), width) in
                cells.iter().zip(&self.columns).zip(&widths).filter(|(_, width)| **width > 0)
            {
                let text = escape::fit(text, *width);
                let padding = width.saturating_sub(text.width());
                let (before, after) = if column.is_number { (padding, 0) } else { (0, padding) };
                owed += before;
                if !text.is_empty() {
                    out.extend(std::iter::repeat_n(' ', std::mem::take(&mut owed)));
                    *out += &format!("{style}{text}{style:#}");
                }
                owed += after + GAP;
            }
            out.push('\n');
            if let Some((indent, text)) = remark {
                super::page::wrap(out, DIM, indent, text, prose_room);
            }
        }
        dropped
    }
}
