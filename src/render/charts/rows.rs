//! Charts with one labelled row for each item, so no label can run into another. Colour never
//! carries meaning alone.

use anyhow::Result;
use chrono::NaiveDate;
use plotters::prelude::{Color, DrawingBackend, RGBColor};
use plotters::style::text_anchor::HPos;

use super::canvas::{
    BLUE, Canvas, FAINT_INK, GREY, INK, KEY_Y, MARGIN, ORANGE, SKY, TEXT_SIZE, TOP, TRACK, colour_of, fitted,
    text_width,
};
use crate::analysis::charts::{Chart, FileBar, Marks, Series};
use crate::analysis::trend::Buckets;
use crate::phrase;
use crate::words::Verdict;

const PARTS: [RGBColor; 3] = [BLUE, ORANGE, SKY];
const BAR: f64 = 14.0;
const VALUE_ROOM: f64 = 50.0;
const LABEL_LINE: f64 = 16.0;

fn labels(chart: &Chart) -> Vec<&str> {
    match &chart.marks {
        Marks::Files(bars) => bars.iter().map(|bar| bar.label.as_str()).collect(),
        Marks::Stacked(_, rows) | Marks::Columns(_, rows) | Marks::Cells(_, rows) => {
            rows.iter().map(|row| row.label.as_str()).collect()
        }
        Marks::Map(_) => Vec::new(),
    }
}

/// The width of the labels beside the marks. Longer ones get a line of their own, since names that
/// are cut short look alike.
fn label_room(chart: &Chart, width: f64) -> Option<f64> {
    let widest = labels(chart).iter().map(|label| text_width(label, TEXT_SIZE)).fold(0.0, f64::max);
    (widest <= width * 0.38).then_some(widest)
}

/// The height of a row's marks, and of the label above them.
fn row_heights(chart: &Chart, width: f64) -> (f64, f64) {
    let marks = if matches!(chart.marks, Marks::Columns(..)) { 36.0 } else { 24.0 };
    (marks, label_room(chart, width).map_or(LABEL_LINE, |_| 0.0))
}

pub fn height(chart: &Chart, width: f64) -> f64 {
    let (marks, label) = row_heights(chart, width);
    labels(chart).len() as f64 * (marks + label)
}

struct Plot<'a, B: DrawingBackend> {
    canvas: &'a Canvas<B>,
    left: f64,
    right: f64,
    row_height: f64,
    label_height: f64,
}

pub fn draw<B: DrawingBackend>(chart: &Chart, canvas: &Canvas<B>, width: f64) -> Result<()> {
    let (room, (row_height, label_height)) = (label_room(chart, width), row_heights(chart, width));
    let left = MARGIN + room.map_or(0.0, |room| room + 10.0);
    let plot = Plot { canvas, left, right: width - MARGIN, row_height, label_height };
    match &chart.marks {
        Marks::Stacked(parts, rows) => plot.stacked(parts, rows)?,
        Marks::Files(bars) => plot.files(bars)?,
        Marks::Columns(buckets, rows) => plot.over_time(buckets, rows, chart.marked, false)?,
        Marks::Cells(buckets, rows) => plot.over_time(buckets, rows, chart.marked, true)?,
        Marks::Map(_) => {}
    }
    for (row, label) in labels(chart).iter().enumerate() {
        let y = plot.middle(row) - room.map_or((row_height + label_height) / 2.0 - 2.0, |_| 0.0);
        canvas.text(&fitted(label, TEXT_SIZE, width - 2.0 * MARGIN), (MARGIN, y), TEXT_SIZE, INK, HPos::Left)?;
    }
    Ok(())
}

