//! Charts as SVG and PNG, drawn with plotters.

mod canvas;
mod layout;

use anyhow::{Result, anyhow};
use plotters::prelude::*;

use self::canvas::{Canvas, FONT};
use crate::analysis::charts::Chart;

pub const WIDE: u32 = 760;
pub const NARROW: u32 = 360;
const PNG_SCALE: u32 = 2;

/// The picture scales to whatever holds it.
pub fn svg(chart: &Chart, width: u32) -> Result<String> {
    let mut text = String::new();
    let canvas = Canvas {
        area: SVGBackend::with_string(&mut text, (width, layout::height(chart))).into_drawing_area(),
        raster_scale: None,
    };
    layout::draw(chart, &canvas, width.into())?;
    canvas.area.present()?;
    drop(canvas);
    Ok(text.replace(r#" opacity="1""#, "").replace(r#" stroke="none""#, ""))
}

pub fn png(chart: &Chart) -> Result<Vec<u8>> {
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the embedded font is damaged"))?;
    let (width, height) = (WIDE * PNG_SCALE, layout::height(chart) * PNG_SCALE);
    let mut pixels = vec![0; (width * height * 3) as usize];
    let canvas = Canvas {
        area: BitMapBackend::with_buffer(&mut pixels, (width, height)).into_drawing_area(),
        raster_scale: Some(PNG_SCALE.into()),
    };
    layout::draw(chart, &canvas, WIDE.into())?;
    drop(canvas);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(bytes)
}
