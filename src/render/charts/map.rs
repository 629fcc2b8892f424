//! Draws a skill's map. Each file is a row, and each pointer a branch with a lane of its own, so that
//! the trunk under a file is as thick as all that it leads to.

use std::f64::consts::FRAC_PI_2;

use anyhow::Result;
use plotters::prelude::{DrawingBackend, RGBColor};
use plotters::style::text_anchor::HPos;

use super::canvas::{
    BLUE, Canvas, FAINT_INK, GREY, INK, KEY_Y, MARGIN, PAPER, TEXT_SIZE, TOP, TRACK, colour_of, fitted, text_width,
};
use crate::analysis::map::{Map, Node};
use crate::phrase;

/// Below this width a file's figures go under its name.
const ROOMY: f64 = 600.0;
const THINNEST: f64 = 1.5;
const THICKEST: f64 = 11.0;
const LARGEST_RADIUS: f64 = 10.0;
const HEADING_HEIGHT: f64 = 36.0;
const DASH: f64 = 4.0;
/// Where the load rate and the size end, and the verdict starts, counted from the right.
const COLUMNS: [f64; 3] = [170.0, 100.0, 84.0];

fn row_height(width: f64) -> f64 {
    if width < ROOMY { 36.0 } else { 28.0 }
}

pub fn height(map: &Map, width: f64) -> f64 {
    (map.rows() as f64 + 0.4) * row_height(width) + map.apart.len() as f64 * HEADING_HEIGHT
}

fn largest(nodes: &[Node]) -> u64 {
    nodes.iter().map(|node| node.bytes.unwrap_or(0).max(largest(&node.children))).max().unwrap_or(0)
}

struct Drawing<'a, B: DrawingBackend> {
    canvas: &'a Canvas<B>,
    width: f64,
    largest_bytes: u64,
}

pub fn draw<B: DrawingBackend>(map: &Map, canvas: &Canvas<B>, width: f64) -> Result<()> {
    let largest_bytes = map.apart.iter().map(|(_, nodes)| largest(nodes)).fold(largest(&map.tree), u64::max);
    let drawing = Drawing { canvas, width, largest_bytes: largest_bytes.max(1) };
    drawing.key()?;
    let mut y = TOP + 0.8 * row_height(width);
    let groups = map.apart.iter().map(|(heading, nodes)| (Some(heading), nodes));
    for (heading, nodes) in [(None, &map.tree)].into_iter().chain(groups) {
        if let Some(heading) = heading {
            canvas.rectangle((MARGIN, y - 8.0), (width - 2.0 * MARGIN, 1.0), TRACK)?;
            drawing.note(heading, MARGIN, y + 8.0, HPos::Left)?;
            y += HEADING_HEIGHT;
        }
        for node in nodes {
            drawing.subtree(node, MARGIN + LARGEST_RADIUS, y)?;
            y += node.rows() as f64 * row_height(width);
        }
    }
    Ok(())
}

