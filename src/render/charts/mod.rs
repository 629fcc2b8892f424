//! Charts as SVG and PNG, drawn with plotters. Each is a title, its dates, a key and its marks.

mod canvas;
mod map;
mod rows;

use anyhow::{Result, anyhow};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use self::canvas::{Canvas, FAINT_INK, FONT, INK, KEY_Y, MARGIN, PAPER, TEXT_SIZE, TOP, fitted};
use crate::analysis::charts::{Chart, Marks};

pub const WIDE: u32 = 760;
pub const NARROW: u32 = 360;
/// Curves need finer steps than whole pixels.
const SCALE: u32 = 3;

fn height(chart: &Chart, width: u32) -> u32 {
    let marks = match &chart.marks {
        Marks::Map(marks) => map::height(marks, width.into()),
        _ => rows::height(chart, width.into()),
    };
    (TOP + marks + MARGIN) as u32
}

fn draw<B: DrawingBackend>(chart: &Chart, canvas: &Canvas<B>, width: u32) -> Result<()> {
    canvas.rectangle((0.0, 0.0), (width.into(), height(chart, width).into()), PAPER)?;
    let width = f64::from(width);
    let line = |text: &str, y, size, ink| {
        canvas.text(&fitted(text, size, width - 2.0 * MARGIN), (MARGIN, y), size, ink, HPos::Left)
    };
    line(&chart.title, 20.0, 15.0, INK)?;
    line(&chart.span, 39.0, TEXT_SIZE - 1.0, FAINT_INK)?;
    match &chart.marks {
        _ if chart.is_empty() => line("Nothing to show for this period.", KEY_Y, TEXT_SIZE, FAINT_INK),
        Marks::Map(marks) => map::draw(marks, canvas, width),
        _ => rows::draw(chart, canvas, width),
    }
}

/// The picture scales to whatever holds it.
pub fn svg(chart: &Chart, width: u32) -> Result<String> {
    let (mut text, height) = (String::new(), height(chart, width));
    let area = SVGBackend::with_string(&mut text, (width * SCALE, height * SCALE)).into_drawing_area();
    let canvas = Canvas { area, scale: SCALE.into(), is_raster: false };
    draw(chart, &canvas, width)?;
    canvas.area.present()?;
    drop(canvas);
    let size = |scale: u32| format!(r#"width="{}" height="{}""#, width * scale, height * scale);
    Ok(text.replacen(&size(SCALE), &size(1), 1).replace(r#" opacity="1""#, "").replace(r#" stroke="none""#, ""))
}

pub fn png(chart: &Chart) -> Result<Vec<u8>> {
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the embedded font is damaged"))?;
    let (width, height) = (WIDE * SCALE, height(chart, WIDE) * SCALE);
    let mut pixels = vec![0; (width * height * 3) as usize];
    let area = BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area();
    draw(chart, &Canvas { area, scale: SCALE.into(), is_raster: true }, WIDE)?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(bytes)
}
