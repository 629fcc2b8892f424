//! Where each chart's marks go. Every chart is a title, a key, and one labelled row per item,
//! so no label can run into another. Colour never carries meaning alone.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, FAINT_INK, INK, PAPER, TRACK, fitted, text_width};
use crate::analysis::charts::{Chart, FileBar, Marks, Series};
use crate::analysis::trend::Buckets;
use crate::phrase;
use crate::words::Verdict;

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xB2);
const SKY: RGBColor = RGBColor(0x56, 0xB4, 0xE9);
const ORANGE: RGBColor = RGBColor(0xE6, 0x9F, 0x00);
const VERMILION: RGBColor = RGBColor(0xD5, 0x5E, 0x00);
const GREY: RGBColor = RGBColor(0x9A, 0xA4, 0xAF);
const PARTS: [RGBColor; 3] = [BLUE, ORANGE, SKY];

const MARGIN: f64 = 12.0;
const KEY_Y: f64 = 46.0;
const TOP: f64 = 60.0;
const SIZE: f64 = 12.0;
const BAR: f64 = 14.0;
const VALUE_ROOM: f64 = 50.0;

fn labels(chart: &Chart) -> Vec<&str> {
    match &chart.marks {
        Marks::Files(bars) => bars.iter().map(|bar| bar.label.as_str()).collect(),
        Marks::Stacked(_, rows) | Marks::Columns(_, rows) | Marks::Cells(_, rows) => {
            rows.iter().map(|row| row.label.as_str()).collect()
        }
    }
}

fn row_height(chart: &Chart) -> f64 {
    if matches!(chart.marks, Marks::Columns(..)) { 36.0 } else { 24.0 }
}

pub fn height(chart: &Chart) -> u32 {
    (TOP + labels(chart).len() as f64 * row_height(chart) + MARGIN) as u32
}

struct Plot<'a, B: DrawingBackend> {
    canvas: &'a Canvas<B>,
    left: f64,
    right: f64,
    row_height: f64,
}

pub fn draw<B: DrawingBackend>(chart: &Chart, canvas: &Canvas<B>, width: f64) -> Result<()> {
    canvas.rectangle((0.0, 0.0), (width, height(chart).into()), PAPER)?;
    canvas.text(&fitted(&chart.title, 15.0, width - 2.0 * MARGIN), (MARGIN, 20.0), 15.0, INK, HPos::Left)?;
    if chart.is_empty() {
        return canvas.text("Nothing to show for this period.", (MARGIN, KEY_Y), SIZE, FAINT_INK, HPos::Left);
    }
    let labels = labels(chart);
    let room = labels.iter().map(|label| text_width(label, SIZE)).fold(0.0, f64::max).min(width * 0.33);
    let plot = Plot { canvas, left: MARGIN + room + 10.0, right: width - MARGIN, row_height: row_height(chart) };
    for (row, label) in labels.iter().enumerate() {
        // A file's name tells more than its folder.
        let is_cramped = matches!(chart.marks, Marks::Files(_) | Marks::Cells(..)) && text_width(label, SIZE) > room;
        let label = if is_cramped { crate::paths::name(label) } else { label };
        canvas.text(&fitted(label, SIZE, room), (MARGIN, plot.middle(row)), SIZE, INK, HPos::Left)?;
    }
    match &chart.marks {
        Marks::Stacked(parts, rows) => plot.stacked(parts, rows),
        Marks::Files(bars) => plot.files(bars),
        Marks::Columns(buckets, rows) => plot.over_time(buckets, rows, false),
        Marks::Cells(buckets, rows) => plot.over_time(buckets, rows, true),
    }
}

impl<B: DrawingBackend> Plot<'_, B> {
    fn middle(&self, row: usize) -> f64 {
        TOP + (row as f64 + 0.5) * self.row_height
    }

    fn note(&self, text: &str, x: f64, y: f64, anchor: HPos) -> Result<()> {
        self.canvas.text(text, (x, y), SIZE - 1.0, FAINT_INK, anchor)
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
            x += 28.0 + text_width(name, SIZE);
        }
        let unit = (self.right - self.left - VALUE_ROOM) / rows.iter().map(Series::total).max().unwrap_or(1) as f64;
        for (row, series) in rows.iter().enumerate() {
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
        const SIZE_ROOM: f64 = 100.0;
        let free = self.right - self.left - RATE_ROOM - SIZE_ROOM;
        let (track, sizes_left) = (free * 0.38, self.left + free * 0.38 + RATE_ROOM);
        self.note("load rate", self.left, KEY_Y, HPos::Left)?;
        let has_sizes = bars.iter().any(|bar| bar.tokens.is_some());
        self.note(if has_sizes { "tokens, estimated" } else { "verdict" }, sizes_left, KEY_Y, HPos::Left)?;
        // The sum of the others would dwarf any one file, so it gets a number and no bar.
        let largest =
            bars.iter().filter(|bar| bar.verdict.is_some()).filter_map(|bar| bar.tokens).max().unwrap_or(1).max(1);
        for (row, bar) in bars.iter().enumerate() {
            let colour = match bar.verdict {
                Some(Verdict::Used) => BLUE,
                Some(Verdict::Indirect) => SKY,
                Some(Verdict::Ignored) => ORANGE,
                Some(Verdict::Orphan) => VERMILION,
                _ => GREY,
            };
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
                &words.into_iter().flatten().collect::<Vec<_>>().join(" "),
                (end + 5.0, self.middle(row)),
                SIZE - 1.0,
                ink,
                HPos::Left,
            )?;
        }
        Ok(())
    }

    fn over_time(&self, buckets: &Buckets, rows: &[Series], is_heatmap: bool) -> Result<()> {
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