impl<B: DrawingBackend> Drawing<'_, B> {
    fn note(&self, text: &str, x: f64, y: f64, anchor: HPos) -> Result<()> {
        self.canvas.text(text, (x, y), TEXT_SIZE - 1.0, FAINT_INK, anchor)
    }

    fn key(&self) -> Result<()> {
        let wedge = [(0.0, -0.5), (26.0, -4.5), (26.0, 4.5), (0.0, 0.5)];
        self.canvas.polygon(wedge.into_iter().map(|(x, y)| (MARGIN + x, KEY_Y + y)), BLUE)?;
        self.note("load rate", MARGIN + 32.0, KEY_Y, HPos::Left)?;
        self.dashes((MARGIN + 104.0, KEY_Y), (20.0, 0.0), GREY)?;
        self.note("never followed", MARGIN + 130.0, KEY_Y, HPos::Left)?;
        self.canvas.disc((MARGIN + 238.0, KEY_Y), 2.5, GREY)?;
        self.canvas.disc((MARGIN + 250.0, KEY_Y), 6.0, GREY)?;
        self.note("size", MARGIN + 262.0, KEY_Y, HPos::Left)?;
        if self.width >= ROOMY {
            self.columns(["load rate", "size", "verdict"], KEY_Y, FAINT_INK)?;
        }
        Ok(())
    }

    fn columns(&self, [rate, size, verdict]: [&str; 3], y: f64, ink: RGBColor) -> Result<()> {
        self.note(rate, self.width - COLUMNS[0], y, HPos::Right)?;
        self.note(size, self.width - COLUMNS[1], y, HPos::Right)?;
        self.canvas.text(verdict, (self.width - COLUMNS[2], y), TEXT_SIZE - 1.0, ink, HPos::Left)
    }

    /// A level or upright line.
    fn dashes(&self, (x, y): (f64, f64), (across, down): (f64, f64), colour: RGBColor) -> Result<()> {
        let starts = (0..).map(|dash| f64::from(dash) * 2.0 * DASH).take_while(|start| *start < across + down);
        starts.into_iter().try_for_each(|start| match down > 0.0 {
            true => self.canvas.rectangle((x - THINNEST / 2.0, y + start), (THINNEST, DASH.min(down - start)), colour),
            false => {
                self.canvas.rectangle((x + start, y - THINNEST / 2.0), (DASH.min(across - start), THINNEST), colour)
            }
        })
    }

    /// Down from `top`, round a corner, and right to `end`.
    fn branch(&self, top: (f64, f64), end: (f64, f64), thickness: f64, colour: RGBColor) -> Result<()> {
        let (half, radius) = (thickness / 2.0, (end.0 - top.0 - 3.0).min(end.1 - top.1).min(22.0));
        let centre = (top.0 + radius, end.1 - radius);
        let arc = |radius: f64| {
            let angles = (0..=6).map(|step| f64::from(step) / 6.0 * FRAC_PI_2);
            angles.map(move |angle| (centre.0 - radius * angle.cos(), centre.1 + radius * angle.sin()))
        };
        // The branch stops short of the file's centre, under its rim.
        let end = (end.0 - 3.0, end.1);
        let outer = [(top.0 - half, top.1)].into_iter().chain(arc(radius + half)).chain([(end.0, end.1 + half)]);
        let inner = [(end.0, end.1 - half)].into_iter().chain(arc(radius - half).rev()).chain([(top.0 + half, top.1)]);
        self.canvas.polygon(outer.chain(inner), colour)
    }

    /// Draws a node at a place, and all that it leads to below it.
    fn subtree(&self, node: &Node, x: f64, y: f64) -> Result<()> {
        let natural = |child: &Node| THINNEST + (THICKEST - THINNEST) * child.load_rate.unwrap_or(0.0);
        let followed = || node.children.iter().filter(|child| child.was_followed());
        let (wanted, room) = (followed().map(|child| natural(child) + 1.0).sum::<f64>(), self.width / 14.0);
        let squeeze = (room / wanted.max(1.0)).min(1.0);
        let (trunk, top) = (wanted * squeeze, y + row_height(self.width) / 2.0 - 3.0);
        let (child_x, mut lane_end) =
            (x + trunk + if self.width < ROOMY { 22.0 } else { 64.0 / (1.0 + x / 120.0) }, x + 3.0 + trunk);
        let (mut child_y, mut last_dashed) = (y + row_height(self.width), None);
        for child in &node.children {
            let colour = colour_of(Some(child.verdict));
            if child.was_followed() {
                let thickness = (natural(child) * squeeze).max(0.75);
                self.branch((lane_end - thickness / 2.0, top), (child_x, child_y), thickness, colour)?;
                lane_end -= (natural(child) + 1.0) * squeeze;
            } else {
                self.dashes((x, child_y), (child_x - x, 0.0), colour)?;
                last_dashed = Some(child_y);
            }
            self.subtree(child, child_x, child_y)?;
            child_y += child.rows() as f64 * row_height(self.width);
        }
        if let Some(last) = last_dashed {
            self.dashes((x, top), (0.0, last - top), GREY)?;
        }
        self.row(node, x, y)
    }

    fn row(&self, node: &Node, x: f64, y: f64) -> Result<()> {
        let share = node.bytes.unwrap_or(0) as f64 / self.largest_bytes as f64;
        let radius = 3.5 + (LARGEST_RADIUS - 3.5) * share.sqrt();
        // A rim keeps a small file in sight at the end of a thick branch.
        self.canvas.disc((x, y), radius + 2.0, PAPER)?;
        self.canvas.disc((x, y), radius, colour_of(Some(node.verdict)))?;
        let most = if node.is_rollup && node.load_rate > Some(0.0) { "≤" } else { "" };
        let rate = node.load_rate.map(|rate| format!("{most}{}", phrase::percent(rate))).unwrap_or_default();
        let size = node.bytes.map(phrase::bytes).unwrap_or_default();
        let verdict = if node.is_removable { "removable" } else { node.verdict.as_str() };
        let (left, is_roomy) = (x + LARGEST_RADIUS + 5.0, self.width >= ROOMY);
        let room = self.width - left - if is_roomy { COLUMNS[0] + 44.0 } else { MARGIN };
        // A file's name tells more than its folder.
        let is_cramped = fitted(&node.label, TEXT_SIZE, room) != node.label && !node.is_rollup;
        let label = fitted(if is_cramped { crate::paths::name(&node.label) } else { &node.label }, TEXT_SIZE, room);
        if is_roomy {
            self.canvas.text(&label, (left, y), TEXT_SIZE, INK, HPos::Left)?;
            let used = text_width(&label, TEXT_SIZE) + 8.0;
            self.canvas.rectangle((left + used, y), ((room - used).max(0.0), 1.0), TRACK)?;
            return self.columns([&rate, &size, verdict], y, if node.verdict.is_dead() { INK } else { FAINT_INK });
        }
        self.canvas.text(&label, (left, y - 7.0), TEXT_SIZE, INK, HPos::Left)?;
        let figures: Vec<&str> = [&rate, &size, verdict].into_iter().filter(|figure| !figure.is_empty()).collect();
        self.note(&figures.join(" · "), left, y + 7.0, HPos::Left)
    }
}
