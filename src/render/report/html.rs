//! The report as one HTML file that makes no request.

use anyhow::Result;
use askama::Template;

use super::{Block, Outline};
use crate::analysis::charts::Chart;
use crate::render::{charts, escape};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    outline: &'a Outline<'a>,
}

impl Page<'_> {
    /// A phone gets a drawing of its own, because a wide one scaled down is too small to read.
    fn drawings(&self, chart: &Chart) -> askama::Result<[String; 2]> {
        let draw = |width| {
            charts::svg(chart, width)
                .map(|svg| svg.replace(r#" xmlns="http://www.w3.org/2000/svg""#, ""))
                .map_err(askama::Error::custom)
        };
        Ok([draw(charts::WIDE)?, draw(charts::NARROW)?])
    }

    fn description(&self, chart: &Chart) -> String {
        escape::printable(&chart.title).into()
    }
}

pub fn html(outline: &Outline) -> Result<String> {
    Ok(Page { outline }.render()? + "\n")
}
