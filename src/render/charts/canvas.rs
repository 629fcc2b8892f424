//! Shapes and text on a plotters drawing area, in CSS pixels whatever the backend.

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthChar;

use crate::render::escape;
use crate::words::Verdict;

pub const FONT: &str = "sans-serif";

// The report's style sheet swaps these four for its dark theme.
pub const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub const FAINT_INK: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub const TRACK: RGBColor = RGBColor(0xEE, 0xF1, 0xF4);

// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xB2);
pub const SKY: RGBColor = RGBColor(0x56, 0xB4, 0xE9);
pub const ORANGE: RGBColor = RGBColor(0xE6, 0x9F, 0x00);
pub const VERMILION: RGBColor = RGBColor(0xD5, 0x5E, 0x00);
pub const GREY: RGBColor = RGBColor(0x9A, 0xA4, 0xAF);

pub const MARGIN: f64 = 12.0;
pub const TEXT_SIZE: f64 = 12.0;
/// The line under the title and the dates, which holds the key.
pub const KEY_Y: f64 = 64.0;
pub const TOP: f64 = 78.0;

pub fn colour_of(verdict: Option<Verdict>) -> RGBColor {
    match verdict {
        Some(Verdict::Used) => BLUE,
        Some(Verdict::Indirect) => SKY,
        Some(Verdict::Ignored) => ORANGE,
        Some(Verdict::Orphan) => VERMILION,
        _ => GREY,
    }
}

pub struct Canvas<B: DrawingBackend> {
    pub area: DrawingArea<B, Shift>,
    /// The backend's units to a CSS pixel. It takes only whole ones.
    pub scale: f64,
    /// We draw the glyphs ourselves. Otherwise text is left to the viewer.
    pub is_raster: bool,
}

/// A generous guess in hundredths of an em, since an SVG's font is the viewer's.
fn advance(c: char) -> usize {
    match c {
        'i' | 'l' | 'j' | '.' | ',' | ':' | ' ' | '\'' | 'I' => 32,
        't' | 'f' | 'r' | '/' | '-' | '(' | ')' | '|' => 41,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' => 100,
        'A'..='Z' | '<' | '>' | '&' | '#' | '+' | '=' | '~' => 80,
        _ if c.is_ascii() => 63,
        _ => [0, 76, 108][c.width().unwrap_or(0).min(2)],
    }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    escape::printable(text).chars().map(advance).sum::<usize>() as f64 * size / 100.0
}

pub fn fitted(text: &str, size: f64, room: f64) -> String {
    escape::shorten(&escape::printable(text), (room * 100.0 / size).ceil() as usize, advance).into()
}

impl<B: DrawingBackend> Canvas<B> {
    fn point(&self, x: f64, y: f64) -> (i32, i32) {
        ((x * self.scale).round() as i32, (y * self.scale).round() as i32)
    }

    pub fn rectangle(&self, (x, y): (f64, f64), (width, height): (f64, f64), colour: impl Color) -> Result<()> {
        let shape = Rectangle::new([self.point(x, y), self.point(x + width, y + height)], colour.filled());
        self.area.draw(&shape).map_err(|error| anyhow!("{error}"))
    }

    pub fn polygon(&self, corners: impl Iterator<Item = (f64, f64)>, colour: RGBColor) -> Result<()> {
        let shape = Polygon::new(corners.map(|(x, y)| self.point(x, y)).collect::<Vec<_>>(), colour.filled());
        self.area.draw(&shape).map_err(|error| anyhow!("{error}"))
    }

    pub fn disc(&self, (x, y): (f64, f64), radius: f64, colour: RGBColor) -> Result<()> {
        let shape = Circle::new(self.point(x, y), (radius * self.scale).round() as u32, colour.filled());
        self.area.draw(&shape).map_err(|error| anyhow!("{error}"))
    }

    /// Draws text with the middle of its height at `y`.
    pub fn text(&self, text: &str, (x, y): (f64, f64), size: f64, colour: RGBColor, anchor: HPos) -> Result<()> {
        // Plotters takes a line's height where CSS takes the font's size.
        let font = (FONT, size * self.scale * if self.is_raster { 1.164 } else { 1.24 }).into_font().color(&colour);
        // The bitmap backend centres text a little high.
        let lowered = y + if self.is_raster { size * 0.15 } else { 0.0 };
        let draw = |text: &str, x, anchor| {
            self.area
                .draw_text(text, &font.pos(Pos::new(anchor, VPos::Center)), self.point(x, lowered))
                .map_err(|error| anyhow!("{error}"))
        };
        let is_wide = |c: char| c.width() == Some(2);
        if !self.is_raster || !text.contains(is_wide) {
            return draw(text, x, anchor);
        }
        // The embedded font has no Chinese, Japanese or Korean, so those come from a bitmap font.
        let mut x = x - text_width(text, size) * if matches!(anchor, HPos::Right) { 1.0 } else { 0.0 };
        for run in text.chars().collect::<Vec<_>>().chunk_by(|a, b| !is_wide(*a) && !is_wide(*b)) {
            let run_text: String = run.iter().collect();
            match unifont::get_glyph(run[0]).filter(|_| is_wide(run[0])) {
                Some(glyph) => {
                    let dots = (0..16)
                        .flat_map(|row| (0..16).map(move |column| (column, row)))
                        .filter(|(column, row)| glyph.get_pixel(*column, *row));
                    for (column, row) in dots {
                        self.rectangle(
                            (x + column as f64 * size / 16.0, y + (row as f64 - 8.0) * size / 16.0),
                            (size / 14.0, size / 14.0),
                            colour,
                        )?;
                    }
                }
                None => draw(&run_text, x, HPos::Left)?,
            }
            x += text_width(&run_text, size);
        }
        Ok(())
    }
}
