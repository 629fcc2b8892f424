//! The report as one HTML file that makes no request.

use anyhow::Result;
use askama::Template;

use super::blocks::{Block, Cell, Outline};
use crate::analysis::charts::Chart;
use crate::render::{charts, escape};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    outline: &'a Outline<'a>,
}

#[derive(Template)]
#[template(path = "blocks.html")]
struct Blocks<'a> {
    blocks: &'a [Block<'a>],
}

#[derive(Template)]
#[template(path = "row.html")]
struct Row<'a> {
    cells: &'a [Cell],
    headers: &'a [String],
}

fn blocks(blocks: &[Block]) -> askama::Result<String> {
    Blocks { blocks }.render()
}

fn row(cells: &[Cell], headers: &[String]) -> askama::Result<String> {
    Row { cells, headers }.render()
}

/// A phone gets a drawing of its own, because a wide one scaled down is too small to read.
fn drawings(chart: &Chart) -> askama::Result<String> {
    let draw = |width| charts::svg(chart, width).map_err(askama::Error::custom);
    Ok((draw(charts::WIDE)? + &draw(charts::NARROW)?).replace(r#" xmlns="http://www.w3.org/2000/svg""#, ""))
}

fn description(chart: &Chart) -> String {
    escape::printable(&format!("{}, {}", chart.title, chart.span)).into()
}

pub fn html(outline: &Outline) -> Result<String> {
    Ok(Page { outline }.render()? + "\n")
}
