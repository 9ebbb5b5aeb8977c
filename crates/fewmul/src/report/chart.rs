//! Line charts as SVG.

use itertools::Itertools;
use plotters::prelude::*;

const SIZE: (u32, u32) = (860, 380);
const FONT: (&str, u32) = ("sans-serif", 16);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

pub type Point = (f64, f64);

#[derive(Default)]
pub struct Line {
    /// Its name in the legend, if it has an entry there.
    pub label: Option<String>,
    pub colour: usize,
    pub points: Vec<Point>,
    /// Points that get a dot.
    pub marks: Vec<Point>,
}

#[derive(Clone, Copy)]
pub enum Axis {
    Linear(&'static str),
    Logarithmic(&'static str),
}

impl Axis {
    fn place(self, value: f64) -> f64 {
        if let Self::Logarithmic(_) = self { value.log10() } else { value }
    }

    fn label(self, place: f64) -> String {
        match self {
            Self::Logarithmic(_) if place.abs() > 3.0 => {
                format!("{:.1e}", 10f64.powf(place)).replace(".0e", "e")
            }
            Self::Logarithmic(_) => {
                format!("{}", format!("{:.1e}", 10f64.powf(place)).parse().unwrap_or(0.0))
            }
            Self::Linear(_) => format!("{}", (place * 1e6).round() / 1e6 + 0.0),
        }
    }

    fn title(self) -> &'static str {
        let (Self::Linear(title) | Self::Logarithmic(title)) = self;
        title
    }
}

/// The corners of a line that keeps each value until the next, and the last until `end`.
pub fn staircase(points: &[Point], end: f64) -> Vec<Point> {
    let ends = points.iter().skip(1).map(|next| next.0).chain([end]);
    points.iter().zip(ends).flat_map(|(&(x, y), until)| [(x, y), (until, y)]).collect()
}

/// The chart, unless there is nothing to draw.
pub fn draw([x_axis, y_axis]: [Axis; 2], lines: &[Line]) -> Option<String> {
    let placed = |points: &[Point]| {
        let places = points.iter().map(|&(x, y)| (x_axis.place(x), y_axis.place(y)));
        places.filter(|(x, y)| x.abs() < 1e100 && y.abs() < 1e100).collect_vec()
    };
    let all = lines.iter().flat_map(|line| placed(&line.points)).collect_vec();
    let range = |coordinate: fn(&Point) -> f64| {
        let (least, most) = all.iter().map(coordinate).minmax().into_option()?;
        let margin = if most - least > 1e-9 * most.abs() {
            0.03 * (most - least)
        } else {
            0.1 * most.abs().max(0.01)
        };
        Some(least - margin..most + margin)
    };

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        area.fill(&WHITE).ok()?;
        let mut builder = ChartBuilder::on(&area);
        builder.margin(12).x_label_area_size(44).y_label_area_size(76);
        let mut chart =
            builder.build_cartesian_2d(range(|point| point.0)?, range(|point| point.1)?).ok()?;
        let (x_label, y_label) = (|x: &f64| x_axis.label(*x), |y: &f64| y_axis.label(*y));
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).label_style(FONT);
        mesh.x_label_formatter(&x_label).y_label_formatter(&y_label);
        mesh.x_desc(x_axis.title()).y_desc(y_axis.title()).draw().ok()?;
        for line in lines {
            let colour = COLOURS[line.colour % COLOURS.len()];
            let style = if lines.len() > 8 {
                colour.mix(0.6).stroke_width(1)
            } else {
                colour.stroke_width(2)
            };
            let series = chart.draw_series(LineSeries::new(placed(&line.points), style)).ok()?;
            if let Some(label) = &line.label {
                series
                    .label(label)
                    .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
            }
            let dots =
                placed(&line.marks).into_iter().map(|point| Circle::new(point, 2, colour.filled()));
            chart.draw_series(dots).ok()?;
        }
        if lines.iter().any(|line| line.label.is_some()) {
            let mut legend = chart.configure_series_labels();
            legend
                .position(SeriesLabelPosition::MiddleRight)
                .label_font(FONT)
                .background_style(WHITE.mix(0.8))
                .draw()
                .ok()?;
        }
    }
    Some(svg)
}