impl<B: DrawingBackend> Plot<'_, B> {
    fn middle(&self, row: usize) -> f64 {
        TOP + row as f64 * (self.row_height + self.label_height) + self.label_height + self.row_height / 2.0
    }

    fn note(&self, text: &str, x: f64, y: f64, anchor: HPos) -> Result<()> {
        self.canvas.text(text, (x, y), TEXT_SIZE - 1.0, FAINT_INK, anchor)
    }

    /// Anything above zero stays visible. Returns where the bar ends.
    fn bar(&self, row: usize, x: f64, length: f64, colour: RGBColor) -> Result<f64> {
        if length <= 0.0 {
            return Ok(x);
        }
        self.canvas
            .rectangle((x, self.middle(row) - BAR / 2.0), (length.max(1.5), BAR), colour)
            .map(|()| x + length.max(1.5))
    }

    fn stacked(&self, parts: &[&str; 3], rows: &[Series]) -> Result<()> {
        let mut x = MARGIN;
        for (part, name) in parts.iter().enumerate().filter(|(part, _)| rows.iter().any(|row| row.values[*part] > 0)) {
            self.canvas.rectangle((x, KEY_Y - 5.0), (10.0, 10.0), PARTS[part])?;
            self.note(name, x + 15.0, KEY_Y, HPos::Left)?;
            x += 22.0 + text_width(name, TEXT_SIZE - 1.0);
        }
        let largest = rows.iter().filter(|row| !row.is_rest).map(Series::total).max().unwrap_or(1);
        let unit = (self.right - self.left - VALUE_ROOM) / largest as f64;
        for (row, series) in rows.iter().enumerate() {
            // Where the sum of the others would dwarf every row, it gets a number and no bar.
            if series.total() > largest {
                self.note(
                    &format!("{} together", phrase::rounded(series.total())),
                    self.left,
                    self.middle(row),
                    HPos::Left,
                )?;
                continue;
            }
            let end = series
                .values
                .iter()
                .zip(PARTS)
                .try_fold(self.left, |x, (value, colour)| self.bar(row, x, *value as f64 * unit, colour))?;
            self.note(&phrase::rounded(series.total()), end + 5.0, self.middle(row), HPos::Left)?;
        }
        Ok(())
    }

    fn files(&self, bars: &[FileBar]) -> Result<()> {
        const RATE_ROOM: f64 = 40.0;
        const SIZE_ROOM: f64 = 112.0;
        let free = self.right - self.left - RATE_ROOM - SIZE_ROOM;
        let (track, sizes_left) = (free * 0.38, self.left + free * 0.38 + RATE_ROOM);
        self.note("load rate", self.left, KEY_Y, HPos::Left)?;
        let has_sizes = bars.iter().any(|bar| bar.tokens.is_some());
        self.note(if has_sizes { "size in tokens, and verdict" } else { "verdict" }, sizes_left, KEY_Y, HPos::Left)?;
        // The sum of the others would dwarf any one file, so it gets a number and no bar.
        let largest =
            bars.iter().filter(|bar| bar.verdict.is_some()).filter_map(|bar| bar.tokens).max().unwrap_or(1).max(1);
        for (row, bar) in bars.iter().enumerate() {
            let colour = colour_of(bar.verdict);
            if let Some(rate) = bar.load_rate.filter(|_| bar.verdict != Some(Verdict::Indirect)) {
                self.bar(row, self.left, track, TRACK)?;
                self.bar(row, self.left, track * rate, colour)?;
                self.note(&phrase::percent(rate), self.left + track + 4.0, self.middle(row), HPos::Left)?;
            }
            let share = bar.tokens.filter(|_| bar.verdict.is_some()).unwrap_or(0) as f64 / largest as f64;
            let end = self.bar(row, sizes_left, (free - track) * share, colour)?;
            let words = [bar.tokens.map(phrase::rounded), bar.verdict.map(|verdict| verdict.to_string())];
            let ink = if bar.verdict.is_some_and(Verdict::is_dead) { INK } else { FAINT_INK };
            self.canvas.text(
                &words.into_iter().flatten().collect::<Vec<_>>().join(" · "),
                (end + 5.0, self.middle(row)),
                TEXT_SIZE - 1.0,
                ink,
                HPos::Left,
            )?;
        }
        Ok(())
    }

    fn over_time(
        &self,
        buckets: &Buckets,
        rows: &[Series],
        marked: Option<(NaiveDate, NaiveDate)>,
        is_heatmap: bool,
    ) -> Result<()> {
        let step = (self.right - self.left - VALUE_ROOM + 8.0) / buckets.count as f64;
        let format = if buckets.days_each * buckets.count as u64 > 300 { "%b %Y" } else { "%b %-d" };
        let every = (64.0 / step).ceil() as usize;
        let every = if buckets.days_each == 1 && every > 1 { every.next_multiple_of(7) } else { every };
        for bucket in (0..buckets.count)
            .step_by(every)
            .filter(|bucket| *bucket == 0 || self.left + *bucket as f64 * step + 90.0 < self.right)
        {
            self.note(
                &buckets.start_of(bucket).format(format).to_string(),
                self.left + bucket as f64 * step,
                KEY_Y,
                HPos::Left,
            )?;
        }
        self.note("total", self.right, KEY_Y, HPos::Right)?;
        if let Some((first, last)) = marked {
            let days_in = |day: NaiveDate| (day - buckets.start_of(0)).num_days() as f64;
            let [start, end] = [days_in(first), days_in(last) + 1.0].map(|days| days * step / buckets.days_each as f64);
            self.canvas.rectangle((self.left + start, TOP - 5.0), (end - start, 3.0), ORANGE)?;
        }
        let highest_of =
            |rows: &[Series]| rows.iter().flat_map(|row| &row.values).copied().max().unwrap_or(1).max(1) as f64;
        let (width, room) = (step - (step * 0.15).min(2.0), self.row_height - 5.0);
        for (row, series) in rows.iter().enumerate() {
            // A heatmap shows when each file loads, so each row has its own scale.
            let highest = highest_of(if is_heatmap { std::slice::from_ref(series) } else { rows });
            let (top, track) = (self.middle(row) - room / 2.0, if is_heatmap { room } else { 1.0 });
            self.canvas.rectangle((self.left, top + room - track), (step * buckets.count as f64, track), TRACK)?;
            for (bucket, value) in series.values.iter().enumerate().filter(|(_, value)| **value > 0) {
                let (x, share) = (self.left + bucket as f64 * step, *value as f64 / highest);
                let (height, opacity) =
                    if is_heatmap { (room, 0.35 + 0.65 * share) } else { ((room * share).max(2.0), 1.0) };
                let colour = if is_heatmap && row == 0 { GREY } else { BLUE };
                self.canvas.rectangle(
                    (x, top + room - height),
                    (width, height),
                    colour.mix((opacity * 100.0).round() / 100.0),
                )?;
            }
            self.note(&phrase::rounded(series.total()), self.right, self.middle(row), HPos::Right)?;
        }
        Ok(())
    }
}
